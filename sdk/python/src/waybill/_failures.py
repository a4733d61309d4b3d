"""An exception as the worker is told of it."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterator
from typing import Any

from waybill import _values
from waybill._errors import Misuse, PermanentFailure, RetryLater
from waybill._model_client import PERMANENT

# The worker keeps 4,000 characters.
_MESSAGE_CHARS = 1000
_TRACEBACK_CHARS = 2700
_MOST_CAUSES = 20
_LIBRARY = os.path.dirname(__file__) + os.sep


def describe(failure: BaseException) -> dict[str, Any]:
    try:
        return _describe(failure)
    except Exception:
        # An exception's own members can raise, and a run with no ending would keep its slot.
        return {"kind": "error", "error": f"{type(failure).__name__}: {_message(failure)}"}


def _describe(failure: BaseException) -> dict[str, Any]:
    for cause in _causes(failure, _MOST_CAUSES):
        if isinstance(cause, Misuse):
            return {"kind": "misuse", "error": _message(cause)}
        if isinstance(cause, PermanentFailure):
            return {"kind": "permanent", "error": _message(cause)}
        if isinstance(cause, RetryLater):
            delay = _values.duration(cause.delay)
            return {"kind": "later", "delay": delay, "error": _message(cause)}
        response: Any = getattr(cause, "response", None)
        if PERMANENT in (getattr(response, "headers", None) or ()):
            return {"kind": "permanent", "error": response.json()["error"]["message"]}
    return {"kind": "error", "error": _with_traceback(failure)}


def _causes(failure: BaseException, depth: int) -> Iterator[BaseException]:
    yield failure
    grouped = getattr(failure, "exceptions", ())
    for inner in (failure.__cause__, *(grouped if isinstance(grouped, tuple) else ())):
        if isinstance(inner, BaseException) and depth > 0:
            yield from _causes(inner, depth - 1)


def _message(failure: BaseException) -> str:
    try:
        return str(failure)[:_MESSAGE_CHARS] or type(failure).__name__
    except Exception:
        return type(failure).__name__


def _with_traceback(failure: BaseException) -> str:
    told = traceback.TracebackException.from_exception(failure)
    told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(_LIBRARY)]
    parts = [part[:_MESSAGE_CHARS] for part in told.format()]
    whole = "".join(parts).rstrip()
    kind, message = type(failure).__name__, _message(failure)
    first = kind if message == kind else f"{kind}: {message}"
    cut = "...\n" if len(whole) > _TRACEBACK_CHARS else ""
    return f"{first}\n{cut}{whole[-_TRACEBACK_CHARS:]}"
