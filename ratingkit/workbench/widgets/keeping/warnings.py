"""What is amiss with a register itself, and the fix that a later release offers it."""

from collections.abc import Iterator

import ipywidgets as w

from ratingkit.errors import InputError
from ratingkit.register.fixes import Fix, fix_reasons
from ratingkit.register.register import Register
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.controls import hint, row, styled
from ratingkit.workbench.widgets.keeping.section import Section, table_of, words


class Warnings(Section):
    """It stands above every page, and is empty when all is well."""

    def parts(self, register: Register) -> Iterator[w.Widget]:
        state = register.store.state()
        reasons = fix_reasons(state)
        yield from (words(warning, "asked") for warning in register.warnings if warning not in reasons)
        if reasons and not state.fix_declined:
            yield styled(w.VBox(list(fix_offer(self, register))), "card")


def fix_offer(section: Section, register: Register) -> Iterator[w.Widget]:
    state = register.store.state()
    yield from (words(reason, "asked") for reason in fix_reasons(state))
    buttons = []
    try:
        if fix := register.pending_fix:
            yield from _effect(fix)
            buttons.append(section.act(say("Accept the fix"), lambda: _accept(register), primary=True))
    except InputError as error:
        yield words(
            say("What the fix would do cannot be shown until this is put right. {problem}", problem=error), "error"
        )
    if not state.fix_declined:
        buttons.append(section.act(say("Go on as before"), lambda: _decline(register)))
    yield row(*buttons)


def _effect(fix: Fix) -> Iterator[w.Widget]:
    if fix.moved.empty:
        yield words(say("Nothing has been changed. The fix would move no rating today."))
    else:
        moves = counted(
            "Nothing has been changed. The fix would move {n:,} rating.",
            "Nothing has been changed. The fix would move {n:,} ratings.",
            len(fix.moved),
        )
        yield from (words(moves), table_of(fix.moved, 6))
    yield hint(say("Approved lists stay as they are. The next list will show what has moved."))


def _accept(register: Register) -> Message:
    register.accept_fix()
    return msg("The fix is accepted.")


def _decline(register: Register) -> Message:
    register.decline_fix()
    return msg("Nothing was changed. You can accept the fix later, under “Rules” on the Start page.")
