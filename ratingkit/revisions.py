"""The revisions of the arithmetic and of the shipped books. A stored book keeps the one that it was stored under.

Revision 1 is that of releases 0.1 and 0.2. In revision 2:

- a newcomer who is in the players table has the start in force at their first game, not the earliest one;
- formulas compare numbers with a tolerance, and dates as dates;
- `SOLVE` also finds the root of an expression that falls;
- a monthly or yearly rule knows `idle` and `peak`;
- `us-chess`, `world-football` and `european-go` are corrected. `books/revision-1` has them as they were;
- a file is read by a layout, and the reader asks where it can be read in two ways. A kept file has a revision too;
- games from columns of winners and losers are neutral.
"""

FIRST_REVISION = 1
REVISION = 2
