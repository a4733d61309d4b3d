# The fault suite's worker. The queues are described in Queue.java, and the kinds of job in Kind.java.
- route:
    from:
      uri: waybill:plain?concurrency={{env:CHAOS_SLOTS}}&backoff=200ms
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:writing?concurrency={{env:CHAOS_SLOTS}}&backoff=200ms&onCommit=direct:effect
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
      uri: waybill:capped?concurrency={{env:CHAOS_SLOTS}}&tenantConcurrency=2&backoff=200ms
      # A waiting step must stand in the job's own route.
      steps: &waits
        - filter:
            simple: ${body[kind]} != 'one-call'
            steps:
              - setVariable:
                  name: job
                  simple: ${body}
              - setHeader:
                  name: kind
                  simple: ${body[kind]}
              - bean:
                  beanType: io.waybill.chaos.Step
                  method: before
              - setVariable:
                  name: replies
                  simple: ${body}
              - choice:
                  when:
                    - simple: ${header.kind} endsWith 'signal'
                      steps:
                        - to: waybill-await:go
                        - setBody:
                            header: CamelWaybillSignal
                    - simple: ${header.kind} == 'sleep'
                      steps:
                        - to: waybill-sleep:300ms
                        - setBody:
                            constant: awake
                  otherwise:
                    steps:
                      - bean:
                          beanType: io.waybill.chaos.Step
                          method: children
                      - to: waybill-map:capped
              - setVariable:
                  name: replies
                  simple: ${variable.replies},${body}
              - setBody:
                  variable: job
        - to: direct:one-call
- route:
    from:
      uri: waybill:ordered?concurrency={{env:CHAOS_SLOTS}}&ordered=true&backoff=200ms
      steps: *waits
- route:
    from:
      uri: waybill:notices?concurrency=2&backoff=200ms
      steps:
        - bean:
            beanType: io.waybill.chaos.Step
            method: notice
- route:
    from:
      uri: waybill:catching?concurrency={{env:CHAOS_SLOTS}}&backoff=200ms
      steps:
        - to: direct:begin
        - doTry:
            steps:
              - setBody: {simple: '${header.CamelWaybillJobId}:ask'}
              - choice:
                  when:
                    - simple: ${variable.job[kind]} == 'ask'
                      steps:
                        - to: waybill-model:first
                  otherwise:
                    steps:
                      - to: waybill-model:first?fallback=second
            doCatch:
              - exception: [java.lang.Throwable]
                steps:
                  - bean: {beanType: io.waybill.chaos.Step, method: caught}
                  - stop: {}
        - to: direct:end
- routeConfiguration:
    id: catch-everything
    onException:
      - onException:
          exception: [java.lang.Throwable]
          continued: {constant: true}
          steps:
            - bean: {beanType: io.waybill.chaos.Step, method: caught}
- route:
    routeConfigurationId: catch-everything
    from:
      uri: waybill:batched?concurrency={{env:CHAOS_SLOTS}}&backoff=200ms
      steps:
        - to: direct:begin
        - setBody: {simple: '${header.CamelWaybillJobId}:batched'}
        - choice:
            when:
              - simple: ${variable.job[kind]} == 'batch-at-first'
                steps:
                  - to: waybill-model:first?batch=20s
            otherwise:
              steps:
                - to: waybill-model:second?batch=20s
        - filter:
            simple: ${exchangeProperty.CamelExceptionCaught} == null
            steps:
              - to: direct:end
- route:
    routeConfigurationId: catch-everything
    from:
      uri: waybill:agents?concurrency={{env:CHAOS_SLOTS}}&backoff=200ms
      steps:
        - to: waybill-function:io.waybill.chaos.Agent

- route:
    from:
      uri: direct:begin
      steps:
        - setVariable: {name: job, simple: '${body}'}
        - bean: {beanType: io.waybill.chaos.Step, method: begin}
- route:
    from:
      uri: direct:end
      steps:
        - setVariable: {name: replies, simple: '${body}'}
        - setBody: {variable: job}
        - to: direct:one-call
- route:
    from:
      uri: direct:step
      steps:
        - toD: direct:${body[kind]}
- route:
    from:
      uri: direct:one-call
      steps:
        - bean:
            beanType: io.waybill.chaos.Step
            method: run
- route:
    from:
      uri: direct:several-calls
      steps:
        - to: direct:begin
        - split:
            constant: twin,odd,twin
            parallelProcessing: true
            aggregationStrategy: "#class:org.apache.camel.processor.aggregate.StringAggregationStrategy"
            steps:
              - setBody:
                  simple: ${header.CamelWaybillJobId}:${body}
              - to: waybill-model:counting?model=small
              - setBody:
                  simple: ${body},
        - setVariable:
            name: replies
            simple: ${body}
        - loop:
            constant: 2
            steps:
              - setBody:
                  simple: ${header.CamelWaybillJobId}:looped
              - to: waybill-http:{{env:CHAOS_SERVICE_URL}}/service
              - setVariable:
                  name: replies
                  simple: ${variable.replies},${body}
        - setBody:
            simple: ${header.CamelWaybillJobId}:charge
        - to: waybill-checkpoint:direct:charge
        - setVariable:
            name: replies
            simple: ${variable.replies},${body}
        - setBody:
            variable: job
        - to: direct:one-call
- route:
    from:
      uri: direct:charge
      steps:
        - bean:
            beanType: io.waybill.chaos.Step
            method: charge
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
