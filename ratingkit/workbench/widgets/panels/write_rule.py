"""Write a rule: a regulation's lines beside the list that they give, and its match with the official one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ratingkit.engine.explanation.explaining import Explanation, Selection, explain
from ratingkit.engine.run import Run
from ratingkit.engine.schedule import schedule_of
from ratingkit.engine.user_columns import column_names
from ratingkit.errors import InputError
from ratingkit.expressions.syntax import FormulaError
from ratingkit.folders import file_name
from ratingkit.history import Upload
from ratingkit.register.rules import Proposal
from ratingkit.rules import BOOKS, RuleBook, load_rules, read_rules, russian_book, verified_toml
from ratingkit.rules.reading import CLUB, LADDER
from ratingkit.rules.reform import is_carried_out
from ratingkit.study.result import Study
from ratingkit.text.language import LANGUAGES, Text, current_language, msg, say
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Sections, choice
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import box, button, column, hint, row, titled
from ratingkit.workbench.widgets.lines import names_to_use
from ratingkit.workbench.widgets.page import Answer, Page
from ratingkit.workbench.widgets.panels.listing import who_leads
from ratingkit.workbench.widgets.panels.reconcile import Reconciling
from ratingkit.workbench.widgets.parts import download, file_drop
from ratingkit.workbench.widgets.proposing import SaveProposal
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.view import Display, view
from ratingkit.workbench.widgets.writing import BookEditor

IN_FORCE = "in force"


class WriteRule(Page):
    """The page for writing rules as formulas. What is written over each book to start from is kept as a draft."""

    draft_name = "Write a rule"

    def body(self) -> Content:
        examples, starts, names = self._starts()
        self.start = choice(
            self.draft, "start", say("Start from"), names, self._usual_start(starts), style="field wide"
        )
        key, opened = self.start.value, starts[self.start.value]
        # An example's own names differ by language, so work that was begun in one language goes on in it.
        languages = sorted(LANGUAGES, key=lambda name: (not self._typed(key).under(name), name != current_language()))
        self.typed = self._typed(key).under(languages[0])
        if key in examples and languages[0] == "ru":
            opened = self.cached(("russian", key), partial(russian_book, opened))
        title = "" if key in (IN_FORCE, *examples) else str(opened.title)
        self.editor = BookEditor(self, self.typed, opened, title)
        keeping = say("Save or adopt")
        steps = (
            button(keeping, partial(self.go_to, keeping), "main"),
            button(say("Undo my changes"), self._typed(key).clear, "link"),
        )
        editing = self.part("lines", partial(self.editor.describe, self._mistake()))
        lines = box("lines card", row(self.start, self.editor.naming), editing, row(steps if self.typed else None))
        return self.part("answer", self.lead), box("halves", lines, box("main", self.part("tabs", self.open_tab)))

    @property
    def shown_books(self) -> list[RuleBook]:
        return [self.editor.book]

    @property
    def current(self) -> Run:
        """The list that the lines give."""
        return self.run(self.editor.book, self.on)

    @property
    def reconciling(self) -> Reconciling:
        return Reconciling(self, self.on, lambda on: self.run(self.editor.book, on))

    @property
    def saving(self) -> SaveProposal:
        opened = next((proposal for proposal in self.register.proposals if proposal.id == self.start.value), None)
        return SaveProposal(self, self.typed.under("saving"), lambda: self.editor.book, opened, self._open_saved)

    def answer(self) -> Answer:
        if mistake := self._mistake():
            headline = (
                msg("The line “{name}” has a mistake.", name=mistake.line)
                if mistake.line
                else msg("A line has no name.")
            )
            return Answer(headline, say("What you have written is kept."))
        advice = say(
            "This is a trial list, by the formulas below. Edit them as in a spreadsheet. "
            "Nothing changes until you adopt them."
        )
        if matches := self.reconciling.matches:
            return Answer(
                msg("These formulas match {n:,} of {all:,} official ratings.", n=matches[0], all=matches[1]), advice
            )
        return Answer(who_leads(self.current.ratings), advice)

    def tabs(self) -> Sections:
        return {
            say("The list"): self._list,
            say("Official list"): lambda: (
                row(self.day),
                self.part("reconcile", lambda: self.reconciling.tab(adopting=False)),
            ),
            say("Help with formulas"): lambda: names_to_use(
                column_names(schedule_of(self.history, load_rules("formula")))
            ),
            say("Save or adopt"): self._keeping,
        }

    def _typed(self, start: str) -> State:
        return self.draft.under("over").under(start)

    def _mistake(self) -> FormulaError | None:
        """Return the mistake in a line, if there is one. Any other fault is left to the part that meets it."""
        with suppress(InputError):
            try:
                self.current  # noqa: B018
            except FormulaError as error:
                return error
        return None

    def _starts(self) -> tuple[list[str], dict[str, RuleBook], dict[str, Text]]:
        """Return the keys of the shipped examples, all the books to start from, and their names."""
        shipped = {name: book for name in BOOKS if (book := load_rules(name)).formula_rules}
        written = self.cached("examples", lambda: {"club": load_rules(CLUB), "ladder": load_rules(LADDER)})
        examples = {"formula": shipped["formula"], **written, **shipped}
        proposals = {
            proposal.id: proposal.book
            for proposal in self.register.proposals
            if proposal.book.formula_rules or proposal.book.adjustments
        }
        files: dict[str, str] = self.draft.get("files", {})
        opened = self.cached(files, lambda: {name: read_rules(toml.encode(), name) for name, toml in files.items()})
        starts = {IN_FORCE: self.rules, **examples, **proposals, **opened}
        names = {key: book.label for key, book in starts.items()}
        names |= {key: msg("Proposal: {title}", title=book.label) for key, book in proposals.items()}
        names[IN_FORCE] = msg("Current rules: {rules}", rules=self.rules.label)
        names |= {key: msg("{name} (with your changes)", name=name) for key, name in names.items() if self._typed(key)}
        return list(examples), starts, names

    def _usual_start(self, starts: dict[str, RuleBook]) -> str:
        """Return the start to show until one is chosen: one that has typed work, an open proposal, or the rules."""
        rules = self.rules
        typed = [key for key in starts if self._typed(key)]
        proposals = [proposal.id for proposal in self.register.proposals if proposal.id in starts]
        still_open = [key for key in reversed(proposals) if not is_carried_out(starts[key], rules)]
        return [*typed, *still_open, IN_FORCE if rules.formula_rules or rules.adjustments else "formula"][0]

    def _open(self, start: str) -> None:
        """Go to a book that now has all that was written."""
        self._typed(self.start.value).clear()
        self._typed(start).clear()
        self.draft.set("start", start)

    def _open_saved(self, proposal: Proposal) -> None:
        if proposal.book.formula_rules or proposal.book.adjustments:
            self._open(proposal.id)

    def _list(self) -> Iterator[Content]:
        """Describe the list, and the latest step of its first player until another is clicked."""
        run = self.current
        ratings = run.ratings[["list", "rank", "player", "rating", "games"]]
        study = Study(run.title, run.finding, ratings)
        yield view(self, "list", lambda: study, Display(finding=False, rows=5, run_of=lambda: run))
        yield column(map(hint, run.remarks))
        if "picked" not in self.screen.under("list"):
            yield view(self, "first", partial(_latest_step, run))

    def _keeping(self) -> Iterator[Content]:
        def file() -> tuple[str, bytes]:
            return f"{file_name(str(self.editor.book.label))}.toml", verified_toml(self.editor.book).encode()

        def receive(uploads: list[Upload]) -> None:
            name = uploads[0].name
            self.draft.set(
                "files", {**self.draft.get("files", {}), name: verified_toml(read_rules(uploads[0].content, name))}
            )
            self._typed(name).clear()
            self.draft.set("start", name)

        adopt = self.part("adopt", lambda: Adopt(self, lambda: self.editor.book, partial(self._open, IN_FORCE)))
        yield box("card", titled(say("Save as a proposal"), self.saving))
        yield box("card", titled(say("Adopt these rules"), adopt))
        yield row(download(say("Download the rules"), file)), file_drop(say("Open a file of rules"), receive)


def _latest_step(run: Run) -> Explanation | None:
    """Return the last change of the first player on the list who has played."""
    players = run.ratings["player"][run.ratings["games"] > 0]
    if players.empty:
        return None
    explanation = explain(run, players.iloc[0], Selection(last=1))
    return replace(explanation, blocks=[block for block in explanation.blocks if block.steps][-3:])
