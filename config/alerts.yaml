# Prometheus rules for Waybill. Name this file under rule_files, and set the thresholds to suit your
# own jobs. Every worker reports the same figures of the ledger, so those are taken with max.
groups:
  - name: waybill
    rules:
      # The jobs that run, or wait only for a worker: the figure to scale on. Pending jobs are left
      # out, since they wait for something else. docs/operation/production.md has the reasons.
      - record: waybill:backlog
        expr: >-
          sum by (namespace, queue) (max by (namespace, queue, state) (waybill_jobs{state=~"queued|running"}))
          * (1 - max by (namespace, queue) (waybill_queue_paused))

      - alert: WaybillNotReady
        expr: waybill_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails its {{ $labels.check }} check; /observe/health/ready says why"

      # With no worker at all, there is no one to report that.
      - alert: WaybillAbsent
        expr: absent(waybill_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Waybill worker is being scraped

      - alert: WaybillJobsWaitTooLong
        expr: >-
          max by (queue) (waybill_oldest_waiting_seconds) > 900
          unless max by (queue) (waybill_queue_paused) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A job in {{ $labels.queue }} has waited {{ $value | humanizeDuration }} to start"

      - alert: WaybillJobsAreDying
        expr: max by (queue) (delta(waybill_jobs{state="dead"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} has new dead jobs; the console groups them by cause"

      - alert: WaybillPublishesFail
        expr: sum by (queue, outcome) (rate(waybill_publishes_total{outcome!="confirmed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Publishes to {{ $labels.queue }} keep ending as {{ $labels.outcome }}"

      - alert: WaybillModelOnHold
        expr: max by (model, hold) (waybill_model_held{hold!="rate limit"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The model or service {{ $labels.model }} is paused: {{ $labels.hold }}"

      - alert: WaybillBudgetNearlySpent
        expr: max by (model) (waybill_model_spent_today / waybill_model_daily_budget) > 0.9
        labels: {severity: warning}
        annotations:
          summary: "Model {{ $labels.model }} has spent {{ $value | humanizePercentage }} of today's budget"
