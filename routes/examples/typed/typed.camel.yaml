# Calls Pricing.java with each job as a record. Compile it into the folder that --lib names.
- route:
    id: quotes
    from:
      uri: waybill:quotes
      steps:
        - bean: {beanType: Pricing, method: quote}
