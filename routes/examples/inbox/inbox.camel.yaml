# No Java: each file dropped into a folder becomes a job, and each job is posted to a service.
# Set INBOX_URL to the service, and INBOX_FOLDER if the folder is not ./inbox.
- route:
    id: watch-inbox
    from:
      # A file moves to .done once its job is stored, and to .failed if it was refused.
      uri: file:{{inbox.folder:inbox}}?readLock=changed&move=.done&moveFailed=.failed
      steps:
        # After a crash the file is read again, and the same id then adds nothing.
        - setHeader:
            name: CamelWaybillSubmitId
            simple: ${file:name}@${file:modified}
        - to: waybill:inbox

- route:
    id: call-service
    from:
      uri: waybill:inbox?format=bytes&timeout=1m
      steps:
        - setHeader:
            name: Content-Type
            constant: application/octet-stream
        # An error status fails the attempt, which is tried again. The reply is the job's result.
        - to: "{{inbox.url}}?httpMethod=POST"
