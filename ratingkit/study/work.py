"""Running long work in parallel, on every core or on a user's executor, with progress and cancellation."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

T = TypeVar("T")
Part = TypeVar("Part")
Progress = Callable[[int, int], None]
"""A callback that takes the number of parts done and the total. It stops the work by raising `Cancelled`."""
CORES = os.cpu_count() or 1


class Cancelled(Exception):
    """The exception that a `progress` callback raises to stop a long study.

    >>> import ratingkit as rk
    >>> def stop(done, total):
    ...     raise rk.Cancelled
    >>> rk.sweep(rk.sample("hand"), "elo", k=[10, 20], progress=stop)
    Traceback (most recent call last):
    ratingkit.study.work.Cancelled
    """


def parallel_map(
    task: Callable[[Part], T], parts: Sequence[Part], executor: Executor | None, progress: Progress | None,
    threads: int = CORES,
) -> list[T]:  # fmt: skip
    """Run a task on every part, and return the results in order.

    With no executor it uses `threads`, since the compiled loops release the GIL.
    """
    with nullcontext(executor) if executor else ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(task, part) for part in parts]
        try:
            results: list[T] = []
            for future in futures:
                if progress:
                    progress(len(results), len(futures))
                results.append(future.result())
            if progress:
                progress(len(results), len(futures))
            return results
        finally:
            for future in futures:
                future.cancel()
