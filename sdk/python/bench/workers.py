"""One worker process of a contestant, named by the first argument. Its job has three steps."""

import asyncio
import os
import sys
import threading

STEPS = ("step-0", "step-1", "step-2")
DATABASE = os.environ["BENCH_DATABASE"]


def work():
    return "ok"


async def work_async():
    return "ok"


def ready():
    print("ready", flush=True)


def waybill_app(queue, function, concurrency):
    import waybill

    app = waybill.App()
    app.function(queue, concurrency=concurrency)(function)
    app.run(on_ready=ready)


def waybill_async(size):
    async def three(job, payload):
        for name in STEPS:
            output = await job.step(name, work_async)
        return output

    waybill_app("async", three, size)


def waybill_plain(size):
    def three(job, payload):
        return [job.step(name, work) for name in STEPS][-1]

    waybill_app("plain", three, size)


def waybill_slow(size):
    async def ask(job, payload):
        return await job.model("ask", "Hello")

    waybill_app("slow", ask, size)


def absurd_plain(size):
    from absurd_sdk import Absurd

    app = Absurd(DATABASE, queue_name="bench")

    @app.register_task(name="three")
    def three(payload, context):
        return [context.step(name, work) for name in STEPS][-1]

    ready()
    # It has one connection, so threads would only wait for each other.
    app.start_worker(concurrency=1, batch_size=size, poll_interval=0.02)


def absurd_async(size):
    from absurd_sdk import AsyncAbsurd

    app = AsyncAbsurd(DATABASE, queue_name="bench")

    @app.register_task(name="three")
    async def three(payload, context):
        for name in STEPS:
            output = await context.step(name, work_async)
        return output

    ready()
    asyncio.run(app.start_worker(concurrency=size, poll_interval=0.02))


def dbos_plain(size):
    from dbos import DBOS

    config = {"name": "bench", "system_database_url": DATABASE, "application_version": "1"}
    DBOS(config={**config, "executor_id": str(os.getpid()), "log_level": "ERROR"})
    step = DBOS.step(name="work")(work)

    @DBOS.workflow(name="three")
    def three(payload):
        return [step() for _ in STEPS][-1]

    DBOS.launch()
    DBOS.register_queue("bench", worker_concurrency=size, polling_interval_sec=0.02)
    ready()
    threading.Event().wait()


globals()[sys.argv[1].replace("-", "_")](int(sys.argv[2]))
