"""An HTTP client that sends nothing, and makes each request a model call of the job."""

from __future__ import annotations

import importlib
import importlib.util
import json
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from waybill._errors import PermanentFailure

PERMANENT = "x-waybill-permanent"
"""The header by which a provider's exception is known to stand for a `PermanentFailure`."""

_APIS = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/embeddings": "embeddings",
    "/messages": "messages",
}


def plain(model: Callable[..., Any], name: str, options: Mapping[str, Any]) -> Any:
    talk = _Conversation(name, options)

    def answer(request: Any) -> Any:
        try:
            with talk.turn(request) as (numbered, body, chosen):
                return talk.reply(200, model(numbered, body, **chosen))
        except PermanentFailure as failure:
            return talk.refusal(failure)

    return talk.client(talk.httpx.Client, answer)


def awaited(model: Callable[..., Awaitable[Any]], name: str, options: Mapping[str, Any]) -> Any:
    talk = _Conversation(name, options)

    async def answer(request: Any) -> Any:
        try:
            with talk.turn(request) as (numbered, body, chosen):
                return talk.reply(200, await model(numbered, body, **chosen))
        except PermanentFailure as failure:
            return talk.refusal(failure)

    return talk.client(talk.httpx.AsyncClient, answer)


class _Conversation:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        # A provider's client brings one of the two along, and the newer ones take only the first.
        self.httpx = importlib.import_module(
            "httpx2" if importlib.util.find_spec("httpx2") else "httpx"
        )
        self.name = name
        self.options = options
        self.turns = 0
        self.open = threading.Lock()

    def client(self, kind: Any, answer: Callable[[Any], Any]) -> Any:
        # With a timeout, Anthropic's client refuses a large max_tokens, and Pydantic AI streams.
        return kind(transport=self.httpx.MockTransport(answer), timeout=None, trust_env=False)

    @contextmanager
    def turn(self, request: Any) -> Iterator[tuple[str, Any, dict[str, Any]]]:
        path = request.url.path
        api = next((api for end, api in _APIS.items() if path.endswith(end)), None)
        if api is None or request.method != "POST":
            raise PermanentFailure(
                f"{request.method} {path} is no model call; make it in a step, with another client"
            )
        body = json.loads(request.content)
        if body.get("stream"):
            raise PermanentFailure("a reply is recorded whole, so it cannot stream; ask without")
        if not self.open.acquire(blocking=False):
            raise PermanentFailure(
                f"the client {self.name!r} has a call open, so the next run could give each the"
                " other's reply; take a job.http_client of its own for each conversation"
            )
        try:
            self.turns += 1
            beta = request.headers.get("anthropic-beta")
            yield f"{self.name}-{self.turns}", body, {"beta": beta, **self.options, "api": api}
        finally:
            self.open.release()

    def reply(self, status: int, body: Any, headers: Mapping[str, str] | None = None) -> Any:
        return self.httpx.Response(
            status,
            content=json.dumps(body).encode(),
            headers={"content-type": "application/json", **(headers or {})},
        )

    def refusal(self, failure: PermanentFailure) -> Any:
        """A client would try an exception again, and each try would be a new call."""
        error = {"type": "invalid_request_error", "message": str(failure)}
        return self.reply(
            400, {"type": "error", "error": error}, {"x-should-retry": "false", PERMANENT: "true"}
        )
