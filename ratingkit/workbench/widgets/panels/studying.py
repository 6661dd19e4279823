"""What the pages that study a change share: a choice of rating list, a draft report, and the way to Try a reform."""

from collections.abc import Callable
from datetime import date
from functools import partial

import numpy as np

from ratingkit.approvals.draft import Draft
from ratingkit.engine.schedule import schedule_of
from ratingkit.folders import file_name
from ratingkit.reports.writing import FORMATS, report_bytes
from ratingkit.rules import verified_toml
from ratingkit.study.quality import LEAST_CHANGE, better_or_worse, quoted_change
from ratingkit.study.result import Study
from ratingkit.text.headings import term
from ratingkit.text.language import Text, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets import state
from ratingkit.workbench.widgets.controls import Control, choice, day
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import Card, button, hint, row
from ratingkit.workbench.widgets.page import Page
from ratingkit.workbench.widgets.parts import download
from ratingkit.workbench.widgets.proposing import Proposed
from ratingkit.workbench.widgets.reforms import send_reform
from ratingkit.workbench.widgets.visit import in_app

REFORM_PAGE, CHECKUP_PAGE = "Try a reform", "Is our rating healthy"


def prediction_card(study: Study, note: Text = "") -> Card:
    """Return the card for a study from `quality` or `tune`. It has a figure only if that is beyond chance."""
    label = say("Predictions")
    change = quoted_change(study)
    if np.isnan(change.low):
        return Card(label, say("Too few games"), note)
    if not change.clear or abs(change.value) < LEAST_CHANGE:
        return Card(label, say("About the same"), note)
    games = say("on recent games") if change == study.facts["recent"] else say("on all the games")
    tone = "good" if change.value < 0 else "bad"
    return Card(label, better_or_worse(change.value), f"{note}, {games}" if note else games, tone)


def checkup_draft(page: Page) -> state.State:
    """Return what was chosen on the check-up's page, which other pages follow."""
    is_own = page.draft_name in (CHECKUP_PAGE, "")
    return page.draft if is_own else page.visit.draft_of(CHECKUP_PAGE)


def checkup_span(draft: state.State) -> tuple[Control[date | None], Control[date | None]]:
    """Return the check-up's boxes for the first and the last day to look at."""
    since = day(draft, "since", say("Look at games from"), empty=say("five years before the last game"))
    return since, day(draft, "until", say("Look at games up to"), empty=say("the last game"))


class StudyPage(Page):
    """The base class of pages that look at one of the club's rating lists."""

    @property
    def list_name(self) -> str | None:
        """The list that is looked at, or None for the one with most games."""
        lists = self._lists()
        return (lists and lists.value) or None

    @property
    def advantage(self) -> bool | None:
        """True if the user has said, on the check-up's page, that the first player is at home or has White."""
        return checkup_draft(self).get("advantage", False) or None

    def list_chooser(self) -> Element:
        """Describe the choice of list, if there are several."""
        return self.part("lists", self._lists)

    def draft_buttons(self, about: Text, title: Text, draft: Callable[[], Draft]) -> Content:
        """Describe a button for the report of what the page shows, in each format."""

        def make(kind: str) -> tuple[str, bytes]:
            name = file_name(f"{say('DRAFT')} {name_of(self.register)} {title}".replace(": ", " "))
            return f"{name}.{kind}", report_bytes(draft(), kind)

        return hint(about), row(download(kind.upper(), partial(make, kind)) for kind in FORMATS)

    def try_button(self, proposed: Proposed, label: Text = "", style: str = "main") -> Element:
        """Describe a button that takes rules to Try a reform, on the same results, and saves no proposal."""
        return button(label or say("Try it as a reform"), partial(self._try, proposed), style)

    def _try(self, proposed: Proposed) -> None:
        from ratingkit.workbench.widgets.panels.reform import TryReform  # it is a page of this kind itself

        if not in_app():
            self.screen.set("other panel", TryReform(proposed(), history=self.given_history, book=self.given_book))
            return
        draft = self.visit.draft_of(REFORM_PAGE)
        send_reform(draft, verified_toml(proposed()))
        draft.save()
        self.browser.go(self.visit.address(REFORM_PAGE))

    def _lists(self) -> Control[str] | None:
        names = schedule_of(self.history, self.rules).lists.names
        options = {"": say("The one with most games"), **{name: term(name) for name in names if name}}
        return choice(self.draft, "list", say("Rating list"), options) if len(names) > 1 else None
