"""Results as people keep them, read into a History."""

from ratingkit.history.differences import compare_games
from ratingkit.history.model import History
from ratingkit.history.reading import as_history, empty_history, read_history
from ratingkit.history.table import Typed, Upload

__all__ = ["History", "Typed", "Upload", "as_history", "compare_games", "empty_history", "read_history"]
