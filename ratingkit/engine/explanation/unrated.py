"""Why a game moved no rating."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit.engine import journal
from ratingkit.engine.engine import Engine
from ratingkit.history import results
from ratingkit.kernel import Codes
from ratingkit.text.language import msg

_REASONS = {
    journal.NOT_YET: msg("its event or period is not rated yet"),
    journal.NOTICE: msg("a no-show who gave notice in time"),
    journal.TOO_FAST: msg("the time control is too fast for any list"),
    journal.TOO_SHORT: msg("the time control is too short for players of this rating"),
    journal.LOPSIDED: msg("the gap is too wide for a game of a top player"),
    journal.NO_RATINGS: msg("neither player had a rating"),
    journal.ONE_RATING: msg("one player had no rating, so it counts only for that player"),
    journal.NO_CAPITAL: msg("neither player had any capital"),
}
_UNPLAYED = {
    results.FORFEIT: msg("a forfeit"),
    results.DOUBLE_FORFEIT: msg("neither player came"),
    results.BYE: msg("a bye"),
    results.NOT_RATED: msg("marked as not rated"),
}


def unrated_games(engine: Engine, status: Codes, among: Any = True) -> pd.DataFrame:
    rows = np.flatnonzero((status != journal.RATED) & (engine.pairings.day <= engine.on) & among)
    reasons = np.full(64, None, object)
    for code, reason in (*_REASONS.items(), *((32 + code, reason) for code, reason in _UNPLAYED.items())):
        reasons[code] = reason
    codes = np.where(status[rows] == journal.UNPLAYED, 32 + engine.pairings.outcome[rows], status[rows])
    return engine.history.games.iloc[rows, :5].assign(reason=reasons[codes])
