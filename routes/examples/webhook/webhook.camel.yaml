# Tells WEBHOOK_URL when a group has ended. Submit with --group NAME --then notices.
- route:
    id: uploads
    from:
      uri: waybill:uploads
      steps:
        - bean: {beanType: io.waybill.example.Summariser}

# Its job is {"queue", "group", "done", "dead", "cancelled"}, and is retried like any other.
- route:
    id: notices
    from:
      uri: waybill:notices
      steps:
        - to: waybill-http:{{webhook.url}}
