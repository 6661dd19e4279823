"""Approve and report: review, annotate, approve, download, verify."""

from collections.abc import Iterator
from functools import partial

from ratingkit.approvals.approval import Approval
from ratingkit.approvals.changes import differences_from_approval
from ratingkit.approvals.draft import Draft, Result
from ratingkit.approvals.filters import ListFilter
from ratingkit.approvals.findings.rating_list import correction_blocks
from ratingkit.errors import InputError, Question
from ratingkit.io.approval_files import digest
from ratingkit.register.chain import StoredApproval
from ratingkit.register.pins import Document
from ratingkit.register.rules import Proposal
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import same_rules
from ratingkit.study.assessment import Assessment
from ratingkit.study.checkup import Checkup
from ratingkit.study.games import Window
from ratingkit.study.result import sentences
from ratingkit.text.language import Message, Text, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.adopting import Adopt
from ratingkit.workbench.widgets.controls import Control, Sections, choice, fold, text
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.keeping.files import results_drop
from ratingkit.workbench.widgets.layout import box, button, column, hint, row, words
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.annotate import annotating, not_kept, stale_pins
from ratingkit.workbench.widgets.panels.approved import downloading, report_buttons, verifying
from ratingkit.workbench.widgets.panels.earlier import earlier_work, has_earlier_work
from ratingkit.workbench.widgets.panels.latest_events import LatestEvents
from ratingkit.workbench.widgets.panels.listing import ListPage, on_screen
from ratingkit.workbench.widgets.panels.studying import checkup_draft, checkup_span
from ratingkit.workbench.widgets.pinning import APPROVAL_PAGE, LIST
from ratingkit.workbench.widgets.state import State
from ratingkit.workbench.widgets.view import view

HEALTH = "health"
"""Every club has this document and the `LIST`. A proposal goes by its id."""


class ApproveAndReport(ListPage):
    """The list, a proposal or the health report, from its draft to its signed file."""

    draft_name = APPROVAL_PAGE

    def draw(self) -> Iterator[Content]:
        if self.draft.get("shows contents", False):  # another page has just added to the report
            self.draft.forget("shows contents")
            self.go_to(say("2. Add notes"))
        return super().draw()

    @property
    def kind(self) -> Control[str]:
        """The choice of the document."""
        names: dict[str, Text] = {LIST: say("Rating list")}
        for proposal in self.register.proposals:
            names[proposal.id] = say("Proposal: {title}", title=proposal.book.label)
        return choice(self.draft, "document", say("Document"), names | {HEALTH: say("Health report")})

    @property
    def is_list(self) -> bool:
        return self.kind.value == LIST

    @property
    def proposal(self) -> Proposal | None:
        return None if self.kind.value in (LIST, HEALTH) else self.register.proposal(self.kind.value)

    @property
    def books(self) -> tuple[RuleBook, ...]:
        """The rules that the document is about: those in force, or those before and after its proposal."""
        register, proposal = self.register, self.proposal
        if not proposal:
            return (self.rules,)
        return self.cached((proposal.id, register.store.state()), partial(register.rules_to_compare, proposal))

    @property
    def is_adopted(self) -> bool:
        """Whether the document is a proposal that has become the rules."""
        return self.books[0] != self.rules

    @property
    def _can_adopt(self) -> bool:
        """Whether the document is a proposal that would change the rules in force."""
        return self.proposal is not None and not self.is_adopted and not same_rules(*self.books)

    @property
    def document(self) -> Document:
        """What the report's contents belong to."""
        if self.kind.value == HEALTH:
            raise InputError(msg("Nothing can be added to a health report. It is printed as it is."))
        return self.proposal or self.on

    @property
    def typed(self) -> State:
        """What has been typed for the chosen document."""
        return self.draft.under("signing").under(self.kind.value)

    @property
    def where(self) -> ListFilter:
        return super().where if self.is_list else {}

    @property
    def latest(self) -> LatestEvents:
        """An answer holds only for the results and the day that it was given for."""
        register = self.register
        events = register.open_events(self.list_of(self.on, ())) if self.is_list and register.writable else []
        return LatestEvents(self.screen.under(f"latest {self.on} {len(register.history.games)} {events}"), events)

    @property
    def unfinished(self) -> tuple[str, ...]:
        latest = self.latest
        return super().unfinished if latest.are_over is None or "unfinished" in self.screen else latest.unfinished

    @property
    def compared_with(self) -> StoredApproval | None:
        """A draft follows the list before it, even where it replaces one of its own day."""
        return self.register.chain.before(self.on)

    def side(self) -> Iterator[Content]:
        yield self.kind
        if self.is_list:
            yield self.part("day", lambda: self.day), self.part("latest", lambda: iter(self.latest))
            yield self.part("cuts", self.cuts_fold)
            # An approval has a place of its own to be dropped, and two would be mistaken for each other.
            if self.tab != say("5. Check a file") and self.given_history is None:
                yield results_drop(self)

    def lead(self) -> Content:
        """Describe which document is open and where it stands, with a button for the next step."""
        answer = self.answer()
        invented = words(say("An example: these players are invented.") if self.shows_sample else "", "badge")
        return words(answer.headline, "headline"), box("next-step", self._next_step(), invented, hint(answer.about))

    def answer(self) -> Answer:
        subject = self._subject_name()
        approval = self._approval()
        if self.is_adopted:
            return self._adopted_answer(subject, approval)
        if approval is None:
            return Answer(
                say("{paper} is a draft.", paper=subject), say("Read it, add your notes, and then approve it.")
            )
        waiting = msg("The rules have not changed yet.") if self._can_adopt else None
        if not self._is_outdated(approval):
            return Answer(say("{paper} is approved.", paper=subject), sentences(approval.record.signature, waiting))
        if self.is_list:
            headline = say("{paper} was approved, but its ratings have changed since.", paper=subject)
            return Answer(headline, say("Approve a corrected list, or let the next list show the corrections."))
        headline = say("{paper} was approved, and the results have changed since.", paper=subject)
        advice = msg("Its report stays as it was. Approve it again only if you need today's figures.")
        return Answer(headline, sentences(advice, waiting))

    def _adopted_answer(self, subject: Text, approval: StoredApproval | None) -> Answer:
        about = msg("The report compares it with the rules that came before it.")
        if approval is None:
            return Answer(say("{paper} is adopted, and its report is not approved.", paper=subject), about)
        if self._is_outdated(approval):
            about = msg("This page compares it with the earlier rules on today's results. Its report stays as it was.")
        return Answer(
            say("{paper} is approved and adopted.", paper=subject), sentences(approval.record.signature, about)
        )

    def _subject_name(self) -> Text:
        if proposal := self.proposal:
            return say("The proposal “{title}”", title=proposal.book.label)
        if not self.is_list:
            return say("The health report")
        return say("The list of {day}", day=self.on) if self.on else say("The rating list")

    def _approval(self) -> StoredApproval | None:
        """Return the approval in force of the open document."""
        register = self.register
        if self.is_list:
            return register.chain.of_day(self.on)
        study = self._study()
        key = "approval", study, register.store.state()
        return self.cached(key, lambda: next(register.chain.like(register.draft_of(study)), None))

    def _is_outdated(self, approval: StoredApproval) -> bool:
        if not self.is_list:
            history = self.history
            given = self.cached(("given", history), lambda: [digest(file.content) for file in history.sources])
            return approval.record.given != given
        run = self.current
        return self.cached(
            ("differs", run, approval.fingerprint), lambda: len(differences_from_approval(run, approval.summary)) > 0
        )

    @property
    def _is_done(self) -> bool:
        """Whether the open document is approved as it stands, or as it stood when it was adopted."""
        approval = self._approval()
        return approval is not None and (self.is_adopted or not self._is_outdated(approval))

    def _next_step(self) -> Content:
        """Describe the way to the tab that comes next, unless it is open or has been passed."""
        if self._can_adopt and self._approval():
            label, title = say("Next: adopt"), say("3. Approve")
        elif self._is_done:
            label, title = say("Next: print and publish") if self.is_list else say("Next: print"), say("4. Download")
        else:
            label, title = say("Next: approve"), say("3. Approve")
        titles = [*self.tabs()]
        is_ahead = self.register.writable and titles.index(self.open_title) < titles.index(title)
        return button(label, partial(self.go_to, title), "main") if is_ahead else None

    def tabs(self) -> Sections:
        tabs: Sections = {
            say("1. Review"): lambda: self.the_list() if self.is_list else view(self, "paper", self._paper),
            say("2. Add notes"): lambda: annotating(self, self.document),
            say("3. Approve"): self._signing,
            say("4. Download"): lambda: downloading(self, self.where, self._approval()),
            say("5. Check a file"): partial(verifying, self),
        }
        return (
            {**tabs, say("Earlier work"): lambda: earlier_work(self, self.document)} if has_earlier_work(self) else tabs
        )

    def draft_paper(self) -> Draft:
        if self.is_list:
            return super().draft_paper()
        return self.register.draft_of(self._paper(), self.proposal)

    def _study(self) -> Assessment | Checkup:
        """Return the open proposal's assessment, or the check-up, with the days and the list that its page has."""
        chosen = checkup_draft(self)
        advantage = chosen.get("advantage", False) or None
        if self.proposal:
            runs = self.runs(self.books)
            return self.cached((runs, advantage), lambda: Assessment(runs, advantage=advantage))
        run = self.run(self.rules)
        since, until = (box.value for box in checkup_span(chosen))
        name = chosen.get("list", "") if chosen.get("list", "") in run.schedule.lists.names else ""
        window = Window(name or None, since, until)
        return self.cached((run, window, advantage), lambda: Checkup((run,), **window._asdict(), advantage=advantage))

    def _paper(self) -> Result:
        """Return the `_study`, with all that its report needs worked out beside the page."""
        study = self._study()
        self.jobs.result(study, study.work_out)
        return study.recommending(self._recommendation().value) if isinstance(study, Assessment) else study

    def _recommendation(self) -> Control[str]:
        return text(self.typed, "recommendation", say("Your recommendation"), rows=3)

    def _subject(self) -> object:
        """Return all that a draft is made from, and that another page could change."""
        register, kind = self.register, self.kind.value
        pins = register.pins(self.document).files() if register.writable and kind != HEALTH else {}
        return register.store.state(), register.history, pins, kind, self.on, self.unfinished

    def _signing(self) -> Iterator[Content]:
        seen = self._subject()
        draft = self.cached(("draft", seen), self.draft_paper)
        form = partial(self._signing_form, seen, draft)
        again = say("Approve it again, with other notes or another decision")
        if (differing := draft.table("replaced.csv")) is not None and differing.empty:
            yield words(say("The list of this date is already approved, and no rating has changed since."), "finding")
            yield fold(self.screen, again, form)
        elif not self.is_list and self._is_done:
            yield fold(self.screen, again, form)
        else:
            yield form()
        yield self.part("adopting", self._adopting)

    def _adopting(self) -> Iterator[Content]:
        """Describe the way to put a proposal in force, even if another adoption has outdated its report."""
        if self.is_adopted:
            yield words(say("Current rules: {rules}.", rules=self.rules.label), "finding")
        elif self._can_adopt:
            book, approval = self.books[1], self._approval()
            if approval and (number := approval.record.decision):
                book = book.titled(book.reform_title, say("decision no. {number}", number=number))
            form = partial(Adopt, self, lambda: book, subject=self.kind.value)
            screen = self.screen.under(self.kind.value)
            yield fold(screen, say("Adopt these rules"), lambda: box("narrow", form()), approval is not None)

    def _signing_form(self, seen: object, draft: Draft) -> Iterator[Content]:
        register, proposal = self.register, self.proposal
        subject = say("Proposal: {title}", title=proposal.book.label) if proposal else draft.record.label
        about = say(
            "{register}: {paper}. Rules: {rules}. Charts, tables and notes added: {n}.",
            register=name_of(register),
            paper=subject,
            rules=self.books[0].label,
            n=len(draft.pins),
        )
        yield words(about, "finding"), column(self._cautions(draft)), self._recommendation() if proposal else None
        stale = self.cached(
            ("stale", seen), lambda: register.stale_pins(self.document, self.unfinished) if draft.pins else []
        )
        yield column(stale_pins(self, self.document, stale) if stale else None)
        yield words(say("Read the draft first"), "heading")
        name = f"{say('DRAFT')} {name_of(register)} {subject}"
        yield report_buttons(self, self.draft_paper, draft.record, name, self.where)
        if not register.writable:
            yield not_kept(register)
            return
        yield words(say("Then approve it"), "heading")
        if stale:
            yield hint(say("First update, remove or keep each item that is out of date."))
            return
        yield hint(say("The whole list is approved, whichever players are shown.") if self.where else "")
        yield row(self._signature().values()), column(self._approve_buttons(seen, draft))

    def _cautions(self, draft: Draft) -> Iterator[Content]:
        if self.is_list:
            yield self.left_out(), on_screen(correction_blocks(draft))
            return
        if self._can_adopt:
            yield hint(
                say("Approving this document changes no rule. To change the rules, press “Adopt these rules” below.")
            )
        if rival := self.register.chain.replaced_by(draft):
            yield words(say("Approving it again replaces this one: {paper}.", paper=rival.label), "asked")

    def _signature(self) -> dict[str, Control[str]]:
        labels = {"by": say("Approved by"), "decision": say("Decision no."), "note": say("Remark")}
        return {name: text(self.typed, name, label) for name, label in labels.items()}

    def _approve_buttons(self, seen: object, draft: Draft) -> Iterator[Content]:
        asked_about, question = self.screen.get("question", (None, ""))
        if asked_about == seen:
            refuse = button(say("Do not approve"), partial(self.screen.forget, "question"), "main")
            confirm = button(say("Approve anyway"), partial(self._approve, seen, confirm=True), about=seen)
            yield words(question, "asked"), row(refuse, confirm)
        else:
            label = say("Approve in place of the earlier list") if draft.record.replaces else say("Approve")
            yield row(button(label, partial(self._approve, seen), "" if self._is_done else "main", about=seen))

    def _approve(self, seen: object, confirm: bool = False) -> Message | None:
        """Approve what was shown. If another page has changed the club, it is shown again first."""
        if self._subject() != seen:
            return msg("The club has changed meanwhile, so nothing was approved now. Look at the draft again.")
        try:
            approval = self._signed(confirm)
        except Question as question:
            self.screen.set("question", (seen, question.asked))
            return None
        self.typed.forget("by", "decision", "note")
        self.draft.under("day").clear()
        return msg(
            "Approved: {paper}.\nFingerprint: {fingerprint}",
            paper=approval.record.label,
            fingerprint=approval.fingerprint,
        )

    def _signed(self, confirm: bool) -> Approval:
        by, decision, note = (box.value for box in self._signature().values())
        if not self.is_list:
            return self.register.approve_paper(self.draft_paper(), by, decision=decision, note=note)
        if self.latest.is_open:
            raise InputError(msg("First say, on the left, whether the latest events are over."))
        return self.register.approve(
            by, self.on, decision=decision, note=note, unfinished=self.unfinished, confirm=confirm
        )
