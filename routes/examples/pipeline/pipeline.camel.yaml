# A document pipeline: split, summarise each part, combine, embed, and store it in your own table.
# It needs the models `default` and `embeddings`. Create the table in schema.sql first.

# A job is {"name", "text"}, and its result is the summary.
- route:
    id: pipeline-documents
    from:
      uri: waybill:pipeline-documents?onCommit=direct:store-digest
      steps:
        - setHeader: {name: name, simple: "${body[name]}"}
        - setBody: {simple: "${body[text]}"}
        - setBody:
            tokenize: {token: '\R\s*\R', regex: true, group: 10, groupDelimiter: "\n\n"}
        # A child job for every ten paragraphs. This job is parked until they are done.
        - to: waybill-map:pipeline-parts
        - setBody: {simple: "Combine these summaries into one: ${body}"}
        - to: waybill-model:default
        - setHeader: {name: summary, simple: "${body}"}
        - setBody: {simple: "${map(input,${body})}"}
        - to: waybill-model:embeddings
        - setHeader: {name: embedding, simple: "${body[data][0][embedding].toString()}"}
        - setBody: {header: summary}
- route:
    id: pipeline-parts
    from:
      uri: waybill:pipeline-parts
      steps:
        - setBody: {simple: "Summarise this in two sentences: ${body}"}
        - to: waybill-model:default
- route:
    id: pipeline-store-digest
    from:
      uri: direct:store-digest
      steps:
        - setBody:
            constant: >-
              insert into document_digest values (:?name, :?summary, cast(:?embedding as jsonb))
              on conflict (name) do update set summary = excluded.summary, embedding = excluded.embedding
        - to: jdbc:waybill?useHeadersAsParameters=true
