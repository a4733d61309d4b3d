"""A stand-in for a provider of models, which counts what it bills."""

import email.parser
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def chat(content=None, calls=(), finish="stop"):
    message = {"role": "assistant", "content": content}
    if calls:
        message["tool_calls"] = [
            {
                "id": id,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for id, name, given in calls
        ]
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": "small",
        "choices": [
            {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else finish}
        ],
        "usage": {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 5},
    }


def response(content=None, calls=()):
    said = {"type": "output_text", "text": content, "annotations": []}
    output = [
        {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(given)}
        for id, name, given in calls
    ] or [
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [said],
        }
    ]
    return {
        "id": "r",
        "object": "response",
        "created_at": 1,
        "model": "small",
        "status": "completed",
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 3,
            "output_tokens": 2,
            "total_tokens": 5,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def message(content=None, calls=()):
    blocks = [
        {"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls
    ] or [{"type": "text", "text": content}]
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "small",
        "content": blocks,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 3, "output_tokens": 2},
    }


def echo(path, body):
    return chat("re: " + body["messages"][-1]["content"])


class Provider(ThreadingHTTPServer):
    """`answer` gives the reply to a path and a request. A batch ends as soon as it is made."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.files = {}
        self.batches = {}
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.answer = echo
        self.direct = []
        self.batched = []
        self.headers = []

    def store(self, content):
        id = f"file-{len(self.files)}"
        self.files[id] = content
        return id

    def run_batch(self, asked):
        results = []
        for line in map(json.loads, self.files[asked["input_file_id"]].splitlines()):
            self.batched.append(line["body"])
            reply = {"status_code": 200, "body": self.answer(line["url"], line["body"])}
            results.append(json.dumps({"custom_id": line["custom_id"], "response": reply}))
        batch = {
            **asked,
            "id": f"batch-{len(self.batches)}",
            "status": "completed",
            "created_at": int(time.time()),
            "output_file_id": self.store("\n".join(results).encode()),
            "request_counts": {"total": len(results), "completed": len(results), "failed": 0},
        }
        self.batches[batch["id"]] = batch
        return batch


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self._body()
        if self.path == "/v1/files":
            head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
            parts = email.parser.BytesParser().parsebytes(head + body).get_payload()
            (file,) = [part for part in parts if part.get_filename()]
            self._send({"id": self.server.store(file.get_payload(decode=True))})
        elif self.path == "/v1/batches":
            self._send(self.server.run_batch(json.loads(body)))
        else:
            self.server.direct.append(json.loads(body))
            self.server.headers.append(self.headers)
            self._send(self.server.answer(self.path, json.loads(body)))

    def do_GET(self):
        _, _, kind, id, *_ = self.path.split("/")
        self._send(self.server.files[id] if kind == "files" else self.server.batches[id])

    def do_DELETE(self):
        self._send({"deleted": True})

    def log_message(self, *ignored):
        pass

    def _body(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def _send(self, reply):
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
