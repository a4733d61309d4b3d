"""Stand-in jobs, to call a function in a unit test with no server.

They check that each name is used once. They record nothing, retry nothing and never park.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

import waybill
from waybill import _values
from waybill._errors import Misuse, PermanentFailure, WaitTimedOut
from waybill._steps import Answer, Call

__all__ = ["Asked", "AsyncJob", "Job"]


class Asked(NamedTuple):
    """One call. `value` is its prompt or request, its `about`, its items or its payload."""

    kind: str
    name: str
    value: Any


class _Given:
    def __init__(self, replies: Mapping[str, Any], signals: Mapping[str, Any]) -> None:
        self.replies = replies
        self.signals = signals
        self.calls: dict[str, Asked] = {}

    def begin(self, call: Call) -> None:
        kind, name = call.request.type, call.request.name
        sent = json.loads(call.request.value or "null")
        asked = Asked(kind, name, sent["body"] if kind == "model" else sent)
        if self.calls.setdefault(name, asked) is not asked:
            raise AssertionError(f"the name {name!r} is used twice in one run; number it")
        given = self.signals if kind == "wait" else self.replies
        if name in given:
            self._answer(call, given[name])
        elif kind == "step":
            call.key = str(uuid.uuid5(uuid.NAMESPACE_OID, name))
            call.deliver(Answer("go", {}))
        elif kind in ("sleep", "submit"):
            self._answer(call, name)
        else:
            where = "signals" if kind == "wait" else "replies"
            raise AssertionError(f"the function asks for {name!r}, which is not in {where}")

    def hand_in(self, call: Call, output: bytes) -> None:
        call.deliver(Answer("value", {}, output))

    def fail(self, call: Call, failure: BaseException) -> None:
        if isinstance(failure, PermanentFailure):
            self._answer(call, failure)
        else:
            call.deliver(Answer("raise", {}, failure))

    def refuse(self, misuse: Misuse) -> None:
        raise AssertionError(str(misuse))

    async def ended(self) -> None:
        return

    def _answer(self, call: Call, value: Any) -> None:
        if isinstance(value, PermanentFailure):
            head = {"error": str(value), "timedOut": isinstance(value, WaitTimedOut)}
            call.deliver(Answer("failed", head))
        else:
            wrapped = {"value": value} if call.request.wrapped else value
            call.deliver(Answer("value", {}, _values.write(wrapped)))


class _StandIn:
    calls: dict[str, Asked]
    """What the function has asked for, by name and in order."""

    def __init__(
        self,
        *,
        replies: Mapping[str, Any] | None = None,
        signals: Mapping[str, Any] | None = None,
        id: str = "test",
        queue: str = "test",
        tenant: str | None = None,
        attempt: int = 1,
        headers: Mapping[str, Any] | None = None,
    ) -> None:
        """`replies` has the outcomes of model calls and maps, and of steps that must not run.

        A `PermanentFailure` or a `WaitTimedOut` in it, or in `signals`, is raised.
        """
        given = _Given(replies or {}, signals or {})
        self.calls = given.calls
        facts = {"id": id, "queue": queue, "tenant": tenant, "attempt": attempt}
        super().__init__(given, {**facts, "headers": dict(headers or {})})  # type: ignore[call-arg]


class Job(_StandIn, waybill.Job):
    """For a plain function."""


class AsyncJob(_StandIn, waybill.AsyncJob):
    """For an `async def`."""
