# Posts each job to words.py, whose reply is the result. Set WORDS_URL if it listens elsewhere.
- route:
    id: words
    from:
      uri: waybill:words?concurrency=8&timeout=1m
      steps:
        - to: waybill-http:{{words.url:http://127.0.0.1:8001}}
