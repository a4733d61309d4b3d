# Waybill's workers on Kubernetes. docs/operation/production.md explains each choice, and says how
# to make the image and the secret that this file needs. It has never run in a cluster.
# After an edit, check it with: bash config/deploy/check-kubernetes.sh
apiVersion: apps/v1
kind: Deployment
metadata:
  name: waybill
spec:
  # There is no `replicas`, because each `kubectl apply` would then undo the autoscaler's work.
  selector:
    matchLabels: {app.kubernetes.io/name: waybill}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: waybill}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/path: /observe/metrics
    spec:
      # The preStop sleep and WAYBILL_GRACE, and time to hand back the jobs that are still running.
      terminationGracePeriodSeconds: 660
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: waybill}
      containers:
        - name: worker
          # Your image, built from the Dockerfile beside this file.
          image: registry.example.com/waybill:1
          args: [run]
          envFrom:
            # WAYBILL_DB_URL, WAYBILL_AMQP_URL, and the keys of your models and services.
            - secretRef: {name: waybill}
          env:
            - {name: WAYBILL_HTTP_PORT, value: "8080"}
            - {name: WAYBILL_HTTP_HOST, value: 0.0.0.0}
            # A pod in the same namespace can call http://waybill:8080. Add any other name that
            # clients use, such as that of your Ingress.
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - name: WAYBILL_HTTP_NAMES
              value: waybill.$(POD_NAMESPACE),waybill.$(POD_NAMESPACE).svc,waybill.$(POD_NAMESPACE).svc.cluster.local
            # How long a stop waits for running jobs. This is a route's default `timeout`.
            - {name: WAYBILL_GRACE, value: 10m}
            # Half of the memory limit, since threads and the JVM itself need the rest.
            - {name: JAVA_OPTS, value: -Xmx512m}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # No limit on CPU: a throttled worker starts slowly, and is late with its heartbeats.
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          # Only the readiness probe asks about the servers. A restart during an outage would lose
          # the results that the worker holds.
          startupProbe:
            httpGet: {path: /observe/health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /observe/health/live, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /observe/health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          lifecycle:
            # An idle worker exits at once, before the Service has stopped sending it requests.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
# The HTTP API and the console, and the address for functions in Python. It has no TLS.
apiVersion: v1
kind: Service
metadata:
  name: waybill
spec:
  selector: {app.kubernetes.io/name: waybill}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# When nodes are drained, the workers leave one at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: waybill
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: waybill}
---
# This needs Prometheus with config/alerts.yaml, and its adapter with prometheus-adapter.yaml.
# Without them, there are always minReplicas workers.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: waybill
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: waybill}
  minReplicas: 2
  # Each worker can open about 30 connections to PostgreSQL, so check its max_connections.
  maxReplicas: 6
  metrics:
    # Give one such entry for each queue, with the `concurrency` of its route as the averageValue.
    - type: External
      external:
        metric:
          name: waybill_backlog
          selector:
            matchLabels: {queue: summaries}
        target: {type: AverageValue, averageValue: "8"}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
