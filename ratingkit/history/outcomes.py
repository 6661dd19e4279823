"""How a row of the games came about. A code from 0 up is a position in `UNPLAYED`."""

UNPLAYED = ("forfeit", "double forfeit", "bye", "not rated")
PLAYED, FORFEIT, DOUBLE_FORFEIT, BYE, NOT_RATED, PENDING, BLANK = range(-1, 6)
