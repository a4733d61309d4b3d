- route:
    from:
      uri: waybill:{{env:ECHO_QUEUE}}
      steps:
        - setBody:
            simple: ${body[say]}
