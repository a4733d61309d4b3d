# Runs an OpenAI Batch file on any OpenAI-compatible server. Set OPENAI_BASE_URL, OPENAI_API_KEY or
# both for the worker; docs/reference/models.md has the limits and prices.
#
#   waybill submit batch requests.jsonl --wait
#   waybill results batch --batch > out.jsonl
- route:
    id: batch
    from:
      uri: waybill:batch
      parameters:
        concurrency: "{{batch.concurrency:64}}"
        virtualThreads: "{{batch.virtual:false}}"
      steps:
        - to: waybill-model:default
