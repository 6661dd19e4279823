"""What is amiss with a club's register itself, and the fix that a later release offers it."""

from collections.abc import Iterator

from ratingkit.errors import InputError
from ratingkit.register.fixes import Fix, fix_reasons
from ratingkit.register.register import Register
from ratingkit.register.rereading import outdated_files
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import FEW
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.keeping.files import reread_button
from ratingkit.workbench.widgets.layout import box, button, hint, item, row, words
from ratingkit.workbench.widgets.panel import describe_error
from ratingkit.workbench.widgets.parts import table


def warnings(panel: ClubPanel) -> Iterator[Content]:
    """Describe the warnings that stand above every page. There are none when all is well."""
    register = panel.register
    state = register.store.state()
    reasons = fix_reasons(state)
    yield (words(warning, "asked") for warning in register.warnings if warning not in reasons)
    if reasons and not state.fix_declined:
        yield box("card", fix_offer(panel))


def fix_offer(panel: ClubPanel) -> Iterator[Content]:
    """Describe a pending fix, whom it would move, and the buttons that accept and decline it."""
    register = panel.register
    state = register.store.state()
    yield (words(reason, "asked") for reason in fix_reasons(state))
    accept = None
    try:
        if fix := panel.cached(("fix", state), lambda: register.pending_fix):
            yield _effect(fix)
            accept = button(say("Accept the fix"), lambda: _accept(register), "main")
    except InputError as error:
        problem = say(
            "What the fix would do cannot be shown until this is corrected. {problem}", problem=describe_error(error)
        )
        yield words(problem, "error")
    yield (item(file.name, reread_button(panel, file)) for file in outdated_files(state)[:FEW])
    yield row(accept, None if state.fix_declined else button(say("Go on as before"), lambda: _decline(register)))


def _effect(fix: Fix) -> Iterator[Content]:
    if fix.moved.empty:
        yield words(say("Nothing has been changed yet. The fix would change no rating today."))
    else:
        moves = counted(
            "Nothing has been changed yet. The fix would change {n:,} rating.",
            "Nothing has been changed yet. The fix would change {n:,} ratings.",
            len(fix.moved),
        )
        yield words(moves), table(fix.moved, 6)
    if len(fix.games):
        yield words(say("These games would change.")), table(fix.games, 6)
    yield hint(say("Approved lists stay as they are. The next list will show what has changed."))


def _accept(register: Register) -> Message:
    register.accept_fix()
    return msg("The fix is accepted.")


def _decline(register: Register) -> Message:
    register.decline_fix()
    return msg("Nothing was changed. You can accept the fix later, under “Rules” on the Start page.")
