# Drafts an answer, waits for approval, and sends it. answers.py does the same as a function.
# A job is {"text"}. Set DESK_URL to your service, which takes POST /send.
- route:
    id: by-route
    from:
      uri: waybill:by-route
      steps:
        - setBody: {simple: "Draft an answer to: ${body[text]}"}
        - to: waybill-model:default
        - to: waybill-await:approval?timeout=3d
        - choice:
            when:
              - simple: "${header.CamelWaybillSignal} == true"
                steps:
                  - to: waybill-http:{{desk.url}}/send
                  - setBody: {constant: sent}
            otherwise:
              steps:
                - setBody: {constant: rejected}
