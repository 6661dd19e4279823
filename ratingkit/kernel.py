"""The numba decorators and their array types, with a disk cache that cannot go stale or stay damaged."""

import hashlib
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable
from numpy.typing import ArrayLike, NDArray

from ratingkit import formulas
from ratingkit.formulas import Figures
from ratingkit.storage import compiled_folder
from ratingkit.text.language import msg

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Codes = NDArray[np.int8]
Flags = NDArray[np.bool_]

# Without numba's reference counts, passing a tuple of arrays to a rule costs nothing.
_INLINE_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
"""ln 2 in two parts, of which the first is short enough to be multiplied by a whole number exactly."""
_MANTISSA = (1 << 52) - 1
_BITS_OF_ONE, _BITS_OF_ROOT_HALF = 0x3FF0000000000000, 0x3FE6A09E667F3BCD
_digests: dict[str, str] = {}


class Records(Protocol[T_co]):
    """A structured array. A compiled loop indexes one record, and numpy code gets a whole field with `column`."""

    def __getitem__(self, index: int, /) -> T_co: ...


def records(record_type: type[T], count: int, **fields: object) -> Records[T]:
    """Create `count` records with the annotated fields of a class: float, int or bool. Omitted fields are 0."""
    array = np.zeros(count, _dtype(cast(type, record_type)))
    for name, values in fields.items():
        array[name] = values
    return cast(Records[T], array)


def column(table: Records[object], name: str) -> NDArray[Any]:
    """Return one field of all the records, as a view."""
    return np.asarray(table)[name]


@cache
def _dtype(record_type: type) -> np.dtype[np.void]:
    kinds = {float: np.float64, int: np.int32, bool: np.bool_}
    return np.dtype(
        (np.record, [(name, kinds[kind]) for name, kind in get_type_hints(record_type).items()]), align=True
    )


def kernel(function: F) -> F:
    """Decorate a rule or other small function: it is inlined into a `loop`, and stays plain Python elsewhere."""
    _digest(function)
    return cast(F, register_jitable(**_INLINE_OPTIONS)(function))


def inlined(function: F) -> F:
    """Decorate a part of a `loop` that calls another loop. As a `kernel`, it would compile that other loop again."""
    _digest(function)
    return cast(F, numba.njit(inline="always")(function))


def loop(function: F) -> F:
    """Compile a function that Python calls. It can fill the arrays passed to it, but cannot allocate any."""
    return _jit_with_cache(function, _nrt=False)


def allocating_loop(function: F) -> F:
    """Compile a function that Python calls, and that may allocate arrays."""
    return _jit_with_cache(function)


def contiguous(values: ArrayLike, dtype: type[np.generic]) -> NDArray[Any]:
    """Return a contiguous, writable array. A read-only or strided one, as from pandas, would recompile a loop."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


def _log_by_series(x: Figures) -> Figures:
    """Compute `formulas.log` in arithmetic that vectorises."""
    # x = 2^n × m, with m near 1. Then ln m = 2 artanh s, whose series has only odd powers of s.
    bits = np.float64(x * 2.0**54 if x < 1e-300 else x).view(np.int64) + (_BITS_OF_ONE - _BITS_OF_ROOT_HALF)
    n = (np.int64(bits >> 52) - 1023) - (54.0 if x < 1e-300 else 0.0)
    m = np.int64((bits & _MANTISSA) + _BITS_OF_ROOT_HALF).view(np.float64)
    s = (m - 1) / (m + 1)
    s2 = s * s
    s4 = s2 * s2
    even = 2 / 3 + s4 * (2 / 7 + s4 * (2 / 11 + s4 * (2 / 15 + s4 * (2 / 19))))
    odd = 2 / 5 + s4 * (2 / 9 + s4 * (2 / 13 + s4 * (2 / 17 + s4 * (2 / 21))))
    result = n * _LN2_HIGH + (2 * s + (s * s2 * (even + s2 * odd) + n * _LN2_LOW))
    return result if (x > 0) & (x < np.inf) else np.nan


def _capped_by_comparison(gap: Figures, cap: Figures) -> Figures:
    """Compute `formulas.capped` in two machine instructions."""
    gap = cap if gap > cap else gap
    return -cap if gap < -cap else gap


def _exp_by_series(x: Figures) -> Figures:
    """Compute `formulas.exp` in arithmetic that vectorises."""
    x = formulas.capped(x, 700.0)
    # Adding 1.5 × 2^52 leaves the nearest whole number in the low bits: x = n ln 2 + r, with r small.
    shifted = x * 1.4426950408889634 + 6755399441055744.0
    n = shifted - 6755399441055744.0
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = 1 / 2 + r * (1 / 6) + r2 * (1 / 24 + r * (1 / 120))
    middle = 1 / 720 + r * (1 / 5040) + r2 * (1 / 40320 + r * (1 / 362880))
    high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600)
    power = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power


def _jit_with_cache(function: F, **options: bool) -> F:
    previous_dir = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(compiled_folder() / _digest(function))
    try:
        # A loop would otherwise take `forceinline` from a kernel that calls it, and be compiled again at each call.
        compiled = numba.njit(nogil=True, error_model="numpy", forceinline=False, **options)(function)
        with suppress(Exception):  # there is no folder to write to, or numba has changed: work without a cache
            from ratingkit.healing_cache import HealingCache

            compiled._cache = HealingCache(function)
        return cast(F, compiled)
    finally:
        numba.config.CACHE_DIR = previous_dir


def _digest(function: Callable[..., Any]) -> str:
    """Hash the function's file, the numbers it imports, and the kernel files it imports.

    numba checks only the function's own file, and would reuse stale code after a rule changed in another.
    """
    if function.__module__ not in _digests:
        parts = [Path(name).read_text("utf-8") for name in (__file__, function.__code__.co_filename)]
        parts.append(str(numba.config.BOUNDSCHECK))
        for value in function.__globals__.values():
            module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
            parts.append(repr(value) if isinstance(value, int | float) else _digests.get(module, ""))
        _digests[function.__module__] = hashlib.sha256("".join(parts).encode()).hexdigest()[:16]
    return _digests[function.__module__]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """A listener that logs, once, why the first run is slow."""

    logged = False

    def on_start(self, _: object) -> None:
        if not self.logged:
            self.logged = True
            logging.getLogger("ratingkit").warning(
                msg(
                    "ratingkit is preparing its calculations for this computer. "
                    "This can take a minute or two, and happens only once."
                )
            )

    def on_end(self, _: object) -> None:
        pass


def _register_formulas() -> None:
    """Let loops call the plain formulas, whose module does not import numba."""
    fused = {**_INLINE_OPTIONS, "fastmath": {"contract"}}
    overload(formulas.exp, jit_options=fused, strict=False)(lambda x: _exp_by_series)
    overload(formulas.log, jit_options=fused, strict=False)(lambda x: _log_by_series)
    overload(formulas.capped, jit_options=_INLINE_OPTIONS, strict=False)(lambda gap, cap: _capped_by_comparison)
    overload(formulas.erf, jit_options=_INLINE_OPTIONS, strict=False)(lambda x: lambda x: math.erf(x))
    for function in (
        formulas.logistic,
        formulas.normal,
        formulas.linear,
        formulas.score_from_percent,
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
