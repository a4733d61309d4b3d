# One queue for all customers. They take turns, and none runs more than four jobs at once.
# A job is {"customer", "text"}; submit with --tenant-field customer.
- route:
    id: questions
    from:
      uri: waybill:questions?concurrency=32&tenantConcurrency=4
      steps:
        - setBody: {simple: "Answer this question from ${header.CamelWaybillTenant}: ${body[text]}"}
        - to: waybill-model:default
