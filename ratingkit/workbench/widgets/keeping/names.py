"""Names that are one player's."""

from collections.abc import Iterator
from functools import partial

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.history import History
from ratingkit.history.notes import merge_candidates
from ratingkit.register.register import Register
from ratingkit.text.language import Message, msg, say
from ratingkit.workbench.widgets.controls import hint, row, styled
from ratingkit.workbench.widgets.keeping.section import FEW, Section, item, latest, not_kept, titled

MOST_SUGGESTED = 3000


class Names(Section):
    def parts(self, register: Register) -> Iterator[w.Widget]:
        if not register.writable:
            yield not_kept(register)
            return
        yield from titled(say("Merged names"), latest(list(register.merges.items()), partial(self._merged, register)))
        offers = (merge_offer(self, register, *pair) for pair in merge_candidates(register.history)[:FEW])
        yield from titled(say("Names that may be one player's"), offers)
        name, meant = (player_box(label, register.history) for label in (say("This name"), say("means this player")))
        merge = self.act(say("Merge the two"), lambda: _merge(register, name.value, meant.value))
        about = hint(say("A merge holds in every file, and in those that you add later."))
        yield from titled(say("Merge two names"), [about, row(name, meant, merge)])

    def _merged(self, register: Register, pair: tuple[str, str]) -> w.Widget:
        return item(" → ".join(pair), self.act(say("Undo"), partial(register.unmerge, pair[0])))


def player_box(label: str, history: History) -> w.Combobox:
    names = history.people["player"][:MOST_SUGGESTED].tolist()
    return styled(w.Combobox(options=names, description=label, continuous_update=False), "stacked")


def merge_offer(section: Section, register: Register, name: str, meant: str) -> w.Widget:
    """Either spelling can be kept. `meant` is the established one, and is offered first."""
    return item(
        f"{name} → {meant}",
        section.act(say("Merge"), partial(_merge, register, name, meant), primary=True),
        section.act(say("Merge as {name}", name=name), partial(_merge, register, meant, name)),
    )


def _merge(register: Register, name: str, meant: str) -> Message:
    if not (name.strip() and meant.strip()):
        raise InputError(msg("Type both names."))
    register.merge(name, meant)
    return msg("{name} now means {meant}. You can undo this under “Names”.", name=name, meant=meant)
