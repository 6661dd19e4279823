"""Write a rule: a regulation's lines beside a worked game, the list, and the match with the official list."""

from contextlib import suppress
from datetime import date

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Selection, explain
from ratingkit.engine.run import Book, Run
from ratingkit.engine.schedule import schedule_of
from ratingkit.engine.user_columns import column_names
from ratingkit.errors import InputError
from ratingkit.expressions.syntax import FormulaError, refuse_unclear_powers
from ratingkit.folders import file_name
from ratingkit.history import History, Upload
from ratingkit.rules import BOOKS, RuleBook, by_titles, load_rules, read_rules, sections, verified_toml
from ratingkit.rules.reading import CLUB, LADDER
from ratingkit.rules.reform import Changes, Reform, is_carried_out
from ratingkit.rules.rule_set import ENDED, Adjustment
from ratingkit.study.reconciliation import describe_match_count
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.adopting import Adopt, SaveProposal
from ratingkit.workbench.widgets.controls import (
    Day,
    Notice,
    choice,
    fold,
    hint,
    offer,
    paragraph,
    row,
    show,
    styled,
    text,
)
from ratingkit.workbench.widgets.lines import Entry, Figures, Lines, meanings, names_in_sight
from ratingkit.workbench.widgets.panel import Panel, working
from ratingkit.workbench.widgets.panels.reconcile import Reconciling
from ratingkit.workbench.widgets.parts import Download, FileDrop, PagedTable
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControl
from ratingkit.workbench.widgets.view import Board, View

IN_FORCE = "in force"
_EXAMPLES = {"club": CLUB, "ladder": LADDER}
_IN_SIGHT = ("start", "period")


class WriteRule(Panel):
    """`book` is what has been written: a change to the rules in force, or else a book of the user's own."""

    results: Results
    saving: SaveProposal

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.results, self.notice = Results(history=history, book=book), Notice()
        self._starts: dict[str, RuleBook] = {}
        self._added: dict[str, RuleBook] = {}
        self._quiet, self._picked, self._in_force = False, "", self.results.rules
        self.start = choice(say("Start from"), {})
        self.title = text(say("Name of the rules"), placeholder=say("A rule of your own"))
        self.effective = Day(say("In force from"), say("the first game"))
        self.day = Day(say("Day of the list"), "")
        self.reconciling = Reconciling(self.results, self.day, self._list_of, adopting=False)
        self.settings: dict[str, RuleControl] = {}
        self.values, self.tables, self.setting_box = Figures("values"), Figures("tables"), w.VBox()
        self.game = Lines(say("For each player of each game, from the top"))
        self.period = Lines(say("Then once for each player of the period"))
        self.ends = Lines(say("At the end of each month or year: what to add to a rating"), ends=True)
        self.names, self.saving = w.HTML(), SaveProposal(self.results, lambda: self.book, lambda _: self._offer())
        self.elsewhere = hint(say("To add such a rule to the rules in force, choose them under Start from."))
        self.sections = [self.values, self.tables, self.game, self.period, self.ends]
        self.notice.guard(self._offer)
        self.adopt = Adopt(self.results, lambda: self.book)
        self.results.observe(lambda _: self.notice.guard(self._offer), "value")
        self.start.observe(lambda _: self._quiet or self.notice.guard(self._start_again), "value")
        for section in (self.game, self.period, self.ends):
            section.observe(lambda _: self.refresh(), "value")
        side = [
            self.results,
            self.start,
            self.title,
            self.effective,
            self.day,
            self.setting_box,
            self.values,
            self.tables,
        ]
        lines = w.VBox([self.game, self.period, self.ends, self.elsewhere], layout={"flex": "1 1 560px"})
        names = w.VBox([self.names, fold(say("What the names mean"), meanings)], layout={"flex": "0 1 370px"})
        tabs = {
            say("At a glance"): self._glance,
            say("The list"): lambda: View(lambda: self.current, detail=lambda picked: working(self.current, picked)),
            say("Reconcile"): lambda: self.reconciling,
            say("Save or adopt"): self._keeping,
        }
        super().__init__(side, tabs, [self.notice, styled(w.HBox([lines, styled(names, "card")]), "pair")])

    @property
    def on(self) -> date | None:
        return self.day.day

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.book]

    @property
    def current(self) -> Run:
        return self._list_of(self.on)

    def _list_of(self, on: date | None) -> Run:
        return self.run(self.results.history, self.book, on)

    @property
    def book(self) -> RuleBook:
        self._refuse_unclear_powers()
        day = self.effective.day if self.amends else None
        book = self._rewritten(day) if self.begun.formula_rules else self.begun
        earlier = {name: rule._replace(effective=day) for name, rule in book.latest_adjustments.items() if rule.formula}
        rules = {name: rule._replace(function=ENDED) for name, rule in earlier.items()}
        for line in self.ends.lines:
            assert line.every
            rules[line.name] = Adjustment(line.name, line.every.value, day, line.formula.value.strip())
        for name, rule in rules.items():
            if rule != earlier.get(name):
                book = book.adjust(name, rule.function, rule.every, day)
        return book

    def _refuse_unclear_powers(self) -> None:
        """Of the lines that were typed here. Those that came with the book keep their meaning."""
        given = [*self.opened.timeline[-1].values.values(), *(rule.formula for rule in self.opened.adjustments)]
        for line in (*self.game.lines, *self.period.lines, *self.ends.lines):
            if (formula := line.formula.value.strip()) not in given:
                refuse_unclear_powers(line.name, formula)

    @property
    def amends(self) -> bool:
        """Whether what is written is a change: to the book in force, or to one whose dated changes have to stay."""
        is_dated = any(amendment.effective for amendment in self.opened.amendments)
        return is_dated or self.opened.unamended == self.results.rules.unamended

    def refresh(self) -> None:
        """A mistake is shown at its line, and only one that has no line is left to the view."""
        entries: list[Entry] = [entry for section in self.sections for entry in section.entries]
        for entry in entries:
            entry.notice.value = ""
        try:
            with by_titles():
                self.current  # noqa: B018
        except InputError as error:
            for entry in [entry for entry in entries if isinstance(error, FormulaError) and entry.name == error.line][
                :1
            ]:
                entry.notice.fail(error)
        self.saving.refresh()
        super().refresh()

    def _rewritten(self, day: date | None) -> RuleBook:
        begun = self.begun
        written = {
            "values": self.values.figures,
            "tables": self.tables.figures,
            **{
                name: {line.name: line.formula.value for line in section.lines}
                for name, section in (("game", self.game), ("period", self.period))
            },
        }
        book, values = sections.with_entries(begun, {**written, "period": written["period"] or sections.PLAIN_PERIOD})
        if day:
            sections.refuse_reordering(begun, book)
        values = dict.fromkeys(rule.key for rule in begun.formula_rules) | values
        values |= {key: control.setting for key, control in self.settings.items() if book.has(key)}
        changed = {key: value for key, value in values.items() if value != book[key]}
        book = sections.validate_lines(book.amend(day, **changed))
        name = self.title.value.strip()
        if self.amends or (not changed and name in ("", str(begun.title))):
            return book
        return sections.as_standalone(book, Message(name) if name else msg("A rule of your own"))

    def _offer(self) -> None:
        """The books to start from. What has been written stays, unless it was begun from rules that are gone."""
        rules, earlier = self.results.rules, self._starts.get(self.start.value)
        shipped = {name: book for name in BOOKS if (book := load_rules(name)).formula_rules}
        proposals = {
            proposal.id: proposal.book
            for proposal in self.results.register.proposals
            if proposal.book.formula_rules or proposal.book.adjustments
        }
        self._starts = {
            IN_FORCE: rules,
            "formula": shipped["formula"],
            **{key: load_rules(path) for key, path in _EXAMPLES.items()},
            **shipped,
            **proposals,
            **self._added,
        }
        names = {key: book.label for key, book in self._starts.items()}
        names |= {key: msg("Proposal: {title}", title=book.label) for key, book in proposals.items()}
        names[IN_FORCE] = msg("Rules in force: {rules}.", rules=rules.label)
        adopted = earlier is not None and rules != self._in_force and rules.formula_rules
        self._quiet, self._in_force = True, rules
        first = IN_FORCE if rules.formula_rules or rules.adjustments else "formula"
        if earlier is None:
            first = next((key for key, book in reversed(proposals.items()) if not is_carried_out(book, rules)), first)
        offer(self.start, names, first if earlier is None or adopted or self.start.value not in names else None)
        self._quiet = False
        if self._starts[self.start.value] != earlier:
            self._open()
        self.names.value = names_in_sight(column_names(schedule_of(self.results.history, shipped["formula"])))

    def _start_again(self) -> None:
        """What was written stays among the books to start from, so that a slip loses nothing."""
        with suppress(InputError):
            if (written := self.book).titled("") != self.opened.titled(""):
                self._added[f"written {len(self._added)}"] = written
        self._open()
        self._offer()

    def _open(self) -> None:
        """A dated change is opened as its controls, over the rules that it changes, so that it keeps its day."""
        book = self.opened = self._starts[self.start.value]
        change = Reform.last_step(self.results.rules, book)
        self.begun = (
            change._replace(changes=Changes(conversions=change.changes.conversions)).book if change.day else book
        )
        self.saving.take_up(
            next((proposal for proposal in self.results.register.proposals if proposal.id == self.start.value), None)
        )
        self.settings = {
            key: RuleControl(book, key, book[key]) for key in book.rules if book.has(key) and book.formula_rules
        }
        for control in self.settings.values():
            control.observe(lambda _: self.refresh(), "value")
        others = [control for key, control in self.settings.items() if key not in _IN_SIGHT]
        in_sight = [self.settings[key] for key in _IN_SIGHT if key in self.settings]
        self.setting_box.children = [*in_sight, fold(say("Other settings"), lambda: others)] if others else []
        self.values.show(book)
        self.tables.show(book)
        for section, lines in (("game", self.game), ("period", self.period), ("", self.ends)):
            lines.clear()
            for rule in book.formula_rules:
                if rule.section == section and book[rule.key] is not None:
                    lines.put(rule.name, book[rule.key])
        for name, adjustment in book.latest_adjustments.items():
            if adjustment.formula:
                self.ends.put(name, adjustment.formula, adjustment.every)
        for part in (self.values, self.tables, self.game, self.period):
            show(part, book.formula_rules)
        show(self.title, not self.amends)
        show(self.elsewhere, not self.amends)
        show(self.effective, self.amends)
        self.title.value = str(book.title) if self.start.value not in (IN_FORCE, *_EXAMPLES, *BOOKS) else ""
        self.effective.day = change.day

    def _glance(self) -> Board:
        """The latest steps of one player beside the list. A click on the list chooses the player."""
        finding, steps = w.HTML(), w.HTML(layout={"flex": "1 1 380px"})

        def pick(picked: "pd.Series[str]") -> None:
            self._picked = picked["player"]
            board.refresh()

        def fill() -> None:
            show(result, False)
            run, official = self.current, self.reconciling.official
            lines = [
                describe_match_count(self.reconciling.run, official)
                if official
                else msg("Drop the official list on the Reconcile tab to see who matches."),
                *run.remarks,
            ]
            finding.value = paragraph(run.finding, "finding") + paragraph(lines[0], "finding" if official else "quiet")
            finding.value += "".join(paragraph(note, "quiet") for note in lines[1:])
            ratings = run.ratings[["list", "rank", "player", "rating", "games"]]
            players = [
                *ratings["player"][ratings["player"] == self._picked],
                *ratings["player"][ratings["games"] > 0][:1],
            ]
            steps.value = explain(run, players[0], Selection(last=1))._repr_html_() if players else ""
            table.show(ratings)
            show(result, True)

        table = PagedTable(pick, size=10)
        pair = styled(
            w.HBox([steps, styled(w.VBox([table, hint(say("Click a row to see its working."))]), "rows")]), "pair"
        )
        result = styled(w.VBox([finding, pair]), "result")
        board = Board([result], fill)
        return board

    def _keeping(self) -> Board:
        def file() -> tuple[str, bytes]:
            return f"{file_name(str(self.book.label))}.toml", verified_toml(self.book).encode()

        def receive(uploads: list[Upload]) -> None:
            self._added[uploads[0].name] = read_rules(uploads[0].content, uploads[0].name)
            self._offer()
            self.start.value = uploads[0].name

        notice = Notice()
        files = row(
            Download(say("Download the rules"), file, notice.guard),
            FileDrop(say("Open a file of rules"), receive, notice.guard),
        )
        forms = w.HBox([styled(part, "narrow", "card") for part in (self.saving, self.adopt)])
        return Board([styled(forms, "pair"), files, notice], self.adopt.refresh)
