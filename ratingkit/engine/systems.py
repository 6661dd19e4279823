"""The rating systems. Each is a module with an `ENGINE`, loaded when a book first needs it."""

from importlib import import_module

from ratingkit.engine.engine import Engine


def engine_of(system: str) -> type[Engine]:
    engine: type[Engine] = import_module(f"ratingkit.books.{system}.replay").ENGINE
    return engine
