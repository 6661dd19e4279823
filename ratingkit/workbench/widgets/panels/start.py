"""Start: the language, where the chosen register stands, and all that it is kept through."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import quote

import ipywidgets as w

from ratingkit.engine.run import Book
from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.register.next_step import next_step
from ratingkit.register.register import Register
from ratingkit.register.registers import Registers
from ratingkit.register.rules import parse_book
from ratingkit.register.state import Adoption
from ratingkit.reports.sections import format_differences
from ratingkit.text.language import LANGUAGES, current_language, say, set_language
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Notice, button, choice, fold, hint, row, show, styled
from ratingkit.workbench.widgets.keeping.contents import SECTIONS
from ratingkit.workbench.widgets.keeping.section import Section, item, latest, table_of, titled, words
from ratingkit.workbench.widgets.keeping.warnings import fix_offer
from ratingkit.workbench.widgets.page import in_app
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.panels.earlier import EarlierWork
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.workspace import NOTEBOOKS

APPROVING = "Approve and report"


class Start(Panel):
    results: Results

    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        self.language = choice("Language · Язык", LANGUAGES, current_language(), buttons=True)
        self.notice, self.results = Notice(), Results(history=history, book=book)
        self._again = partial(Start, history=history, book=book)
        self.language.observe(lambda _: self.notice.guard(self._speak), "value")
        show(self.results.details, False)
        tabs: dict[str, Callable[[], w.Widget]] = {
            say("Where things stand"): lambda: Standing(self.results, self.page.go),
            say("Rules"): lambda: Rules(self.results),
            **{str(title): partial(kind, self.results) for kind, title in SECTIONS.items()},
            say("Earlier work"): lambda: EarlierWork(self.results, lambda: None),
        }
        super().__init__([w.VBox([self.language, self.notice]), self.results], tabs)

    def _speak(self) -> None:
        workspace, language = self.results.workspace, self.language.value
        workspace.remember(language=language)
        set_language(language)
        # Outside a workspace, the notebooks in the current folder are not ours to rewrite.
        if (workspace.folder / ".notebooks.json").exists():
            workspace.install_notebooks(language)
        self.reload(self._again)


class Standing(Section):
    def __init__(self, results: Results, go: Callable[[str], None]) -> None:
        super().__init__(results)
        self.go = go
        styled(self.body, "result")

    def parts(self, register: Register) -> Iterator[w.Widget]:
        step, page = next_step(register), NOTEBOOKS[APPROVING]
        yield words(name_of(register), "finding")
        yield words(say("Next step: {step}", step=step.words), "done")
        if step.is_approval and in_app():
            yield row(button(str(page), partial(self.go, quote(f"{APPROVING}.ipynb")), self.notice, primary=True))
        elif step.is_approval:
            yield hint(say("That is done in the notebook “{title}”.", title=page))
        with suppress(InputError):  # the next step has said what is wrong
            yield words(say("Results: {summary}.", summary=register.history.summary))
            yield from map(words, register.not_counted(None))
        yield words(say("Rules in force: {rules}.", rules=register.rules.label))
        if standing := register.chain.current_lists:
            yield words(say("Last approved: {paper}.", paper=standing[-1].record.label))
        else:
            yield words(say("Nothing has been approved yet."))
        if proposals := register.proposals:
            yield words(say("Proposals: {titles}.", titles=[proposal.book.label for proposal in proposals]))
        if any(Registers(self.host.workspace.folder).earlier_work):
            yield hint(say("What was approved, saved or pinned outside a register is under “Earlier work”."))


class Rules(Section):
    """The rules in force, how they came to be, and the way to another book."""

    host: Results

    def parts(self, register: Register) -> Iterator[w.Widget]:
        rules = register.rules
        yield words(say("Rules in force: {rules}.", rules=rules.label), "finding")
        if len(differences := rules.differences()):
            yield table_of(format_differences(differences).drop(columns="old"))
        yield from titled(say("What was adopted, and why"), latest(register.adoptions, _adoption))
        if register.store.state().fix_declined:
            yield from fix_offer(self, register)
        if register.writable:
            yield hint(
                say("To change a rule, try it in “{title}”, and adopt it there.", title=NOTEBOOKS["Try a reform"])
            )
            yield fold(say("Adopt another rule book"), self._another)

    def _another(self) -> Iterator[w.Widget]:
        controls = RuleControls(self.host.rules.unamended.name)
        adopt = Adopt(self.host, lambda: controls.book)
        controls.observe(lambda _: adopt.refresh(), "value")
        yield styled(w.VBox([controls, adopt]), "narrow")


def _adoption(adoption: Adoption) -> w.Widget:
    parts = [parse_book(adoption.book).label, adoption.reason, say("backdated") if adoption.backdated else ""]
    return item(say("Adopted on {day}: {parts}", day=adoption.when, parts=list(filter(None, parts))))
