"""The shape of a whole page: controls on the side, the answer on top, and one row of tabs under it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from ratingkit.text.language import LANGUAGES, Text, current_language, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import Control, Sections, day, dropdown
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.arrivals import arrival_card, namesakes
from ratingkit.workbench.widgets.keeping.files import trouble
from ratingkit.workbench.widgets.keeping.registers import unconfirmed_rules
from ratingkit.workbench.widgets.keeping.warnings import warnings
from ratingkit.workbench.widgets.layout import Card, box, button, cards, column, hint, row, words
from ratingkit.workbench.widgets.visit import in_app


class Answer(NamedTuple):
    """What a page leads with: one sentence, a line that says what it is about, and up to four figures."""

    headline: Text
    about: Text = ""
    cards: Sequence[Card] = ()


class Page(ClubPanel):
    """The base class of whole pages. A subclass gives its `side`, its `answer` and its `tabs`.

    Whatever the club needs first, such as a file that was dropped or that cannot be read, comes before them.
    """

    @property
    def day(self) -> Control[date | None]:
        """The box for the day of the list, on a page that offers one."""
        return day(self.screen, "day", say("Date of the list"), empty=say("after the last game"))

    @property
    def on(self) -> date | None:
        return self.day.value

    def side(self) -> Content:
        """Describe the controls on the left."""
        return None

    def answer(self) -> Answer:
        """Work out what the page leads with."""
        raise NotImplementedError

    def tabs(self) -> Sections:
        """Return the tabs. This must not fail, whatever was typed."""
        raise NotImplementedError

    def body(self) -> Content:
        """Describe all that is under the club's notices."""
        side = box("side", self.part("side", self.side))
        main = box("main", self.part("answer", self.lead), self.part("tabs", self.open_tab))
        return box("columns", side, main)

    def draw(self) -> Iterator[Content]:
        if other := self.screen.get("other panel", None):
            yield row(button(say("Back"), lambda: self.screen.forget("other panel"))), Element(other)
            return
        if not in_app():
            languages = dropdown("Language · Язык", LANGUAGES, current_language(), self.speak)
            yield box("bar", self.club_chooser(), languages)
        yield self.part("club", self._notices)
        yield self.part("arrival", lambda: arrival_card(self, self.arrivals[0])) if self.arrivals else self.body()

    def lead(self) -> Content:
        """Describe the answer."""
        answer = self.answer()
        invented = words(say("An example: these players are invented.") if self.shows_sample else "", "badge")
        return words(answer.headline, "headline"), row(invented, hint(answer.about)), cards(answer.cards)

    @property
    def shows_sample(self) -> bool:
        """Whether the answer comes from invented results."""
        return not self.register.writable and self.history.invented

    def open_tab(self) -> Content:
        """Describe the row of tabs, and the one that is open. No other is worked out."""
        tabs = self.tabs()
        titles = {name: name for name in tabs}
        row_of_tabs = column(dropdown("", titles, self.open_title, self.go_to, "tabs") if len(tabs) > 1 else None)
        return row_of_tabs, self.part(f"tab {self.open_title}", tabs[self.open_title])

    @property
    def open_title(self) -> str:
        """The title of the tab that is shown: the chosen one if the page has it, or else the first."""
        return self.tab if self.tab in self.tabs() else next(iter(self.tabs()))

    def go_to(self, title: str) -> None:
        """Open the tab with this title."""
        self.tab = title

    def _notices(self) -> Iterator[Content]:
        if self.register.writable and not self.arrivals:
            yield column(warnings(self)), column(unconfirmed_rules(self))
            yield column(namesakes(self)), column(trouble(self))
