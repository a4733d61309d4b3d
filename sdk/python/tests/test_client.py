from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
from rig import command

import waybill


def test_any_id_is_submitted_once_signalled_and_awaited(rig):
    rig.serve(lambda job, given: [job.id, given, job.wait_for("ok")])

    for id in ("..", "a/b?c=d&e #+%", "名\n😀"):
        assert rig.submit(1, id=id) == rig.submit(1, id=id) == id
        with pytest.raises(TimeoutError):
            rig.client.result(rig.queue, id, timeout=0.1)
        rig.signal("ok", None, id=id)
        assert rig.result(id) == [id, 1, None]
    with pytest.raises(waybill.ApiError) as conflict:
        rig.submit(2, id="..")
    assert conflict.value.status == 409


@dataclass
class Bill:
    sums: list[Decimal]
    rate: float


def test_json_number_reaches_a_decimal_with_all_its_digits(rig):
    def total(job, bill: Bill):
        return [[str(each) for each in bill.sums], type(bill.rate).__name__]

    rig.serve(total)
    file = rig.folder / "bill.json"
    file.write_text('{"id": "a", "sums": [12345678901234567890.10, 1e-400], "rate": 0.5}')
    command("submit", rig.queue, str(file))

    assert rig.result() == [["12345678901234567890.10", "1E-400"], "float"]


def test_options_reach_the_job_and_a_dead_one_raises(rig):
    def fail(job, _):
        raise waybill.PermanentFailure("no")

    rig.serve(fail)
    due = datetime(2090, 1, 1, tzinfo=timezone(timedelta(hours=2)))
    later = rig.job(rig.submit(id=None, at=due, priority="high", group="g", tenant="acme"))

    assert later["dueAt"] == "2089-12-31T22:00:00Z"
    assert (later["priority"], later["group"], later["tenant"]) == ("high", "g", "acme")
    with pytest.raises(waybill.JobFailed, match="'a' is dead: no"):
        rig.result(rig.submit())


def test_missing_worker_is_named(rig, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(rig.folder))
    closed = rig.balancer(None)

    with pytest.raises(waybill.WaybillError, match="start `waybill dev`"):
        waybill.Client().submit("q", 1)
    with pytest.raises(waybill.WaybillError, match="set WAYBILL_URL"):
        waybill.Client(token="t").submit("q", 1)
    with pytest.raises(waybill.WaybillError, match="cannot reach the worker"):
        waybill.Client(closed.url, "t", patience=0).submit("q", 1)
