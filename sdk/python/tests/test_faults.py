"""Either side is killed, frozen, cut off or deployed anew."""

import asyncio
import json
import signal
import threading
import time

from provider import chat
from rig import LAPSE, command, eventually, new_name

THREE_STEPS = """
    @app.function(QUEUE, concurrency=4)
    async def work(job, _):
        await job.step("first", effect, "first")
        await job.step("second", effect, "second", until="go")
        await job.step("third", effect, "third")
        return os.getpid()
"""


def begin(rig, url=None):
    process = rig.spawn(THREE_STEPS, url)
    rig.submit()
    eventually(lambda: "second" in rig.effects())
    return process


def test_killed_process_repeats_only_its_open_step(rig):
    begin(rig).kill()
    rig.allow("go")
    second = rig.spawn(THREE_STEPS)

    assert rig.result() == second.process.pid
    assert rig.effects() == ["first", "second", "second", "third"]
    assert (rig.job()["interruptions"], rig.job()["failures"]) == (1, 0)


def test_frozen_process_loses_its_job_and_goes_no_further(rig):
    first = begin(rig)
    first.signal(signal.SIGSTOP)
    rig.allow("go")
    second = rig.spawn(THREE_STEPS)
    assert rig.result() == second.process.pid
    first.signal(signal.SIGCONT)
    first.await_output("(?s)Connected.*Connected")

    assert rig.effects() == ["first", "second", "second", "third"]


def test_process_that_comes_back_keeps_a_step_that_outlasts_the_lapse(rig):
    balancer = rig.balancer(rig.worker)
    process = begin(rig, balancer.url)
    balancer.cut()
    balancer.worker = rig.worker
    process.await_output("(?s)Connected.*Connected")
    time.sleep(LAPSE + 1)
    rig.allow("go")

    assert rig.result() == process.process.pid
    assert rig.effects() == ["first", "second", "third"]
    assert (rig.job()["interruptions"], rig.job()["attempts"]) == (0, 1)


def test_output_is_handed_in_at_another_worker_when_the_first_is_killed(rig):
    doomed = rig.another_worker()
    balancer = rig.balancer(doomed)
    process = begin(rig, balancer.url)
    balancer.cut()
    doomed.kill()
    process.await_output("Waiting for the worker")
    rig.allow("go")
    time.sleep(0.5)
    assert rig.effects() == ["first", "second"]
    balancer.worker = rig.worker

    assert rig.result() == process.process.pid
    assert rig.effects() == ["first", "second", "third"]


def test_step_that_fails_without_a_connection_runs_again_and_spends_no_attempt(rig):
    balancer = rig.balancer(rig.worker)
    tries, go = [], threading.Event()
    rig.undo.callback(go.set)

    def flaky():
        tries.append(True)
        go.wait()
        if len(tries) == 1:
            raise RuntimeError("nobody hears this")
        return len(tries)

    rig.serve(lambda job, _: job.step("flaky", flaky), url=balancer.url)
    rig.submit()
    eventually(lambda: tries)
    balancer.cut()
    time.sleep(0.5)
    go.set()
    balancer.worker = rig.worker

    assert rig.result() == 2
    assert (rig.job()["failures"], rig.job()["attempts"]) == (0, 1)


def test_output_that_a_step_made_up_after_a_lost_connection_is_not_recorded(rig):
    balancer = rig.balancer(rig.worker)
    asked, go = threading.Event(), threading.Event()
    rig.provider.answer = lambda *_: asked.set() or (go.wait() and chat("yes"))

    async def work(job, _):
        async def vote():
            votes = await asyncio.gather(job.model("vote", "?"), return_exceptions=True)
            return [each for each in votes if isinstance(each, str)]

        return await job.step("votes", vote)

    rig.serve(work, url=balancer.url)
    rig.submit()
    eventually(asked.is_set)
    balancer.cut()
    balancer.worker = rig.worker
    eventually(lambda: balancer.sockets)
    time.sleep(0.5)
    go.set()

    assert rig.result() == ["yes"]
    assert len(rig.provider.direct) == 1


def test_process_can_connect_while_a_job_that_was_handed_back_waits_for_its_model(rig):
    asked, go = threading.Event(), threading.Event()
    rig.undo.callback(go.set)
    rig.provider.answer = lambda *_: asked.set() or (go.wait() and chat("yes"))
    first = rig.serve(lambda job, _: job.model("ask", "?"))
    rig.submit()
    eventually(asked.is_set)
    first.close()

    rig.serve(lambda job, _: job.model("ask", "?") if job.id == "a" else "quick")
    assert rig.result(rig.submit(id="b")) == "quick"
    go.set()
    assert rig.result() == "yes"
    assert len(rig.provider.direct) == 1


def test_worker_that_stops_lets_the_step_finish(rig):
    leaving = rig.another_worker()
    balancer = rig.balancer(leaving)
    process = begin(rig, balancer.url)
    balancer.worker = rig.worker
    leaving.signal(signal.SIGTERM)
    leaving.await_output("The stop waits for 1 running job")
    rig.allow("go")

    assert rig.result() == process.process.pid
    assert leaving.exit_code() == 0
    assert rig.effects() == ["first", "second", "third"]
    assert rig.result(rig.submit(id="b")) == process.process.pid


def test_sigterm_lets_running_jobs_finish_and_takes_no_more(rig):
    process = begin(rig)
    process.signal(signal.SIGTERM)
    process.await_output("Stopping")
    time.sleep(0.3)
    rig.submit(id="b")
    rig.allow("go")

    assert process.exit_code() == 0
    assert rig.result() == process.process.pid
    eventually(lambda: "no function is connected" in json.dumps(rig.job("b")["obstacles"]))
    assert rig.job("b")["attempts"] == 0


def test_second_signal_hands_the_jobs_back_at_no_cost(rig):
    process = begin(rig)
    process.signal(signal.SIGINT)
    process.await_output("Stopping")
    process.signal(signal.SIGINT)
    assert process.exit_code() == 0
    rig.allow("go")
    second = rig.spawn(THREE_STEPS)

    assert rig.result() == second.process.pid
    assert (rig.job()["interruptions"], rig.job()["attempts"]) == (0, 1)


def test_step_that_blocks_the_event_loop_keeps_its_claim(rig):
    runs = []

    async def block():
        runs.append(1)
        time.sleep(2 * LAPSE)  # noqa: ASYNC251

    async def work(job, _):
        await job.step("block", block)
        return len(runs)

    assert rig.run(work) == 1
    assert rig.job()["interruptions"] == 0


def test_job_that_kills_its_process_is_dead_and_its_neighbour_is_done(rig):
    source = """
        @app.function(QUEUE)
        def work(job, kills):
            while not os.path.exists("go"):
                time.sleep(0.02)
            if kills:
                os._exit(9)
            time.sleep(0.2)
    """
    process = rig.spawn(source)
    rig.submit(True)
    rig.submit(False, id="neighbour")
    eventually(lambda: rig.job("neighbour")["state"] == "running")
    rig.allow("go")
    for _ in range(4):
        assert process.exit_code() == 9
        process = rig.spawn(source)

    assert "interrupted 4 times" in rig.error()
    assert rig.result("neighbour") is None


def test_processes_and_workers_share_a_queue_by_their_slots(rig):
    running = {"one": [], "two": [], "forty": []}
    go = threading.Event()
    for name, slots, worker in (
        ("one", 1, rig.worker),
        ("forty", 40, rig.worker),
        ("two", 2, rig.another_worker()),
    ):
        rig.serve(
            lambda job, _, name=name: running[name].append(job.id) or go.wait(),
            concurrency=slots,
            url=worker.url,
        )
    eventually(lambda: command("status", "--json").count(rig.queue) > 0)
    rig.client.submit_many(rig.queue, [{"id": str(n)} for n in range(100)])

    eventually(lambda: sum(map(len, running.values())) >= 43)
    time.sleep(0.5)
    assert [len(each) for each in running.values()] == [1, 2, 40]
    go.set()
    assert all(rig.result(str(n)) for n in range(100))
    assert sum(map(len, running.values())) == 100


def test_queue_follows_the_options_of_the_process_that_came_last(rig):
    def fail(job, _):
        raise ValueError

    rig.serve(fail, max_attempts=1)
    newer = rig.serve(fail, max_attempts=3, rate="100/1s")
    rig.error(rig.submit(id="new"))
    newer.close()
    time.sleep(0.5)
    rig.error(rig.submit(id="old"))

    assert [rig.job(id)["attempts"] for id in ("new", "old")] == [3, 1]


def test_notice_of_a_death_waits_for_its_function_and_steps_can_be_kept(rig):
    def work(job, _):
        job.step("look up", lambda: "found")
        return {}[job.id] if job.id == "bad" else None

    notices, queue = [], new_name()
    rig.serve(work, max_attempts=1, on_dead=queue, keep_steps=True)
    rig.error(rig.submit(id="bad"))
    rig.result(rig.submit(id="good"))
    rig.serve(lambda _, notice: notices.append(notice), queue=queue)

    eventually(lambda: notices)
    assert [(each["id"], each["error"].splitlines()[0]) for each in notices] == [
        ("bad", "KeyError: 'bad'")
    ]
    assert [step["outputStart"] for step in rig.job("good")["steps"]] == ['"found"']


def test_schedule_runs_only_its_latest_missed_tick(rig):
    ticks = []
    first = rig.serve(lambda job, _: ticks.append(job.id), cron="* * * * * *")
    eventually(lambda: ticks)
    first.close()
    time.sleep(5)
    ticks.clear()
    rig.serve(lambda job, _: ticks.append(job.id), cron="* * * * * *")
    eventually(lambda: len(ticks) >= 3)

    listed = [json.loads(line)["id"] for line in command("list", rig.queue, "--json").splitlines()]
    seconds = sorted(int(id[-3:-1]) + 60 * int(id[-6:-4]) for id in listed)
    assert max(later - earlier for earlier, later in zip(seconds, seconds[1:])) >= 3  # noqa: RUF007,B905
