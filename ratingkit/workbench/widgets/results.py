"""The register that a panel shows: one of the workspace's own, a sample, or a reader's history and book."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Unpack

import ipywidgets as w
import traitlets

from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.io.reading import as_history
from ratingkit.register.intake import Choices
from ratingkit.register.register import ReadOnlyRegister, Register
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.samples import SAMPLES
from ratingkit.text.language import msg, say
from ratingkit.workbench.chosen import REGISTER_PREFIX, chosen_key, chosen_register, key_of, register_at, register_names
from ratingkit.workbench.widgets.controls import Notice, choice, offer, paragraph, show, styled
from ratingkit.workbench.widgets.keeping.arrivals import Arrivals
from ratingkit.workbench.widgets.keeping.contents import Contents
from ratingkit.workbench.widgets.keeping.files import Trouble
from ratingkit.workbench.widgets.keeping.registers import Unconfirmed
from ratingkit.workbench.widgets.keeping.warnings import Warnings
from ratingkit.workbench.widgets.parts import FileDrop
from ratingkit.workbench.workspace import Workspace


class Results(w.VBox):  # type: ignore[misc]
    """`value` only counts the changes. `wide` goes above the views.

    With `shared` false, choosing a sample is not remembered, and the page opens on its own `start` sample unless
    the chosen register `suits` it. A `history` or a `book` that is given stands in for the register's.
    """

    value = traitlets.Int()

    def __init__(
        self, start: str = "club", *, shared: bool = True, suits: Callable[[Register], bool] | None = None,
        history: History | None = None, book: Book | None = None,
    ) -> None:  # fmt: skip
        self.workspace, self.notice, self.summary = Workspace.at(), Notice(), w.HTML()
        self.start, self.shared, self._quiet = start, shared, False
        self._history, self._book = None if history is None else as_history(history), book
        self.choice = choice(say("Register"), self._names(), self.notice.guard(lambda: self._first(suits)) or start)
        self.drop = FileDrop(say("Drop your files here, or click to choose"), self.add, self.notice.guard, True)
        self.details = styled(w.ToggleButton(description=say("Files, games, names, registers")), "fold")
        self.arrivals, self.contents = Arrivals(self), Contents(self)
        self._asking = [Warnings(self), Trouble(self), Unconfirmed(self), self.arrivals]
        self.wide = w.VBox([*self._asking, self.contents])
        self.keeping = w.VBox([self.drop, self.details])
        super().__init__([self.choice, self.summary, self.notice, self.keeping])
        self.choice.observe(self._chosen, "value")
        self.details.observe(lambda _: self._describe(), "value")
        self._open()
        self._describe()

    @property
    def register(self) -> Register:
        """A sample's, or a given history's, is not `writable`."""
        if self._book is not None and self._history is None:
            return ReadOnlyRegister(self._register.history, self._book, self._register.name)
        return self._register

    @property
    def history(self) -> History:
        return self.register.history

    @property
    def rules(self) -> RuleBook:
        """The rules in force."""
        return self._register.rules if self._book is None else load_rules(self._book)

    def add(self, uploads: Sequence[Upload | str], **choices: Unpack[Choices]) -> None:
        """Show what these files or pasted texts would do. The user keeps each, or does not."""
        self.arrivals.take(uploads, choices)

    def forget(self, paths: Sequence[Path]) -> None:
        """Stop showing what these files would do."""
        self.arrivals.forget(paths)

    def select(self, register: Register | None) -> None:
        """Show one of the workspace's registers, or with None whichever is left."""
        self._quiet, self._history, self._book, names = True, None, None, self._names()
        key = key_of(self.workspace, register.folder) if register else next(iter(register_names(self.workspace)), None)
        offer(self.choice, names, key or self.start)
        self._quiet = False
        self._chosen(None)

    def list_registers(self) -> None:
        """Another page may have started or renamed one. The one that is shown stays, even if it was put away."""
        shown, names = self.choice.value, self._names()
        names.setdefault(shown, self.choice.label)
        self._quiet = True
        offer(self.choice, names, shown)
        self._quiet = False

    def changed(self) -> None:
        """Bring the page up to date, after anything was done to the register."""
        self._describe()
        self.value += 1

    def _names(self) -> dict[str, object]:
        return {**register_names(self.workspace), **SAMPLES}

    def _first(self, suits: Callable[[Register], bool] | None) -> str | None:
        if self.shared:
            return chosen_key(self.workspace)
        with suppress(InputError):
            if (register := chosen_register(self.workspace)) and (suits is None or suits(register)):
                return key_of(self.workspace, register.folder)
        return None

    def _open(self) -> None:
        self._register: Register
        show(self.choice, self._history is None)
        show(self.keeping, self._history is None and self._book is None)
        if self._history is not None:
            usual = chosen_register(self.workspace) or register_at(self.workspace, self.start)
            name = msg("Invented results") if self._history.invented else msg("Your results")
            self._register = ReadOnlyRegister(self._history, usual.rules if self._book is None else self._book, name)
            return
        try:
            self._register = register_at(self.workspace, self.choice.value)
            self._register.rules  # noqa: B018 - every panel needs them as it is built
        except InputError as error:
            self._quiet, self.choice.value = True, self.start
            self._quiet, self._register = False, register_at(self.workspace, self.start)
            self.notice.fail(error)

    def _chosen(self, _: object) -> None:
        if self._quiet:
            return
        self.notice.value = ""
        self._open()
        self.arrivals.begin_again()
        if self.shared or self.choice.value.startswith(REGISTER_PREFIX):
            with suppress(InputError):  # damaged settings were reported as the page opened
                self.workspace.remember(results=self.choice.value)
        self.changed()

    def _describe(self) -> None:
        self.summary.value = paragraph(say("Rules in force: {rules}.", rules=self.rules.label), "quiet")
        with suppress(InputError):
            self.summary.value = paragraph(self.history.summary, "quiet") + self.summary.value
        for section in self._asking:
            section.refresh()
        show(self.contents, self.details.value)
        if self.details.value:
            self.contents.refresh()
