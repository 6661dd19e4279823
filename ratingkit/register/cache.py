"""Caches a slow reading in the user's cache folder, so that each page need not read a thousand files again."""

import hashlib
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from ratingkit.engine.lists import lists_key
from ratingkit.errors import InputError
from ratingkit.register.results import Reading
from ratingkit.register.rules import rules_in_force
from ratingkit.register.state import RegisterState
from ratingkit.storage import ensure_folder, file_stamp, save

SLOW_SECONDS = 0.02
MOST_REGISTERS = 8
_READING_FIELDS = {"files", "columns", "layouts", "merges", "events", "split", "corrections"}


def reading_key(folder: Path, state: RegisterState) -> str:
    """Return a hash of everything that a reading depends on."""
    has_voided = any(not correction.told.after for correction in state.corrections)
    lists = lists_key(rules_in_force(state)) if has_voided else ()
    return _hash((_code_version(), str(folder), state.model_dump_json(include=_READING_FIELDS, warnings=False), lists))


def cached_reading(folder: Path, key: str, read: Callable[[], Reading]) -> Reading:
    """Return the cached reading with this key. Otherwise call `read`, and cache its result if it was slow.

    The cache is never in the register's folder: that may come from anybody, and a pickle can run code.
    """
    # A damaged cache can fail in any way, and is then rebuilt.
    with suppress(Exception), _cache_path(folder).open("rb") as file:
        if pickle.load(file) == key:
            reading: Reading = pickle.load(file)
            return reading
    started = time.perf_counter()
    reading = read()
    if time.perf_counter() - started > SLOW_SECONDS:
        cache_reading(folder, key, reading)
    return reading


def cache_reading(folder: Path, key: str, reading: Reading) -> None:
    """Write a reading to the cache, and evict the oldest registers' readings. Failures are ignored."""
    path = _cache_path(folder)
    with suppress(OSError, InputError):
        save(ensure_folder(path.parent) / path.name, pickle.dumps(key) + pickle.dumps(reading, protocol=5))
        for old in sorted(path.parent.iterdir(), key=lambda entry: entry.stat().st_mtime)[:-MOST_REGISTERS]:
            old.unlink()


def _cache_path(folder: Path) -> Path:
    return user_cache_path("ratingkit", appauthor=False) / "registers" / _hash(str(folder))


@cache
def _code_version() -> str:
    """Return a hash that changes whenever pandas or the code that reads files does."""
    package = Path(__file__).parent.parent
    paths = sorted(path for part in ("history", "io", "register") for path in (package / part).rglob("*.py"))
    return _hash((pd.__version__, [file_stamp(path) for path in paths]))


def _hash(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
