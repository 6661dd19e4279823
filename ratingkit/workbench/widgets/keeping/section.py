"""A part of a page that is drawn anew from the register whenever that changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar, Unpack

import ipywidgets as w
import pandas as pd

from ratingkit.history import Upload
from ratingkit.register.intake import Choices
from ratingkit.register.register import Register
from ratingkit.text.language import Message, say
from ratingkit.workbench.widgets.controls import Notice, button, fold, hint, paragraph, styled
from ratingkit.workbench.widgets.parts import PagedTable
from ratingkit.workbench.workspace import Workspace

T = TypeVar("T")
FEW = 8


class Host(Protocol):
    """What a section needs of the `Results` control."""

    workspace: Workspace

    @property
    def register(self) -> Register: ...

    def add(self, uploads: Sequence[Upload | str], **choices: Unpack[Choices]) -> None: ...

    def forget(self, paths: Sequence[Path]) -> None: ...

    def select(self, register: Register | None) -> None: ...

    def changed(self) -> None: ...


class Section(w.VBox):  # type: ignore[misc]
    """`notice` says how the last action went, and `fault` why the section cannot be drawn."""

    def __init__(self, host: Host) -> None:
        self.host, self.notice, self.fault, self.body = host, Notice(), Notice(), w.VBox()
        super().__init__([self.notice, self.body, self.fault])

    def parts(self, register: Register) -> Iterator[w.Widget]:
        raise NotImplementedError

    def refresh(self) -> None:
        drawn: list[w.Widget] = []
        self.notice.value = ""
        self.fault.guard(lambda: drawn.extend(self.parts(self.host.register)))
        self.body.children = drawn
        self.remove_class("rk-stale")

    def do(self, action: Callable[[], object]) -> None:
        """Change the register, and bring the page up to date. A message that the action gives is shown."""

        def done() -> None:
            outcome = action()
            self.host.changed()
            if isinstance(outcome, Message):
                self.notice.tell(outcome)

        self.notice.guard(done)

    def act(self, label: object, action: Callable[[], object], *, primary: bool = False) -> w.Button:
        return button(str(label), partial(self.do, action), Notice(), primary=primary)


def words(text: object, style: str = "plain") -> w.HTML:
    return w.HTML(paragraph(text, style))


def item(text: object, *buttons: w.Widget) -> w.HBox:
    """A line of a list, with what can be done to it."""
    line: w.HBox = styled(w.HBox([words(text), *buttons]), "item")
    return line


def latest(things: Sequence[T], line: Callable[[T], w.Widget]) -> Iterator[w.Widget]:
    """The last few things in sight, and the earlier ones in a fold."""
    if earlier := things[:-FEW]:
        yield fold(say("Earlier ones: {n}", n=len(earlier)), lambda: map(line, earlier))
    yield from map(line, things[-FEW:])


def titled(title: str, parts: Iterable[w.Widget]) -> list[w.Widget]:
    """Parts under a heading, or nothing if there are none."""
    found = list(parts)
    return [words(title, "heading"), *found] if found else []


def not_kept(register: Register) -> w.HTML:
    if register.history.invented:
        return hint(say("This is an invented sample, which cannot be changed. Start a register of your own."))
    return hint(say("These results are in no register, so nothing can be kept. Add them to one."))


def table_of(
    frame: pd.DataFrame, size: int = 12, picked: "Callable[[pd.Series[str]], None] | None" = None
) -> PagedTable:
    table = PagedTable(picked, size)
    table.show(frame)
    return table
