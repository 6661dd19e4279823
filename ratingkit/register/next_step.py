"""Works out what the user should do next in a register's monthly cycle."""

from typing import NamedTuple

from ratingkit.approvals.changes import differences_from_approval
from ratingkit.errors import InputError
from ratingkit.register.doubts import is_far_off
from ratingkit.register.register import Register
from ratingkit.text.language import Message, counted, msg


class NextStep(NamedTuple):
    """An instruction to the user, and whether it is carried out on the approval page."""

    words: Message
    is_approval: bool = False


_ADD_RESULTS = NextStep(msg("Add the results, and the starting ratings if the players have any."))


def next_step(register: Register) -> NextStep:
    """Return the most pressing thing to do, such as adding results, confirming the rules or approving a list."""
    if not register.files and not register.waiting:
        return _ADD_RESULTS
    try:
        run = register.run()
    except InputError:
        return NextStep(msg("The list cannot be calculated until this is corrected."))
    if not register.confirmed:
        return NextStep(msg("Confirm the rules above, or choose others."))
    if (last := register.chain.last_day) and is_far_off(last, register.history):
        message = msg(
            "The last approved list is dated {day}, more than a year after its games. "
            "If that was a mistake, annul it under “4. Download”.",
            day=last,
        )
        return NextStep(message, is_approval=True)
    if register.waiting:
        return NextStep(
            msg("Some files in the club's folder are new or changed. Look at them, and add those that belong.")
        )
    if run.ratings.empty:
        return _ADD_RESULTS
    approved = register.chain.of_day(run.on) if run.on else register.chain.before(None)
    if approved is None:
        message = (
            msg("Check and approve the list of {day}.", day=run.on) if run.on else msg("Check and approve the list.")
        )
        return NextStep(message, is_approval=True)
    if moved := len(differences_from_approval(run, approved.summary)):
        message = counted(
            "{n:,} rating differs from the approved list. "
            "Approve a corrected list, or let the next list show the correction.",
            "{n:,} ratings differ from the approved list. "
            "Approve a corrected list, or let the next list show the corrections.",
            moved,
        )
        return NextStep(message, is_approval=True)
    return NextStep(msg("Everything is approved. Add new results when they come."))
