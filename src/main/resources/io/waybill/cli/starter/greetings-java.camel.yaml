# The body comes in as the job's JSON, and goes out as its result.
- route:
    id: greetings
    from:
      uri: waybill:greetings?concurrency=4
      steps:
        - bean:
            beanType: example.Greeter
