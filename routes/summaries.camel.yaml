# Summarises each job's text. Try it with:
#   waybill run
#   waybill submit summaries --files README.md --wait
#   waybill results summaries
- route:
    id: summaries
    from:
      uri: waybill:summaries?concurrency=8
      steps:
        # Body in: the job's JSON as a Map. Body out: its result.
        - bean:
            beanType: io.waybill.example.Summariser
