# Names each ticket's topic through the provider's Batch API. A job is {"text"}.
- route:
    id: topics
    from:
      uri: waybill:topics
      steps:
        - setBody: {simple: "Name the topic: ${body[text]}"}
        - to: waybill-model:default?batch=24h
