"""Codes for whether a game was played, and if not, why. Codes 0 to 3 are positions in `UNPLAYED`."""

UNPLAYED = ("forfeit", "double forfeit", "bye", "not rated")
PLAYED, FORFEIT, DOUBLE_FORFEIT, BYE, NOT_RATED, PENDING, BLANK = range(-1, 6)
