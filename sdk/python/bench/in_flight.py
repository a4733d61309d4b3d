"""Has one Python process hold 5,000 jobs that all wait for a slow model, and reports the memory."""

import asyncio
import json
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path

from contestants import BATCH, Waybill

JOBS = 5000
REPLY = json.dumps({"choices": [{"finish_reason": "stop", "message": {"content": "ok"}}]}).encode()


def held(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    resident, threads = re.search(r"(?s)VmRSS:\s*(\d+).*Threads:\s*(\d+)", status).groups()
    return f"{int(resident) // 1024} MiB resident, {threads} threads"


async def main():
    calls = []
    all_open = asyncio.Event()

    async def answer(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        calls.append(await reader.readexactly(int(re.search(rb"(?i)length: (\d+)", head)[1])))
        await all_open.wait()
        writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n")
        writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(REPLY), REPLY))
        writer.close()

    model = await asyncio.start_server(answer, "127.0.0.1", backlog=JOBS)
    os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}"
    os.environ |= {"OPENAI_MODEL": "slow", "OPENAI_API_KEY": "none"}
    Waybill.heap = "1g"
    with ExitStack() as exits:
        contestant = Waybill("waybill-slow", 1, JOBS, exits)
        (python,) = exits.enter_context(contestant.running())
        start = time.monotonic()
        for first in range(0, JOBS, BATCH):
            await asyncio.to_thread(contestant.submit, map(str, range(first, first + BATCH)))
        while len(calls) < JOBS:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        print(f"{JOBS} calls were open after {time.monotonic() - start:.0f} s")
        print(f"Python: {held(python)}\nthe worker: {held(contestant.worker)}")
        all_open.set()
        start = time.monotonic()
        while contestant.is_busy():  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        done, _ = contestant.results()
        print(f"{done} were done {time.monotonic() - start:.0f} s later, with {len(calls)} calls")


asyncio.run(main())
