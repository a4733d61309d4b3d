"""A job's calls as messages, and their answers as values. Plain and async functions share them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypedDict, TypeVar

from waybill import _values
from waybill._errors import Duration, Misuse, PermanentFailure

T = TypeVar("T")


class CallOptions(TypedDict, total=False):
    """The options of a model call. All text is taken as it is."""

    model: str
    model_id: str
    api: str
    system: str
    schema: Mapping[str, Any]
    strict: bool
    temperature: float
    top_p: float
    max_tokens: int
    fields: Mapping[str, Any]
    fallback: str | Sequence[str]
    fallback_after: Duration
    batch: Duration
    beta: str


@dataclass(frozen=True)
class Child(Generic[T]):
    """How a child has ended: `done` with its result, or `dead` or `cancelled` with its error."""

    state: str
    result: T | None
    error: str | None


@dataclass(slots=True)
class Request:
    """`read` gives the parsed answer its type. Only a step has `code`, and can be `typed`."""

    type: str
    name: str
    read: Callable[[Any], Any]
    fields: dict[str, Any]
    value: bytes | None = None
    code: functools.partial[Any] | None = None
    typed: bool = False
    wrapped: bool = False
    into: Any = Any

    def answer(self, value: bytes) -> Any:
        parsed = _values.parse(value, self.into)
        return self.read(parsed["value"] if self.wrapped else parsed)


def step(name: str, code: functools.partial[Any]) -> Request:
    what = f"the output of {name!r}"
    function = code.func
    into = (
        function
        if isinstance(function, type)
        else _unless_misused(what, _values.annotation, function, "return")
    )
    # These need no conversion, and a careless annotation must not cost a job.
    into = Any if into in (str, int, float, bool, dict, list, None) else into
    # The step has had its effect, so the function must not take a misfit for the step's failure.
    return Request(
        "step",
        name,
        lambda value: _unless_misused(what, _values.read, value, into),
        {},
        code=code,
        typed=into is not Any,
        into=into,
    )


def model(name: str, prompt: Any, into: Any, given: Mapping[str, Any]) -> Request:
    options = _values.options(given, ("fallback_after", "batch"))
    if isinstance(options.get("fallback"), str):
        options["fallback"] = [options["fallback"]]
    wrapped = False
    if isinstance(prompt, str) and into not in (str, Any) and "schema" not in options:
        options["schema"], wrapped = _unless_misused(
            f"the answer of {name!r}", _values.schema, into
        )
    return Request(
        "model",
        name,
        lambda value: fit(f"the answer of {name!r}", value, into),
        {},
        written(f"the request of {name!r}", {"body": prompt, "options": options}),
        wrapped=wrapped,
        into=into,
    )


def wait(name: str, about: Any, timeout: Duration | None) -> Request:
    fields = {} if timeout is None else {"time": _values.duration(timeout)}
    return Request("wait", name, _as_is, fields, written(f"the subject of {name!r}", about))


def sleep(name: str, time: Duration) -> Request:
    return Request("sleep", name, _as_is, {"time": _values.duration(time)})


def children(name: str, queue: str, items: Iterable[Any], into: Any, continues: bool) -> Request:
    def one(value: Any) -> Any:
        if not continues:
            return fit(f"a result of {name!r}", value, into)
        done = value["state"] == "done"
        result = fit(f"a result of {name!r}", value.get("result"), into) if done else None
        return Child(value["state"], result, value.get("error"))

    if isinstance(items, (str, Mapping)):
        raise Misuse(f"the map {name!r} needs a list, and not a {type(items).__name__}")
    return Request(
        "map",
        name,
        lambda values: [one(value) for value in values],
        {"queue": queue, "continues": continues},
        written(f"the list of {name!r}", list(items)),
        into=into,
    )


def submit(name: str, queue: str, payload: Any) -> Request:
    return Request(
        "submit", name, _as_is, {"queue": queue}, written(f"the payload of {name!r}", payload)
    )


def fit(what: str, value: Any, into: Any) -> Any:
    try:
        return _values.read(value, into)
    except ValueError as problem:
        raise PermanentFailure(f"{what} does not fit: {problem}") from None


def written(what: str, value: Any, *, typed: bool = False) -> bytes:
    return _unless_misused(what, _values.write, value, typed)


def _unless_misused(what: str, convert: Callable[..., T], *arguments: Any) -> T:
    try:
        return convert(*arguments)
    except ValueError as problem:
        raise Misuse(f"{what} cannot be used: {problem}") from None


def _as_is(value: Any) -> Any:
    return value
