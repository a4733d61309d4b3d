"""What a function does its work through."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from waybill import _model_client, _requests
from waybill._errors import Duration
from waybill._requests import CallOptions, Child
from waybill._steps import Run, call, call_async

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = ParamSpec("P")
T = TypeVar("T")


class _Facts:
    def __init__(self, run: Run, facts: Mapping[str, Any]) -> None:
        self._run = run
        self.id: str = facts["id"]
        self.queue: str = facts["queue"]
        self.tenant: str | None = facts["tenant"]
        self.attempt: int = facts["attempt"]
        """From 1. A wait does not raise it."""
        self.headers: dict[str, Any] = facts["headers"]
        """Those that the job was submitted with."""


class Job(_Facts):
    """The job of a plain function. Any of the function's threads may call it.

    Each call has a name, which may be used once in a run. Its outcome is recorded under that name,
    and every later run gets the same outcome, whatever the other arguments are by then.
    """

    def step(self, name: str, code: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls `code` with the other arguments, unless its output is on record."""
        bound = functools.partial(code, *args, **kwargs)
        output: T = call(self._run, lambda: _requests.step(name, bound))
        return output

    @overload
    def model(self, name: str, prompt: str, into: type[T], **options: Unpack[CallOptions]) -> T: ...
    @overload
    def model(
        self,
        name: str,
        prompt: str | Mapping[str, Any],
        into: Any = Any,
        **options: Unpack[CallOptions],
    ) -> Any: ...
    def model(self, name: str, prompt: Any, into: Any = Any, **options: Any) -> Any:
        """Asks a model for text, or for a value of the type `into`.

        A mapping is sent as the whole request, and gives the whole reply.
        """
        return call(self._run, lambda: _requests.model(name, prompt, into, options))

    def http_client(self, name: str, **options: Unpack[CallOptions]) -> Any:
        """For the `http_client` of OpenAI's or Anthropic's client, in one conversation.

        Each request becomes a call of `model`, named `name-1`, `name-2` and so on.
        """
        return _model_client.plain(self.model, name, options)

    def wait_for(self, name: str, *, about: Any = None, timeout: Duration | None = None) -> Any:
        """Waits for the signal of that name, and gives its value.

        `about` is what a person is asked to decide on, and must be the same in every run. After
        `timeout` it raises `WaitTimedOut`.
        """
        return call(self._run, lambda: _requests.wait(name, about, timeout))

    def approved(self, name: str, about: Any = None, *, timeout: Duration | None = None) -> bool:
        """As `wait_for`, and true only if the signal's value is `true`."""
        return self.wait_for(name, about=about, timeout=timeout) is True

    def sleep(self, name: str, time: Duration) -> None:
        """Waits for that long after the first run that came here."""
        call(self._run, lambda: _requests.sleep(name, time))

    def map(self, name: str, queue: str, items: Iterable[Any], into: Any = Any) -> list[Any]:
        """Makes a job of each item, and gives their results in order.

        If one is not done, it raises `PermanentFailure`.
        """
        return list(call(self._run, lambda: _requests.children(name, queue, items, into, False)))

    def try_map(
        self, name: str, queue: str, items: Iterable[Any], into: Any = Any
    ) -> list[Child[Any]]:
        """As `map`, but it tells how each child has ended and raises for none."""
        return list(call(self._run, lambda: _requests.children(name, queue, items, into, True)))

    def submit(self, name: str, queue: str, payload: Any) -> str:
        """Adds a job once, for this job's tenant, and gives its id."""
        return str(call(self._run, lambda: _requests.submit(name, queue, payload)))


class AsyncJob(_Facts):
    """The job of an `async def`. It has the calls of `Job`, and each is awaited."""

    @overload
    async def step(
        self, name: str, code: Callable[P, Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    @overload
    async def step(
        self, name: str, code: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...
    async def step(self, name: str, code: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Calls `code` unless its output is on record. Code that is not async gets a thread."""
        bound = functools.partial(code, *args, **kwargs)
        return await call_async(self._run, lambda: _requests.step(name, bound))

    @overload
    async def model(
        self, name: str, prompt: str, into: type[T], **options: Unpack[CallOptions]
    ) -> T: ...
    @overload
    async def model(
        self,
        name: str,
        prompt: str | Mapping[str, Any],
        into: Any = Any,
        **options: Unpack[CallOptions],
    ) -> Any: ...
    async def model(self, name: str, prompt: Any, into: Any = Any, **options: Any) -> Any:
        """As `Job.model`."""
        return await call_async(self._run, lambda: _requests.model(name, prompt, into, options))

    def http_client(self, name: str, **options: Unpack[CallOptions]) -> Any:
        """As `Job.http_client`, for `AsyncOpenAI` or `AsyncAnthropic`."""
        return _model_client.awaited(self.model, name, options)

    async def wait_for(
        self, name: str, *, about: Any = None, timeout: Duration | None = None
    ) -> Any:
        """As `Job.wait_for`."""
        return await call_async(self._run, lambda: _requests.wait(name, about, timeout))

    async def approved(
        self, name: str, about: Any = None, *, timeout: Duration | None = None
    ) -> bool:
        """As `Job.approved`."""
        return await self.wait_for(name, about=about, timeout=timeout) is True

    async def sleep(self, name: str, time: Duration) -> None:
        """As `Job.sleep`."""
        await call_async(self._run, lambda: _requests.sleep(name, time))

    async def map(self, name: str, queue: str, items: Iterable[Any], into: Any = Any) -> list[Any]:
        """As `Job.map`."""
        request = functools.partial(_requests.children, name, queue, items, into, False)
        return list(await call_async(self._run, request))

    async def try_map(
        self, name: str, queue: str, items: Iterable[Any], into: Any = Any
    ) -> list[Child[Any]]:
        """As `Job.try_map`."""
        request = functools.partial(_requests.children, name, queue, items, into, True)
        return list(await call_async(self._run, request))

    async def submit(self, name: str, queue: str, payload: Any) -> str:
        """As `Job.submit`."""
        return str(await call_async(self._run, lambda: _requests.submit(name, queue, payload)))
