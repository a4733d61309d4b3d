"""Makes one call with an official client, which checks the answer against its own types.

Usage: direct_call.py chat|responses|messages|embeddings URL KEY SYSTEM SCHEMA
An empty SYSTEM asks with the text alone.
"""

import json
import sys
from typing import Any

import anthropic
import openai

API, URL, KEY, SYSTEM, SCHEMA = sys.argv[1:]
STRICT: dict[str, Any] = {"api_key": KEY, "max_retries": 0, "_strict_response_validation": True}
TEXT = 'Café "Q"\n'
USER = {"role": "user", "content": TEXT}
FORMAT = {"name": "reply", "strict": True, "schema": json.loads(SCHEMA)}


def chat(gpt: openai.OpenAI) -> Any:
    request: dict[str, Any] = {"messages": [USER]}
    if SYSTEM:
        request = {
            "messages": [{"role": "system", "content": SYSTEM}, USER],
            "max_tokens": 50,
            "response_format": {"type": "json_schema", "json_schema": FORMAT},
        }
    return gpt.chat.completions.create(model="small", **request).choices[0].message.content


def responses(gpt: openai.OpenAI) -> Any:
    request: dict[str, Any] = {}
    if SYSTEM:
        request = {
            "instructions": SYSTEM,
            "max_output_tokens": 50,
            "text": {"format": {"type": "json_schema", **FORMAT}},
        }
    return gpt.responses.create(model="small", input=TEXT, **request).output_text


def embeddings(gpt: openai.OpenAI) -> Any:
    # Left to itself, the client asks for base64.
    return (
        gpt.embeddings.create(model="small", input=TEXT, encoding_format="float").data[0].embedding
    )


def messages(claude: anthropic.Anthropic) -> Any:
    request: dict[str, Any] = {"max_tokens": 8192}
    if SYSTEM:
        request = {
            "system": SYSTEM,
            "max_tokens": 50,
            "output_config": {"format": {"type": "json_schema", "schema": FORMAT["schema"]}},
        }
    blocks = claude.messages.create(model="small", messages=[USER], **request).content
    return "".join(block.text for block in blocks if block.type == "text")


if API == "messages":
    print(messages(anthropic.Anthropic(base_url=URL.removesuffix("/v1"), **STRICT)))
else:
    call = {"chat": chat, "responses": responses, "embeddings": embeddings}[API]
    print(call(openai.OpenAI(base_url=URL, **STRICT)))
