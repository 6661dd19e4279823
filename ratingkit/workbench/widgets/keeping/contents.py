"""All that a register is kept through, as one card for the pages that have tabs of their own."""

import ipywidgets as w

from ratingkit.text.language import msg
from ratingkit.workbench.widgets.controls import choice, styled
from ratingkit.workbench.widgets.keeping.events import EventsTab
from ratingkit.workbench.widgets.keeping.files import Files
from ratingkit.workbench.widgets.keeping.games import GamesTab
from ratingkit.workbench.widgets.keeping.names import Names
from ratingkit.workbench.widgets.keeping.registers import RegistersTab
from ratingkit.workbench.widgets.keeping.section import Host, Section

SECTIONS = {Files: msg("Files"), GamesTab: msg("Games"), Names: msg("Names"), EventsTab: msg("Events")}
SECTIONS |= {RegistersTab: msg("Registers")}


class Contents(w.VBox):  # type: ignore[misc]
    """Only the section in sight is drawn."""

    def __init__(self, host: Host) -> None:
        self.sections: dict[str, Section] = {str(title): kind(host) for kind, title in SECTIONS.items()}
        self.tabs = styled(choice("", {title: title for title in self.sections}, buttons=True), "tabs")
        self.tabs.observe(lambda _: self.refresh(), "value")
        super().__init__()
        styled(self, "card")

    def refresh(self) -> None:
        section = self.sections[self.tabs.value]
        section.refresh()
        self.children = [self.tabs, section]
