"""The model of a history: its games, players and events. `ratingkit.io` reads and writes it."""

from ratingkit.history.layout import Layout
from ratingkit.history.model import History
from ratingkit.history.origins import Upload

__all__ = ["History", "Layout", "Upload"]
