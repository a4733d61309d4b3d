# Stores a summary only if the account still has a right to the document when the job commits.
# A job is {"account", "name", "text"}. Create the tables in schema.sql first.
- route:
    id: entitled-summaries
    from:
      uri: waybill:entitled-summaries?onCommit=direct:store-summary
      steps:
        - setHeader:
            name: account
            simple: ${body[account]}
        - bean:
            beanType: io.waybill.example.Summariser

# This runs in the transaction that marks the job done, so both commit or neither does.
- route:
    id: store-summary
    from:
      uri: direct:store-summary
      steps:
        - setHeader:
            name: document
            simple: ${body.name}
        - setHeader:
            name: summary
            simple: ${body.summary}
        # FOR SHARE makes a revocation wait for this commit, or this check wait for the revocation.
        - setBody:
            constant: >
              SELECT 1 FROM document_right
              WHERE account = :?account AND document = :?document
                AND valid_until > clock_timestamp()
              FOR SHARE
        - to: jdbc:waybill?useHeadersAsParameters=true
        - filter:
            simple: ${header.CamelJdbcRowCount} == 0
            steps:
              - throwException:
                  exceptionType: io.waybill.api.PermanentFailure
                  message: ${header.account} has no valid right to ${header.document}
        - setBody:
            constant: >
              INSERT INTO document_summary (job, account, document, summary)
              VALUES (:?CamelWaybillJobId, :?account, :?document, :?summary)
        - to: jdbc:waybill?useHeadersAsParameters=true
