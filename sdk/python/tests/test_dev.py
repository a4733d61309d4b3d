"""From an unpacked archive to a job that waits for an approval, and on from there."""

import json
import os
import signal
import subprocess
import tarfile

from rig import JAR, PATIENCE, Process, eventually

ROUTE = "- from: {uri: 'waybill:%s', steps: [setBody: {constant: %s}]}"


def test_three_commands_and_then_a_changed_route_and_a_restart(tmp_path, monkeypatch, request):
    for name in [name for name in os.environ if name.startswith("WAYBILL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (archive,) = JAR.parent.glob("waybill-*.tar.gz")
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="tar")
    (scripts,) = tmp_path.glob("waybill-*/bin")
    remove = {"WAYBILL_SERVICES_DIR": str(tmp_path / "state/waybill/dev"), **os.environ}
    request.addfinalizer(lambda: subprocess.run([scripts / "services", "down"], env=remove))

    def waybill(*arguments, input=""):
        done = subprocess.run(
            [scripts / "waybill", *arguments],
            cwd=tmp_path,
            input=input,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        return done.stdout + done.stderr

    def start(name, *arguments):
        process = Process(arguments, {}, tmp_path / f"{name}.log")
        request.addfinalizer(process.kill)
        return process

    def state():
        return json.loads(waybill("show", "letters", "first", "--json"))["state"]

    waybill("init", "--python", "hello")
    dev = start("dev", scripts / "waybill", "dev")
    dev.await_output("ready")
    app = start("app", tmp_path / "hello/run")
    app.await_output("Approve the first job")
    eventually(lambda: state() == "parked")

    assert (tmp_path / "state/waybill/dev.json").stat().st_mode & 0o077 == 0
    assert "running already" in waybill("dev")
    unit_test = [tmp_path / "hello/.venv/bin/python", "-m", "unittest"]
    assert subprocess.run(unit_test, cwd=tmp_path / "hello").returncode == 0

    route = tmp_path / "routes/own.camel.yaml"
    route.parent.mkdir()
    route.write_text(ROUTE % ("own?colour=red", "1"))
    dev.await_output("(?s)has no option colour.*no route runs")
    route.write_text(ROUTE % ("own", "mended"))
    dev.await_output("queue=own is being consumed")
    waybill("submit", "own", "--wait", input="1")
    assert "mended" in waybill("results", "own")

    dev.signal(signal.SIGINT)
    assert dev.exit_code() == 0
    assert "WAYBILL_DB_URL" in waybill("status")
    again = start("again", scripts / "waybill", "dev")
    again.await_output("ready")
    waybill("signal", "letters", "first", "approval")
    app.await_output("Sending: Hello, world!")
    eventually(lambda: state() == "done")
    again.signal(signal.SIGTERM)
    assert again.exit_code() == 0
