"""The standings of one event."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ratingkit import formulas
from ratingkit.days import ALWAYS, Day, day_date, day_number, parse_day
from ratingkit.engine.run import Book, replay
from ratingkit.engine.schedule import played_scores, printed_ratings
from ratingkit.engine.systems import Scores, system_of
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.history.events import codes_of
from ratingkit.history.names import name_keys
from ratingkit.history.outcomes import DOUBLE_FORFEIT, PLAYED
from ratingkit.history.vocabulary import list_name
from ratingkit.io.reading import as_history
from ratingkit.kernel import Floats, Ints
from ratingkit.rules import RuleBook, load_rules
from ratingkit.text.language import msg


def standings(
    history: History, event: str | None = None, book: Book = "elo", *, on: Day | None = None, list: str | None = None
) -> pd.DataFrame:
    """Return an event's players in finishing order.

    Args:
        history: The results.
        event: The event's name. It may be left out if only one event fits.
        book: The rules that score the games and supply any ratings that the results do not give.
        on: For an event that was held several times, chooses the latest that had begun by this day.
        list: The rating list that the event is on.

    Returns:
        A table of player, points, games and place. It also has `performance` if the book makes forecasts, and
        `capital` if the games have scores.

    >>> import ratingkit as rk
    >>> rk.standings(rk.read_history("white,black,result\\nOrlova,Sokol,0-1"))["player"].tolist()
    ['Sokol', 'Orlova']
    """
    history = as_history(history)
    return standings_of(history, _find_event(history, event, on, list), load_rules(book))


def standings_of(history: History, number: int, book: RuleBook) -> pd.DataFrame:
    """Return the standings of the event with this number in the history."""
    system = system_of(book)
    rows = np.flatnonzero(history.events.of_row == number).astype(np.int32)
    event = history.only(rows)
    details = history.events.table.iloc[number]
    points, stake, lead = (system.scores or _scores_by_result)(event, book)
    largest = np.nan_to_num(np.add(*played_scores(event))).max()
    sides = pd.DataFrame(
        {
            "side": np.r_[codes_of(event.games, "player1"), codes_of(event.games, "player2")],
            "points": np.r_[points, stake - points],
            "games": np.tile(event.outcomes == PLAYED, 2),
            "capital": np.r_[lead, -lead],
            "round": np.tile(np.where(event.rounds < 0, 100 + event.rounds, event.rounds), 2),
            "stake": np.tile(stake, 2),
        }
    )
    table = sides.groupby("side")[["points", "games", "capital"]].sum().drop(-1, errors="ignore")
    is_prize_stage = (
        system.prizes and details["format"] == "swiss" and not details["format_given"] and pd.notna(details["category"])
    )
    table = table.assign(
        player=event.games["player1"].cat.categories[table.index],
        points=table["points"].round(9),
        reached=_round_reached(sides) if details["format"] == "knockout" or is_prize_stage else 0,
        tie_break=(table["capital"] / max(largest, 1)).round(9),
    )
    columns = ["player", "points", "games", "place"]
    if system.forecasts:
        table["performance"] = _performance(sides, _side_ratings(history, rows, book), event.games["result"].to_numpy())
        columns.append("performance")
    order = ["reached", "points", "tie_break"]
    table = table.sort_values([*order, "player"], ascending=[False, False, False, True], ignore_index=True)
    table["place"] = np.maximum.accumulate(np.where(table.duplicated(order), 0, np.arange(1, len(table) + 1)))
    return table[[*columns, "capital"] if largest else columns]


def _scores_by_result(event: History, book: RuleBook) -> Scores:
    """Score one point a game. Ties are broken by the games' scores, with each game scaled up to the largest."""
    first, second = map(np.nan_to_num, played_scores(event))
    stake = np.where(event.outcomes == DOUBLE_FORFEIT, 0.0, 1.0)
    lead = (2 * formulas.score_share(first, second) - 1) * (first + second).max()
    return Scores(stake * event.games["result"].to_numpy(), stake, lead)


def _side_ratings(history: History, rows: Ints, book: RuleBook) -> Floats:
    """Return the first players' and then the second players' ratings: as printed, or else as the book used them."""
    ratings = np.concatenate([side[rows] for side in printed_ratings(history, book)])
    if np.isnan(ratings).any():
        with suppress(InputError):  # an event has standings even where the book cannot rate its history
            used = replay(history, book).ratings_used
            ratings = np.where(np.isnan(ratings), np.r_[used[0][rows], used[1][rows]], ratings)
    return ratings


def _performance(sides: pd.DataFrame, ratings: Floats, results: Floats) -> "pd.Series[float]":
    """Return each side's performance rating, over its played games against rated opponents.

    Each opponent counts with the rating that they had when the event began.
    """
    games = sides.assign(rating=ratings, row=np.tile(np.arange(len(results)), 2), score=np.r_[results, 1 - results])
    start_ratings = games.sort_values("row").groupby("side")["rating"].first()
    games["against"] = start_ratings[np.roll(games["side"], len(results))].to_numpy()
    means = games[games["games"] & games["against"].notna()].groupby("side")[["against", "score"]].mean()
    performance = formulas.performance(means["against"].to_numpy(), means["score"].to_numpy())
    return pd.Series(formulas.half_up(performance), means.index, float)


def _round_reached(sides: pd.DataFrame) -> "pd.Series[float]":
    """Return the round in which each side left a knockout. Winning its last tie, as for third place, adds a half."""
    ties = sides.groupby(["side", "round"], as_index=False)[["points", "stake"]].sum()
    won, lost = 2 * ties["points"] > ties["stake"], 2 * ties["points"] < ties["stake"]
    exit_round = ties["round"].where(lost).groupby(ties["side"]).min().fillna(ties.groupby("side")["round"].max())
    return exit_round + won.groupby(ties["side"]).last() / 2


def _find_event(history: History, name: str | None, on: Day | None, on_list: str | None) -> int:
    """Return the number of the one event that fits a name, a day and a list, or raise an `InputError`."""
    events = history.events.table
    if name is not None:
        names = events["event"].cat.categories
        matching = names[np.array(name_keys(names.array).to_pylist(), object) == name_keys([name])[0].as_py()]
        events = events[events["event"].isin(matching)]
        if events.empty and len(matching):
            raise InputError(msg('The event "{name}" has no results yet.', name=matching[0]))
        if events.empty:
            raise InputError(msg('There is no event "{name}". {hint}', name=name, hint=suggestion(name, names[:5000])))
    if on_list is not None:
        events = events[events["list"] == list_name(on_list)]
    days = history.days[events["first_row"]]
    if on is not None:
        begun = days <= day_number(parse_day(on))
        events, days = events[begun & (days == days[begun].max(initial=ALWAYS))], days[begun]
    if len(events) != 1:
        starts = [day_date(day) for day in days[:10]] if history.dated else []
        raise InputError(
            msg(
                "Events that fit: {n} ({days}). Choose one by its name, its date (on=) and its list.",
                n=len(events),
                days=starts,
            )
        )
    return int(events.index[0])
