"""What the pages of the reform lab share: a register, and which of its rating lists is looked at."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import ipywidgets as w

from ratingkit.approvals.draft import Draft
from ratingkit.engine.schedule import schedule_of
from ratingkit.errors import InputError
from ratingkit.folders import file_name
from ratingkit.reports.writing import FORMATS, report_bytes
from ratingkit.text.headings import term
from ratingkit.text.language import say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import Notice, choice, hint, offer, row, show
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Download
from ratingkit.workbench.widgets.results import Results


class LabPanel(Panel):
    """A subclass sets `results` first. The choice of list is shown only where there are several."""

    results: Results

    def __init__(
        self, controls: Sequence[w.Widget], tabs: Mapping[str, Callable[[], w.Widget]], above: Sequence[w.Widget] = ()
    ) -> None:
        self.lists = choice(say("Rating list"), {})
        self._offer_lists()
        self.results.observe(lambda _: self._offer_lists(), "value")
        super().__init__([self.results, self.lists, *controls], tabs, above)

    @property
    def list_name(self) -> str | None:
        return self.lists.value or None

    def drafts(self, about: str, title: str, draft: Callable[[], Draft]) -> list[w.Widget]:
        """Buttons for the report of what the page shows, in each format."""
        notice = Notice()

        def make(kind: str) -> tuple[str, bytes]:
            name = file_name(f"{say('DRAFT')} {name_of(self.results.register)} {title}".replace(": ", " "))
            return f"{name}.{kind}", report_bytes(draft(), kind)

        buttons = (Download(kind.upper(), partial(make, kind), notice.guard) for kind in FORMATS)
        return [hint(about), row(*buttons), notice]

    def _offer_lists(self) -> None:
        names: Sequence[str] = ()
        with suppress(InputError):  # the view shows it
            names = schedule_of(self.results.history, self.results.rules).lists.names
        offer(self.lists, {"": say("The one with most games"), **{name: term(name) for name in names if name}})
        show(self.lists, len(names) > 1)
