"""Rate and reconcile: the list, each player's calculation, and whether it matches the official one."""

from collections.abc import Iterator

from ratingkit.approvals.findings.rating_list import correction_blocks
from ratingkit.study.result import Study, sentences
from ratingkit.text.language import counted, msg, say
from ratingkit.workbench.widgets.controls import Sections
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.keeping.files import results_drop
from ratingkit.workbench.widgets.layout import hint
from ratingkit.workbench.widgets.page import Answer
from ratingkit.workbench.widgets.panels.listing import ListPage, list_cards, on_screen, who_leads
from ratingkit.workbench.widgets.panels.reconcile import Reconciling
from ratingkit.workbench.widgets.panels.standings import standings_tab
from ratingkit.workbench.widgets.view import view


class RateAndReconcile(ListPage):
    """The club's list under the rules in force. `history` and `book` stand in for its results and rules."""

    draft_name = "Rate and reconcile"

    @property
    def reconciling(self) -> Reconciling:
        return Reconciling(self, self.day.value, self.list_of)

    def side(self) -> Iterator[Content]:
        yield self.part("day", lambda: self.day), self.part("cuts", self.cuts_fold)
        # The official list has a place of its own to be dropped, and two would be mistaken for each other.
        if self.tab != say("Compare with the official list") and self.given_history is None:
            yield results_drop(self)

    def answer(self) -> Answer:
        changes = self.changes
        about = sentences(self.day_sentence(), msg("Rules: {rules}.", rules=self.rules.label))
        cards = [*list_cards(changes, changes["change"], self.since), *self.reconciling.cards()]
        return Answer(who_leads(changes), about, cards)

    def tabs(self) -> Sections:
        tabs = {
            say("The list"): self.the_list,
            say("Compare with the official list"): lambda: self.reconciling.tab(adopting=True),
            say("Standings"): lambda: standings_tab(self, self.rules),
            say("Games not rated"): lambda: view(self, "unrated", self._unrated),
        }
        return tabs | ({say("Corrections"): self._corrections} if self.register.chain.current_lists else {})

    def _unrated(self) -> Study:
        table = self.current.unrated
        finding = counted("{n:,} row changed no rating.", "{n:,} rows changed no rating.", len(table))
        return Study(msg("Not rated"), finding, table)

    def _corrections(self) -> Iterator[Content]:
        """Describe what has moved in the figures that were approved, traced as the report will trace it."""
        draft = self.draft_paper()
        differing, blocks = draft.table("replaced.csv"), list(correction_blocks(draft))
        if not blocks or (differing is not None and differing.empty):
            yield hint(
                say(
                    "No approved rating has changed. "
                    "Late and corrected results will show here, with the players they affect."
                )
            )
            return
        if differing is not None:
            yield hint(
                say("The list of this date is already approved. If you approve it again, its report will say this.")
            )
        yield on_screen(blocks)
