"""Names that are one player's."""

from collections.abc import Iterator
from functools import partial

from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.notes import merge_candidates
from ratingkit.register.register import Register
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import FEW, Control, latest, live_text
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import button, hint, item, row, titled
from ratingkit.workbench.widgets.state import State

MOST_SUGGESTED = 3000


def names_tab(panel: ClubPanel) -> Iterator[Content]:
    """Describe the merges that were made, those that look likely, and a form for any other."""
    register, typed = panel.register, panel.draft.under("merge")
    history = register.history
    name = player_box(typed, "name", say("This name"), history)
    meant = player_box(typed, "meant", say("means this player"), history)

    def merged(pair: tuple[str, str]) -> Element:
        return item(" → ".join(pair), button(say("Undo"), partial(register.unmerge, pair[0])))

    def merge() -> Message:
        done = _merge(register, name.value, meant.value)
        typed.clear()
        return done

    likely = panel.cached(("namesakes", history), lambda: merge_candidates(history)[:FEW])
    yield titled(say("Merged names"), latest(panel.screen.under("merges"), list(register.merges.items()), merged))
    yield titled(say("Names that may be one player's"), (merge_offer(register, *pair) for pair in likely))
    about = hint(say("Merged names count as one player in every file, including those that you add later."))
    yield titled(say("Merge two names"), [about, row(name, meant, button(say("Merge the two"), merge))])


def player_box(state: State, name: str, label: str, history: History) -> Control[str]:
    """Return a box that suggests the players' names."""
    return live_text(state, name, label, options=tuple(history.people["player"][:MOST_SUGGESTED]))


def merge_offer(register: Register, name: str, meant: str) -> Element:
    """Describe a pair of names, of which either can be kept. `meant` is the established one, and is offered first."""
    return item(
        f"{name} → {meant}",
        button(say("Merge"), partial(_merge, register, name, meant)),
        button(say("Keep the name {name}", name=name), partial(_merge, register, meant, name)),
    )


def _merge(register: Register, name: str, meant: str) -> Message:
    if not (name and meant):
        raise InputError(msg("Type both names."))
    register.merge(name, meant)
    return msg("{name} now means {meant}. You can undo this under “Names”.", name=name, meant=meant)
