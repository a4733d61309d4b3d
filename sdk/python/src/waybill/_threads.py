"""A thread for each task. They are daemons, so a step that never returns cannot block an exit."""

from __future__ import annotations

import threading
from collections.abc import Callable
from queue import Empty, SimpleQueue

_IDLE_SECONDS = 30

_tasks: SimpleQueue[Callable[[], object]] = SimpleQueue()
_idle = threading.Semaphore(0)


def start(task: Callable[[], object]) -> None:
    if _idle.acquire(blocking=False):
        _tasks.put(task)
    else:
        threading.Thread(target=_work, args=([task],), name="waybill", daemon=True).start()


def _work(first: list[Callable[[], object]]) -> None:
    first.pop()()
    _idle.release()
    while True:
        try:
            task = _tasks.get(timeout=_IDLE_SECONDS)
        except Empty:
            # Otherwise a task has been promised a thread, and is on its way.
            if _idle.acquire(blocking=False):
                return
        else:
            task()
            del task
            _idle.release()
