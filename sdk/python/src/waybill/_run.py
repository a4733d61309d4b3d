"""One run of a function for a worker: its open calls, and how it ends."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from waybill import _failures, _requests, _threads, _values
from waybill._errors import Misuse
from waybill._job import AsyncJob, Job
from waybill._link import line
from waybill._steps import Answer, Call

_MOMENT = 0.05
_MOMENT_WITH_THREADS = 0.5
_LONGEST_NAME = 1000


@dataclass(frozen=True)
class Function:
    code: Callable[..., Any]
    input: Any
    options: dict[str, Any]
    is_async: bool

    @staticmethod
    def of(code: Callable[..., Any], options: dict[str, Any]) -> Function:
        """Not before the app runs, since the input's type may stand below the function."""
        *_, parameter = inspect.signature(code).bind(None, None).arguments
        input = _values.annotation(code, parameter)
        return Function(code, input, options, inspect.iscoroutinefunction(code))


class Owner(Protocol):
    lock: threading.RLock

    def send(self, one: bytes) -> None: ...

    def send_late(self, run: int, call: int, one: bytes) -> None: ...

    def forget(self, run: int) -> None: ...


class RemoteRun:
    """For an `async def`, the worker's messages reach it on the event loop."""

    def __init__(self, owner: Owner, function: Function, facts: dict[str, Any]) -> None:
        self.id: int = facts["run"]
        self.function = function
        self._owner = owner
        self._facts = facts
        self._calls: dict[int, Call] = {}
        self._count = 0
        self._lost = False
        self._returned = False
        self._task: asyncio.Task[None] | None = None
        self._over: asyncio.Event | None = None
        self._thread = 0
        self._has_threads = False

    def start(self, input: bytes) -> None:
        if self.function.is_async:
            self._over = asyncio.Event()
            self._task = asyncio.create_task(self._run_async(input))
            self._task.add_done_callback(self._never_began)
        else:
            _threads.start(lambda: contextvars.Context().run(self._run, input))

    def hear(self, head: dict[str, Any], value: bytes) -> None:
        kind = head["type"]
        if kind == "start":
            self.start(value)
        elif kind == "end":
            self._end()
        elif kind == "probe":
            self._await_quiet(head["probe"], tries=20)
        elif kind == "lost":
            self._abandon_all()
        else:
            with self._owner.lock:
                call = self._calls.get(head["call"])
                # With no connection, no further step starts.
                if call is None or (kind == "go" and self._lost):
                    return
                if kind == "go":
                    call.key = head["key"]
                else:
                    self._close(call)
            if kind == "abandoned":
                call.abandon()
            else:
                call.deliver(Answer(kind, head, value))

    def lose(self) -> None:
        """Its connection is gone. The message `lost` must follow."""
        self._lost = True
        for call in self._calls.values():
            if call.output is not None:
                self._send_late(call, call.output)

    def running_steps(self) -> list[tuple[int, int]]:
        return [(self.id, call.id) for call in self._calls.values() if _is_running(call)]

    def begin(self, call: Call) -> None:
        request = call.request
        with self._owner.lock:
            inside = call.outer is not None and self._calls.get(call.outer.id) is call.outer
            if not self._lost and (inside or not self._returned):
                self._count += 1
                self._has_threads |= threading.get_ident() != self._thread
                call.id = self._count
                self._calls[call.id] = call
                head: dict[str, Any] = {"name": str(request.name)[:_LONGEST_NAME]}
                for field, given in request.fields.items():
                    head[field] = given if isinstance(given, bool) else str(given)[:_LONGEST_NAME]
                if inside and call.outer is not None:
                    head["in"] = call.outer.id
                self._send(request.type, call.id, head, request.value)
                return
        call.abandon()

    def hand_in(self, call: Call, output: bytes) -> None:
        with self._owner.lock:
            call.output = output
            if not self._lost:
                self._send("output", call.id, {}, output)
                return
            self._send_late(call, output)
        self._end_lost_step()

    def fail(self, call: Call, failure: BaseException) -> None:
        cancelled = isinstance(failure, asyncio.CancelledError)
        told = {"kind": "cancelled", "error": ""} if cancelled else _failures.describe(failure)
        with self._owner.lock:
            self._send("failure", call.id, told)
            call.key = None
            if not self._lost:
                return
        self._end_lost_step()

    def refuse(self, misuse: Misuse) -> None:
        self._send("misuse", 0, {"error": str(misuse)[: 2 * _LONGEST_NAME]})

    async def ended(self) -> None:
        assert self._over is not None
        await self._over.wait()

    def _run(self, input: bytes) -> None:
        self._thread = threading.get_ident()
        try:
            result = self.function.code(Job(self, self._facts), self._input(input))
            if inspect.isawaitable(result):
                raise Misuse("the function returns an awaitable; make it an async def")
            self._return("output", {}, _requests.written("the result", result))
        except BaseException as failure:
            self._return("failure", _failures.describe(failure), None)

    async def _run_async(self, input: bytes) -> None:
        try:
            result = await self.function.code(AsyncJob(self, self._facts), self._input(input))
            self._return("output", {}, _requests.written("the result", result))
        except BaseException as failure:
            self._return("failure", _failures.describe(failure), None)

    def _never_began(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() and not self._returned:
            self._return("failure", _failures.describe(asyncio.CancelledError()), None)

    def _input(self, input: bytes) -> Any:
        into = self.function.input
        return _requests.fit("the input", _values.parse(input, into), into)

    def _return(self, kind: str, fields: dict[str, Any], value: bytes | None) -> None:
        with self._owner.lock:
            self._returned = True
            if not self._lost:
                self._send(kind, 0, fields, value)
            if not self._calls:
                self._owner.forget(self.id)
        if self._over is not None:
            self._over.set()

    def _end(self) -> None:
        if self._task is not None and self._over is not None:
            self._task.cancel()
            self._over.set()

    def _abandon_all(self) -> None:
        with self._owner.lock:
            idle = [call for call in self._calls.values() if not _is_running(call)]
            for call in idle:
                self._close(call)
            is_quiet = not self._calls
        for call in idle:
            call.abandon()
        if is_quiet:
            self._end()

    def _end_lost_step(self) -> None:
        if self._task is None:
            self._abandon_all()
        else:
            self._task.get_loop().call_soon_threadsafe(self._abandon_all)

    def _await_quiet(self, probe: int, tries: int) -> None:
        """A task may be on its way to a step, until the event loop has had time to spare."""
        loop = asyncio.get_running_loop()
        moment = _MOMENT_WITH_THREADS if self._task is None and self._has_threads else _MOMENT
        due = loop.time() + moment

        def look() -> None:
            if loop.time() - due > _MOMENT and tries > 0:
                self._await_quiet(probe, tries - 1)
            elif not self._lost:
                self._owner.send(line({"type": "idle", "run": self.id, "probe": probe}))

        loop.call_at(due, look)

    def _close(self, call: Call) -> None:
        del self._calls[call.id]
        if self._returned and not self._calls:
            self._owner.forget(self.id)

    def _send_late(self, call: Call, output: bytes) -> None:
        head = {"type": "late", "run": self.id, "call": call.id, "name": call.request.name}
        self._owner.send_late(
            self.id, call.id, line({**head, "ticket": self._facts["ticket"]}, output)
        )

    def _send(
        self, kind: str, call: int, fields: dict[str, Any], value: bytes | None = None
    ) -> None:
        self._owner.send(line({"type": kind, "run": self.id, "call": call, **fields}, value))


def _is_running(call: Call) -> bool:
    return call.key is not None and call.output is None
