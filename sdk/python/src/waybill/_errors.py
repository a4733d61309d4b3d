"""What a function can raise, and what the library does."""

from __future__ import annotations

import json
from datetime import timedelta

Duration = str | float | timedelta
"""Text such as "3d", a number of seconds, or a timedelta."""


class PermanentFailure(Exception):
    """Another try would fail too. A step's is recorded, and the function's makes the job dead."""


class WaitTimedOut(PermanentFailure):
    """A signal did not come in time."""


class RetryLater(Exception):
    """Has the job run again after `delay`, with no attempt spent."""

    def __init__(self, delay: Duration, reason: str = "it asked to be run later") -> None:
        if not isinstance(delay, (str, int, float, timedelta)):
            raise TypeError(f"the delay of RetryLater is {delay!r}, and not a duration")
        super().__init__(reason)
        self.delay = delay


class Abandoned(BaseException):
    """Ends a run whose job has parked or gone back. Let it pass: catching it changes nothing."""


class Misuse(Exception):
    """The function has broken a rule, and its job is dead."""


class WaybillError(Exception):
    """The worker cannot be used as asked."""


class ApiError(WaybillError):
    """The worker has refused a request."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class JobFailed(WaybillError):
    """The job whose result was wanted is `dead` or `cancelled`."""

    def __init__(self, id: str, state: str, error: str | None) -> None:
        super().__init__(f"job {id!r} is {state}" + (f": {error}" if error else ""))
        self.state = state
        self.error = error


def detail_of(body: bytes | bytearray) -> str | None:
    """Why the worker has refused a request. None if the answer is not the worker's."""
    try:
        return str(json.loads(body)["detail"])
    except (ValueError, KeyError, TypeError):
        return None
