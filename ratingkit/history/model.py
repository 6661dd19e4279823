"""A history: its contents, with the notes on them and the means to save them."""

from functools import cached_property
from html import escape
from pathlib import Path

from ratingkit.history.contents import Contents
from ratingkit.history.notes import oddities
from ratingkit.history.writers.tables import write_history
from ratingkit.storage import PathLike
from ratingkit.text.language import Message


class History(Contents):
    """What `read_history` gives. Treat it as read-only: replays keep what they derive from it."""

    @property
    def notes(self) -> list[str]:
        """What was guessed, skipped or looks odd."""
        return [str(remark) for remark in self.all_remarks]

    @cached_property
    def all_remarks(self) -> tuple[Message, ...]:
        return (*self.remarks, *oddities(self))

    def save(self, path: PathLike) -> Path:
        """Write the games as `.csv`, all the tables as `.xlsx`, or one event as `.trf`."""
        return write_history(self, path)

    def __repr__(self) -> str:
        return f"<History: {self.summary}>"

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore"><b>{escape(str(self.summary))}</b><ul>{notes}</ul></div>'
