# Values for the Helm chart of prometheus-adapter. They offer the backlog that config/alerts.yaml
# records to the autoscaler in kubernetes.yaml. The adapter has never been run with this file.
rules:
  external:
    - seriesQuery: 'waybill:backlog{namespace!=""}'
      resources:
        overrides:
          namespace: {resource: namespace}
      name: {matches: ^.*$, as: waybill_backlog}
      metricsQuery: max by (queue) (<<.Series>>{<<.LabelMatchers>>})
