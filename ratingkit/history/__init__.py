"""Results as people keep them, read into a History."""

from ratingkit.history.model import History
from ratingkit.history.reading import as_history, read_history
from ratingkit.history.table import Upload

__all__ = ["History", "Upload", "as_history", "read_history"]
