import asyncio

import pytest

import waybill
from waybill import testing


async def refund(job, text):
    amounts = await job.model("amounts", text, list[int])
    try:
        approved = await job.approved("approval", about=amounts, timeout="1d")
    except waybill.WaitTimedOut:
        return "nobody answered"
    await job.sleep("cool-off", "1h")
    return approved and await job.step("pay", sum, amounts)


def test_given_replies_and_signals_answer_and_steps_run():
    job = testing.AsyncJob(replies={"amounts": [2, 3]}, signals={"approval": True})

    assert asyncio.run(refund(job, "two items")) == 5
    assert list(job.calls) == ["amounts", "approval", "cool-off", "pay"]
    assert job.calls["amounts"] == ("model", "amounts", "two items")
    assert job.calls["approval"].value == [2, 3]


def test_given_failure_is_raised():
    job = testing.AsyncJob(replies={"amounts": []}, signals={"approval": waybill.WaitTimedOut()})

    assert asyncio.run(refund(job, "")) == "nobody answered"


def test_names_are_checked():
    job = testing.Job(replies={"skipped": 1})

    assert job.step("skipped", pytest.fail, "it ran") == 1
    with pytest.raises(AssertionError, match="'skipped' is used twice"):
        job.sleep("skipped", 1)
    with pytest.raises(AssertionError, match="'ok', which is not in signals"):
        job.approved("ok")


def test_step_keeps_its_own_exception_and_its_output_goes_through_json():
    job = testing.Job()

    assert job.step("pair", lambda: (1, {2: 3})) == [1, {"2": 3}]
    with pytest.raises(ZeroDivisionError):
        job.step("divide", divmod, 1, 0)
