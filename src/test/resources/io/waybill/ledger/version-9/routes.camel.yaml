# The routes of the worker that wrote version-9.sql. Call ids depend on them, so never edit a step.
# A job's payload is its id. Each costly step wraps the body in its own name, as in old-model(BODY).
- route:
    from:
      uri: direct:three-checkpoints
      steps:
        - to: waybill-model:default
        - to: waybill-http:http://127.0.0.1:19091/service
        - to: waybill-checkpoint:direct:step
- route:
    from:
      uri: direct:step
      steps:
        - setBody: {simple: '{"text": "${body}", "key": "${header.CamelWaybillCallId}"}'}
        - to: waybill-http:http://127.0.0.1:19091/step?checkpoint=false

# Waits that a route asks for.
- route:
    from:
      uri: waybill:released-parked
      steps:
        - to: waybill-model:default
        - setVariable: {name: kept, constant: variable}
        - setHeader: {name: kept, constant: header}
        - choice:
            when:
              - simple: "${header.CamelWaybillJobId} == 'signal-in-time'"
                steps:
                  - to: waybill-await:in-time?timeout=30d
              - simple: "${header.CamelWaybillJobId} == 'signal-too-late'"
                steps:
                  - to: waybill-await:too-late?timeout=1d&onTimeout=continue
              - simple: "${header.CamelWaybillJobId} == 'sleep'"
                steps:
                  - to: waybill-sleep:1d
              - simple: "${header.CamelWaybillJobId} == 'map'"
                steps:
                  - setBody: {simple: "${list(first,slow,third)}"}
                  - to: waybill-map:released-children
            otherwise:
              steps:
                - to: waybill-await:approval
        - setBody: {simple: "${body} ${variable.kept} ${header.kept} <${header.CamelWaybillSignal}>"}
        - to: waybill-model:default
        - filter:
            simple: "${header.CamelWaybillJobId} == 'refused-after-signal'"
            steps:
              - toD: waybill-model:refusing?model=alone
- route:
    from:
      uri: waybill:released-children
      steps:
        - filter:
            simple: "${body} == 'slow'"
            steps:
              - to: waybill-await:approval
        - to: waybill-model:default

# In these, that release closed the queue's consumer for a pause.
- route:
    from:
      uri: waybill:released-text
      steps:
        - to: direct:three-checkpoints
        - to: waybill-model:refusing
- route:
    from:
      uri: waybill:released-capped
      steps:
        - to: waybill-model:default
        - to: waybill-model:capped
- route:
    from:
      uri: waybill:released-unset
      steps:
        - to: waybill-model:default
        - to: waybill-model:unset
- route:
    from:
      uri: waybill:released-hook
      steps:
        - to: waybill-model:default
        - to: waybill-http:http://127.0.0.1:19092/hook

# In these, a job waited alone.
- route:
    from:
      uri: waybill:released-object
      steps:
        - to: direct:three-checkpoints
        - setBody: {simple: '{"messages": [{"role": "user", "content": "${body}"}]}'}
        - unmarshal: {json: {}}
        - to: waybill-model:refusing
        - setBody: {simple: "${body[choices][0][message][content]}"}
- route:
    from:
      uri: waybill:released-service
      steps:
        - to: direct:three-checkpoints
        - setHeader: {name: port, constant: "19092"}
        - toD: waybill-http:http://127.0.0.1:${header.port}/hook/alone
- route:
    from:
      # The id names the last model, as in unset-alone.
      uri: waybill:released-named
      steps:
        - to: waybill-model:default
        - toD: "waybill-model:${header.CamelWaybillJobId.split('-')[0]}?model=alone"
- route:
    from:
      uri: waybill:released-budgets
      steps:
        - to: direct:three-checkpoints
        - to: waybill-model:default
- route:
    from:
      uri: waybill:released-last?backoff=2h&maxBackoff=2h
      steps:
        - to: direct:three-checkpoints
        - choice:
            when:
              - simple: "${header.CamelWaybillJobId} startsWith 'model'"
                steps:
                  - to: waybill-model:default
              - simple: "${header.CamelWaybillJobId} startsWith 'step'"
                steps:
                  - to: waybill-checkpoint:direct:step
            otherwise:
              steps:
                - to: waybill-http:http://127.0.0.1:19091/service

# Each form of request to a model, and then a service.
- route:
    from:
      uri: waybill:released-forms
      steps:
        - choice:
            when:
              - simple: "${body} startsWith 'text'"
                steps:
                  - to: waybill-model:default
              - simple: "${body} startsWith 'system'"
                steps:
                  - to: {uri: "waybill-model:default", parameters: {system: Be brief.}}
              - simple: "${body} startsWith 'schema'"
                steps:
                  - to: waybill-model:default?schema=classpath:io/waybill/ledger/version-9/answer.json
                  - setBody: {simple: "${body[answer]}"}
              - simple: "${body} startsWith 'strict'"
                steps:
                  - to: waybill-model:default?strict=true&schema=classpath:io/waybill/ledger/version-9/answer.json
                  - setBody: {simple: "${body[answer]}"}
              - simple: "${body} startsWith 'options'"
                steps:
                  - to: waybill-model:default?model=big&temperature=0.5&topP=0.9&maxTokens=200&field.seed=7
              - simple: "${body} startsWith 'prompt'"
                steps:
                  - setBody: {simple: "${map(word,${body})}"}
                  - to: waybill-model:default?prompt=resource:classpath:io/waybill/ledger/version-9/prompt.txt
              - simple: "${body} startsWith 'object'"
                steps:
                  - setBody: {simple: '{"messages": [{"role": "user", "content": "${body}"}], "seed": 7}'}
                  - unmarshal: {json: {}}
                  - to: waybill-model:default
                  - setBody: {simple: "${body[choices][0][message][content]}"}
              - simple: "${body} startsWith 'line'"
                steps:
                  - setBody:
                      simple: >-
                        {"custom_id": "r1", "method": "POST", "url": "/v1/chat/completions",
                        "body": {"messages": [{"role": "user", "content": "${body}"}]} }
                  - unmarshal: {json: {}}
                  - to: waybill-model:default
                  - setBody: {simple: "${body[response][body][choices][0][message][content]}"}
        - to: waybill-http:http://127.0.0.1:19091/service
