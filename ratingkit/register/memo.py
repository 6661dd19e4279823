"""Lets a page read a register once for a whole drawing, in which it asks for the same things hundreds of times."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TypeVar, cast

Owner = TypeVar("Owner")
T = TypeVar("T")
_Results = dict[tuple[object, object], object]
_results: ContextVar[_Results | None] = ContextVar("results", default=None)


@contextmanager
def memoizing() -> Iterator[None]:
    """Within the block, run each `memoized` method once. Its callers share the result, and must not change it."""
    with _using({}):
        yield


@contextmanager
def not_memoizing() -> Iterator[None]:
    """Within the block, run `memoized` methods at every call. Forget their earlier results, as the block may write."""
    if results := _results.get():
        results.clear()
    with _using(None):
        yield


def memoized(method: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Decorate a method with no arguments that reads a register's folder."""

    @wraps(method)
    def read(self: Owner) -> T:
        results = _results.get()
        if results is None:
            return method(self)
        if (method, self) not in results:
            results[method, self] = method(self)
        return cast(T, results[method, self])

    return read


@contextmanager
def _using(results: _Results | None) -> Iterator[None]:
    token = _results.set(results)
    try:
        yield
    finally:
        _results.reset(token)
