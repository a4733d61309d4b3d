"""What a connection may do, and what it sends that the worker must not take."""

import json
import subprocess
import threading

import pytest
from rig import JAVA, command, eventually, new_name
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def token_for(rig, *more, rights="work"):
    name = new_name()
    return name, command("token", "create", name, "--queue", rig.queue, "--rights", rights, *more)


def test_connection_is_refused_with_the_reason(rig):
    _, narrow = token_for(rig)
    _, reader = token_for(rig, rights="read")
    routed = new_name()
    rig.another_worker(f"- from: {{uri: 'waybill:{routed}', steps: [log: x]}}").await_output(
        "consumed"
    )

    def refusal(**how):
        return rig.serve(lambda job, _: None, **how).refusal

    assert "unknown, revoked or expired" in refusal(token="wb_wrong")
    assert "does not have the right to work" in refusal(token=reader)
    assert "is not for the queue 'other'" in refusal(token=narrow, queue="other")
    assert "is not for the queue 'other'" in refusal(token=narrow, on_dead="other")
    assert f"the queue {routed} belongs to a route" in refusal(queue=routed)
    assert "cannot name a queue" in refusal(queue="q?schema=resource:file:x")
    assert "has no option 'schema'" in refusal(schema="resource:file:x")
    assert "'{{env:A_SECRET}}'" in refusal(timeout="{{env:A_SECRET}}")
    assert "from 1 to 10,000" in refusal(concurrency=0)
    assert refusal(token=narrow) is None


def test_route_cannot_take_the_queue_of_a_function(rig):
    rig.serve(lambda job, _: None).close()

    with pytest.raises(AssertionError, match=f"{rig.queue} belongs to remote functions"):
        rig.another_worker(f"- from: {{uri: 'waybill:{rig.queue}', steps: [log: x]}}")


def test_function_reaches_only_its_tokens_queues_and_models(rig):
    calls = {
        "submit": lambda job: job.submit("x", "other", 1),
        "map": lambda job: job.map("x", "other", [1]),
        "model": lambda job: job.model("x", "y"),
        "fallback": lambda job: job.model("x", "y", model="other", fallback="default"),
        "allowed": lambda job: job.model("x", "y", model="other"),
    }
    rig.serve(lambda job, _: calls[job.id](job), token=token_for(rig, "--model", "other")[1])
    for id in calls:
        rig.submit(id=id)

    assert "is not for the queue 'other'" in rig.error("submit")
    assert "is not for the queue 'other'" in rig.error("map")
    assert "may not call the model 'default'" in rig.error("model")
    assert "may not call the model 'default'" in rig.error("fallback")
    assert rig.result("allowed") == "re: y"
    assert [request["model"] for request in rig.provider.direct] == ["other-id"]


def test_options_of_a_call_stay_text(rig):
    secret = rig.folder / "secret"
    secret.write_text("hunter2")
    texts = [f"resource:file:{secret}", "{{env:A_SECRET}}", "${env.A_SECRET}"]

    rig.run(
        lambda job, _: [
            job.model(str(n), each, system=each, model_id=each) for n, each in enumerate(texts)
        ]
    )

    assert [request["messages"][0]["content"] for request in rig.provider.direct] == texts
    assert "hunter2" not in json.dumps(rig.provider.direct)


def test_revoke_closes_the_connection_and_frees_its_job(rig):
    name, token = token_for(rig)
    stuck = threading.Event()
    rig.undo.callback(stuck.set)
    served = rig.serve(lambda job, _: stuck.wait(), token=token)
    rig.submit()
    eventually(lambda: rig.job()["state"] == "running")
    command("token", "revoke", name)

    assert "has been revoked" in eventually(lambda: served.refusal)
    rig.serve(lambda job, _: job.attempt)
    assert rig.result() == 1


def test_work_cannot_go_with_a_tenant(rig):
    create = ["token", "create", "t", "--queue", "q", "--rights", "work", "--tenant", "acme"]

    done = subprocess.run([*JAVA, *create], capture_output=True, text=True)

    assert done.returncode == 2
    assert "work cannot go with --tenant" in done.stderr


class Raw:
    """A library written from the page on the protocol."""

    def __init__(self, rig, token=None, functions=None):
        self.socket = rig.undo.enter_context(
            connect(
                "ws" + rig.worker.url[4:] + "/api/work",
                additional_headers={"Authorization": f"Bearer {token or rig.token}"},
                proxy=None,
            )
        )
        self.stream = b""
        hello = {"type": "hello", "protocol": 1, "process": new_name()[3:] * 4, "name": "raw"}
        self.send(hello, {"functions": functions or {}})
        assert self.next()["type"] == "welcome"

    def send(self, head, value=None):
        self.socket.send(f"{json.dumps(head)}\t{json.dumps(value)}\n".encode())

    def next(self):
        while b"\n" not in self.stream:
            self.stream += self.socket.recv(30)
        line, self.stream = self.stream.split(b"\n", 1)
        return json.loads(line.split(b"\t")[0])


def test_connection_cannot_touch_anothers_attempt(rig):
    owner = Raw(rig, functions={rig.queue: {"concurrency": 1}})
    rig.submit()
    start = owner.next()
    run = {"run": start["run"], "call": 0}
    late = {"type": "late", **run, "name": "pay", "ticket": start["ticket"]}

    same_token = Raw(rig)
    same_token.send({"type": "output", **run}, "forged")
    same_token.send({**late, "ticket": start["ticket"] + "b"}, "forged")
    assert same_token.next()["type"] == "kept"
    other_token = Raw(rig, token_for(rig)[1])
    other_token.send(late, "forged")
    assert other_token.next()["type"] == "kept"
    assert rig.steps() == {}

    owner.send({"type": "step", **run, "call": 1, "name": "pay"})
    assert owner.next()["type"] == "go"
    owner.send({"type": "output", **run, "call": 1}, 1)
    assert owner.next()["type"] == "value"
    owner.send({"type": "output", **run}, "own")
    assert rig.result() == "own"


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        ([b"{nonsense\n"], "is not JSON"),
        ([b"\n"], "lacks the text 'type'"),
        ([b'{"type": "step", "run": 1e99}\n'], "lacks the whole number 'run'"),
        ([b" " * 60_000] * 2 + [b"\n"], "limit of 64 KiB"),
        ([b"x" * 65_536] * 280, "limit of 17 MiB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_message_closes_its_connection(rig, frames, words):
    raw = Raw(rig)
    try:
        for frame in frames:
            raw.socket.send(frame)
    except ConnectionClosed:
        pass

    assert words in raw.next()["error"]
    with pytest.raises(ConnectionClosed):
        raw.next()
