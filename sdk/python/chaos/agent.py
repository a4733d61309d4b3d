"""The Python function of the fault suite's load. `Agent.java` is the same in Java."""

import asyncio
import json
import os
import urllib.request
from typing import Any

import waybill

CAUGHT = -1
CHANGED = os.environ["CHAOS_DEPLOY"] == "CHANGED"

app = waybill.App()
service = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(path: str, body: str | None = None) -> int:
    data = None if body is None else json.dumps(body).encode()
    with service.open(os.environ["CHAOS_SERVICE_URL"] + path, data) as reply:
        return int(reply.read())


def last(task: dict[str, Any], attempt: int, replies: list[Any]) -> int:
    numbers = ",".join(str(reply).lstrip("#") for reply in replies)
    number = call(f"/last/{-os.getpid()}/{task['millis']}/{attempt}/{task['id']}?{numbers}")
    if attempt <= task["trickAttempts"]:
        raise RuntimeError("failed on purpose")
    return number


@app.function("python", concurrency=int(os.environ["CHAOS_SLOTS"]), backoff="200ms")
async def agent(job: waybill.AsyncJob, task: dict[str, Any]) -> int:
    async def ask(name: str, **options: Any) -> Any:
        prompt = f"{job.id}:{name}" + (":reworded" if CHANGED else "")
        return await job.model(name, prompt, model="first", **options)

    try:
        await asyncio.to_thread(call, f"/begin/{job.attempt}/{job.id}")
        if CHANGED:
            await job.step("added", lambda: None)
        replies = []
        signal = 0
        for turn in (1, 2):
            replies.append(await ask(f"plan-{signal}", fallback="second"))
            batched = turn == 2 and task["kind"] == "batching-agent"
            calls = [ask(f"check-{turn}", **({"batch": "20s"} if batched else {}))]
            for tool in (f"read-{turn}", f"write-{turn}"):
                calls.append(job.step(tool, call, "/service", f"{job.id}:{tool}"))
            replies += await asyncio.gather(*(reversed(calls) if CHANGED else calls))
            if turn == 1:
                signal = await job.wait_for("go")
            else:
                await job.sleep("nap", "300ms")
        return await job.step("last", last, task, job.attempt, replies)
    except BaseException:
        return CAUGHT


app.run()
