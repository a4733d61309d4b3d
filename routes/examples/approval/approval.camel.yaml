# A model drafts a reply, a person approves it, and only then is it sent. A job is {"text"}.
# Set DESK_URL to your service, which takes POST /review and POST /send.
- route:
    id: replies
    from:
      uri: waybill:replies
      steps:
        - setBody: {simple: "Draft a short reply to this customer: ${body[text]}"}
        - to: waybill-model:default
        - setVariable: {name: draft, simple: "${map(draft,${body})}"}
        - setBody: {variable: draft}
        # The request's header Waybill-Job-Id tells the service which job to signal.
        - to: waybill-http:{{desk.url}}/review
        # The body at a wait is what `waybill signals` and the console show to the approver.
        - setBody: {variable: draft}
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
