"""Approve and report: review, annotate, approve, download, verify."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import ipywidgets as w
import traitlets

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.draft import Draft, Result
from ratingkit.approvals.filters import ListFilter
from ratingkit.engine.run import Book
from ratingkit.errors import InputError, Question
from ratingkit.history import History
from ratingkit.register.chain import StoredApproval
from ratingkit.register.register import Document, Register
from ratingkit.register.rules import Proposal
from ratingkit.reports.rating_list import correction_blocks
from ratingkit.study.assessment import assess
from ratingkit.study.checkup import checkup
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import choice, fold, hint, offer, row, show, styled, text
from ratingkit.workbench.widgets.keeping.section import Section, not_kept, words
from ratingkit.workbench.widgets.panels.annotate import Annotating
from ratingkit.workbench.widgets.panels.approved import Downloading, Reports, Verifying
from ratingkit.workbench.widgets.panels.earlier import EarlierWork
from ratingkit.workbench.widgets.panels.listing import ListPanel, on_screen
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.view import LongView, View, bring_up

LIST, HEALTH = "list", "health"
"""The documents that every register has. A proposal goes by its id."""


class ApproveAndReport(ListPanel):
    def __init__(self, *, history: History | None = None, book: Book | None = None) -> None:
        results = Results(history=history, book=book)
        self.kind, self.latest = choice(say("Document"), {LIST: ""}), LatestEvents()
        self.recommendation = styled(w.Textarea(description=say("Your recommendation"), rows=2), "stacked", "wide")
        self.kind.observe(lambda _: setattr(self.recommendation, "value", ""), "value")
        tabs = {
            say("1. Review"): lambda: Reviewing(self),
            say("2. Annotate"): lambda: Annotating(results, lambda: self.document),
            say("3. Approve"): lambda: Signing(self),
            say("4. Download"): lambda: Downloading(results, lambda: self.where),
            say("5. Verify"): lambda: Verifying(results),
            say("Earlier work"): lambda: EarlierWork(results, lambda: self.document),
        }
        super().__init__(results, tabs, before=[self.kind], after=[self.latest])

    @property
    def is_list(self) -> bool:
        return bool(self.kind.value == LIST)

    @property
    def proposal(self) -> Proposal | None:
        return None if self.kind.value in (LIST, HEALTH) else self.results.register.proposal(self.kind.value)

    @property
    def document(self) -> Document:
        """What the pins that are shown belong to."""
        if self.kind.value == HEALTH:
            raise InputError(msg("A health report is printed as it is found, and takes no pins or notes."))
        return self.proposal or self.on

    @property
    def where(self) -> ListFilter:
        return self.cuts.where if self.is_list else {}

    @property
    def unfinished(self) -> tuple[str, ...]:
        return super().unfinished if self.latest.over.value is None else self.latest.unfinished

    @property
    def compared_with(self) -> StoredApproval | None:
        """A draft follows the list before it, even where it replaces one of its own day."""
        return self.results.register.chain.before(self.on)

    @property
    def basis(self) -> object:
        """All that a draft is made from, and that another page could change."""
        register = self.results.register
        pins = register.pins(self.document).files() if register.writable and self.kind.value != HEALTH else {}
        return register.store.state(), register.history, pins

    def paper(self, progress: Progress | None = None) -> Result:
        """The chosen proposal's assessment, or the health report."""
        history, rules = self.results.history, self.results.rules
        if proposal := self.proposal:
            found = self.cached(
                ("assess", history, rules, proposal.book), lambda: assess(history, rules, proposal.book)
            )
            return found.recommending(self.recommendation.value.strip())
        return self.cached(("checkup", history, rules), lambda: checkup(history, rules, progress=progress))

    def draft(self) -> Draft:
        return super().draft() if self.is_list else self.results.register.draft_of(self.paper(), self.proposal)

    def refresh(self) -> None:
        names: dict[str, Text] = {LIST: say("Rating list")}
        events: list[str] = []
        occasion = None
        with suppress(InputError):  # the view says what is wrong
            for proposal in self.results.register.proposals:
                names[proposal.id] = say("Proposal: {title}", title=proposal.book.label)
        offer(self.kind, names | {HEALTH: say("Health report")})
        with suppress(InputError):
            if self.is_list and self.results.register.writable:
                events, occasion = (
                    self.results.register.open_events(self.list_of(self.on, ())),
                    (self.results.history, self.on),
                )
        self.latest.ask(events, occasion)
        for control in (self.day, self.cuts):
            show(control, self.is_list)
        super().refresh()


class LatestEvents(w.VBox):  # type: ignore[misc]
    """Whether the latest events are over, where events are rated whole. `value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self) -> None:
        super().__init__()
        self._about: object = None
        self.ask([], None)

    @property
    def is_open(self) -> bool:
        """Whether the question stands, and has no whole answer."""
        return bool(self.boxes) and (self.over.value is None or not (self.over.value or self.unfinished))

    @property
    def unfinished(self) -> tuple[str, ...]:
        return () if self.over.value else tuple(name for name, box in self.boxes.items() if box.value)

    def ask(self, events: list[str], occasion: object) -> None:
        """An answer holds only for the events and the occasion that it was given for."""
        if self._about == (events, occasion):
            return
        self._about = events, occasion
        options = [(say("Yes, all are over"), True), (say("No, some go on"), False)]
        self.over = w.ToggleButtons(options=options, value=None)
        self.boxes = {
            name: w.Checkbox(len(events) == 1, description=say("{event} goes on", event=name), indent=False)
            for name in events
        }
        self.going_on = w.VBox(list(self.boxes.values()))
        show(self.going_on, False)
        for control in (self.over, *self.boxes.values()):
            control.observe(self._answered, "value")
        question = say("These rules rate an event only when it is over. Are these over: {events}?", events=events)
        self.children = [words(question, "asked"), self.over, self.going_on] if events else []

    def _answered(self, _: object) -> None:
        show(self.going_on, self.over.value is False)
        self.value += 1


class Reviewing(w.VBox):  # type: ignore[misc]
    """The list, or a paper, which takes longer."""

    def __init__(self, panel: ApproveAndReport) -> None:
        super().__init__()
        self.panel, self.views = panel, dict[str, w.Widget]()

    @property
    def view(self) -> View:
        shown: View = self.children[0]
        return shown

    def refresh(self) -> None:
        makers = {LIST: self.panel.the_list, "paper": lambda: LongView(self.panel.paper)}
        bring_up(self, self.views, LIST if self.panel.is_list else "paper", makers)
        self.remove_class("rk-stale")


class Signing(Section):
    """Only what was shown is approved: if another page has changed the register, it is shown again first."""

    def __init__(self, panel: ApproveAndReport) -> None:
        super().__init__(panel.results)
        self.panel, self.reports = panel, Reports(self.notice)
        self.by, self.decision = text(say("Approved by")), text(say("The decision's number"))
        self.remark = text(say("Remark"))
        self._asked: tuple[object, Question] | None = None
        """The question that the last click raised, with all that it was about."""

    def parts(self, register: Register) -> Iterator[w.Widget]:
        draft = self.panel.draft()
        signing = partial(self._signing, register, self._subject, draft)
        if (differing := draft.table("replaced.csv")) is not None and differing.empty:
            yield words(say("The list of this day is approved, and no rating differs from it."), "finding")
            yield fold(say("Approve it again, with other notes or another decision"), signing)
        else:
            yield from signing()

    @property
    def _subject(self) -> object:
        return self.panel.basis, self.panel.kind.value, self.panel.on, self.panel.unfinished

    def _signing(self, register: Register, seen: object, draft: Draft) -> Iterator[w.Widget]:
        panel = self.panel
        subject = panel.kind.label if panel.proposal else draft.record.label
        about = say(
            "{register}: {paper}. Rules in force: {rules}. Pins and notes: {n}.",
            register=name_of(register),
            paper=subject,
            rules=register.rules.label,
            n=len(draft.pins),
        )
        yield words(about, "finding")
        if panel.is_list:
            yield w.HTML(panel.left_out())
            yield from on_screen(correction_blocks(draft))
        else:
            yield hint(say("Approving this paper changes no rule and no rating. Rules change only by Adopt."))
            if rival := register.chain.replaced_by(draft):
                yield words(say("Approving it again replaces this one: {paper}.", paper=rival.label), "asked")
        if panel.proposal:
            yield panel.recommendation
        name = f"{say('DRAFT')} {name_of(register)} {subject}"
        yield words(say("Read the draft first"), "heading")
        yield self.reports.of(panel.draft, draft.record, name, panel.where)
        if not register.writable:
            yield not_kept(register)
            return
        yield words(say("Then approve it"), "heading")
        if panel.where:
            yield hint(say("The whole list is approved, whichever players are shown."))
        label = say("Approve in place of the earlier list") if draft.record.replaces else say("Approve")
        yield row(self.by, self.decision, self.remark)
        if self._asked and self._asked[0] == seen:
            yield words(self._asked[1].asked, "asked")
            confirm = self.act(say("Approve all the same"), partial(self._approve, register, seen, confirm=True))
            yield row(self.act(say("Do not approve"), self._forget, primary=True), confirm)
        else:
            yield row(self.act(label, partial(self._approve, register, seen), primary=True))

    def _forget(self) -> None:
        self._asked = None

    def _approve(self, register: Register, seen: object, confirm: bool = False) -> Message | None:
        if self._subject != seen:
            return msg("The register has changed meanwhile, so nothing was approved now. Look at the draft again.")
        try:
            approval = self._signed(register, confirm)
        except Question as question:
            self._asked = seen, question
            return None
        self.by.value = self.decision.value = self.remark.value = ""
        self.panel.day.day = None
        return msg(
            "Approved: {paper}. Its report is under “4. Download”.\nFingerprint: {fingerprint}",
            paper=approval.record.label,
            fingerprint=approval.fingerprint,
        )

    def _signed(self, register: Register, confirm: bool) -> Approval:
        panel, by, decision, note = self.panel, self.by.value, self.decision.value.strip(), self.remark.value.strip()
        if not panel.is_list:
            return register.approve_paper(panel.draft(), by, decision=decision, note=note)
        if panel.latest.is_open:
            raise InputError(msg("First say, on the left, whether the latest events are over, and which go on."))
        return register.approve(
            by, panel.on, decision=decision, note=note, unfinished=panel.unfinished, confirm=confirm
        )
