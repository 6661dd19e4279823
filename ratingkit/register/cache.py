"""A slow reading is kept in the user's cache folder, so that each page does not read a thousand files again."""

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
from ratingkit.storage import folder_at, save, stamp_of

SLOW_SECONDS, MOST_REGISTERS = 0.02, 8
_READ_BY = {"files", "columns", "merges", "events", "split", "corrections"}


def reading_key(folder: Path, state: RegisterState) -> str:
    """All that a reading depends on."""
    lists = lists_key(rules_in_force(state)) if any(not game.told.after for game in state.corrections) else ()
    return _hash((_code(), str(folder), state.model_dump_json(include=_READ_BY, warnings=False), lists))


def cached_reading(folder: Path, key: str, read: Callable[[], Reading]) -> Reading:
    """The cache is never in the register's folder: that may come from anybody, and a pickle can run code."""
    with suppress(Exception), _path(folder).open("rb") as file:  # a damaged cache fails in any way, and is made again
        if pickle.load(file) == key:
            reading: Reading = pickle.load(file)
            return reading
    began = time.perf_counter()
    reading = read()
    if time.perf_counter() - began > SLOW_SECONDS:
        cache_reading(folder, key, reading)
    return reading


def cache_reading(folder: Path, key: str, reading: Reading) -> None:
    path = _path(folder)
    with suppress(OSError, InputError):
        save(folder_at(path.parent) / path.name, pickle.dumps(key) + pickle.dumps(reading, protocol=5))
        for old in sorted(path.parent.iterdir(), key=lambda own: own.stat().st_mtime)[:-MOST_REGISTERS]:
            old.unlink()


def _path(folder: Path) -> Path:
    return user_cache_path("ratingkit", appauthor=False) / "registers" / _hash(str(folder))


@cache
def _code() -> str:
    package = Path(__file__).parent.parent
    paths = sorted(path for part in ("history", "io", "register") for path in (package / part).rglob("*.py"))
    return _hash((pd.__version__, [stamp_of(path) for path in paths]))


def _hash(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
