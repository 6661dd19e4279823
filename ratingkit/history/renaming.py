"""Give an older history's players the names that they have now, so that the two can be compared."""

from dataclasses import replace

import numpy as np

from ratingkit.history.cells import recode
from ratingkit.history.events import codes_of
from ratingkit.history.model import History


def with_current_names(old: History, new: History) -> History:
    """Return `old` with its games under the names that `new` has for the same players and teams.

    A name changes when it is respelt, when an id gets a new name, or when a namesake arrives and both gain their ids.
    Of two players who were merged, one keeps the old name, so that their games still show as changed.
    """
    matches = new.match_players(old.people["player"], old.people.get("id"))
    matched = matches[matches["person"] >= 0].sort_values("by_merge", kind="stable").drop_duplicates("person")
    people = np.array(old.people["player"], object)
    people[matched.index] = new.people["player"].to_numpy()[matched["person"]]
    names = [*people, *(" + ".join(people[list(team)]) for team in old.teams)]
    sides = {side: recode(codes_of(old.games, side), [*names, None]) for side in ("player1", "player2")}
    return replace(old, games=old.games.assign(**sides))
