"""Why a game moved no rating."""

import numpy as np
import pandas as pd

from ratingkit.engine import journal
from ratingkit.engine.engine import Engine
from ratingkit.engine.systems import Reason, system_of
from ratingkit.history import outcomes
from ratingkit.kernel import Codes, Flags
from ratingkit.text.language import msg

_REASONS = {
    journal.NOT_YET: Reason(msg("its event or period is not rated yet")),
    journal.TOO_FAST: Reason(msg("the time control is too fast for any list"), ("blitz_over",), noted=True),
}
_UNPLAYED = {
    outcomes.FORFEIT: Reason(msg("it was a forfeit")),
    outcomes.DOUBLE_FORFEIT: Reason(msg("neither player came")),
    outcomes.BYE: Reason(msg("there was no opponent")),
    outcomes.NOT_RATED: Reason(msg("it is marked as not rated")),
}


def known_reasons(engine: Engine) -> dict[int, Reason]:
    """The shared reasons and the system's own, by row status."""
    return {**_REASONS, **system_of(engine.book).reasons}


def reasons_of(engine: Engine, status: Codes, among: Flags | bool = True) -> dict[int, Reason]:
    """Map each unrated row up to the day of the list to its reason. `among` limits the rows."""
    pairings = engine.pairings
    known = known_reasons(engine)
    rows = np.flatnonzero((status != journal.RATED) & (pairings.day <= engine.on) & among)
    unrated = zip(rows.tolist(), status[rows].tolist(), pairings.outcome[rows].tolist(), strict=True)
    return {row: _UNPLAYED[outcome] if code == journal.UNPLAYED else known[code] for row, code, outcome in unrated}


def unrated_games(engine: Engine, status: Codes) -> pd.DataFrame:
    """The unrated games up to the day of the list, each with its `reason` as a message."""
    reasons = reasons_of(engine, status)
    texts = np.fromiter((reason.text for reason in reasons.values()), object, len(reasons))
    return engine.history.games.iloc[list(reasons), :5].assign(reason=texts)
