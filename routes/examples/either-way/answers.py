"""Drafts an answer, waits for approval, and sends it, as answers.camel.yaml does."""

import json
import os
import urllib.request

import waybill

app = waybill.App()


@app.function("by-function")
def answer(job: waybill.Job, ticket: dict[str, str]) -> str:
    draft = job.model("draft", f"Draft an answer to: {ticket['text']}")
    if not job.approved("approval", about=draft, timeout="3d"):
        return "rejected"
    job.step("send", send, draft)
    return "sent"


def send(text: str) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": waybill.idempotency_key()}
    url = os.environ["DESK_URL"] + "/send"
    request = urllib.request.Request(url, json.dumps(text).encode(), headers)
    urllib.request.urlopen(request, timeout=30).close()


if __name__ == "__main__":
    app.run()
