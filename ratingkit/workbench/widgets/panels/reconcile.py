"""The club's list against its official one, and Adopt for the reading of the rules that fits."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.history import History, Upload
from ratingkit.io.reading import read_history
from ratingkit.register.state import StoredFile
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import is_carried_out
from ratingkit.storage import shipped_folder
from ratingkit.study.charts import chart_spec
from ratingkit.study.reconciliation import Reconciliation, count_matches, reconcile
from ratingkit.study.samples import sample
from ratingkit.text.headings import term
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import Control, choice, fold
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.keeping.files import reread_button
from ratingkit.workbench.widgets.layout import Card, box, button, column, hint, item, row, words
from ratingkit.workbench.widgets.parts import chart, file_drop
from ratingkit.workbench.widgets.view import Display, view

_STILL_DIFFERS = msg(
    "This list will still differ from the official one. To change it too, adopt the rules from the first game."
)


class Reconciling:
    """A club keeps its official list. One that is dropped on a sample or on given results is only compared.

    `day` is the day that was typed, if any. `list_of` gives our list of a day, or the page's usual one.
    """

    def __init__(self, panel: ClubPanel, day: date | None, list_of: Callable[[date | None], Run]) -> None:
        self.panel = panel
        self.register = panel.register
        self.file = self.register.store.state().official
        self.day = day
        self.list_of = list_of

    @property
    def run(self) -> Run:
        """Our list. An official list stays that of its own day, whatever results come after it."""
        return self.list_of(self.day or (self.file.day if self.file else None))

    @property
    def official(self) -> History | None:
        """The official list, if there is one."""
        if self.register.writable:
            return self.panel.cached(
                ("official", self.register, self.register.store.state()), lambda: self.register.official
            )
        dropped: History | None = self.panel.screen.get("official", None)
        if dropped is None and self.register.history is sample("club"):
            return self.panel.cached(
                "official", lambda: read_history(None, players=shipped_folder("data") / "official.csv")
            )
        return dropped

    @property
    def matches(self) -> tuple[int, int] | None:
        """How many official ratings ours match, and how many there are. It is None if they cannot be compared."""
        run = self.run
        with suppress(InputError):  # the tab says why
            if (official := self.official) is not None:
                named = self._list_choice(official)
                count = partial(count_matches, run, official, named.value if named else None)
                return self.panel.cached(("matches", count.args), count)
        return None

    def cards(self) -> list[Card]:
        """Return a card with the `matches`, if there are any to count."""
        if not (matches := self.matches):
            return []
        figure = say("{n:,} of {all:,}", n=matches[0], all=matches[1])
        return [Card(say("Official ratings matched"), figure, tone="good" if matches[0] == matches[1] else "bad")]

    def tab(self, adopting: bool) -> Iterator[Content]:
        """Describe the differences, then the list's file. With `adopting`, a reading that fits can be adopted."""
        yield self.panel.part("differences", partial(self._differences, adopting))
        yield column(self._about_file(self.file) if self.file else None)
        yield file_drop(say("Drop the official list here, or choose a file"), self._receive)

    def _list_choice(self, official: History) -> Control[str] | None:
        """Return the choice of which of our lists it is, if there are several and it does not say."""
        lists = () if "list" in official.listed else self.run.schedule.lists.names
        names = {name: term(name) for name in lists}
        return choice(self.panel.draft, "official's list", say("It is the list of"), names) if lists[1:] else None

    def _differences(self, adopting: bool) -> Iterator[Content]:
        if (official := self.official) is None:
            yield hint(say("Add the official list, a table of players and their ratings, to see who differs and why."))
            return
        run, screen = self.run, self.panel.screen
        named = self._list_choice(official)
        name = named.value if named else None

        def study() -> Reconciliation:
            compare = partial(reconcile, run.history, run.book, official, on=run.on, list=name)
            return self.panel.jobs.result((run, official, name), lambda progress: compare(progress=progress))

        def readings() -> Iterator[Content]:
            yield fold(screen, say("Other versions of the rules"), lambda: chart(chart_spec(study())))
            if adopting and study().facts["values"] and self.register.writable:
                yield box("card narrow", self._offer(study().facts["best"]))

        yield row(named)
        yield view(self.panel, "official", lambda: replace(study(), draw=None), Display(rows=6, run_of=lambda: run))
        yield self.panel.part("readings", readings)

    def _offer(self, book: RuleBook) -> Content:
        rules = self.register.rules
        advice = [say("If that is how your list should be calculated, adopt these rules.")]
        if is_in_force := is_carried_out(book, rules):
            advice = [say("This is in force from {day}.", day=rules.timeline[-1].effective), str(_STILL_DIFFERS)]
        elif free := self.register.first_free_day:
            advice += [
                say("A list is already approved, so the change would be in force from {day}.", day=free),
                str(_STILL_DIFFERS),
            ]
        return words(" ".join(advice), "asked"), Adopt(self.panel, lambda: book, from_the_start=is_in_force)

    def _about_file(self, file: StoredFile) -> Iterator[Content]:
        yield item(
            say("The official list: {file}", file=file.name),
            reread_button(self.panel, file),
            button(say("Remove"), partial(self.register.remove, file)),
        )
        yield self.panel.part("official's day", partial(self._dating, file))

    def _dating(self, file: StoredFile) -> Content:
        if not (day := self.run.on):
            return None
        compared = say("It is compared with our list of {day}. If it has another date, type that date.", day=day)
        remember = button(say("Remember this date"), partial(self.register.reread, file, day=day))
        return item(compared, None if day == file.day else remember)

    def _receive(self, uploads: list[Upload]) -> None:
        if self.register.writable:
            self.panel.add(uploads, kind="official", day=self.day)
        else:
            self.panel.screen.set("official", read_history(None, players=uploads[0]))
