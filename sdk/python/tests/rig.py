"""Real workers, and apps for them in this process or in one of their own."""

import asyncio
import contextlib
import os
import re
import socket
import subprocess
import sys
import textwrap
import threading
import time
import uuid
from pathlib import Path

import waybill

JAR = Path(__file__).parents[3] / "target" / "waybill.jar"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", str(JAR)]
PATIENCE = 180
LAPSE = 3


def eventually(condition):
    end = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < end, "the condition did not come true"
        time.sleep(0.02)
    return value


def command(*arguments):
    done = subprocess.run([*JAVA, *arguments], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def new_name():
    return "py-" + uuid.uuid4().hex[:8]


class Process:
    def __init__(self, arguments, env, log):
        self.log = log
        with log.open("w") as out:
            self.process = subprocess.Popen(
                arguments, env={**os.environ, **env}, cwd=log.parent, stdout=out, stderr=out
            )

    def await_output(self, pattern):
        def found():
            alive = self.process.poll() is None
            match = re.search(pattern, self.log.read_text())
            assert match or alive, self.log.read_text()
            return match

        return eventually(found)

    def signal(self, number):
        self.process.send_signal(number)

    def exit_code(self):
        return self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Worker(Process):
    """With `routes`, YAML text, it runs those too."""

    def __init__(self, folder, provider, routes=None):
        folder.mkdir()
        if routes:
            (folder / "routes").mkdir()
            (folder / "routes" / "own.camel.yaml").write_text(routes)
        env = {"WAYBILL_HTTP_PORT": "0", "WAYBILL_LAPSE": f"{LAPSE}s", "A_SECRET": "hunter2"}
        for name in ("DEFAULT", "OTHER"):
            env[f"WAYBILL_MODEL_{name}_URL"] = provider.url
            env[f"WAYBILL_MODEL_{name}_MODEL"] = name.lower() + "-id"
            env[f"WAYBILL_MODEL_{name}_KEY"] = "key"
        super().__init__([*JAVA, "run"], env, folder / "worker.log")
        self.url = self.await_output(r"the console at (\S+)")[1]


class Balancer:
    """Passes each new connection to `worker`, and closes it while that is None."""

    def __init__(self, worker):
        self.worker = worker
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.worker = None
        while self.sockets:
            with contextlib.suppress(OSError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if (worker := self.worker) is None:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", int(worker.url.rsplit(":")[-1])))
                self.sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Served:
    """An app on a thread of this process."""

    def __init__(self, app):
        self.app = app
        self.refusal = None
        ready = threading.Event()
        self.thread = threading.Thread(target=self._serve, args=(ready,), daemon=True)
        self.thread.start()
        eventually(lambda: ready.is_set() or not self.thread.is_alive())

    def _serve(self, ready):
        try:
            asyncio.run(self.app.serve(on_ready=ready.set))
        except waybill.WaybillError as refusal:
            self.refusal = str(refusal)

    def close(self):
        self.app.stop()
        self.app.stop()
        self.thread.join(PATIENCE)
        assert not self.thread.is_alive()


class Rig:
    """One test's queue, on the shared worker."""

    def __init__(self, worker, token, provider, folder):
        self.worker = worker
        self.token = token
        self.provider = provider
        self.folder = folder
        self.queue = new_name()
        self.client = waybill.Client(worker.url, token)
        self.undo = contextlib.ExitStack()

    def serve(self, function, *, url=None, token=None, queue=None, **options):
        app = waybill.App(url or self.worker.url, token or self.token)
        app.function(queue or self.queue, **{"backoff": "10ms", **options})(function)
        served = Served(app)
        self.undo.callback(served.close)
        return served

    def spawn(self, source, url=None):
        """Runs the source, which has `app`, `QUEUE` and `effect`, as a program."""
        script = self.folder / f"{new_name()}.py".replace("-", "_")
        script.write_text(_PRELUDE + textwrap.dedent(source) + "\napp.run()\n")
        env = {"WAYBILL_URL": url or self.worker.url, "WAYBILL_TOKEN": self.token}
        process = Process(
            [sys.executable, script], {**env, "QUEUE": self.queue}, script.with_suffix(".log")
        )
        self.undo.callback(process.kill)
        process.await_output("Connected")
        return process

    def another_worker(self, routes=None):
        worker = Worker(self.folder / new_name(), self.provider, routes)
        self.undo.callback(worker.kill)
        return worker

    def balancer(self, worker):
        balancer = Balancer(worker)
        self.undo.callback(balancer.close)
        return balancer

    def effects(self):
        file = self.folder / "effects"
        return file.read_text().splitlines() if file.exists() else []

    def allow(self, name):
        (self.folder / name).touch()

    def submit(self, payload=None, id="a", **options):
        return self.client.submit(self.queue, payload, id=id, **options)

    def signal(self, name, value=True, id="a"):
        return self.client.signal(self.queue, id, name, value)

    def job(self, id="a"):
        return self.client.job(self.queue, id)

    def result(self, id="a"):
        return self.client.result(self.queue, id, timeout=PATIENCE)

    def run(self, function, payload=None, **options):
        self.serve(function, **options)
        return self.result(self.submit(payload))

    def error(self, id="a"):
        eventually(lambda: self.job(id)["state"] in ("dead", "done"))
        assert self.job(id)["state"] == "dead"
        return self.job(id)["error"]

    def await_parked(self, name, id="a"):
        def is_parked():
            job = self.job(id)
            assert job["state"] != "dead", job["error"]
            return job["state"] == "parked" and self.steps(id).get(name) == "waiting"

        eventually(is_parked)

    def steps(self, id="a"):
        return {step["name"]: step["state"] for step in self.job(id)["steps"]}


_PRELUDE = """
import asyncio, os, time
import waybill

app = waybill.App()
QUEUE = os.environ["QUEUE"]

def effect(name, until=None):
    with open("effects", "a") as file:
        file.write(name + "\\n")
    while until and not os.path.exists(until):
        time.sleep(0.02)
    return name
"""
