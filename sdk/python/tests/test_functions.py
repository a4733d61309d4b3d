"""A function's calls, on a real worker."""

import asyncio
import enum
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta

import pydantic
import pytest
from provider import chat
from rig import command, eventually, new_name

import waybill


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


@dataclass
class Ticket:
    text: str
    mood: Mood = Mood.CALM


class Verdict(pydantic.BaseModel):
    refund: bool
    amount: int


def test_async_loop_waits_and_buys_each_draft_once(rig):
    sent = []

    async def refund(job, ticket: Ticket):
        for round in range(3):
            draft = await job.model(f"draft-{round}", f"{ticket.text} {round}")
            await job.sleep(f"nap-{round}", timedelta(milliseconds=200))
            if await job.approved(f"approval-{round}", about=draft, timeout="3d"):
                await job.step("send", sent.append, draft)
                return Ticket(draft, ticket.mood)

    rig.serve(refund)
    rig.submit({"text": "kettle", "mood": "angry"})
    rig.await_parked("approval-0")
    assert rig.signal("approval-0", "yes")
    rig.await_parked("approval-1")
    rig.signal("approval-1")

    assert rig.result() == {"text": "re: kettle 1", "mood": "angry"}
    assert sent == ["re: kettle 1"]
    assert len(rig.provider.direct) == 2
    assert rig.job()["attempts"] == 1


def test_plain_function_has_the_same_calls_and_may_use_threads(rig):
    made = []

    def look_up(text) -> Ticket:
        made.append(text)
        return Ticket(text)

    def work(job, text):
        with ThreadPoolExecutor() as threads:
            answer = threads.submit(job.wait_for, "answer")
            ticket = threads.submit(job.step, "look-up", look_up, text)
            job.sleep("nap", 0.1)
            said = job.model("draft", ticket.result().text)
            return [said, answer.result(), job.id, job.queue, job.tenant, job.attempt, job.headers]

    rig.serve(work)
    rig.submit("hi", tenant="acme")
    rig.await_parked("answer")
    rig.signal("answer", {"n": [1.0, None]})

    assert rig.result() == ["re: hi", {"n": [1.0, None]}, "a", rig.queue, "acme", 1, {}]
    assert made == ["hi"]


@pytest.mark.parametrize(
    "value",
    ["tab\t line\n nul\0 é 😀 \ud800", 2**80, -0.5, 1e300, [], None, "x" * 3_000_000],
    ids=lambda value: ascii(value)[:12],
)
def test_value_is_the_same_at_every_stop(rig, value):
    seen = []

    async def work(job, input):
        seen.append(await job.step("echo", lambda: input))
        await job.sleep("nap", 0.5)
        return seen[-1]

    assert rig.run(work, value) == value
    assert len(seen) > 1
    assert all(each == value and type(each) is type(value) for each in seen)


def test_signal_as_someone_typed_it(rig):
    rig.serve(lambda job, _: job.wait_for("form"))
    rig.submit()
    command("signal", rig.queue, "a", "form", '{\n\t"a": 1\r\n}')

    assert rig.result() == {"a": 1}


def test_typed_answers_have_a_schema(rig):
    replies = iter(['{"refund": true, "amount": 7}', '{"value": [{"text": "x", "mood": "calm"}]}'])
    rig.provider.answer = lambda path, body: chat(next(replies))

    async def work(job, _):
        verdict = await job.model("verdict", "?", Verdict, max_tokens=50, system="Be brief")
        (ticket,) = await job.model("tickets", "?", list[Ticket])
        return [verdict.amount, ticket.mood is Mood.CALM]

    assert rig.run(work) == [7, True]
    first = rig.provider.direct[0]
    assert first["response_format"]["json_schema"]["schema"]["required"] == ["refund", "amount"]
    assert first["messages"][0] == {"role": "system", "content": "Be brief"}


def test_failed_step_runs_again_with_its_key_and_its_traceback_is_shown(rig):
    keys = []

    def charge():
        keys.append(waybill.idempotency_key())
        raise ConnectionError("the bank is away")

    async def work(job, _):
        try:
            await job.step("charge", charge)
        except Exception:
            return "swallowed"

    rig.serve(work, max_attempts=3)
    rig.submit()

    assert "charge; caused by ConnectionError: the bank is away\nTraceback" in rig.error()
    assert keys == [str(uuid.UUID(keys[0]))] * 3
    shown = command("show", rig.queue, "a").splitlines()
    assert any(line.strip() == 'raise ConnectionError("the bank is away")' for line in shown)


def test_running_steps_finish_when_one_fails(rig):
    effects = []

    async def slow():
        await asyncio.sleep(0.5)
        effects.append("slow")

    async def flaky():
        effects.append("flaky")
        if len(effects) == 1:
            raise ValueError

    async def work(job, _):
        await asyncio.gather(job.step("slow", slow), job.step("flaky", flaky))
        return job.attempt

    assert rig.run(work) == 2
    assert effects == ["flaky", "slow", "flaky"]


def test_permanent_failure_and_timeout_are_caught_in_every_run(rig):
    def decline():
        raise waybill.PermanentFailure("declined")

    async def work(job, _):
        caught = []
        for call in (job.step("pay", decline), job.wait_for("ok", timeout=0.5)):
            try:
                await call
            except waybill.PermanentFailure as failure:
                caught.append(f"{type(failure).__name__}: {failure}")
        return caught

    assert rig.run(work) == [
        "PermanentFailure: declined",
        "WaitTimedOut: the signal ok did not come within 500ms",
    ]


def test_retry_later_spends_no_attempt(rig):
    runs = []

    def work(job, _):
        runs.append(job.attempt)
        if len(runs) < 3:
            raise waybill.RetryLater(0.01)
        return runs

    assert rig.run(work, max_attempts=1) == [1, 1, 1]


def test_function_that_swallows_the_end_of_its_run_changes_nothing(rig):
    effects = []

    def work(job, _):
        try:
            approved = job.approved("ok")
        except BaseException:
            approved = "made up"
        return job.step("send", lambda: effects.append(approved) or approved)

    rig.serve(work)
    rig.submit()
    rig.await_parked("ok")
    rig.signal("ok")

    assert rig.result() is True
    assert effects == [True]


def test_job_does_not_park_before_a_step_that_a_busy_loop_delays(rig):
    async def ask(job):
        for _ in range(3):
            await asyncio.sleep(0.01)
            time.sleep(0.4)  # noqa: ASYNC251
        await job.step("ask", lambda: None)

    async def work(job, _):
        await asyncio.gather(job.approved("ok"), ask(job))

    rig.serve(work)
    rig.submit()
    rig.await_parked("ok")

    assert rig.steps() == {"ok": "waiting", "ask": "done"}


def test_loser_of_a_race_is_dropped(rig):
    async def work(job, _):
        tasks = [
            asyncio.create_task(call)
            for call in (
                job.wait_for("never"),
                job.step("slow", asyncio.sleep, 600),
                job.model("fast", "x"),
            )
        ]
        (winner,), losers = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for loser in losers:
            loser.cancel()
        await job.wait_for("next")
        return winner.result()

    rig.serve(work)
    rig.submit()
    rig.await_parked("next")
    assert rig.steps() == {"never": "dropped", "fast": "done", "next": "waiting"}
    rig.signal("next")

    assert rig.result() == "re: x"


def test_step_may_call_a_model_and_open_steps_finish_after_the_return(rig):
    effects = []

    async def work(job, _):
        async def outer():
            await asyncio.sleep(0.3)
            effects.append(await job.model("inner", "x"))

        task = asyncio.create_task(job.step("outer", outer))
        await job.step("quick", asyncio.sleep, 0.1)
        return task.done()

    assert rig.run(work) is False
    assert effects == ["re: x"]


def test_step_that_was_asked_for_just_before_the_return_is_run(rig):
    ran, tasks = [], []

    async def work(job, _):
        tasks.append(asyncio.create_task(job.step("notify", ran.append, job.id)))
        await asyncio.sleep(0)

    rig.serve(work)
    rig.client.submit_many(rig.queue, [{"id": str(n)} for n in range(50)])
    for n in range(50):
        rig.result(str(n))

    assert len(ran) == 50


def test_exception_that_cannot_be_described_still_ends_its_run(rig):
    class Odd(Exception):
        @property
        def response(self):
            raise OSError

    def work(job, _):
        raise Odd("strange")

    rig.serve(work, max_attempts=2, concurrency=1)

    assert rig.error(rig.submit()) == "Odd: strange"


def test_map_and_submit(rig):
    parts = new_name()

    def part(job, n):
        if n < 0:
            raise waybill.PermanentFailure("below zero")
        return Ticket(str(n * n))

    async def work(job, numbers):
        squares = await job.map("squares", parts, numbers, Ticket)
        tried = await job.try_map("tried", parts, [-1, 4])
        return [[each.text for each in squares], tried, await job.submit("later", parts, 5)]

    rig.serve(part, queue=parts)
    squares, tried, later = rig.run(work, [2, 3])

    assert squares == ["4", "9"]
    assert tried == [
        {"state": "dead", "result": None, "error": "below zero"},
        {"state": "done", "result": {"text": "16", "mood": "calm"}, "error": None},
    ]
    assert rig.client.result(parts, later, Ticket) == Ticket("25")


def test_timeout_cancels_an_async_step(rig):
    effects = []

    async def hang():
        try:
            await asyncio.sleep(600)
        finally:
            effects.append("cancelled")

    async def work(job, _):
        await job.step("hang", hang)

    rig.serve(work, timeout=0.5, max_attempts=2, concurrency=1)
    rig.submit()

    assert "overran its timeout" in rig.error()
    eventually(lambda: effects == ["cancelled"] * 2)


def test_output_that_comes_after_its_timeout_is_recorded(rig):
    effects = []

    def slow():
        effects.append("slow")
        time.sleep(1.5)
        return "late"

    assert rig.run(lambda job, _: job.step("slow", slow), timeout=0.5, concurrency=1) == "late"
    assert effects == ["slow"]


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda job: [job.step("x", int), job.step("x", int)], "'x' is used twice"),
        (lambda job: job.step("x", job.wait_for, "y"), "'y' waits inside a step"),
        (lambda job: job.step("x", object), "a object is no JSON"),
        (lambda job: job.step("x", lambda: float("nan")), "the output of 'x' cannot be used"),
        (lambda job: job.step("x", nested, 300), "the output of 'x' is not JSON"),
        (lambda job: job.step("x", lambda: "x" * 17_000_000), "limit of 16 MiB"),
        (lambda job: job.step("x\ny", int), "cannot name a step"),
        (lambda job: job.sleep("x", "soon"), "write a duration"),
        (lambda job: job.model("x", "y", colour="red"), "has no option 'colour'"),
        (lambda job: job.model("x", ["y"]), "needs text, or an object"),
        (lambda job: job.map("x", job.queue, "abc"), "needs a list"),
        (lambda job: nested(300), "the result cannot be read"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_broken_rule_ends_only_its_own_job_and_cannot_be_caught(rig, misuse, words):
    def work(job, bad):
        try:
            return misuse(job) if bad else "fine"
        except Exception:
            return "caught"

    rig.serve(work)
    rig.submit(True)

    assert words in rig.error()
    assert rig.job()["attempts"] == 1
    assert rig.result(rig.submit(False, id="b")) == "fine"


def test_input_that_does_not_fit_is_not_tried_again(rig):
    def work(job, verdict: Verdict):
        return verdict

    rig.serve(work)
    rig.submit({"refund": True, "amount": "a secret"})

    assert rig.error().startswith("the input does not fit: it.amount: Input should be")
    assert rig.job()["attempts"] == 1


def test_too_many_open_calls_are_refused(rig):
    async def work(job, _):
        await asyncio.gather(*(job.sleep(f"nap-{n}", "1h") for n in range(1001)))

    rig.serve(work)
    rig.submit()

    assert "at most 1,000 calls open" in rig.error()
