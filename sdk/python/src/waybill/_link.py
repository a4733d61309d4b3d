"""The WebSocket to a worker. It has a thread of its own, which no function can block."""

from __future__ import annotations

import asyncio
import concurrent.futures
import json
import logging
import random
import threading
from collections.abc import Callable
from typing import Any, Protocol

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from waybill import _values
from waybill._address import Address
from waybill._errors import WaybillError, detail_of

_log = logging.getLogger("waybill")
_FRAME_BYTES = 64 * 1024
_SHORTEST_REST = 0.2
_LONGEST_REST = 2.0
_LONGEST_SILENCE = 25
_encode = json.JSONEncoder(separators=(",", ":")).encode

_OF_CALL: dict[str, type] = {"run": int, "call": int}
_FIELDS: dict[str, dict[str, type]] = {
    "welcome": {"lapse": int},
    "refused": {"error": str},
    "start": {"run": int, "queue": str, "ticket": str},
    "probe": {"run": int, "probe": int},
    "end": {"run": int},
    "go": {**_OF_CALL, "key": str},
    "value": _OF_CALL,
    "failed": _OF_CALL,
    "abandoned": _OF_CALL,
    "kept": _OF_CALL,
}
"""By the type of a message, the fields that say where it goes."""

Message = tuple[dict[str, Any], bytes]


def line(head: dict[str, Any], value: bytes | None = None) -> bytes:
    return b"%b\t%b\n" % (_encode(head).encode(), value or b"")


class Listener(Protocol):
    """Is called on the link's thread."""

    def opened(self) -> None:
        """Must call `begin`."""

    def hear(self, messages: list[Message]) -> None: ...

    def lost(self) -> None: ...

    def is_finished(self) -> bool: ...


class _Watched(ClientConnection):
    """Gives up a silent worker. One that is short of memory answers no ping, but sends its own."""

    _heard = True

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._look()

    def data_received(self, data: bytes) -> None:
        self._heard = True
        super().data_received(data)

    def _look(self) -> None:
        if self._heard:
            self._heard = False
            self.loop.call_later(_LONGEST_SILENCE / 2, self._look)
        else:
            self.transport.abort()


class Link:
    def __init__(self, address: Callable[[], Address], listener: Listener) -> None:
        self._address = address
        self._listener = listener
        self._lock = threading.Lock()
        self._unsent: list[bytes] | None = None
        self._rest = _SHORTEST_REST
        self._trouble = ""
        self._wanted = asyncio.Event()
        self.loop = asyncio.new_event_loop()

    def begin(self, lines: list[bytes]) -> None:
        """Those are the first lines on a new connection. Any that were sent before are dropped."""
        with self._lock:
            self._unsent = lines
        self._wanted.set()

    def send(self, one: bytes) -> None:
        """From any thread. Without a connection it is dropped."""
        with self._lock:
            if self._unsent is not None:
                if not self._unsent:
                    self.loop.call_soon_threadsafe(self._wanted.set)
                self._unsent.append(one)

    def run(self, finished: concurrent.futures.Future[None]) -> None:
        """Connects again and again, until the listener has finished or the worker refuses."""
        try:
            self.loop.run_until_complete(self._keep())
            finished.set_result(None)
        except BaseException as failure:
            finished.set_exception(failure)
        finally:
            self.loop.close()

    async def _keep(self) -> None:
        while not self._listener.is_finished():
            trouble = "the connection was closed"
            try:
                await self._talk(self._address())
            except ConnectionClosed:
                pass
            except InvalidStatus as refusal:
                trouble = _explain(refusal)
            except _Refused:
                raise
            except (OSError, asyncio.TimeoutError, WebSocketException, WaybillError) as problem:
                trouble = str(problem) or type(problem).__name__
            if not self._listener.is_finished():
                if trouble != self._trouble:
                    _log.warning("Waiting for the worker: %s", trouble)
                self._trouble = trouble
                await asyncio.sleep(self._rest * random.uniform(0.5, 1))
                self._rest = min(2 * self._rest, _LONGEST_REST)

    async def _talk(self, address: Address) -> None:
        async with connect(
            f"ws{address.url.removeprefix('http')}/api/work",
            additional_headers={"Authorization": f"Bearer {address.token}"},
            compression=None,
            proxy=None,
            ping_interval=None,
            create_connection=_Watched,
            close_timeout=2,
            logger=_QUIET,
        ) as socket:
            self._listener.opened()
            writer = asyncio.create_task(self._write(socket))
            try:
                await self._read(socket)
            finally:
                with self._lock:
                    self._unsent = None
                writer.cancel()
                self._listener.lost()
                await asyncio.gather(writer, return_exceptions=True)

    async def _write(self, socket: ClientConnection) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            with self._lock:
                lines, self._unsent = self._unsent or [], []
            stream = memoryview(b"".join(lines))
            for at in range(0, len(stream), _FRAME_BYTES):
                await socket.send(stream[at : at + _FRAME_BYTES])

    async def _read(self, socket: ClientConnection) -> None:
        begun: list[bytes] = []
        while True:
            whole, has_end, rest = (await socket.recv(decode=False)).rpartition(b"\n")
            if has_end:
                lines = b"".join([*begun, whole]).split(b"\n")
                begun.clear()
                self._listener.hear([self._parse(each) for each in lines])
            begun.append(rest)

    def _parse(self, one: bytes) -> Message:
        first, _, value = one.partition(b"\t")
        try:
            head = _values.parse(first)
            if not all(_is(kind, head[name]) for name, kind in _FIELDS[head["type"]].items()):
                raise Garbled
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Garbled from None
        if head["type"] == "refused":
            raise _Refused(head["error"])
        if head["type"] == "welcome":
            self._rest, self._trouble = _SHORTEST_REST, ""
        return head, value


class _Refused(WaybillError):
    """Another try would be refused too."""


class Garbled(_Refused):
    def __init__(self) -> None:
        super().__init__(
            "the worker has sent a message that makes no sense to this library;"
            " use the two of the same release"
        )


# At the level DEBUG, websockets would log the token and every job's content.
_QUIET = logging.getLogger("waybill.socket")
_QUIET.setLevel(logging.WARNING)


def _is(kind: type, value: Any) -> bool:
    return type(value) is kind and (kind is not int or value in range(2**63))


def _explain(refusal: InvalidStatus) -> str:
    status = refusal.response.status_code
    detail = detail_of(refusal.response.body)
    if detail is None:
        # A proxy's, whose worker may be on its way back.
        return f"its address answers {status}"
    if status < 500:
        raise _Refused(detail) from None
    return detail
