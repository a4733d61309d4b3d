# A document pipeline: split, summarise each part, embed the summary, store it in your own table.
# Each stage submits the next in the transaction of its own result, so none is lost or doubled.
#
# It needs the models `default` and `embeddings` (docs/models.md), and in the ledger's database:
#
#   create table document_part (
#     document text, part integer, summary text not null, embedding jsonb not null,
#     primary key (document, part));
#
#   waybill run --routes routes/examples/pipeline
#   waybill submit pipeline-documents --files README.md

# 1. A job is {"name", "text"}. Every ten paragraphs become a job of the next stage.
- route:
    id: pipeline-documents
    from:
      uri: waybill:pipeline-documents?onCommit=direct:submit-parts
      steps:
        - setProperty: {name: document, simple: "${body[name]}"}
        - setProperty: {name: text, simple: "${body[text]}"}
        - setBody: {simple: "${exchangeProperty.document}"}
- route:
    id: pipeline-submit-parts
    from:
      uri: direct:submit-parts
      steps:
        # The parts of an earlier version of the document.
        - setHeader: {name: document, exchangeProperty: document}
        - setBody: {constant: "delete from document_part where document = :?document"}
        - to: jdbc:waybill?useHeadersAsParameters=true
        - setBody: {exchangeProperty: text}
        - split:
            tokenize: {token: '\R\s*\R', regex: true, group: 10, groupDelimiter: "\n\n"}
            stopOnException: true
            steps:
              - setHeader:
                  name: CamelWaybillSubmitId
                  simple: "${header.CamelWaybillJobId}/${exchangeProperty.CamelSplitIndex}"
              - setBody:
                  simple: "${map(document,${exchangeProperty.document},part,${exchangeProperty.CamelSplitIndex},text,${body})}"
              - to: waybill:pipeline-parts

# 2. Text in, the reply's text out.
- route:
    id: pipeline-parts
    from:
      uri: waybill:pipeline-parts?onCommit=direct:submit-summary
      steps:
        - setProperty: {name: job, simple: "${body}"}
        - setBody: {simple: "${body[text]}"}
        - to:
            uri: waybill-model:default
            parameters:
              system: RAW(Summarise the text in two sentences.)
- route:
    id: pipeline-submit-summary
    from:
      uri: direct:submit-summary
      steps:
        - setHeader: {name: CamelWaybillSubmitId, header: CamelWaybillJobId}
        - setBody:
            simple: "${map(document,${exchangeProperty.job[document]},part,${exchangeProperty.job[part]},summary,${body})}"
        - to: waybill:pipeline-summaries

# 3. An object with `input` in, the whole reply out.
- route:
    id: pipeline-summaries
    from:
      uri: waybill:pipeline-summaries?onCommit=direct:store-part
      steps:
        - setProperty: {name: job, simple: "${body}"}
        - setBody: {simple: "${map(input,${body[summary]})}"}
        - to: waybill-model:embeddings
        - setBody: {simple: "${body[data][0][embedding]}"}
- route:
    id: pipeline-store-part
    from:
      uri: direct:store-part
      steps:
        - setHeader: {name: document, simple: "${exchangeProperty.job[document]}"}
        - setHeader: {name: part, simple: "${exchangeProperty.job[part]}"}
        - setHeader: {name: summary, simple: "${exchangeProperty.job[summary]}"}
        - setHeader: {name: embedding, simple: "${body.toString()}"}
        - setBody:
            constant: >-
              insert into document_part (document, part, summary, embedding)
              values (:?document, :?part, :?summary, cast(:?embedding as jsonb))
              on conflict (document, part)
              do update set summary = excluded.summary, embedding = excluded.embedding
        - to: jdbc:waybill?useHeadersAsParameters=true
