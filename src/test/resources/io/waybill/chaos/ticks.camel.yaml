# The schedule that the workers have under the heavy load.
- route:
    from:
      uri: waybill:ticks
      parameters:
        cron: "* * * * * *"
      steps:
        - bean:
            beanType: io.waybill.chaos.Step
            method: tick
        - to: direct:one-call
