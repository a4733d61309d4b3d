"""How each contestant is set up, given its jobs, and asked for their results."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

import waybill

HERE = Path(__file__).parent
JAR = HERE.parents[2] / "target" / "waybill.jar"
TEXT = "x" * 1000
BATCH = 1000


class Contestant:
    """Has a database of its own. `size` is how many jobs a process takes at once."""

    def __init__(self, name, processes, size, exits):
        self.name, self.processes, self.size, self.exits = name, processes, size, exits
        database = "bench_" + uuid.uuid4().hex
        admin = os.environ["WAYBILL_DB_URL"]
        with psycopg.connect(admin, autocommit=True) as connection:
            connection.execute(f"create database {database}")
        self.url = admin.rsplit("/", 1)[0] + "/" + database
        self.db = exits.enter_context(psycopg.connect(self.url, autocommit=True))
        self.env = {**os.environ, "BENCH_DATABASE": self.url}
        self.set_up()

    def set_up(self):
        pass

    def one(self, sql):
        return self.db.execute(sql).fetchone()

    @contextmanager
    def running(self):
        """Only during its own turn, so that its polling costs the others nothing."""
        command = [sys.executable, HERE / "workers.py", self.name, str(self.size)]
        started = []
        try:
            for _ in range(self.processes):
                started.append(subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE))
                assert started[-1].stdout.readline() == b"ready\n"
            yield started
        finally:
            for process in started:
                process.terminate()
                process.wait()


class Waybill(Contestant):
    heap = "256m"

    def set_up(self):
        self.queue = self.name.removeprefix("waybill-")
        self.env |= {"WAYBILL_DB_URL": self.url, "WAYBILL_HTTP_PORT": "0"}
        java = ["java", f"-Xmx{self.heap}", *os.environ.get("JAVA_OPTS", "").split(), "-jar", JAR]
        subprocess.run([*java, "migrate"], env=self.env, check=True, capture_output=True)
        create = [*java, "token", "create", "bench", "--queue", "*", "--rights", "work,submit"]
        token = subprocess.run(create, env=self.env, capture_output=True, text=True).stdout.strip()
        log = JAR.parent / f"bench-{self.name}.log"
        with log.open("w") as out:
            self.worker = subprocess.Popen([*java, "run"], env=self.env, cwd=HERE, stderr=out)
        self.exits.callback(self.worker.wait)
        self.exits.callback(self.worker.terminate)
        while not (url := re.search(r"the console at (\S+)", log.read_text())):
            assert self.worker.poll() is None, log.read_text()
            time.sleep(0.1)
        self.env |= {"WAYBILL_URL": url[1], "WAYBILL_TOKEN": token}
        self.client = waybill.Client(url[1], token)

    def submit(self, ids):
        self.client.submit_many(self.queue, [{"id": id, "text": TEXT} for id in ids])

    def is_busy(self):
        return self.one("select exists (select from waybill.live)")[0]

    def results(self):
        return self.one("select count(*), max(finished_at) from waybill.jobs where state = 'done'")


class Absurd(Contestant):
    def set_up(self):
        from absurdctl import BUNDLED_SCHEMA_SQL

        self.db.execute(BUNDLED_SCHEMA_SQL)
        self.db.execute("select absurd.create_queue('bench')")

    def submit(self, ids):
        self.db.execute(
            "select count(*) from unnest(%s::text[]) as id,"
            " absurd.spawn_task('bench', 'three', jsonb_build_object('id', id, 'text', %s::text))",
            [ids, TEXT],
        )

    def is_busy(self):
        sql = "select exists (select from absurd.r_bench where state in ('pending', 'running'))"
        return self.one(sql)[0]

    def results(self):
        sql = "select count(*), max(completed_at) from absurd.r_bench where state = 'completed'"
        return self.one(sql)


class Dbos(Contestant):
    def submit(self, ids):
        self.db.execute(
            "select count(dbos.enqueue_workflow('three', 'bench', array[%s::json],"
            " workflow_id => id)) from unnest(%s::text[]) as id",
            [json.dumps(TEXT), ids],
        )

    def is_busy(self):
        busy = "select from dbos.workflow_status where status in ('ENQUEUED', 'PENDING')"
        return self.one(f"select exists ({busy})")[0]

    def results(self):
        return self.one(
            "select count(*), to_timestamp(max(updated_at) / 1000.0) from dbos.workflow_status"
            " where status = 'SUCCESS'"
        )


def time_jobs(contestant, jobs):
    """Jobs a second, from the start of the submit to the time on the last result's record."""
    before, _ = contestant.results()
    contestant.db.execute("vacuum analyze")
    contestant.db.execute("checkpoint")
    (start,) = contestant.one("select clock_timestamp()")
    for first in range(before, before + jobs, BATCH):
        contestant.submit([str(n) for n in range(first, min(first + BATCH, before + jobs))])
    while contestant.is_busy():
        time.sleep(0.25)
    done, end = contestant.results()
    assert done == before + jobs, f"{contestant.name} has {done - before} results of {jobs}"
    return jobs / (end - start).total_seconds()
