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

# A fan-in: each job is a list of such documents, and its result is one summary of them all.
- route:
    id: digests
    from:
      uri: waybill:digests
      steps:
        # A child job for each. This job is parked until they are done, and goes on with their results.
        - to: waybill-map:summaries
        - bean:
            beanType: io.waybill.example.Digest
