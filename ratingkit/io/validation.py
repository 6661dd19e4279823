"""An officer's slips that make a row bad. None is looked for in the tables that an approval stores."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from ratingkit.days import day_numbers
from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, numbered, round_numbers
from ratingkit.history.names import final_keys
from ratingkit.history.notes import RATINGS, usual_rating
from ratingkit.history.origins import fresh
from ratingkit.io.stack import Stack
from ratingkit.kernel import Flags, Ints, loop, plain
from ratingkit.text.language import msg

_YEAR = np.timedelta64(350, "D")
_MANY_TIMES = 3
_TOO_HIGH = 5000
_FEWEST_OTHERS = 3


def refuse_far_dates(games: Stack) -> None:
    """A few games that lie in the future, and years after all the rest."""
    dates, today = games.frame["date"].to_numpy(), np.datetime64(date.today())
    if not (dates > today).any():
        return
    days = np.unique(dates[games.good & ~np.isnat(dates)].astype("datetime64[D]"))
    gaps = np.diff(days)
    for at in np.flatnonzero((gaps >= 2 * _YEAR) & (days[1:] > today)):
        # The further out they lie, the more of them may be one slip.
        first, share = days[at + 1], 1 / 2 if gaps[at] >= 5 * _YEAR else 1 / 5
        if (dates >= first).sum() <= min(share * len(dates), max(50, len(dates) / 10)):
            for day in days[days >= first][:1000]:
                problem = msg("{day} is in the future, years after the other games. Correct the year.", day=day.item())
                games.refuse((dates.astype("datetime64[D]") == day) & fresh(games.places), problem)
            return


def refuse_far_ratings(stacks: Mapping[str, Stack]) -> None:
    """A few ratings that have a digit too many."""
    columns = [(stacks[kind], name) for kind, own in RATINGS.items() for name in own if name in stacks[kind].frame]
    if not any(stack.frame[name].max() >= _TOO_HIGH for stack, name in columns):
        return
    ratings = np.concatenate([stack.frame[name].to_numpy() for stack, name in columns])
    usual = usual_rating(ratings)
    far = ratings[ratings >= max(5 * usual, _TOO_HIGH)]
    near = ratings[ratings < max(5 * usual, _TOO_HIGH)]
    if 0 < len(far) <= max(1, len(near) / 3) and len(near) >= _FEWEST_OTHERS and far.min() > 3 * near.max():
        for rating in np.unique(far)[:1000]:
            problem = msg(
                "the rating {rating} is far from the others, which are near {usual}. Correct it.",
                rating=rating,
                usual=usual,
            )
            for stack, name in columns:
                stack.refuse((stack.frame[name] == rating) & fresh(stack.places), problem)


def refuse_crossed_ids(stacks: Mapping[str, Stack], aliases: Mapping[str, str]) -> None:
    """One id for two people in a players table, and a listed player's id with another listed player's name."""
    players, people, games = stacks["players"], stacks["people"], stacks["games"]
    if "id" in players.frame:
        _refuse_shared_ids(players, aliases)
    known = [own.frame[rows] for own, rows in ((players, players.good), (people, ~fresh(people.places))) if len(rows)]
    sides = [side for side in "12" if "id" + side in games.frame]
    if not sides or not any("id" in frame for frame in known):
        return
    listed = pd.concat([_holders(frame, "") for frame in known])
    holder = listed.dropna().drop_duplicates("id").set_index("id")["name"]
    for side in sides:
        given = _holders(games.frame, side).merge(holder.rename("holder").reset_index(), on="id")
        given = given[given["name"] != given["holder"]]
        if given.empty:
            continue
        keys = _keys(listed["name"], aliases)
        names, pairs = set(keys.dropna()), set(zip(keys, listed["id"], strict=True))
        keyed = zip(given["name"], given["id"], _keys(given["name"], aliases), strict=True)
        for name, code in [(name, code) for name, code, key in keyed if key in names and (key, code) not in pairs][
            :1000
        ]:
            problem = msg(
                'the id {id} is that of "{holder}", but the name is "{name}". Correct one of the two.',
                id=code,
                holder=holder[code],
                name=name,
            )
            rows = (games.frame["player" + side] == name) & (games.frame["id" + side] == code)
            games.refuse(rows & fresh(games.places), problem)


def _holders(frame: pd.DataFrame, side: str) -> pd.DataFrame:
    """The distinct pairs of a name and an id."""
    names, ids = codes_of(frame, "player" + side), codes_of(frame, "id" + side)
    last = np.full(names.max(initial=0) + 2, -1)
    last[names] = np.arange(len(names))
    rows = np.r_[last[last >= 0], np.flatnonzero(ids != ids[last[names]])]
    rows = rows[np.unique(numbered(names[rows], ids[rows]), return_index=True)[1]]
    return pd.DataFrame({"name": _texts(frame, "player" + side, rows), "id": _texts(frame, "id" + side, rows)})


def _texts(frame: pd.DataFrame, column: str, rows: Positions) -> "pd.Series[str]":
    words = frame[column].cat.categories if column in frame else pd.Index([], dtype="str")
    return pd.Series(words.array.take(codes_of(frame, column)[rows], allow_fill=True), dtype="str")


def _keys(names: "pd.Series[str]", aliases: Mapping[str, str]) -> "pd.Series[str]":
    """The keys of names, without the id that is shown after a namesake's."""
    return final_keys(names.str.replace(r" \(\d+\)$", "", regex=True), aliases)


def _refuse_shared_ids(players: Stack, aliases: Mapping[str, str]) -> None:
    ids, people = codes_of(players.frame, "id"), codes_of(players.frame, "player")
    some = np.zeros(ids.max(initial=0) + 2, np.int32)
    some[ids] = people
    shared = np.isin(ids, ids[(some[ids] != people) & (ids >= 0)]) & (people >= 0) & fresh(players.places)
    if not shared.any():
        return
    for _, rows in players.frame[shared].groupby(["id", players.places.file[shared]], observed=True):
        names, code = rows["player"].drop_duplicates().astype("str"), rows["id"].iloc[0]
        words = [set(re.findall(r"\w+", key)) for key in _keys(names, aliases)]
        for name, own in zip(names[1:], words[1:], strict=True):
            if own.isdisjoint(words[0]):
                problem = msg(
                    'the id {id} is listed twice: "{name}" has it too. Correct one.', id=code, name=names.iloc[0]
                )
                players.refuse(players.frame.index.isin(rows.index[rows["player"] == name]), problem)


def refuse_stand_ins(games: Stack) -> None:
    """A name that meets many opponents in one round, in which they play once, stands for nobody."""
    frame = games.frame
    if "round" not in frame:
        return
    first, second, rounds = (codes_of(frame, name) for name in ("player1", "player2", "round"))
    days = day_numbers(frame["date"].fillna(pd.Timestamp(0)))
    sitting = (rounds, codes_of(frame, "event"), codes_of(frame, "list"), days, plain(games.places.file, np.int32))
    sides = frame["player1"].cat.categories
    last, met, busy = np.full(len(sides), -1, np.int32), np.zeros(len(sides), np.int32), np.zeros(len(frame), bool)
    _mark_busy(first, second, sitting, last, met, busy)
    if not busy.any():
        return
    group = numbered(*sitting)
    rows = np.flatnonzero(np.isin(group, group[busy]) & (second >= 0) & (round_numbers(frame) != 0))
    seats = pd.DataFrame({"row": np.r_[rows, rows], "player": np.r_[first[rows], second[rows]]})
    by_seat = [group[seats["row"]], seats["player"]]
    alone = np.roll(seats.groupby(by_seat)["row"].transform("size") == 1, len(rows))
    seats = seats[
        pd.Series(alone).groupby(by_seat).transform(lambda own: own.all() and len(own) >= _MANY_TIMES).astype(bool)
    ]
    for player in seats["player"].unique()[:100]:
        problem = msg(
            '"{name}" is paired many times in one round. If it stands for no opponent, write "bye"; '
            "if not, correct the rounds.",
            name=sides[player],
        )
        games.refuse(frame.index.isin(seats["row"][seats["player"] == player]) & fresh(games.places), problem)


@loop
def _mark_busy(first: Ints, second: Ints, sitting: tuple[Ints, ...], last: Ints, met: Ints, busy: Flags) -> None:
    """Marks a row in which a player sits down many times running in one sitting, whose first key is the round."""
    for row in range(len(first)):
        if sitting[0][row] < 0 or first[row] < 0 or second[row] < 0:
            continue
        for player in (first[row], second[row]):
            again = last[player] >= 0
            for key in sitting:
                again = again and key[last[player]] == key[row]
            met[player] = met[player] + 1 if again else 1
            last[player] = row
            busy[row] |= met[player] >= _MANY_TIMES
