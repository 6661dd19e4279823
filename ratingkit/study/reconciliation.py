"""Our list against an official one, and one history against its correction."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Book, Run, replay
from ratingkit.engine.schedule import figures_of
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import History, as_history, read_history
from ratingkit.history.names import name_keys
from ratingkit.history.sources import Source
from ratingkit.history.vocabulary import COLUMNS
from ratingkit.rules import RuleBook, load_rules, shown
from ratingkit.study.comparison import compared, has_moved, side_by_side
from ratingkit.study.work import Progress, each
from ratingkit.text.language import Message, counted, msg

_TOGETHER = ("rounding", "expectation", "period")
_NAMES = {"rounding": msg("rounding"), "expectation": msg("expectation"), "period": msg("period")}


def reconcile(
    history: History, book: Book, official: Source | History, *, on: Day | None = None, progress: Progress | None = None
) -> Study:
    """Who matches an official list, and which reading of the rules fits it best.

    `facts` holds the `run`, the `readings` that were tried, and the `best` book.
    """
    run = replay(history, book, on)
    theirs = _official(run, official if isinstance(official, History) else read_history(None, players=official))
    table = _matched(run, theirs)
    matches, tried = int((table["status"] == "matches").sum()), [dict[str, Any]()]
    counts = [matches]
    if matches < len(theirs):
        tried += _readings(run.book)
        counts += each(partial(_count, run, theirs, on), tried[1:], None, progress)
    readings = pd.DataFrame({"reading": [_reading(run.book, values) for values in tried], "matches": counts})
    best = int(np.argmax(counts))
    finding = msg("{n:,} of {all:,} match.", n=matches, all=len(theirs))
    if best:
        finding = msg(
            "{now} With {reading}, {n:,} of {all:,} match.",
            now=finding,
            reading=readings["reading"][best],
            n=counts[best],
            all=len(theirs),
        )
    elif matches < len(theirs):
        finding = msg(
            "{now} No other reading of the rules fits better: check the results, the starting ratings and the day.",
            now=finding,
        )
    readings = readings[readings["matches"] >= 0].sort_values(
        "matches", ascending=False, kind="stable", ignore_index=True
    )
    facts = {"run": run, "readings": readings, "best": run.book.amend(**tried[best])}
    return Study("reconciliation", msg("Our list against the official one"), finding, table, facts)


def _official(run: Run, official: History) -> pd.DataFrame:
    """The official ratings, each with our seat for that player or −1."""
    listed, people, schedule = official.listed, run.history.people, run.engine.schedule
    rating = np.where(np.isnan(figures_of(listed, "rating")), figures_of(listed, "elo"), figures_of(listed, "rating"))
    if np.isnan(rating).all():
        raise InputError(msg("The official list needs a column of players and a column of ratings."))
    theirs = official.people.iloc[listed["player"].cat.codes].reset_index(drop=True)
    ours = dict(zip(name_keys(people["player"].array).to_pylist(), range(len(people)), strict=True))
    for alias, name in run.history.aliases.items():
        ours.setdefault(name_keys([alias])[0].as_py(), ours.get(name_keys([name])[0].as_py(), -1))
    person = np.array([ours.get(key, -1) for key in name_keys(theirs["player"].array).to_pylist()], int)
    if "id" in people and "id" in theirs:
        by_id = theirs["id"].map(pd.Series(people.index, people["id"])[people["id"].notna().to_numpy()])
        person = np.where(by_id.notna(), by_id, person).astype(int)
    names = schedule.lists.names
    own_list: Any = listed["list"].astype("str") if "list" in listed else pd.Series(np.nan, listed.index, "str")
    if len(names) > 1 and own_list[~np.isnan(rating)].isna().any():
        raise InputError(
            msg("There are several lists ({names}). Give the official list a list column.", names=list(names))
        )
    if len(names) == 1 and own_list.nunique() <= 1:
        own_list = pd.Series(names[0], listed.index, "str")
    number = pd.Index(names).get_indexer(pd.Index(own_list))
    seat = schedule.keys.get_indexer(
        pd.Index(np.where((person >= 0) & (number >= 0), number * len(people) + person, -1))
    )
    table = pd.DataFrame({"list": own_list, "player": theirs["player"], "official": rating, "seat": seat})
    return table.dropna(subset="official").drop_duplicates(["list", "player"], keep="last")


def _agree(ours: Any, official: Any) -> Any:
    """To as many decimals as the official list prints."""
    places = next((n for n in range(6) if np.allclose(official, official.round(n), rtol=0, atol=1e-9)), 6)
    return np.abs(ours - official) <= 0.5 * 10.0**-places + 1e-9


def _matched(run: Run, theirs: pd.DataFrame) -> pd.DataFrame:
    ours = run.ratings[["list", "player", "rating"]].rename(columns={"rating": "ours"}).assign(seat=run.seats).dropna()
    both = theirs.merge(ours, on="seat", how="outer", suffixes=("_official", ""))
    for name in ("list", "player"):
        both[name] = both[name].fillna(both[f"{name}_official"])
    known = both["official"].notna()
    same = np.zeros(len(both), bool)
    same[known] = _agree(both["ours"][known].to_numpy(), both["official"][known].to_numpy())
    both["status"] = np.select(
        [same, ~known, both["ours"].isna()], ["matches", "only ours", "only official"], "differs"
    )
    both["difference"] = both["ours"] - both["official"]
    order = np.lexsort((-both["difference"].abs().fillna(0), same))
    return both.iloc[order][["list", "player", "official", "ours", "difference", "status"]].reset_index(drop=True)


def _readings(book: RuleBook) -> list[dict[str, Any]]:
    """Each other choice of one rule, then of rounding, expectation and period together. The likeliest come first."""
    choices: dict[str, list[Any]] = {}
    for key, rule in sorted(book.rules.items(), key=lambda pair: pair[0] != "rounding"):
        options: list[Any] = [*rule.options] or (
            [True, False] if rule.kind == "flag" else [None] * (key in ("cap", "floor", "k_limit"))
        )
        if key not in ("margin", "points_for"):
            choices[key] = [option for option in options if option != book[key]]
    singles = [{key: option} for key, options in choices.items() for option in options]
    keys = [key for key in _TOGETHER if key in choices]
    mixed = [
        {k: v for k, v in zip(keys, values, strict=True) if v != book[k]}
        for values in product(*([book[k], *choices[k]] for k in keys))
    ]
    return singles + sorted((values for values in mixed if len(values) > 1), key=len)


def _count(run: Run, theirs: pd.DataFrame, on: Day | None, values: dict[str, Any]) -> int:
    try:
        engine = replay(run.history, run.book.amend(**values), on).engine
    except InputError:  # this reading does not fit the history at all
        return -1
    ours = np.append(engine.totals(engine.on), np.nan)[theirs["seat"]]
    return int(_agree(ours, theirs["official"].to_numpy()).sum())


def _reading(book: RuleBook, values: dict[str, Any]) -> Message:
    parts = [
        Message("{rule} {value}", {"rule": _NAMES.get(key, key), "value": shown(value)})
        for key, value in values.items()
    ]
    return Message("{parts}", {"parts": parts}) if parts else msg("the rules as they are")


def corrections(before: History, after: History, book: Book, *, on: Day | None = None) -> Study:
    """Who moves when results are fixed, added or removed: `directly` if their own games differ, else `indirectly`.

    `facts["games"]` holds the rows that only one of the histories has.
    """
    before, after, book = as_history(before), as_history(after), load_rules(book)
    players = side_by_side(*compared([replay(before, book, on), replay(after, book, on)]).runs)
    games = _differing_games(before, after)
    named = {
        member
        for name in pd.concat([games["player1"], games["player2"]]).dropna()
        for member in (name, *name.split(" + "))
    }
    table = players[has_moved(players)].assign(
        status=lambda t: np.where(t["player"].isin(named), "directly", "indirectly")
    )
    table = table.iloc[np.argsort(-table["change"].abs().fillna(np.inf).to_numpy(), kind="stable")].reset_index(
        drop=True
    )
    finding = msg(
        "{games}: ratings moved directly: {direct}; indirectly, through their opponents: {indirect}.",
        games=counted("{n:,} row differs", "{n:,} rows differ", len(games)),
        direct=int((table["status"] == "directly").sum()),
        indirect=int((table["status"] == "indirectly").sum()),
    )
    return Study("movers", msg("Who moves after the correction?"), finding, table, {"games": games})


def _differing_games(before: History, after: History) -> pd.DataFrame:
    known = set(COLUMNS["games"].values()) - {"event_file", "round"}
    columns = [name for name in before.games.columns if name in known and name in after.games]
    sides = []
    for history in (before, after):
        hashes = pd.util.hash_pandas_object(history.games[columns], index=False)
        sides.append(hashes + hashes.groupby(hashes).cumcount().astype("uint64"))
    parts: list[pd.DataFrame] = []
    for history, own, other, name in (
        (before, sides[0], sides[1], msg("Before")),
        (after, sides[1], sides[0], msg("After")),
    ):
        rows = history.games.loc[~own.isin(other), columns].astype({"player1": "str", "player2": "str", "event": "str"})
        parts.append(rows.assign(file=np.full(len(rows), name)))
    return pd.concat(parts, ignore_index=True)
