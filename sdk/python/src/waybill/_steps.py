"""Makes a call on a job and waits for its answer, and runs a step's code when told to."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

from waybill import _requests, _threads
from waybill._errors import Abandoned, Misuse, PermanentFailure, WaitTimedOut
from waybill._requests import Request


class Answer(NamedTuple):
    """`type` is the worker's: `go`, `value`, `failed` or `abandoned`.

    Or `value` is something to `await`, or in a unit test to `raise`.
    """

    type: str
    head: dict[str, Any]
    value: Any = None


@dataclass(slots=True, eq=False)
class Call:
    """One open call. `deliver` takes its answers, on any thread."""

    request: Request
    deliver: Callable[[Answer], None]
    outer: Call | None
    id: int = 0
    key: str | None = None
    output: bytes | None = None
    spoiled: bool = False
    """A call inside this step was abandoned, so its code may have made its output up."""

    def abandon(self) -> None:
        around = self.outer
        while around is not None:
            around.spoiled, around = True, around.outer
        self.deliver(Answer("abandoned", {}))


class Run(Protocol):
    """What decides a job's calls: a worker, or the stand-in of a unit test."""

    def begin(self, call: Call) -> None: ...

    def hand_in(self, call: Call, output: bytes) -> None:
        """Sets the call's `output`, which stands unless the answer has another."""

    def fail(self, call: Call, failure: BaseException) -> None:
        """A step's code has raised that, or the function no longer wants the call."""

    def refuse(self, misuse: Misuse) -> None: ...

    async def ended(self) -> None:
        """Returns when the run's other steps have ended too."""


_step: contextvars.ContextVar[Call | None] = contextvars.ContextVar("waybill.step", default=None)


def idempotency_key() -> str:
    """Inside a step: a UUID that is the same at every try of that step."""
    step = _step.get()
    if step is None or step.key is None:
        raise RuntimeError("only the code of a step has an idempotency key")
    return step.key


def call(run: Run, make: Callable[[], Request]) -> Any:
    answers: SimpleQueue[Answer] = SimpleQueue()
    try:
        own = Call(make(), answers.put, _step.get())
        run.begin(own)
        answer = answers.get()
        if answer.type == "go":
            contextvars.copy_context().run(_perform, run, own, None)
            answer = answers.get()
        if answer.type != "abandoned":
            return _outcome(own, answer)
    except Misuse as misuse:
        run.refuse(misuse)
    raise Abandoned("this run of the function is over; let this exception pass")


async def call_async(run: Run, make: Callable[[], Request]) -> Any:
    try:
        waiter = _Waiter(run, make())
        answer = await waiter.answer()
        if answer.type != "abandoned":
            return _outcome(waiter.call, answer)
    except Misuse as misuse:
        run.refuse(misuse)
    if _step.get() is None:
        # Raised now, it would have a gather or a task group cancel the steps that are running.
        await run.ended()
    raise asyncio.CancelledError


class _Waiter:
    def __init__(self, run: Run, request: Request) -> None:
        self.run = run
        self.call = Call(request, self._deliver, _step.get())
        self.loop = asyncio.get_running_loop()
        self.next: asyncio.Future[Answer] = self.loop.create_future()
        self.dropped = False
        self.thread = threading.get_ident()

    async def answer(self) -> Answer:
        self.run.begin(self.call)
        answer = await self._next()
        if answer.type == "go" and inspect.iscoroutinefunction(self.call.request.code):
            answer = Answer("await", {}, self.call.request.code)
        elif answer.type == "go":
            # Plain code would hold up every job on the event loop.
            context = contextvars.copy_context()
            _threads.start(lambda: context.run(_perform, self.run, self.call, self._pass_on))
            answer = await self._next()
        if answer.type == "await":
            await self._await(answer.value)
            answer = await self._next()
        return answer

    async def _await(self, code: Callable[[], Any]) -> None:
        token = _step.set(self.call)
        try:
            _hand_in(self.run, self.call, await code())
        except BaseException as failure:
            self.run.fail(self.call, failure)
            if isinstance(failure, (asyncio.CancelledError, GeneratorExit)):
                raise
        finally:
            _step.reset(token)

    async def _next(self) -> Answer:
        try:
            answer = await self.next
        except asyncio.CancelledError:
            self.dropped = True
            if not self.next.cancelled():
                self._deliver(self.next.result())
            elif self.call.request.type in ("wait", "sleep", "map"):
                self.run.fail(self.call, asyncio.CancelledError())
            raise
        self.next = self.loop.create_future()
        return answer

    def _pass_on(self, awaitable: Any) -> None:
        self._deliver(Answer("await", {}, lambda: awaitable))

    def _deliver(self, answer: Answer) -> None:
        if threading.get_ident() != self.thread:
            self.loop.call_soon_threadsafe(self._deliver, answer)
        elif not self.dropped and not self.next.done():
            self.next.set_result(answer)
        elif answer.type in ("go", "await"):
            self.run.fail(self.call, asyncio.CancelledError())


def _perform(run: Run, step: Call, pass_on: Callable[[Any], None] | None) -> None:
    assert step.request.code is not None
    _step.set(step)
    try:
        made = step.request.code()
        if not inspect.isawaitable(made):
            _hand_in(run, step, made)
        elif pass_on is None:
            raise Misuse(f"the step {step.request.name!r} is async, so its function must be too")
        else:
            pass_on(made)
    except BaseException as failure:
        run.fail(step, failure)


def _hand_in(run: Run, step: Call, made: Any) -> None:
    if step.spoiled:
        run.fail(step, asyncio.CancelledError())
    else:
        what = f"the output of {step.request.name!r}"
        run.hand_in(step, _requests.written(what, made, typed=step.request.typed))


def _outcome(own: Call, answer: Answer) -> Any:
    if answer.type == "raise":
        raise answer.value
    if answer.type == "failed":
        kind = WaitTimedOut if answer.head.get("timedOut") else PermanentFailure
        raise kind(answer.head["error"])
    return own.request.answer(answer.value or own.output or b"")
