"""Long work: on every core or on a user's executor, with progress, and a way to stop."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeVar

T = TypeVar("T")
Part = TypeVar("Part")
Progress = Callable[[int, int], None]
"""Called with the parts done and the parts in all. It stops the work by raising `Cancelled`."""
CORES = os.cpu_count() or 1


class Cancelled(Exception):
    """The work was stopped on purpose."""


def each(
    task: Callable[[Part], T], parts: Sequence[Part], executor: Executor | None, progress: Progress | None
) -> list[T]:
    """The task's result for each part, in order. Threads serve by default, since the loops release the GIL."""
    with nullcontext(executor) if executor else ThreadPoolExecutor(CORES) as pool:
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
