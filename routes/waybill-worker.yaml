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
              # Wait for a slot, and ask the ledger. It grants no claim for a job that is already
              # done, or that must not run now.
              - process:
                  ref: "waybill/{{queue}}/claim"
              - filter:
                  exchangeProperty: claimed
                  steps:
                    # Your route.
                    - process:
                        ref: "waybill/{{queue}}/run"
                    # The disposition: one statement for all the jobs that have gathered.
                    - choice:
                        when:
                          # The route stopped at a wait, so the job is parked.
                          - exchangeProperty: waits
                            steps:
                              - policy:
                                  ref: "waybill/{{queue}}/commit-parking"
                                  steps:
                                    - setBody:
                                        constant: resource:classpath:io/waybill/ledger/waits/park.sql
                                    - to: jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false
                        # It ran to its end, so the job is done.
                        otherwise:
                          steps:
                            - policy:
                                ref: "waybill/{{queue}}/commit-result"
                                steps:
                                  - setBody:
                                      constant: resource:classpath:io/waybill/ledger/claim/done.sql
                                  - to: jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false
            doCatch:
              # The attempt failed or was sent back, so the job is pending or dead.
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
        - choice:
            when:
              # basic.ack(multiple=false): only here, with the job's done row committed.
              - exchangeProperty: done
                steps:
                  - process:
                      ref: "waybill/{{queue}}/ack"
            # basic.nack(multiple=false, requeue=false), to the dead-letter exchange.
            otherwise:
              steps:
                - process:
                    ref: "waybill/{{queue}}/nack"
