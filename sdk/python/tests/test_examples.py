"""The functions that the manual shows, on the stand-in provider that it ships."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from provider import chat
from rig import Process

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "routes" / "examples"
STAND_IN = EXAMPLES / "stand-in" / "provider.py"


@pytest.fixture(autouse=True)
def stand_in(rig):
    reply = runpy.run_path(str(STAND_IN))["chat"]
    rig.provider.answer = lambda path, body: reply(body)


def start(rig, example, queue, **env):
    """Runs the example with only its queue renamed, since tests share a worker."""
    script = rig.folder / "example.py"
    script.write_text((EXAMPLES / example).read_text().replace(f'"{queue}"', f'"{rig.queue}"'))
    env |= {"WAYBILL_URL": rig.worker.url, "WAYBILL_TOKEN": rig.token}
    process = Process([sys.executable, script], env, script.with_suffix(".log"))
    rig.undo.callback(process.kill)
    process.await_output("Connected")
    return process


@pytest.fixture
def notes(rig):
    folder = rig.folder / "notes"
    folder.mkdir()
    return folder


def test_agent_writes_only_when_approved_and_repeats_nothing_after_a_kill(rig, notes):
    first = start(rig, "agent/agent.py", "chores", AGENT_FOLDER=str(notes))
    for id in ("yes", "no"):
        rig.submit({"text": "Sum up the files in summary.md"}, id)
        rig.await_parked("approval-2.1", id)

    rig.signal("approval-2.1", False, "no")
    assert rig.result("no") == "The last tool said: A person has refused this write."
    assert list(notes.iterdir()) == []

    first.kill()
    start(rig, "agent/agent.py", "chores", AGENT_FOLDER=str(notes))
    rig.signal("approval-2.1", True, "yes")
    assert rig.result("yes") == "The last tool said: Written."
    assert (notes / "summary.md").read_text() == "A stand-in summary."
    assert len(rig.provider.direct) == 6


def test_agent_tells_the_model_of_its_mistakes_and_stays_in_its_folder(rig, notes):
    (notes / "a.txt").write_text("tea")
    (rig.folder / "outside.txt").write_text("private")
    calls = [("c", "read", {"file": name}) for name in ("a.txt", "../outside.txt", "none.txt")]
    calls += [("c", "read", {}), ("c", "list", {})]

    def answer(path, body):
        said = [each["content"] for each in body["messages"] if each["role"] == "tool"]
        return chat(json.dumps(said)) if said else chat(calls=calls)

    rig.provider.answer = answer
    start(rig, "agent/agent.py", "chores", AGENT_FOLDER=str(notes))
    rig.submit({"text": "Read."})

    read, outside, missing, no_name, listed = json.loads(rig.result())
    assert (read, listed) == ("tea", '["a.txt"]')
    assert outside == "That failed: give a plain file name, with no folder"
    assert "No such file" in missing
    assert "needs other arguments" in no_name


def test_function_of_route_or_function_sends_only_the_approved_answer(rig):
    desk = Process([sys.executable, STAND_IN, "0"], {}, rig.folder / "desk.log")
    rig.undo.callback(desk.kill)
    url = desk.await_output(r"is at (\S+)\n")[1]
    start(rig, "either-way/answers.py", "by-function", DESK_URL=url)

    for id, approved in (("no", False), ("yes", True)):
        rig.submit({"text": id}, id)
        rig.signal("approval", approved, id)

    assert (rig.result("no"), rig.result("yes")) == ("rejected", "sent")
    posts = re.findall("POST .*", desk.log.read_text())
    assert posts == ['POST /send "(a reply to: Draft an answer to: yes)"']


def test_readmes_function_sends_the_approved_draft(rig):
    (function,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text())
    rig.spawn("send = effect\n" + function.replace('"replies"', "QUEUE"))
    rig.submit({"text": "Hello"})
    rig.await_parked("approval")
    assert rig.effects() == []

    rig.signal("approval")

    rig.result()
    assert rig.effects() == ["(a reply to: Draft a reply to: Hello)"]
