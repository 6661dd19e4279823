"""What one book has in store: the league's stakes and prizes, backgammon's decay, capital's next large game."""

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.engine.study import Study
from ratingkit.rules import RuleBook
from ratingkit.study.tables import WIDTHS, percents
from ratingkit.text.language import msg


def stakes(book: RuleBook) -> Study:
    """What the favourite wins and loses in a duel, by the gap."""
    gaps = np.arange(1001)
    width = book[WIDTHS[book["expectation"]]] if book["expectation"] in WIDTHS else None
    expected = percents(book["expectation"], gaps, width) / 100
    changes = {
        name: formulas.rounded(formulas.elo_change(book["k"], score, expected), book["rounding"])
        for name, score in (("win", 1), ("draw", 0.5), ("defeat", 0))
    }
    table = pd.DataFrame({"gap_from": gaps, **changes}).drop_duplicates(list(changes))
    table.insert(1, "gap_to", table["gap_from"].shift(-1) - 1)
    finding = msg(
        "Equals play for {equal} points. At the widest gaps the favourite wins {win} and loses {loss}.",
        equal=table["win"].iloc[0],
        win=table["win"].iloc[-1],
        loss=-table["defeat"].iloc[-1],
    )
    return Study("", msg("Stakes"), finding, table)
