"""Rate and reconcile: the list, each player's working, and whether it matches the official one."""

from collections.abc import Iterator

import ipywidgets as w

from ratingkit.days import day_date
from ratingkit.engine.run import Book
from ratingkit.history import History
from ratingkit.register.register import Register
from ratingkit.reports.rating_list import correction_blocks
from ratingkit.study.events import standings_of
from ratingkit.study.result import Study
from ratingkit.text.headings import term
from ratingkit.text.language import counted, format_argument, msg, say
from ratingkit.workbench.widgets.controls import choice, hint, offer, styled
from ratingkit.workbench.widgets.keeping.section import Section
from ratingkit.workbench.widgets.panels.listing import ListPanel, on_screen
from ratingkit.workbench.widgets.panels.reconcile import Reconciling
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import Board, View

MOST_EVENTS = 300


class RateAndReconcile(ListPanel):
    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        tabs = {
            say("The list"): self.the_list,
            say("Standings"): self._standings,
            say("Not rated"): lambda: View(self._unrated),
            say("Reconcile"): lambda: Reconciling(self.results, self.day, self.list_of, adopting=True),
            say("Corrections"): lambda: Corrections(self),
        }
        super().__init__(Results(history=history, book=book), tabs)

    def _unrated(self) -> Study:
        table = self.current.unrated
        finding = counted("{n:,} row moved no rating.", "{n:,} rows moved no rating.", len(table))
        return Study(msg("Not rated"), finding, table)

    def _standings(self) -> Board:
        event = styled(choice(say("Event"), {}), "wide")

        def compute() -> Study | None:
            if event.value is None:
                return None
            table = standings_of(self.results.history, event.value, self.results.rules)
            title = msg("Standings: {event}", event=event.label)
            meaning = msg("A performance is the rating at which a player's score would have been the expected one.")
            return Study(title, meaning if "performance" in table else title, table)

        return Board([View(compute, event)], lambda: offer(event, _events(self.results.history)))


class Corrections(Section):
    """What has moved in the figures that were approved, traced as the report will trace it."""

    def __init__(self, panel: ListPanel) -> None:
        super().__init__(panel.results)
        self.panel = panel

    def parts(self, register: Register) -> Iterator[w.Widget]:
        draft = self.panel.draft()
        differing, blocks = draft.table("replaced.csv"), list(correction_blocks(draft))
        if not blocks or (differing is not None and differing.empty):
            yield hint(
                say("No approved figure has moved. Late and corrected results will show here, with whom they move.")
            )
            return
        if differing is not None:
            yield hint(say("The list of this day is approved. If you approve it again, its report will say this."))
        yield from on_screen(blocks)


def _events(history: History) -> dict[int, str]:
    """The latest events first, each by its name, first day and list."""
    events = history.events.table.tail(MOST_EVENTS)[::-1]
    texts = events.reindex(columns=["event", "list"]).astype("str").fillna("")
    days = [format_argument(day_date(day)) if history.dated else "" for day in history.days[events["first_row"]]]
    names = zip(texts["event"], days, map(term, texts["list"]), strict=True)
    return dict(zip(events.index, (", ".join(filter(None, parts)) or say("All games") for parts in names), strict=True))
