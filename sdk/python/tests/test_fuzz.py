"""The library's parsers under random input. FUZZ_SEEDS asks for more than the usual few."""

from __future__ import annotations

import asyncio
import contextlib
import enum
import json
import os
import random
import re
import threading
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

import pytest

import waybill
from waybill import _address, _link, _values

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", "30")))
HUGE = "9" * 5000
AWKWARD = [
    *("0", "1", "2", "-1", "0.5", "1e999", "9" * 400, HUGE, "null", "true", "[]", "[[]]", "{}"),
    *('""', '"1"', '"sNaN"', '"\\ud800"', '"go"', '"value"', '"start"', "[" * 5000, "\t", "\udcff"),
]

START = '{"type":"start","run":7,"queue":"q","id":"a","tenant":null,"attempt":1,"ticket":"t",'
TALK = [
    '{"type":"welcome","lapse":15000}\t',
    START + '"headers":{"n":1}}\t{"order":5}',
    '{"type":"go","run":7,"call":1,"key":"k"}\t',
    '{"type":"value","run":7,"call":1}\t',
    '{"type":"probe","run":7,"probe":1}\t',
    '{"type":"failed","run":7,"call":2,"error":"late","timedOut":true}\t',
    '{"type":"value","run":7,"call":3}\t[{"state":"done","result":1}]',
    '{"type":"abandoned","run":7,"call":4}\t',
    '{"type":"end","run":7}\t',
    '{"type":"kept","run":7,"call":1}\t',
]


def edited(text: str, chance: random.Random) -> str:
    words = re.findall(r'"[^"]*"|\w+|.', text)
    values = [at for at, word in enumerate(words) if word not in "{}[]:,"]
    words[chance.choice(values) if chance.random() < 0.9 else 0] = chance.choice(AWKWARD)
    return "".join(words)


class ScriptedWorker:
    """Says its lines in pieces of any size, whatever it hears. Then its process is stopped."""

    def __init__(self, lines: list[str], chance: random.Random, stop) -> None:
        self.pieces = []
        for line in lines:
            whole = (line + "\n").encode(errors="surrogateescape")
            cut = chance.randrange(len(whole))
            self.pieces += [whole[:cut], whole[cut:]]
        self.stop = stop
        self.heard = b""

    async def send(self, piece) -> None:
        self.heard += piece

    async def recv(self, decode) -> bytes:
        await asyncio.sleep(0.0005)
        if self.pieces:
            return self.pieces.pop(0)
        self.stop()
        self.stop()
        raise OSError("cut")


async def play(lines, chance, monkeypatch, is_async=False) -> list[Any]:
    """Gives the jobs that began, once each has ended."""
    began, ended = [], threading.Semaphore(0)
    app = waybill.App("http://127.0.0.1:1", "t")

    def plain(job, _):
        began.append(job)
        try:
            job.step("pay", lambda: 9)
            with contextlib.suppress(waybill.WaitTimedOut):
                job.wait_for("ok")
            return [job.try_map("all", "parts", [1], int), job.sleep("nap", 1)]
        finally:
            ended.release()

    async def awaited(job, _):
        began.append(job)
        try:
            await job.step("pay", lambda: 9)
            with contextlib.suppress(waybill.WaitTimedOut):
                await job.wait_for("ok")
            return [await job.try_map("all", "parts", [1], int), await job.sleep("nap", 1)]
        finally:
            ended.release()

    app.function("q")(awaited if is_async else plain)
    worker = ScriptedWorker(lines, chance, app.stop)
    monkeypatch.setattr(_link, "connect", lambda *_, **__: contextlib.nullcontext(worker))
    unhandled = []
    asyncio.get_running_loop().set_exception_handler(lambda _, what: unhandled.append(what))
    try:
        await asyncio.wait_for(app.serve(), 60)
    finally:
        for _ in list(began):
            assert await asyncio.to_thread(ended.acquire, timeout=60), "a function hangs"
        assert not unhandled
        for line in worker.heard.splitlines():
            head, value = line.split(b"\t")
            assert json.loads(head)["type"]
            json.loads(value or b"0")
    return began


def test_any_talk_ends_its_runs_or_is_refused_clearly(monkeypatch):
    for seed in SEEDS:
        chance = random.Random(seed)
        lines = list(TALK)
        for _ in range(chance.randrange(1, 4)):
            at, other = chance.randrange(len(lines)), chance.choice(TALK)
            lines[at : at + 1] = chance.choice(
                [[], [other, lines[at]], [edited(lines[at], chance)]]
            )
        print("seed", seed)
        with contextlib.suppress(waybill.WaybillError):
            asyncio.run(play(lines, chance, monkeypatch, is_async=seed % 2 == 1))


@pytest.mark.parametrize(
    "lines",
    [
        [TALK[0].replace("15000", HUGE)],
        ["<html>"],
        ['{"type":"go","run":7}'],
        ['{"type":"new"}'],
        [TALK[1].replace('"q"', '"r"')],
    ],
)
def test_line_that_cannot_be_read_stops_the_app_with_advice(lines, monkeypatch):
    with pytest.raises(waybill.WaybillError, match="same release"):
        asyncio.run(play(lines, random.Random(0), monkeypatch))


def test_number_of_as_many_digits_as_the_worker_takes_is_read(monkeypatch):
    start = f'{START}"headers":{{"n":{HUGE}}}}}\t{HUGE}'

    (job,) = asyncio.run(play([start], random.Random(0), monkeypatch, is_async=True))

    assert job.headers["n"] == 10**5000 - 1


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Left:
    n: float
    more: Any = None


@dataclass
class Right:
    n: int
    other: str = ""


@dataclass
class Everything:
    id: UUID
    at: datetime
    on: date | None
    sum: Decimal
    colour: Colour
    unit: Literal["kg", 1]
    pair: tuple[int, float]
    tags: frozenset[Any]
    sums: set[Decimal]
    by_shelf: dict[int, list[str]]
    either: Left | Right


EVERYTHING = """{"id":"00000000-0000-0000-0000-000000000007","at":"2030-01-02T00:00:00Z",
"on":"2030-02-01","sum":"0.10","colour":"red","unit":"kg","pair":[1,2.5],"tags":["a"],"sums":[1],
"by_shelf":{"3":["a"]},"either":{"n":1,"more":2}}"""


def test_any_value_fits_its_type_or_is_refused_clearly():
    assert _values.read(json.loads(EVERYTHING), Everything).either == Left(1.0, 2)
    for seed in range(20 * len(SEEDS)):
        try:
            value = json.loads(edited(EVERYTHING, random.Random(seed)))
        except (ValueError, RecursionError):
            continue
        with contextlib.suppress(ValueError):
            assert isinstance(_values.read(value, Everything), Everything)


@pytest.mark.parametrize(
    ("value", "into"),
    [(float("inf"), int), (10**400, float), ([[]], set[Any]), (["sNaN"], set[Decimal])],
    ids=range(4),
)
def test_value_that_python_cannot_convert_is_a_misfit(value, into):
    with pytest.raises(ValueError, match="it is no"):
        _values.read(value, into)


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999", "http://127.0.0.1:x", "http://[::1"])
def test_malformed_address_is_named(url):
    with pytest.raises(waybill.WaybillError, match="set WAYBILL_URL"):
        _address.find(url, "t")
