"""A step in Python: JSON in, JSON out. Usage: python3 words.py [PORT]"""

import json
import sys
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def count(text: str) -> dict[str, object]:
    words = text.lower().split()
    return {"words": len(words), "commonest": [word for word, _ in Counter(words).most_common(3)]}


class Step(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        job = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not isinstance(job, dict) or not isinstance(job.get("text"), str):
            # A 422 makes the job dead with these words.
            return self.reply(422, {"error": "the job needs a text"})
        try:
            result = count(job["text"])
        except Exception as error:
            # A 500 fails this attempt, and the job is tried again.
            return self.reply(500, {"error": repr(error)})
        self.reply(200, result)

    def reply(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    # The default of 5 is below the route's concurrency.
    request_queue_size = 128


if __name__ == "__main__":
    server = Server(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8001), Step)
    print(f"http://127.0.0.1:{server.server_port} is ready", flush=True)
    server.serve_forever()
