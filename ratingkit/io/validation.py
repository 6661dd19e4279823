"""Checks that mark rows with likely data-entry mistakes as bad. Tables stored in an approval are exempt."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from ratingkit.days import day_numbers
from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, group_ids, round_numbers
from ratingkit.history.names import resolved_keys
from ratingkit.history.notes import RATINGS, median_rating
from ratingkit.history.origins import MOST_EXAMPLES, legacy_rows, rows_message, unapproved_rows
from ratingkit.history.outcomes import DOUBLE_FORFEIT, PLAYED
from ratingkit.io.proposal import FIXED_SIDE
from ratingkit.io.questions import decide
from ratingkit.io.stack import Stack
from ratingkit.kernel import Flags, Ints, contiguous, loop
from ratingkit.text.language import Message, msg

_YEAR = np.timedelta64(350, "D")
_MIN_PLACEHOLDER_GAMES = 3
_TOO_HIGH = 5000
_MIN_OTHER_RATINGS = 3


def refuse_outlier_dates(games: Stack) -> None:
    """Mark a few games as bad if they lie in the future, years after all the rest."""
    dates = games.frame["date"].to_numpy()
    today = np.datetime64(date.today())
    if not (dates > today).any():
        return
    days = np.unique(dates[games.good & ~np.isnat(dates)].astype("datetime64[D]"))
    gaps = np.diff(days)
    for gap in np.flatnonzero((gaps >= 2 * _YEAR) & (days[1:] > today)):
        # The further out they lie, the more of them may come from one typing mistake.
        first = days[gap + 1]
        share = 1 / 2 if gaps[gap] >= 5 * _YEAR else 1 / 5
        if (dates >= first).sum() <= min(share * len(dates), max(50, len(dates) / 10)):
            for day in days[days >= first][:1000]:
                problem = msg("{day} is in the future, years after the other games. Correct the year.", day=day.item())
                games.refuse((dates.astype("datetime64[D]") == day) & unapproved_rows(games.places), problem)
            return


def refuse_outlier_ratings(stacks: Mapping[str, Stack]) -> None:
    """Mark a few ratings as bad if they seem to have a digit too many."""
    columns = [(stacks[kind], name) for kind, names in RATINGS.items() for name in names if name in stacks[kind].frame]
    if not any(stack.frame[name].max() >= _TOO_HIGH for stack, name in columns):
        return
    ratings = np.concatenate([stack.frame[name].to_numpy() for stack, name in columns])
    usual = median_rating(ratings)
    outliers = ratings[ratings >= max(5 * usual, _TOO_HIGH)]
    others = ratings[ratings < max(5 * usual, _TOO_HIGH)]
    if (
        0 < len(outliers) <= max(1, len(others) / 3)
        and len(others) >= _MIN_OTHER_RATINGS
        and outliers.min() > 3 * others.max()
    ):
        for rating in np.unique(outliers)[:1000]:
            problem = msg(
                "the rating {rating} is far from the others, which are near {usual}. Correct it.",
                rating=rating,
                usual=usual,
            )
            for stack, name in columns:
                stack.refuse((stack.frame[name] == rating) & unapproved_rows(stack.places), problem)


def refuse_crossed_ids(stacks: Mapping[str, Stack], aliases: Mapping[str, str]) -> None:
    """Mark rows as bad that give two listed people one id, or one listed player's id with another's name."""
    players, people, games = stacks["players"], stacks["people"], stacks["games"]
    if "id" in players.frame:
        _refuse_shared_ids(players, aliases)
    known = [
        stack.frame[rows]
        for stack, rows in ((players, players.good), (people, ~unapproved_rows(people.places)))
        if len(rows)
    ]
    sides = [side for side in "12" if "id" + side in games.frame]
    if not sides or not any("id" in frame for frame in known):
        return
    listed = pd.concat([_name_id_pairs(frame, "") for frame in known])
    holder = listed.dropna().drop_duplicates("id").set_index("id")["name"]
    for side in sides:
        in_games = _name_id_pairs(games.frame, side).merge(holder.rename("holder").reset_index(), on="id")
        in_games = in_games[in_games["name"] != in_games["holder"]]
        if in_games.empty:
            continue
        keys = _comparison_keys(listed["name"], aliases)
        names, pairs = set(keys.dropna()), set(zip(keys, listed["id"], strict=True))
        keyed = zip(in_games["name"], in_games["id"], _comparison_keys(in_games["name"], aliases), strict=True)
        crossed = [
            (name, player_id) for name, player_id, key in keyed if key in names and (key, player_id) not in pairs
        ]
        for name, player_id in crossed[:1000]:
            problem = msg(
                'the ID {id} belongs to "{holder}", but the name here is "{name}". Correct one of the two.',
                id=player_id,
                holder=holder[player_id],
                name=name,
            )
            rows = (games.frame["player" + side] == name) & (games.frame["id" + side] == player_id)
            games.refuse(rows & unapproved_rows(games.places), problem)


def _name_id_pairs(frame: pd.DataFrame, side: str) -> pd.DataFrame:
    """Return the distinct pairs of name and id in a player column."""
    names, ids = codes_of(frame, "player" + side), codes_of(frame, "id" + side)
    last = np.full(names.max(initial=0) + 2, -1)
    last[names] = np.arange(len(names))
    rows = np.r_[last[last >= 0], np.flatnonzero(ids != ids[last[names]])]
    rows = rows[np.unique(group_ids(names[rows], ids[rows]), return_index=True)[1]]
    return pd.DataFrame({"name": _texts(frame, "player" + side, rows), "id": _texts(frame, "id" + side, rows)})


def _texts(frame: pd.DataFrame, column: str, rows: Positions) -> "pd.Series[str]":
    """Return some rows of a categorical column as text, all missing if the frame has no such column."""
    categories = frame[column].cat.categories if column in frame else pd.Index([], dtype="str")
    return pd.Series(categories.array.take(codes_of(frame, column)[rows], allow_fill=True), dtype="str")


def _comparison_keys(names: "pd.Series[str]", aliases: Mapping[str, str]) -> "pd.Series[str]":
    """Return the keys by which names are compared, ignoring the id that is shown after a namesake's name."""
    return resolved_keys(names.str.replace(r" \(\d+\)$", "", regex=True), aliases)


def _refuse_shared_ids(players: Stack, aliases: Mapping[str, str]) -> None:
    """Mark rows as bad where one file lists an id under names that have no word in common."""
    ids, people = codes_of(players.frame, "id"), codes_of(players.frame, "player")
    person_by_id = np.zeros(ids.max(initial=0) + 2, np.int32)
    person_by_id[ids] = people
    shared = (
        np.isin(ids, ids[(person_by_id[ids] != people) & (ids >= 0)]) & (people >= 0) & unapproved_rows(players.places)
    )
    if not shared.any():
        return
    for _, rows in players.frame[shared].groupby(["id", players.places.file[shared]], observed=True):
        names, player_id = rows["player"].drop_duplicates().astype("str"), rows["id"].iloc[0]
        words = [set(re.findall(r"\w+", key)) for key in _comparison_keys(names, aliases)]
        for name, name_words in zip(names[1:], words[1:], strict=True):
            if name_words.isdisjoint(words[0]):
                problem = msg(
                    'the ID {id} is listed twice: "{name}" has it too. Correct one.', id=player_id, name=names.iloc[0]
                )
                players.refuse(players.frame.index.isin(rows.index[rows["player"] == name]), problem)


def refuse_placeholders(games: Stack) -> None:
    """Ask about a name that seems to stand for a bye. Where bad rows are skipped, all of its rows are bad instead.

    Such a name never scores, and meets several opponents in one round, each of whom plays only once in that round.
    """
    frame = games.frame
    if "round" not in frame:
        return
    first, second, rounds = (codes_of(frame, name) for name in ("player1", "player2", "round"))
    days = day_numbers(frame["date"].fillna(pd.Timestamp(0)))
    round_keys = (
        rounds,
        codes_of(frame, "event"),
        codes_of(frame, "list"),
        days,
        contiguous(games.places.file, np.int32),
    )
    sides = frame["player1"].cat.categories
    last_row = np.full(len(sides), -1, np.int32)
    streak = np.zeros(len(sides), np.int32)
    busy = np.zeros(len(frame), bool)
    _mark_busy(first, second, round_keys, last_row, streak, busy)
    if not busy.any():
        return
    group = group_ids(*round_keys)
    rows = np.flatnonzero(np.isin(group, group[busy]) & (second >= 0) & (round_numbers(frame) != 0))
    seats = pd.DataFrame({"row": np.r_[rows, rows], "player": np.r_[first[rows], second[rows]]})
    by_seat = [group[seats["row"]], seats["player"]]
    opponent_plays_once = np.roll(seats.groupby(by_seat)["row"].transform("size") == 1, len(rows))
    seats = seats[
        pd.Series(opponent_plays_once)
        .groupby(by_seat)
        .transform(lambda flags: flags.all() and len(flags) >= _MIN_PLACEHOLDER_GAMES)
        .astype(bool)
    ]
    is_legacy = legacy_rows(games.places)
    for player in seats["player"].unique()[:100]:
        name = sides[player]
        problem = msg('"{name}" is paired many times in one round, and never scores.', name=name)
        in_round = frame.index.isin(seats["row"][seats["player"] == player])
        games.refuse(in_round & is_legacy & unapproved_rows(games.places), problem)
        if (in_round & ~is_legacy).any() and not _ever_scores(frame, player):
            _ask_if_bye(games, ((first == player) | (second == player)) & ~is_legacy, name, problem)


def _ever_scores(games: pd.DataFrame, player: int) -> bool:
    """Whether a player has won or drawn a game, or scored anything in one."""
    scores = games.reindex(columns=["score1", "score2"])
    as_first = (codes_of(games, "player1") == player) & ((games["result"] > 0) | (scores["score1"] > 0))
    as_second = (codes_of(games, "player2") == player) & ((games["result"] < 1) | (scores["score2"] > 0))
    return bool(((as_first | as_second) & (games["unplayed"] == PLAYED)).any())


def _ask_if_bye(games: Stack, rows: Flags, name: str, problem: Message) -> None:
    """Ask whether the name in these rows is a player's, unless that has been said."""
    files, file, row, origins = games.places.take(rows)
    assume = {key: value for table in np.unique(file) for key, value in games.tables[table].assume.items()}
    if assume.get(name) == "player":
        return
    if assume.get(name) == "bye" or any(origins[table].skip_bad_rows for table in np.unique(file)):
        games.refuse(rows, problem)
        return
    examples = [(files[table], number, problem) for table, number in zip(file[:MOST_EXAMPLES], row, strict=False)]
    options = {(name, "bye"): msg("It means that there was no opponent"), (name, "player"): msg("It is a player")}
    decide("", rows_message(examples, len(row)), options, assume)


def drop_second_tellings(games: Stack) -> None:
    """Ask about a table that has each game twice, once from each side, and drop the second if that is so."""
    first, second = (games.frame[side].array.codes for side in ("player1", "player2"))
    dropped = np.zeros(len(first), bool)
    ends = np.cumsum(games.sizes(), dtype=int)
    for table, start, end in zip(games.tables, np.r_[0, ends], ends, strict=False):
        if table.origin.legacy or not table.layout or table.has_heading(FIXED_SIDE, "player1"):
            continue
        # Under Player and Opponent, only the games among the table's own players may be there twice.
        by_player = table.has_heading("opponent|соперник", "player2")
        one, other = first[start:end], second[start:end]
        # Otherwise nearly every row is there twice, so the first three show whether the slow search is needed.
        if not by_player and not any((one[other == one[row]] == other[row]).any() for row in range(len(one))[:3]):
            continue
        rows = games.frame.iloc[start:end]
        is_repeat = _is_second_telling(rows)
        pairs = len(rows[is_repeat].drop_duplicates(["player1", "player2"]))
        if pairs and (by_player or (pairs > 1 and 2 * is_repeat.sum() >= 0.8 * (other >= 0).sum())):
            row = games.places.row[start + is_repeat.argmax()]
            problem = msg(
                "row {row} repeats an earlier game, with the players swapped. Is each game listed twice?", row=row
            )
            dropped[start:end] = is_repeat & (table.decide("both_sides", problem) == "once")
    games.drop(dropped, "passed")


def _is_second_telling(games: pd.DataFrame) -> Flags:
    """Flag the rows that have an earlier row's occasion and outcome, with the two sides the other way round."""
    first, second = codes_of(games, "player1"), codes_of(games, "player2")
    is_swapped = first > second
    score = np.where(is_swapped & (games["unplayed"] != DOUBLE_FORFEIT), 1 - games["result"], games["result"])
    occasion = (pd.factorize(games[name])[0] for name in ("date", "event", "round", "list") if name in games)
    game = group_ids(np.minimum(first, second), np.maximum(first, second), pd.factorize(score)[0], *occasion)
    turn = pd.Series(game).groupby(group_ids(game, is_swapped)).cumcount().to_numpy()
    return np.asarray(pd.Series(group_ids(game, turn)).duplicated().to_numpy())


@loop
def _mark_busy(
    first: Ints, second: Ints, round_keys: tuple[Ints, ...], last_row: Ints, streak: Ints, busy: Flags
) -> None:
    """Set `busy` for the rows in which a player has several consecutive games in one round.

    `round_keys` are the columns that together identify a round, the round's code first. `last_row` and `streak` are
    working arrays, indexed by player.
    """
    for row in range(len(first)):
        if round_keys[0][row] < 0 or first[row] < 0 or second[row] < 0:
            continue
        for player in (first[row], second[row]):
            same_round = last_row[player] >= 0
            for key in round_keys:
                same_round = same_round and key[last_row[player]] == key[row]
            streak[player] = streak[player] + 1 if same_round else 1
            last_row[player] = row
            busy[row] |= streak[player] >= _MIN_PLACEHOLDER_GAMES
