"""The numba decorators and the arrays that they take, with a disk cache that cannot go stale or stay damaged."""

import hashlib
import logging
import math
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.core import caching, event, serialize
from numba.extending import overload, register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_dir

from ratingkit import formulas
from ratingkit.formulas import Figures
from ratingkit.text.language import msg

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Codes = NDArray[np.int8]
Flags = NDArray[np.bool_]

_CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("ratingkit", appauthor=False))
# Without numba's reference counts, passing a tuple of arrays to a rule costs nothing.
_INLINED = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_digests: dict[str, str] = {}


class Records(Protocol[T_co]):
    """An array of records. A loop takes one by its position, and numpy code takes a whole field by `column`."""

    def __getitem__(self, at: int, /) -> T_co: ...


def records(shape: type[T], count: int, **fields: object) -> Records[T]:
    """So many records with the annotated fields of a class: float, int or bool. A field that is not given is 0."""
    made = np.zeros(count, _dtype(cast(type, shape)))
    for name, values in fields.items():
        made[name] = values
    return cast(Records[T], made)


def column(table: Records[object], name: str) -> NDArray[Any]:
    return np.asarray(table)[name]


@cache
def _dtype(shape: type) -> np.dtype[np.void]:
    kinds = {float: np.float64, int: np.int32, bool: np.bool_}
    return np.dtype((np.record, [(name, kinds[kind]) for name, kind in get_type_hints(shape).items()]), align=True)


def kernel(function: F) -> F:
    """A rule, or any small step: plain Python when called from Python, and inlined into a `loop`."""
    _digest(function)
    return cast(F, register_jitable(**_INLINED)(function))


def loop(function: F) -> F:
    """A compiled loop that Python calls. It fills the arrays that it is given, and can make none."""
    return _compiled(function, _nrt=False)


def allocating_loop(function: F) -> F:
    """A compiled loop that may make arrays."""
    return _compiled(function)


def plain(values: Any, dtype: type[np.generic]) -> NDArray[Any]:
    """An array as loops take it. A read-only or strided one, as pandas gives, would compile them again."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


def _capped_by_comparison(gap: Figures, cap: Figures) -> Figures:
    """`formulas.capped` in two machine instructions."""
    gap = cap if gap > cap else gap
    return -cap if gap < -cap else gap


def _exp_by_series(x: Figures) -> Figures:
    """`formulas.exp` in arithmetic that vectorises."""
    x = formulas.capped(x, 700.0)
    # Adding 1.5 × 2^52 leaves the nearest whole number in the low bits: x = n ln 2 + r, with r small.
    shifted = x * 1.4426950408889634 + 6755399441055744.0
    n = shifted - 6755399441055744.0
    r = x - n * 0.6931471803691238 - n * 1.9082149292705877e-10
    r2 = r * r
    r4 = r2 * r2
    low = 1 / 2 + r * (1 / 6) + r2 * (1 / 24 + r * (1 / 120))
    middle = 1 / 720 + r * (1 / 5040) + r2 * (1 / 40320 + r * (1 / 362880))
    high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600)
    power = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power


class _Checked(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Machine code is stored with a checksum, since damaged code would crash the process that loads it."""

    def reduce(self, compiled: object) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: object, stored: tuple[int, bytes]) -> object:
        checksum, content = stored
        if checksum != zlib.crc32(content):
            raise pickle.UnpicklingError
        return super().rebuild(context, pickle.loads(content))


class _HealingCache(caching.FunctionCache):  # type: ignore[misc]
    """What cannot be loaded is compiled again, and what cannot be saved is done without."""

    _impl_class = _Checked

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # saving reads the index, which may be damaged and read-only
            super().save_overload(signature, compiled)


def _compiled(function: F, **options: bool) -> F:
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_CACHE / _digest(function))
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # there is no folder to write to
            compiled._cache = _HealingCache(function)
        return cast(F, compiled)
    finally:
        numba.config.CACHE_DIR = usual


def _digest(function: Callable[..., Any]) -> str:
    """A hash of the function's file, of the numbers it imports, and of the kernel files it imports.

    numba looks at the function's own file alone, and would keep a rule that has changed in another.
    """
    if function.__module__ not in _digests:
        parts = [Path(name).read_text("utf-8") for name in (__file__, function.__code__.co_filename)]
        parts.append(str(numba.config.BOUNDSCHECK))
        for value in function.__globals__.values():
            home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
            parts.append(repr(value) if isinstance(value, int | float) else _digests.get(home, ""))
        _digests[function.__module__] = hashlib.sha256("".join(parts).encode()).hexdigest()[:16]
    return _digests[function.__module__]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Logs, once, why the first run is slow."""

    said = False

    def on_start(self, _: object) -> None:
        if not self.said:
            self.said = True
            logging.getLogger("ratingkit").info(msg("Compiling for this computer. This happens only once."))

    def on_end(self, _: object) -> None:
        pass


def _register_formulas() -> None:
    """Let loops call the plain formulas, whose module does not import numba."""
    overload(formulas.exp, jit_options={**_INLINED, "fastmath": {"contract"}}, strict=False)(lambda x: _exp_by_series)
    overload(formulas.capped, jit_options=_INLINED, strict=False)(lambda gap, cap: _capped_by_comparison)
    overload(formulas.erf, jit_options=_INLINED, strict=False)(lambda x: lambda x: math.erf(x))
    for function in (
        formulas.logistic,
        formulas.normal,
        formulas.linear,
        formulas.own_share,
        formulas.elo_change,
        formulas.half_up,
        formulas.round_by,
        formulas.team_share,
        formulas.score_share,
        formulas.margin_factor,
    ):
        kernel(function)


_register_formulas()
event.register("numba:compile", _CompileNotice())
