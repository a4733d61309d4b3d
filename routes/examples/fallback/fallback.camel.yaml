# Asks the model `main`, or `spare` while `main` cannot answer. A job is {"text"}.
- route:
    id: translations
    from:
      uri: waybill:translations
      steps:
        - setBody: {simple: "Translate into French: ${body[text]}"}
        - to: {id: translate, uri: "waybill-model:main?fallback=spare"}
