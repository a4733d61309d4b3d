# The fault suite's worker. The queues are described in Queue.java.
- route:
    from:
      uri: waybill:plain?concurrency=8
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:writing?concurrency=8&onCommit=direct:effect
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:narrow?concurrency=1&prefetch=200
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:timed?concurrency=8&timeout=3s&maxAttempts=2&backoff=200ms
      steps:
        - to: direct:step

- route:
    from:
      uri: direct:step
      steps:
        - bean:
            beanType: io.waybill.chaos.Step
            method: run
- route:
    from:
      uri: direct:effect
      steps:
        - setHeader:
            name: call
            simple: ${body}
        - setBody:
            constant: INSERT INTO effect (job, call) VALUES (:?CamelWaybillJobId, :?call)
        - to: jdbc:waybill?useHeadersAsParameters=true
