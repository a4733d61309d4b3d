# What a special worker runs beside chaos.camel.yaml. The queues are described in Queue.java.
- route:
    from:
      uri: waybill:large
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:model
      steps:
        - setBody:
            header: CamelWaybillJobId
        - to: waybill-model:counting?model=large
        - bean:
            beanType: io.waybill.chaos.Step
            method: number
- route:
    from:
      uri: waybill:rated?rate=2/1s
      steps:
        - to: direct:step
- route:
    from:
      uri: waybill:bulk?concurrency=128
      steps:
        - setBody:
            constant: done
