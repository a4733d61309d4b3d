"""Drives a provider with the official clients, which check each answer against their own types.

Usage: official_clients.py openai|azure|anthropic|direct|failed ORIGIN KEY
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import anthropic
import openai
from anthropic.types.messages import MessageBatchIndividualResponse
from openai.types.chat import ChatCompletion

ORIGIN, KEY = sys.argv[2:]
STRICT: dict[str, Any] = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}
BATCH = "00000000-0000-0000-0000-000000000001"


def request(n: int) -> Any:
    return {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": f"p{n}"}]}


def gpt() -> openai.OpenAI:
    return openai.OpenAI(base_url=f"{ORIGIN}/v1", **STRICT)


def claude() -> anthropic.Anthropic:
    return anthropic.Anthropic(base_url=ORIGIN, **STRICT)


def create(client: openai.OpenAI, url: Any) -> openai.types.Batch:
    lines = [
        {"custom_id": f"r{n}", "method": "POST", "url": url, "body": request(n)} for n in range(4)
    ]
    content = "".join(json.dumps(line) + "\n" for line in lines).encode()
    file = client.files.create(file=(f"waybill-{BATCH}.jsonl", content), purpose="batch")
    return client.batches.create(
        input_file_id=file.id,
        endpoint=url,
        completion_window="24h",
        metadata={"waybill_batch": BATCH},
    )


def openai_batch(client: openai.OpenAI, url: str) -> list[str]:
    batch = create(client, url)
    assert batch.id in [listed.id for listed in client.batches.list(limit=100)]
    client.batches.cancel(batch.id)
    batch = client.batches.retrieve(batch.id)
    outputs = [file for file in (batch.output_file_id, batch.error_file_id) if file]
    said = []
    for file in outputs:
        for line in map(json.loads, client.files.content(file).text.splitlines()):
            response = line["response"]
            if response is None:
                end = "none"
            elif response["status_code"] == 200:
                end = str(
                    ChatCompletion.model_validate(response["body"]).choices[0].message.content
                )
            else:
                end = response["body"]["error"]["message"]
            said.append(f"{line['custom_id']} {end}")
    inputs = [file.id for file in client.files.list(purpose="batch") if BATCH in file.filename]
    for file in outputs + inputs:
        assert client.files.delete(file).deleted
    return sorted(said)


def anthropic_batch() -> list[str]:
    batches = claude().messages.batches
    batch = batches.create(
        requests=[{"custom_id": f"r{n}", "params": request(n)} for n in range(4)]
    )
    assert batch.id in [listed.id for listed in batches.list(limit=100)]
    batches.cancel(batch.id)
    said = []
    # The client retrieves the batch first, and does not validate these lines itself.
    for line in batches.results(batch.id):
        result = MessageBatchIndividualResponse.model_validate(line.to_dict()).result
        if result.type == "succeeded":
            end = "".join(block.text for block in result.message.content if block.type == "text")
        else:
            end = result.error.error.message if result.type == "errored" else "none"
        said.append(f"{line.custom_id} {end}")
    batches.delete(batch.id)
    return sorted(said)


def direct() -> list[str]:
    blocks = claude().messages.create(**request(3)).content
    return [
        str(gpt().chat.completions.create(**request(0)).choices[0].message.content),
        gpt().responses.create(model="m", input="p1").output_text,
        str(
            len(gpt().embeddings.create(model="m", input=["a", "b"], encoding_format="float").data)
        ),
        "".join(block.text for block in blocks if block.type == "text"),
    ]


def failed() -> list[str]:
    batch = gpt().batches.retrieve(create(gpt(), "/v1/chat/completions").id)
    assert batch.errors
    assert batch.errors.data
    return [f"{batch.status} {error.code} {error.line}" for error in batch.errors.data]


def azure() -> openai.OpenAI:
    return openai.AzureOpenAI(
        azure_endpoint=ORIGIN, azure_deployment="d", api_version="2024-10-21", **STRICT
    )


CASES: dict[str, Callable[[], list[str]]] = {
    "openai": lambda: openai_batch(gpt(), "/v1/chat/completions"),
    "azure": lambda: openai_batch(azure(), "/chat/completions"),
    "anthropic": anthropic_batch,
    "direct": direct,
    "failed": failed,
}
print("\n".join(CASES[sys.argv[1]]()))
