"""One process's work for a worker, through as many connections as that takes."""

from __future__ import annotations

import asyncio
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Mapping

from waybill import _values
from waybill._address import Address
from waybill._link import Garbled, Link, Message, line
from waybill._run import Function, RemoteRun

_log = logging.getLogger("waybill")
_PROTOCOL = 1


class Session:
    def __init__(
        self,
        address: Callable[[], Address],
        functions: Mapping[str, Function],
        on_ready: Callable[[], None],
    ) -> None:
        self.lock = threading.RLock()
        self.link = Link(address, self)
        self.send = self.link.send
        self._functions = functions
        self._on_ready = on_ready
        self._loop = asyncio.get_running_loop()
        self._process = secrets.token_hex(16)
        self._runs: dict[int, RemoteRun] = {}
        self._late: dict[tuple[int, int], bytes] = {}
        self._leaving = False
        self._hurried = False
        self._lapse = 0.0
        self._lost_at = 0.0

    def leave(self, *, now: bool) -> None:
        """Takes no more jobs. The worker closes the connection when the last has ended."""
        with self.lock:
            self._leaving = True
            self._hurried |= now
            self.send(self._leave_line())

    def opened(self) -> None:
        with self.lock:
            steps = [step for run in self._runs.values() for step in run.running_steps()]
            head = {
                "type": "hello",
                "protocol": _PROTOCOL,
                "process": self._process,
                "name": f"{socket.gethostname()}:{os.getpid()}",
            }
            # A process that is leaving comes back only to hand in its outputs.
            offered = {} if self._leaving else self._functions
            value = {
                "functions": {queue: each.options for queue, each in offered.items()},
                "steps": [*steps, *self._late],
            }
            lines = [line(head, _values.write(value)), *self._late.values()]
            self.link.begin([*lines, self._leave_line()] if self._leaving else lines)

    def hear(self, messages: list[Message]) -> None:
        for_runs = []
        for head, value in messages:
            if head["type"] == "welcome":
                self._lapse = head["lapse"] / 1000
                _log.info("Connected, and running %s", ", ".join(self._functions))
                self._loop.call_soon_threadsafe(self._on_ready)
            elif head["type"] == "kept":
                with self.lock:
                    self._late.pop((head["run"], head["call"]), None)
            else:
                with self.lock:
                    if head["type"] == "start":
                        function = self._functions.get(head["queue"])
                        if function is None or head["run"] in self._runs:
                            raise Garbled
                        self._runs[head["run"]] = RemoteRun(self, function, head)
                    run = self._runs.get(head["run"])
                if run is not None:
                    for_runs.append((run, (head, value)))
        self._pass(for_runs)

    def lost(self) -> None:
        with self.lock:
            self._lost_at = time.monotonic()
            runs = list(self._runs.values())
            for run in runs:
                run.lose()
        self._pass([(run, ({"type": "lost"}, b"")) for run in runs])

    def is_finished(self) -> bool:
        with self.lock:
            if not self._leaving or self._hurried:
                return self._hurried
            if any(run.running_steps() for run in self._runs.values()):
                return False
            return not self._late or time.monotonic() - self._lost_at > self._lapse

    def send_late(self, run: int, call: int, one: bytes) -> None:
        if (run, call) not in self._late:
            self._late[run, call] = one
            self.send(one)

    def forget(self, run: int) -> None:
        self._runs.pop(run, None)

    def _leave_line(self) -> bytes:
        return line({"type": "leave", "now": self._hurried})

    def _pass(self, messages: list[tuple[RemoteRun, Message]]) -> None:
        """Plain functions hear theirs here, so a blocked event loop does not hold them up."""
        _deliver([each for each in messages if not each[0].function.is_async])
        awaited = [each for each in messages if each[0].function.is_async]
        if awaited:
            self._loop.call_soon_threadsafe(_deliver, awaited)


def _deliver(messages: list[tuple[RemoteRun, Message]]) -> None:
    for run, (head, value) in messages:
        run.hear(head, value)
