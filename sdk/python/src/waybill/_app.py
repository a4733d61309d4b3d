"""The functions of one process."""

from __future__ import annotations

import asyncio
import concurrent.futures
import functools
import inspect
import logging
import signal
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

from waybill import _address, _threads, _values
from waybill._errors import Duration, WaybillError
from waybill._run import Function
from waybill._session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

F = TypeVar("F", bound=Callable[..., Any])

_log = logging.getLogger("waybill")


class QueueOptions(TypedDict, total=False):
    """The options of `from("waybill:QUEUE")` that a function can have."""

    max_attempts: int
    backoff: Duration
    max_backoff: Duration
    timeout: Duration
    ttl: Duration
    rate: str
    accept: Literal["any", "ledger"]
    tenant_concurrency: int
    ordered: bool
    cron: str
    zone: str
    keep_steps: bool
    on_dead: str


class App:
    """Without `url` and `token` it takes WAYBILL_URL and WAYBILL_TOKEN, or finds `waybill dev`."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._address = functools.partial(_address.find, url, token)
        self._functions: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {}
        self._session: Session | None = None
        self._stops = 0

    def function(
        self, queue: str, *, concurrency: int = 16, **options: Unpack[QueueOptions]
    ) -> Callable[[F], F]:
        """Has a function of a job and its input run the queue's jobs, so many at once."""
        if not isinstance(queue, str):
            raise TypeError('name the queue, as in @app.function("refunds")')
        chosen = _values.options(options, ("backoff", "max_backoff", "timeout", "ttl"))

        def add(code: F) -> F:
            if queue in self._functions:
                raise ValueError(f"the queue {queue} has a function already")
            try:
                inspect.signature(code).bind(None, None)
            except TypeError:
                raise TypeError(f"the function of {queue} must take a job and an input") from None
            self._functions[queue] = code, {"concurrency": concurrency, **chosen}
            return code

        return add

    def run(self, *, on_ready: Callable[[], object] | None = None) -> None:
        """Runs jobs until SIGTERM or Ctrl-C. That lets running jobs finish, and a second does not.

        `on_ready` is called on a thread, once the worker knows the queues.
        """
        if not _log.hasHandlers():
            handler = logging.StreamHandler()
            handler.setFormatter(logging.Formatter("%(asctime)s waybill: %(message)s"))
            _log.addHandler(handler)
            _log.setLevel(logging.INFO)

        async def serve_until_signalled() -> None:
            if threading.current_thread() is threading.main_thread():
                loop = asyncio.get_running_loop()
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, lambda *_: loop.call_soon_threadsafe(self.stop))
            await self.serve(on_ready=on_ready)

        try:
            asyncio.run(serve_until_signalled())
        except WaybillError as refusal:
            raise SystemExit(f"waybill: {refusal}") from None

    async def serve(self, *, on_ready: Callable[[], object] | None = None) -> None:
        """The same on an event loop of your own, until `stop`. Raises WaybillError if refused."""
        if not self._functions:
            raise WaybillError("the app has no function; put @app.function(QUEUE) on one")
        self._address()
        waiting = [on_ready] if on_ready else []
        session = Session(
            self._address,
            {queue: Function.of(*each) for queue, each in self._functions.items()},
            lambda: _threads.start(waiting.pop()) if waiting else None,
        )
        self._session, self._stops = session, 0
        finished: concurrent.futures.Future[None] = concurrent.futures.Future()
        finished.set_running_or_notify_cancel()
        threading.Thread(target=session.link.run, args=(finished,), daemon=True).start()
        try:
            await asyncio.wrap_future(finished)
        finally:
            self._session = None
            if not finished.done():
                session.leave(now=True)

    def stop(self) -> None:
        """Takes no more jobs, and lets those that run finish. A second call hands them back."""
        self._stops += 1
        if self._session is not None:
            if self._stops == 1:
                _log.info("Stopping: jobs may finish; a second Ctrl-C or SIGTERM hands them back")
            self._session.leave(now=self._stops > 1)
