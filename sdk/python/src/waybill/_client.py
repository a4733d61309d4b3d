"""Submits jobs, signals them and waits for their results, over a worker's HTTP API."""

from __future__ import annotations

import datetime
import functools
import http.client
import time
import uuid
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any, Literal, TypedDict
from urllib.parse import quote, urlencode, urlsplit

from waybill import _address, _values
from waybill._errors import ApiError, Duration, JobFailed, WaybillError, detail_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LONGEST_WAIT = 25.0
_SILENCE = 150.0


class SubmitOptions(TypedDict, total=False):
    at: datetime.datetime | str
    ttl: Duration
    group: str
    then: str
    tenant: str
    priority: Literal["normal", "high"]


class Client:
    """It finds the worker as `App` does. Any thread may use it.

    Every call is safe to repeat, so it waits out an outage for `patience` seconds.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, patience: float = 30
    ) -> None:
        self._address = functools.partial(_address.find, url, token)
        self._patience = patience

    def submit(
        self, queue: str, payload: Any, *, id: str | None = None, **options: Unpack[SubmitOptions]
    ) -> str:
        """Gives the job's id, with its group's name. The same id and payload again add nothing."""
        query = {**_query(options), "id": str(uuid.uuid4()) if id is None else id}
        return str(
            self._send("PUT", f"{_queue(queue)}/jobs/-", query, _values.write(payload))["id"]
        )

    def submit_many(
        self, queue: str, payloads: Iterable[Any], **options: Unpack[SubmitOptions]
    ) -> dict[str, Any]:
        """Stores all or none, and gives the counts. Each gets its id as a line of a file does."""
        lines = b"\n".join(map(_values.write, payloads))
        return self._send("POST", f"{_queue(queue)}/jobs", _query(options), lines, "x-ndjson")

    def signal(self, queue: str, id: str, name: str, value: Any = True) -> bool:
        """Says whether the job was waiting for it. If not, the signal is kept for later."""
        path = f"{_queue(queue)}/jobs/-/signals/{quote(name, safe='')}"
        return bool(self._send("PUT", path, {"id": id}, _values.write(value))["awaited"])

    def job(self, queue: str, id: str) -> dict[str, Any]:
        """All that `waybill show --json` tells of it."""
        return self._send("GET", f"{_queue(queue)}/jobs/-", {"id": id})

    def result(self, queue: str, id: str, into: Any = Any, *, timeout: float | None = None) -> Any:
        """Waits for the result. Raises `JobFailed`, or `TimeoutError` after so many seconds."""
        end = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            wait = _values.duration(min(end - time.monotonic(), _LONGEST_WAIT))
            job = self._send("GET", f"{_queue(queue)}/jobs/-", {"id": id, "wait": wait}, into=into)
            if job["state"] in ("dead", "cancelled"):
                raise JobFailed(id, job["state"], job["error"])
            if job["state"] == "done" and job["prunedAt"]:
                raise WaybillError(f"job {id!r} is done, but its result is no longer kept")
            if job["state"] == "done":
                return _values.read(job["result"], into, "the result")
            if time.monotonic() >= end:
                raise TimeoutError(f"job {id!r} is still {job['state']}")

    def _send(
        self,
        method: str,
        path: str,
        query: dict[str, Any],
        body: bytes | None = None,
        kind: str = "json",
        into: Any = Any,
    ) -> dict[str, Any]:
        address = self._address()
        url = urlsplit(address.url)
        connect = (
            http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        )
        headers = {
            "Authorization": f"Bearer {address.token}",
            "Content-Type": f"application/{kind}",
        }
        target = f"{url.path}{path}?{urlencode(query, quote_via=quote)}"
        failing_since = None
        while True:
            try:
                with closing(connect(url.netloc, timeout=_SILENCE)) as connection:
                    connection.request(method, target, body, headers)
                    response = connection.getresponse()
                    text = response.read()
                if response.status < 300:
                    reply: dict[str, Any] = _values.parse(text, into)
                    return reply
                detail = detail_of(text) or f"the worker's address answers {response.status}"
                trouble: WaybillError = ApiError(response.status, detail)
                if response.status not in (502, 503, 504):
                    raise trouble
            except (OSError, http.client.HTTPException) as problem:
                trouble = WaybillError(f"cannot reach the worker at {address.url}: {problem}")
            failing_since = failing_since or time.monotonic()
            if time.monotonic() - failing_since >= self._patience:
                raise trouble
            time.sleep(0.5)


def _queue(queue: str) -> str:
    return f"/api/queues/{quote(queue, safe='')}"


def _query(options: SubmitOptions) -> dict[str, Any]:
    query = _values.options(options, ("ttl",))
    if isinstance(query.get("at"), datetime.datetime):
        query["at"] = query["at"].astimezone().isoformat()
    return query
