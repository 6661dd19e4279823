"""Work that runs beside the page. Only the latest is ever shown."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ratingkit.rules import by_titles
from ratingkit.study.work import Cancelled

T = TypeVar("T")
Publish = Callable[[Callable[[], object]], None]
"""Changes the page, unless newer work has begun: then it ends this work, by raising `Cancelled`."""


def attempt(compute: Callable[[], T]) -> Callable[[], T]:
    """Compute now, and give the result or raise the fault later, where it can be shown."""
    try:
        result = compute()
    except Exception as error:
        failure = error

        def fail() -> T:
            raise failure

        return fail
    return lambda: result


class Background:
    """One piece of work at a time."""

    def __init__(self) -> None:
        self._turn, self._lock = 0, threading.RLock()
        self._thread: threading.Thread | None = None

    def start(self, work: Callable[[Publish], None]) -> None:
        self.abandon()
        self._thread = threading.Thread(target=self._run, args=(work, self._turn, self._thread), daemon=True)
        self._thread.start()

    def abandon(self) -> None:
        with self._lock:
            self._turn += 1

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self, work: Callable[[Publish], None], turn: int, earlier: threading.Thread | None) -> None:
        def publish(change: Callable[[], object]) -> None:
            with self._lock:
                if turn != self._turn:
                    raise Cancelled
                change()

        if earlier:
            earlier.join()
        with suppress(Cancelled), by_titles():
            publish(lambda: None)
            work(publish)
