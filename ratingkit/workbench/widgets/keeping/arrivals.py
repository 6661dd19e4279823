"""Files that were dropped or pasted. Each is looked at, and nothing is kept until the user says so.

They are taken one at a time, since each is looked at against those that were kept before it.
"""

from collections.abc import Iterator
from functools import partial

from ratingkit.history import Upload
from ratingkit.register.backup import is_backup
from ratingkit.text.language import Message, say
from ratingkit.workbench.chosen import register_names
from ratingkit.workbench.widgets.club import Arrival, ClubPanel
from ratingkit.workbench.widgets.controls import FEW
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.keeping.looking import Looking, cancel_button
from ratingkit.workbench.widgets.keeping.names import merge_offer
from ratingkit.workbench.widgets.keeping.registers import new_club, restore
from ratingkit.workbench.widgets.layout import box, button, hint, row, titled, words


def arrival_card(panel: ClubPanel, arrival: Arrival) -> Element:
    """Describe what a file would do, and the buttons that keep it or not."""
    if isinstance(arrival.given, Upload) and is_backup(arrival.given):
        return box("arrival card", _backup(panel, arrival, arrival.given), key=arrival)
    if not panel.register.writable:
        return box("arrival card", _where_to(panel), key=arrival)
    return box("arrival", Looking(panel, arrival), key=arrival)


def namesakes(panel: ClubPanel) -> Iterator[Content]:
    """Ask about the similar names that the last files brought, until they are merged or declared different."""
    found: list[tuple[str, str]] = panel.screen.get("namesakes", [])
    if pairs := [pair for pair in found if set(pair).isdisjoint(panel.register.merges)]:
        yield words(say("Is each of these pairs one player?"), "asked")
        yield (merge_offer(panel.register, *pair) for pair in pairs[:FEW])
        yield row(button(say("No, they are different people"), partial(panel.screen.forget, "namesakes")))


def _backup(panel: ClubPanel, arrival: Arrival, file: Upload) -> Iterator[Content]:
    def restore_it() -> Message:
        done = restore(panel, file)
        panel.arrivals.remove(arrival)
        return done

    yield words(say("{file} is a backup of a whole club.", file=file.name), "headline")
    yield hint(say("It will be restored as a separate club. Your other clubs stay as they are."))
    yield row(button(say("Restore it"), restore_it, "main"), cancel_button(panel, arrival))


def _where_to(panel: ClubPanel) -> Iterator[Content]:
    visit = panel.visit
    clubs = [
        button(name, partial(panel.select, visit.register_at(key)))
        for key, name in register_names(visit.workspace).items()
    ]
    yield words(say("Whose results are these?"), "headline")
    yield hint(", ".join(arrival.name for arrival in panel.arrivals[:FEW])), row(clubs)
    yield titled(say("Or start another club"), new_club(panel)) if clubs else new_club(panel)
    yield row(button(say("Cancel"), panel.arrivals.clear, "link"))
