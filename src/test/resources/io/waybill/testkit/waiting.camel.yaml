- route:
    id: documents
    from:
      uri: waybill:documents
      steps:
        - bean: splitter
        - to: waybill-map:parts
        - setBody: {simple: "Combine these summaries: ${body}"}
        - to: waybill-model:default
        - filter:
            simple: "${body} contains 'penalty'"
            steps:
              - to: waybill-await:approval?timeout=3d
- from:
    uri: waybill:parts
    steps:
      - to: waybill-sleep:1m
      - setBody: {simple: "${body}!"}

- route:
    nodePrefixId: prefix-
    from:
      uri: waybill:nested?onCommit=direct:commit
      variableReceive: payload
      steps:
        - setHeader: {name: camelCount, constant: "2"}
        - setBody: {simple: "${variable.payload[text]}"}
        - convertBodyTo: {type: java.io.InputStream}
        - choice:
            when:
              - simple: "${variable.payload[skip]}"
                steps:
                  - stop: {}
            otherwise:
              steps:
                - step:
                    steps:
                      - to:
                          id: review
                          uri: waybill-await:verdict
                          parameters: {timeout: 1h, onTimeout: RAW(continue)}
                      - filter:
                          simple: "${header.CamelWaybillSignal} == 'stop'"
                          steps:
                            - stop: {}
        - setBody: {simple: "${body} of ${variable.payload[text]}, ${header.camelCount}"}
- from:
    uri: direct:commit
    steps:
      - to: mock:committed

- routeTemplate:
    id: approved
    parameters:
      - name: queue
      - name: signal
      - name: last
        defaultValue: mock:approved
    from:
      uri: "waybill:{{queue}}"
      steps:
        - to: "waybill-await:{{signal}}?timeout={{?unset}}"
        - setBody: {header: CamelWaybillSignal}
        - to: "{{last}}"
- templatedRoute:
    routeTemplateRef: approved
    parameters:
      - {name: queue, value: orders}
      - {name: signal, value: paid}
- templatedRoute:
    routeTemplateRef: approved
    prefixId: refunds-
    parameters:
      - {name: queue, value: refunds}
      - {name: signal, value: agreed}

- route:
    id: computed
    autoStartup: false
    from:
      uri: waybill:computed
      steps:
        - toD: "waybill-await:a?timeout=1s&onTimeout=${body}"
