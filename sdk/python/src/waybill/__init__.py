"""Write a Waybill job as a Python function, with recorded steps, model calls and waits."""

from waybill._app import App
from waybill._client import Client
from waybill._errors import (
    Abandoned,
    ApiError,
    JobFailed,
    PermanentFailure,
    RetryLater,
    WaitTimedOut,
    WaybillError,
)
from waybill._job import AsyncJob, Job
from waybill._requests import Child
from waybill._steps import idempotency_key

__all__ = [
    "Abandoned",
    "ApiError",
    "App",
    "AsyncJob",
    "Child",
    "Client",
    "Job",
    "JobFailed",
    "PermanentFailure",
    "RetryLater",
    "WaitTimedOut",
    "WaybillError",
    "idempotency_key",
]
