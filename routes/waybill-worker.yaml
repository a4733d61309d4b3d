# The route behind every from("waybill:QUEUE"). Waybill makes one per queue from the copy of this
# file in its jar. Your own routes are the *.camel.yaml files beside it.
- routeTemplate:
    id: waybill-worker
    parameters:
      - name: queue
      - name: prefetch
    from:
      uri: spring-rabbitmq:waybill
      parameters:
        queues: "{{queue}}"
        acknowledgeMode: MANUAL
        prefetchCount: "{{prefetch}}"
        asyncConsumer: true
        autoDeclare: false
        disableReplyTo: true
      steps:
        # Hold on to the very channel and tag that this delivery came with.
        - process:
            ref: "waybill/{{queue}}/pin"
        - doTry:
            steps:
              # Wait for a slot, and ask the ledger. A job that is already done is not claimed, and
              # goes straight to the ack. One that must not run now takes the error path.
              - process:
                  ref: "waybill/{{queue}}/claim"
              - filter:
                  exchangeProperty: claimed
                  steps:
                    # Your route.
                    - process:
                        ref: "waybill/{{queue}}/run"
                    # If it stopped at a wait, the job is parked, and the delivery takes the error path.
                    - filter:
                        exchangeProperty: waits
                        steps:
                          - policy:
                              ref: "waybill/{{queue}}/commit-parking"
                              steps:
                                - setBody:
                                    constant: resource:classpath:io/waybill/ledger/waits/park.sql
                                - to: jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false
                    # The disposition: one statement for all the jobs that finished during the last.
                    - policy:
                        ref: "waybill/{{queue}}/commit-result"
                        steps:
                          - setBody:
                              constant: resource:classpath:io/waybill/ledger/claim/done.sql
                          - to: jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false
              # basic.ack(multiple=false): only here, with the done row committed.
              - process:
                  ref: "waybill/{{queue}}/ack"
            doCatch:
              - exception:
                  - java.lang.Throwable
                steps:
                  - filter:
                      exchangeProperty: claimed
                      steps:
                        - policy:
                            ref: "waybill/{{queue}}/commit-failure"
                            steps:
                              - setBody:
                                  constant: resource:classpath:io/waybill/ledger/claim/fail.sql
                              - to: jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false
                  # basic.nack(multiple=false, requeue=false), to the dead-letter exchange.
                  - process:
                      ref: "waybill/{{queue}}/nack"
