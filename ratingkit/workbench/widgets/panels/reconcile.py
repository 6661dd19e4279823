"""The register's list against its official one, and Adopt for the reading of the rules that fits."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

import ipywidgets as w

from ratingkit.engine.run import Run
from ratingkit.history import History, Upload
from ratingkit.io.reading import read_history
from ratingkit.register.register import Register
from ratingkit.register.state import StoredFile
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import is_carried_out
from ratingkit.storage import shipped_folder
from ratingkit.study.reconciliation import Reconciliation, reconcile
from ratingkit.study.result import Study
from ratingkit.study.samples import sample
from ratingkit.study.work import Progress
from ratingkit.text.headings import term
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Day, choice, fold, hint, offer, show, styled
from ratingkit.workbench.widgets.keeping.files import reread
from ratingkit.workbench.widgets.keeping.reading import unread_columns
from ratingkit.workbench.widgets.keeping.section import Section, item, words
from ratingkit.workbench.widgets.panel import working
from ratingkit.workbench.widgets.parts import FileDrop
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView

_STILL_DIFFERS = msg(
    "This list will still differ from the official one, unless you backdate the rules by adopting them with no day."
)


class Reconciling(Section):
    """A register keeps its official list. One that is dropped on a sample or a given history is only compared.

    `list_of` gives our list of a day, or the page's usual one. With `adopting`, a reading that fits can be adopted.
    """

    def __init__(self, results: Results, day: Day, list_of: Callable[[date | None], Run], *, adopting: bool) -> None:
        super().__init__(results)
        self.day, self.list_of, self._passing = day, list_of, dict[History, History]()
        self.drop = FileDrop(say("Drop the official list here, or click to choose"), self._receive, self.notice.guard)
        self.list = choice(say("It is the list of"), {})
        offers = [_Offer(results, self._fitting)] if adopting else []
        self.view = LongView(self._compute, self.list, detail=lambda row: working(self.run, row), actions=offers)
        self.children = [self.notice, self.body, self.fault, self.view]

    def parts(self, register: Register) -> Iterator[w.Widget]:
        show(self.view, False)
        yield self.drop
        if file := register.store.state().official:
            remove = self.act(say("Remove"), partial(register.remove, file))
            yield item(say("The official list: {file}", file=file.name), remove)
            yield from self._dating(register, file)
        if (official := self.official) is None:
            yield hint(say("Drop the official list above: a table of players and their ratings."))
            return
        if file:
            choose = partial(reread, self, register, file)
            if picker := list(unread_columns(official, "players", choose)):
                has_ratings = {"rating", "elo"} & set(official.listed)
                yield fold(say("Say which column holds the ratings"), picker.copy, opened=not has_ratings)
        lists = () if "list" in official.listed else self.run.schedule.lists.names
        offer(self.list, {name: term(name) for name in lists} if lists[1:] else {})
        show(self.list, lists[1:])
        show(self.view, True)
        self.view.refresh()

    @property
    def run(self) -> Run:
        """An official list stays that of its own day, whatever results come after it."""
        file = self.host.register.store.state().official
        return self.list_of(self.day.day or (file.day if file else None))

    def _dating(self, register: Register, file: StoredFile) -> Iterator[w.Widget]:
        if not (day := self.run.on):
            return
        compared = say(
            "It is compared with our list of {day}. If it is of another day, type that on the left.", day=day
        )
        remember = self.act(say("Remember this day"), partial(register.reread, file, day=day))
        yield item(compared, *([] if day == file.day else [remember]))

    @property
    def official(self) -> History | None:
        register = self.host.register
        if register.writable:
            return register.official
        if register.history not in self._passing and register.history is sample("club"):
            return read_history(None, players=shipped_folder("data") / "official.csv")
        return self._passing.get(register.history)

    def _receive(self, uploads: list[Upload]) -> None:
        register = self.host.register
        if register.writable:
            self.host.add(uploads, kind="official", day=self.day.day)
        else:
            self._passing = {register.history: read_history(None, players=uploads[0])}
            self.refresh()

    def _compute(self, progress: Progress) -> Study | None:
        if (official := self.official) is None:
            return None
        run = self.run
        return reconcile(run.history, run.book, official, on=run.on, list=self.list.value, progress=progress)

    def _fitting(self) -> RuleBook | None:
        study = self.view.result
        return study.facts["best"] if isinstance(study, Reconciliation) and study.facts["values"] else None


class _Offer(w.VBox):  # type: ignore[misc]
    """Adopt, which is in sight only while another reading fits."""

    def __init__(self, results: Results, fitting: Callable[[], RuleBook | None]) -> None:
        self.results, self.fitting = results, fitting
        self.adopt: Adopt | None = None
        super().__init__()
        styled(self, "narrow")

    def refresh(self) -> None:
        self.children = [self.adopt.notice] if self.adopt else []  # it may have just said that it is done
        self.adopt = None
        if not (book := self.fitting()) or not self.results.register.writable:
            return
        self.adopt, rules = Adopt(self.results, lambda: book), self.results.rules
        advice = [say("If that is how your list is meant to be calculated, make it the rules in force.")]
        if is_carried_out(book, rules):
            self.adopt.effective.day = None
            advice = [say("This is in force from {day}.", day=rules.timeline[-1].effective), str(_STILL_DIFFERS)]
        elif free := self.results.register.first_free_day:
            advice += [say("A list is approved, so it would be in force from {day}.", day=free), str(_STILL_DIFFERS)]
        self.children = [words(" ".join(advice), "asked"), self.adopt]
