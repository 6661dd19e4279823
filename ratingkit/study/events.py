"""What one event gives besides ratings: standings, and ranks by norms."""

from typing import Any

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.books.capital import replay as capital
from ratingkit.days import Day, day_date, day_number, parse_day
from ratingkit.engine import journal
from ratingkit.engine.run import Book, Run
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History, as_history
from ratingkit.history.events import codes_of, numbered
from ratingkit.history.names import name_keys
from ratingkit.history.results import DOUBLE_FORFEIT, PLAYED
from ratingkit.history.vocabulary import list_name
from ratingkit.rules import load_rules
from ratingkit.text.language import msg


def standings(
    history: History, event: str | None = None, book: Book = "elo", *, on: Day | None = None, list: str | None = None
) -> pd.DataFrame:
    """An event in finishing order: player, points, games, place, and the capital difference where there are capitals.

    Of an event that was held several times, `on` chooses the latest that had begun by that day.

    >>> import ratingkit as rk
    >>> rk.standings(rk.read_history("white,black,result\\nOrlova,Sokol,0-1"))["player"].tolist()
    ['Sokol', 'Orlova']
    """
    history = as_history(history)
    book, number = load_rules(book), _find_event(history, event, on, list)
    part = history.only(np.flatnonzero(history.events.of_row == number))
    rules, games = book.values_on(day_date(part.days[0])), part.games
    first, second, played = codes_of(games, "player1"), codes_of(games, "player2"), part.outcomes == PLAYED
    own, other = capital.capitals(part)
    if book.system == "capital":
        capital.refuse_missing(part, np.isnan(own + other))
    has_capitals = (own + other > 0).any()
    own, other = np.nan_to_num(own), np.nan_to_num(other)
    scaled, total = rules.get("scaled", True), own + other
    with np.errstate(invalid="ignore"):
        lead = np.nan_to_num(capital.difference(own, other, total.max(), scaled))
    score, weight = games["result"].to_numpy(), np.ones(len(games))
    if rules.get("points_for") == "match":
        # Whether D is over 0 does not depend on T. A match with no game played goes by its forfeits.
        match = numbered(
            np.minimum(first, second),
            np.maximum(first, second),
            pd.factorize(games.get("round", weight))[0],
            np.where(second < 0, np.arange(len(games)), 0),
        )
        sign = np.where(first < second, 1, -1)
        by_capital = np.sign((np.bincount(match, sign * lead) / max(total.max(), 1)).round(9))
        by_forfeit = np.sign(np.bincount(match, sign * (2 * score - 1) * (part.outcomes != DOUBLE_FORFEIT)))
        won = np.where(np.bincount(match, played) > 0, by_capital, by_forfeit)
        score = (1 + sign * won[match]) / 2
        met = part.outcomes != DOUBLE_FORFEIT
        weight = met / np.maximum(np.bincount(match, met)[match], 1)
    weight = weight * (part.outcomes != DOUBLE_FORFEIT)
    sides = pd.DataFrame(
        {
            "side": np.r_[first, second],
            "points": np.r_[score * weight, (1 - score) * weight],
            "games": np.tile(played, 2),
            "capital": np.r_[lead, -lead],
            "round": np.tile(np.where(part.rounds < 0, 100 + part.rounds, part.rounds), 2),
            "weight": np.tile(weight, 2),
        }
    )
    table = sides.groupby("side")[["points", "games", "capital"]].sum()
    held = history.events.table.iloc[number]
    by_category = (
        book.system == "league"
        and held["format"] == "swiss"
        and not held["format_given"]
        and pd.notna(held["category"])
    )
    table = table.drop(-1, errors="ignore").assign(
        reached=_reached(sides) if held["format"] == "knockout" or by_category else 0
    )
    table = table.assign(player=games["player1"].cat.categories[table.index], points=table["points"].round(9))
    table["tie_break"] = (table["capital"] / max(total.max(), 1)).round(9)
    order = ["reached", "points", "tie_break"]
    table = table.sort_values([*order, "player"], ascending=[False, False, False, True], ignore_index=True)
    table["place"] = np.maximum.accumulate(np.arange(1, len(table) + 1) * ~table.duplicated(order))
    return table[["player", "points", "games", "place", *["capital"] * bool(has_capitals)]]


def _reached(sides: pd.DataFrame) -> "pd.Series[float]":
    """The round in which each side of a knockout went out. Winning its last tie, as for third place, adds a half."""
    ties = sides.groupby(["side", "round"], as_index=False)[["points", "weight"]].sum()
    won, lost = 2 * ties["points"] > ties["weight"], 2 * ties["points"] < ties["weight"]
    out = ties["round"].where(lost).groupby(ties["side"]).min().fillna(ties.groupby("side")["round"].max())
    return out + won.groupby(ties["side"]).last() / 2


def _find_event(history: History, name: str | None, on: Day | None, only: str | None) -> int:
    events = history.events.table
    if name is not None:
        names = events["event"].cat.categories
        same = names[np.array(name_keys(names.array).to_pylist(), object) == name_keys([name])[0].as_py()]
        events = events[events["event"].isin(same)]
        if events.empty:
            raise InputError(msg('There is no event "{name}". {hint}', name=name, hint=suggestion(name, names[:5000])))
    if only is not None:
        events = events[events["list"] == list_name(only)]
    days = history.days[events["first_row"]]
    if on is not None:
        begun = days <= day_number(parse_day(on))
        events, days = events[begun & (days == days[begun].max(initial=-(2**30)))], days[begun]
    if len(events) != 1:
        starts = [day_date(day) for day in days[:10]] if history.dated else []
        raise InputError(
            msg(
                "Events that fit: {n} ({days}). Choose one by its name, its day (on) and its list.",
                n=len(events),
                days=starts,
            )
        )
    return int(events.index[0])


def ranks(run: Run) -> pd.DataFrame:
    """The highest rank that each player has earned by the book's `norms`, and the event that first earned it."""
    book, found = run.book, run.lines(working=True)
    book.rule("norms")
    games = found.kind == journal.GAME
    rows, figures = found.row[games], found.figures[games]
    lines = pd.DataFrame(
        {
            "seat": found.seat[games],
            "number": run.history.events.of_row[rows],
            "row": rows,
            "edition": found.edition[games],
        }
    )
    lines = lines.assign(opponent=figures[:, 2], score=figures[:, 6])
    events = lines.groupby(["seat", "number"], as_index=False).agg(
        row=("row", "max"),
        edition=("edition", "min"),
        games=("score", "size"),
        points=("score", "sum"),
        average=("opponent", "mean"),
    )
    events["average"] = formulas.half_up(events["average"].to_numpy())
    earned: list[Any] = []
    for edition, (_, rules) in enumerate(book.timeline):
        own = events[(events["edition"] == edition) & (events["games"] >= rules["norm_games"])]
        order = list(dict.fromkeys(name for name, *_ in rules["norms"]))
        for name, low, high, percent in rules["norms"]:
            needed = np.ceil(own["games"] * percent / 50 - formulas.TOLERANCE) / 2
            met = own["average"].between(low, high) & (own["points"] >= needed)
            earned.append(own.assign(norm=name, order=order.index(name), needed=needed)[met])
    best = pd.concat(earned).sort_values(["order", "row"]).drop_duplicates("seat").reset_index(drop=True)
    played = run.history.games.iloc[best["row"]].reset_index(drop=True)
    who = run.engine.schedule.who(best["seat"])
    table: pd.DataFrame = best.assign(**who, date=played["date"], event=played["event"])
    return table[["list", "player", "norm", "date", "event", "games", "average", "needed", "points"]]
