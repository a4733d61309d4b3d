import os
import signal

import pytest
from provider import Provider
from rig import Rig, Worker, command, new_name

# A shell's background job ignores Ctrl-C, and the tests' processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def provider():
    with Provider() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def worker(tmp_path_factory, provider):
    assert os.environ.get("WAYBILL_DB_URL"), "run these with bin/test-python, which has servers"
    command("migrate")
    started = Worker(tmp_path_factory.mktemp("shared") / "worker", provider)
    yield started
    started.kill()
    assert " ERROR " not in started.log.read_text()


@pytest.fixture(scope="session")
def token(worker):
    rights = "work,submit,read,signal,operate"
    return command("token", "create", new_name(), "--queue", "*", "--rights", rights)


@pytest.fixture
def rig(worker, token, provider, tmp_path):
    provider.reset()
    own = Rig(worker, token, provider, tmp_path)
    with own.undo:
        yield own
