"""Stands in for a model's provider and for a service of your own, so that the examples need no key.

Usage: python3 provider.py [PORT]

It is no model: a reply only quotes the start of its prompt. It speaks enough of OpenAI's API for
the examples, and prints a line for each call that a real provider would bill. A batch takes 20
seconds, or STAND_IN_BATCH_SECONDS. A POST outside /v1 stands for your service, and is printed too.
It listens on loopback, and forgets everything when it stops.
"""

import email
import itertools
import json
import os
import sys
import textwrap
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

BATCH_SECONDS = float(os.environ.get("STAND_IN_BATCH_SECONDS", "20"))

lock = threading.Lock()
call_numbers = itertools.count(1)
files: dict[str, bytes] = {}
batches: dict[str, Json] = {}


def chat(request: Json) -> Json:
    message: Json = {"role": "assistant", "content": f"(a reply to: {prompt_of(request)})"}
    if schema := request.get("response_format", {}).get("json_schema"):
        message["content"] = json.dumps(example_of(schema["schema"]))
    if "tools" in request:
        message = agents_turn(request["messages"])
    finish = "tool_calls" if "tool_calls" in message else "stop"
    return {
        "id": "chat",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request.get("model"),
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 500, "total_tokens": 1500},
    }


def agents_turn(messages: list[Json]) -> Json:
    """Plays one script with the agent examples' tools: list the files, write one, and report."""
    script = [("list", {}), ("write", {"file": "summary.md", "text": "A stand-in summary."})]
    answers = [message["content"] for message in messages if message["role"] == "tool"]
    if len(answers) >= len(script):
        return {"role": "assistant", "content": f"The last tool said: {answers[-1]}"}
    name, arguments = script[len(answers)]
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call-{len(answers)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def example_of(schema: Json) -> object:
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: example_of(part) for name, part in schema["properties"].items()}
    return {"string": "stand-in", "array": [], "boolean": True}.get(schema.get("type", ""), 1)


def prompt_of(request: Json) -> str:
    text = request["input"] if "input" in request else request["messages"][-1]["content"]
    return textwrap.shorten(str(text), 40, placeholder="...")


def bill(path: str, request: Json, price: str) -> Json:
    print(f"call {next(call_numbers)}, {price} price: {prompt_of(request)}", flush=True)
    if path == "/v1/embeddings":
        usage = {"prompt_tokens": 1000, "total_tokens": 1000}
        return {"data": [{"index": 0, "embedding": [0.6, 0.8]}], "usage": usage}
    return chat(request)


def store(content: bytes) -> str:
    name = f"file-{uuid.uuid4().hex[:8]}"
    files[name] = content
    return name


def look_at(batch: Json) -> Json:
    """Ends the batch if its time has come."""
    if batch["status"] == "in_progress" and time.time() >= batch["created_at"] + BATCH_SECONDS:
        results = []
        for line in map(json.loads, files[batch["input_file_id"]].splitlines()):
            response = {"status_code": 200, "body": bill(line["url"], line["body"], "half")}
            results.append(json.dumps({"custom_id": line["custom_id"], "response": response}))
        batch["status"] = "completed"
        batch["output_file_id"] = store("\n".join(results).encode())
        batch["request_counts"] = {"total": len(results), "completed": len(results), "failed": 0}
    return batch


def answer(method: str, path: str, content_type: str, body: bytes) -> tuple[int, Json | bytes]:
    match method, path.split("/")[1:]:
        case "POST", ["v1", "chat", "completions"] | ["v1", "embeddings"]:
            return 200, bill(path, json.loads(body), "full")
        case "POST", ["v1", "files"]:
            form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
            (content,) = [
                each.get_payload(decode=True) for each in form.walk() if each.get_filename()
            ]
            assert isinstance(content, bytes)
            return 200, {"id": store(content)}
        case "GET", ["v1", "files", name, "content"] if name in files:
            return 200, files[name]
        case "DELETE", ["v1", "files", name]:
            return 200, {"deleted": files.pop(name, None) is not None}
        case "POST", ["v1", "batches"]:
            name = f"batch_{uuid.uuid4().hex[:8]}"
            state = {"id": name, "status": "in_progress", "created_at": int(time.time())}
            batches[name] = json.loads(body) | state
            return 200, batches[name]
        case "GET", ["v1", "batches"]:
            return 200, {"data": list(batches.values()), "has_more": False}
        case "GET", ["v1", "batches", name] if name in batches:
            return 200, look_at(batches[name])
        case "POST", ["v1", "batches", name, "cancel"] if name in batches:
            if look_at(batches[name])["status"] == "in_progress":
                batches[name]["status"] = "cancelled"
            return 200, batches[name]
        case "POST", ["publish"] if not is_reply_to_a_review(body):
            return 422, {"error": "send an object with a review and a reply"}
        case "POST", [first, *_] if first != "v1":
            print(f"POST {path} {body.decode(errors='replace')}", flush=True)
            return 200, {"accepted": True}
    return 404, {"error": {"message": f"the stand-in has no {method} {path}"}}


def is_reply_to_a_review(body: bytes) -> bool:
    """The tutorial's shop insists on this, so that the tutorial has a job that dies."""
    posted = json.loads(body)
    return isinstance(posted, dict) and {"review", "reply"} <= posted.keys()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self) -> None:
        path, body = self.path.split("?")[0], self.read_body()
        with lock:
            status, reply = answer(self.command, path, self.headers.get("Content-Type", ""), body)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = serve

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A worker that is killed resets its connections.
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8099
    try:
        server = Server(("127.0.0.1", port), Handler)
    except OSError as problem:
        sys.exit(f"port {port}: {problem.strerror}. Is the stand-in running already?")
    print(f"the stand-in is at http://127.0.0.1:{server.server_port}", file=sys.stderr, flush=True)
    server.serve_forever()
