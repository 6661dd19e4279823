"""Slow work, which runs beside the page. It never touches a widget: the page asks whether it has finished."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Generic, TypeVar, cast

from ratingkit.rules import by_titles
from ratingkit.study.work import Cancelled, Progress

T = TypeVar("T")
_KEPT_RESULTS = 12


class Pending(Exception):
    """Raised in place of a result that is still being worked out."""


class _Job(Generic[T]):
    """One piece of work, which begins after `delay` seconds unless it has been stopped by then."""

    def __init__(self, key: object, compute: Callable[[Progress], T], delay: float, pool: ThreadPoolExecutor) -> None:
        self.key = key
        self.share_done = 0.0
        self.stopped = threading.Event()
        self.future = pool.submit(self._run, compute, delay)

    def _run(self, compute: Callable[[Progress], T], delay: float) -> T:
        self.stopped.wait(delay)
        self._report(0, 1)
        with by_titles():
            return compute(self._report)

    def _report(self, done: int, total: int) -> None:
        if self.stopped.is_set():
            raise Cancelled
        self.share_done = done / max(total, 1)


class Jobs:
    """The slow work of one panel, done one job at a time. A job that the page no longer asks for is stopped."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._jobs: list[_Job[object]] = []
        self._asked: list[_Job[object]] = []
        self._awaited: list[_Job[object]] = []

    def result(self, key: object, compute: Callable[[Progress], T], delay: float = 0) -> T:
        """Return the result of the job with this key, which is started if there is none.

        Args:
            key: All that the result depends on.
            compute: Does the work. It runs in another thread, so it must not read the page's state.
            delay: Seconds to wait before beginning, so that a slider that is still moving stays live.

        Raises:
            Pending: The job has not finished.
            Cancelled: The user has stopped it.
        """
        job = next((job for job in self._jobs if job.key == key), None) or _Job(key, compute, delay, self._pool)
        self._jobs = [job, *(other for other in self._jobs if other is not job)]
        self._asked.append(job)
        if job.stopped.is_set():
            raise Cancelled
        if not job.future.done():
            self._awaited.append(job)
            raise Pending
        return cast(T, job.future.result())

    def begin_drawing(self) -> None:
        """Start to note which jobs the page asks for."""
        self._asked = []
        self._awaited = []

    def end_drawing(self) -> None:
        """Stop the unfinished jobs that the page did not ask for, and forget the oldest results."""
        for job in self._jobs:
            if job not in self._asked and not job.future.done():
                job.stopped.set()
        self._jobs = [job for job in self._jobs if job in self._asked or not job.stopped.is_set()][:_KEPT_RESULTS]

    @property
    def are_awaited(self) -> bool:
        """Whether the page, as it was last drawn, lacks a result."""
        return bool(self._awaited)

    @property
    def have_news(self) -> bool:
        """Whether a result that the page lacks is ready."""
        return any(job.future.done() for job in self._awaited)

    @property
    def share_done(self) -> float:
        """How much of the awaited work is done, from 0 to 1."""
        return sum(job.share_done for job in self._awaited) / max(len(self._awaited), 1)

    def wait(self) -> None:
        """Block until the awaited jobs have finished."""
        wait([job.future for job in self._awaited])

    def stop(self) -> None:
        """Stop the awaited jobs. They stay stopped until `restart`."""
        for job in self._awaited:
            job.stopped.set()

    def restart(self) -> None:
        """Forget the stopped jobs, so that they start again when they are asked for."""
        self._jobs = [job for job in self._jobs if not job.stopped.is_set()]
