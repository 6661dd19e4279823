"""How well ratings forecast results."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.books.elo.sweep import SURE
from ratingkit.days import period_of
from ratingkit.engine.journal import EVENT, GAME
from ratingkit.engine.run import Run
from ratingkit.engine.study import Study
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History
from ratingkit.history.events import codes_of
from ratingkit.history.results import PLAYED
from ratingkit.kernel import Floats
from ratingkit.text.language import Message, msg

RESAMPLES, MOST_BLOCKS, FEWEST_EVENTS = 2000, 1000, 5
NO_FORECASTS = msg("There are no forecasts to score: these rules make none, or rate no game in common.")


def scored_from(history: History, warm_up: float, end: int) -> int:
    """The first row to be scored, after a share of the played games before the row `end`."""
    if not isinstance(warm_up, int | float) or not 0 <= warm_up < 1:
        raise InputError(msg("warm_up is the share of games left unscored: from 0 to under 1."))
    if not warm_up:
        return 0
    played = np.flatnonzero(history.outcomes[:end] == PLAYED)
    return int(played[int(warm_up * len(played) + 1e-9)]) if len(played) else 0


def scored_rows(runs: Sequence[Run], warm_up: float) -> Any:
    """The rows after the warm-up that every run forecasts."""
    engine = runs[0].engine
    rows = np.logical_and.reduce([~np.isnan(run.marks.forecast) for run in runs])
    rows[: scored_from(engine.history, warm_up, engine.rows_until(2 * engine.on + 1))] = False
    return rows


def losses(run: Run, rows: Any) -> tuple[Floats, Floats]:
    """Each game's log loss and Brier score."""
    p, score = run.marks.forecast[rows].clip(SURE, 1 - SURE), run.engine.pairings.result[rows]
    return -(score * np.log(p) + (1 - score) * np.log(1 - p)), (score - p) ** 2


def mean_losses(run: Run, rows: Any) -> dict[str, float]:
    return _means(losses(run, rows))


def _means(found: tuple[Floats, Floats]) -> dict[str, float]:
    return {name: own.mean() if len(own) else np.nan for name, own in zip(("log_loss", "brier"), found, strict=True)}


def paired_interval(differences: Floats, events: Any) -> tuple[float, float]:
    """The 95% bootstrap interval of a mean, with whole events drawn, since games of one event go together."""
    from scipy import special

    blocks = pd.factorize(events)[0]
    if blocks.max(initial=0) == 0:
        blocks = np.arange(len(differences))
    # Dealing many events into fewer blocks leaves the interval as it is, and the cost bounded.
    sums, sizes = np.bincount(blocks % MOST_BLOCKS, differences), np.bincount(blocks % MOST_BLOCKS)
    if (count := len(sums)) < FEWEST_EVENTS:
        return np.nan, np.nan
    drawn = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    # Plain percentiles are too narrow for few events, so they are widened as Student's t is.
    tail = special.ndtr(special.stdtrit(count - 1, 0.025) * np.sqrt(count / (count - 1)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [tail, 1 - tail])
    return float(low), float(high)


def quality(*runs: Run, warm_up: float = 0) -> Study:
    """Log loss and Brier score on the games that all the runs rate, and each one's difference from the first."""
    rows = scored_rows(runs, warm_up)
    found = [losses(run, rows) for run in runs]
    lines: list[dict[str, Any]] = []
    for run, own in zip(runs, found, strict=True):
        change = own[0] - found[0][0]
        line = {"book": run.book.label, "games": len(change), **_means(own)}
        if lines and len(change):
            low, high = paired_interval(change, run.history.events.of_row[rows])
            line |= {"loss_change": change.mean(), "loss_low": low, "loss_high": high}
        lines.append(line)
    table = pd.DataFrame(lines)
    return Study("quality", msg("Which rules forecast better?"), _verdict(table), table)


def _verdict(table: pd.DataFrame) -> Message:
    first = table.iloc[0]
    if not first["games"]:
        return NO_FORECASTS
    if len(table) == 1:
        return msg(
            "The log loss is {loss:.4f} on {games:,} games; a coin would have 0.6931.",
            loss=first["log_loss"],
            games=first["games"],
        )
    best = table.iloc[1:].sort_values("loss_change").iloc[0]
    known = {"book": best["book"], "change": best["loss_change"], "low": best["loss_low"], "high": best["loss_high"]}
    if np.isnan(best["loss_low"]):
        return msg("There is no clear difference in forecasts: there are too few events to tell.")
    interval = msg("log loss changes by {change:+.5f} (95% interval {low:+.5f} to {high:+.5f})", **known)
    if best["loss_high"] < 0:
        return msg("“{book}” forecasts better: {interval}.", interval=interval, **known)
    if best["loss_low"] > 0:
        return msg("“{book}” forecasts worse: {interval}.", interval=interval, **known)
    return msg("There is no clear difference in forecasts: with “{book}”, {interval}.", interval=interval, **known)


def _rated_games(run: Run, warm_up: float) -> pd.DataFrame:
    """Each forecast game, with both sides' ratings as the ledger has them before it."""
    rows = np.flatnonzero(scored_rows([run], warm_up))
    if not len(rows):
        raise InputError(NO_FORECASTS)
    engine, found = run.engine, run.lines(working=True)
    pairings, ratings = engine.pairings, np.full((len(run.history.games), 2), np.nan)
    first = (found.kind == GAME) & (found.seat == pairings.first[found.row * (found.kind == GAME)])
    ratings[found.row[first]] = found.figures[first, 1:3]
    if len(events := np.flatnonzero(found.kind == EVENT)):
        # A line of a whole event or month has the rating used, and stands at its last row.
        used = pd.DataFrame({"row": found.row[events], "seat": found.seat[events], "used": found.figures[events, 1]})
        group = _group(run)
        used["group"] = group[used["row"]]
        by_entry = used.drop_duplicates(["group", "seat"]).set_index(["group", "seat"])["used"]
        for side, seats in enumerate((pairings.first, pairings.second)):
            whole = by_entry.reindex(pd.MultiIndex.from_arrays([group, seats])).to_numpy()
            ratings[:, side] = np.where(np.isnan(ratings[:, side]), whole, ratings[:, side])
    columns = {
        "first": ratings[:, 0],
        "second": ratings[:, 1],
        "expected": run.marks.forecast,
        "actual": pairings.result,
    }
    games = pd.DataFrame(columns).iloc[rows].dropna()
    if games.empty:
        raise InputError(msg("This study needs rated games of single players."))
    return games


def _group(run: Run) -> Any:
    if run.book.system == "glicko2":
        return period_of(run.history.days, "month")
    return run.history.events.of_row


def _both_sides(games: pd.DataFrame) -> pd.DataFrame:
    turned = {
        "first": games["second"],
        "second": games["first"],
        "expected": 1 - games["expected"],
        "actual": 1 - games["actual"],
    }
    return pd.concat([games, pd.DataFrame(turned)], ignore_index=True)


def _scores(games: pd.DataFrame, by: Any) -> pd.DataFrame:
    table = games.groupby(by, observed=True).agg(
        games=("actual", "size"), expected=("expected", "mean"), actual=("actual", "mean")
    )
    return table.assign(surprise=100 * (table["actual"] - table["expected"])).reset_index()


def calibration(run: Run, *, step: float = 50, warm_up: float = 0) -> Study:
    """The favourite's actual score against the expected, by rating gap."""
    games = _both_sides(_rated_games(run, warm_up))
    games = games[games["first"] > games["second"]] if (games["first"] != games["second"]).any() else games
    gap = (games["first"] - games["second"]).clip(upper=16 * step) // step * step
    finding = msg(
        "Favourites score {actual:.1f}% where the ratings expect {expected:.1f}%.",
        actual=100 * games["actual"].mean(),
        expected=100 * games["expected"].mean(),
    )
    return Study(
        "calibration",
        msg("Do favourites score what they should?"),
        finding,
        _scores(games, gap.rename("gap_from")),
        {"step": step},
    )


def band_grid(run: Run, *, step: float = 200, warm_up: float = 0) -> Study:
    """How much each rating band scores over its expectation against each other band."""
    games = _both_sides(_rated_games(run, warm_up))
    table = _scores(
        games, [(games["first"] // step * step).rename("own"), (games["second"] // step * step).rename("against")]
    )
    top = table.loc[(table["surprise"] * np.sqrt(table["games"])).idxmax()]
    finding = msg(
        "The clearest gap: players from {own} score {surprise:+.1f} points per 100 games over expectation "
        "against those from {against} (games: {games:,}).",
        **{str(name): value for name, value in top.items()},
    )
    return Study("grid", msg("Band against band"), finding, table, {"step": step})


def surprise(run: Run, by: str = "age", *, warm_up: float = 0) -> Study:
    """Who is underrated: points over expectation, by `age`, `activity` or any column of the players table."""
    rows = np.flatnonzero(scored_rows([run], warm_up))
    groups = player_groups(run.history, by, run).array
    parts = []
    for side, turned in (("player1", False), ("player2", True)):
        expected, actual = run.marks.forecast[rows], run.engine.pairings.result[rows]
        person = codes_of(run.history.games, side)[rows]
        group = groups.take(np.where(person < len(groups), person, -1), allow_fill=True)  # a team is in no group
        parts.append(pd.DataFrame({"group": group, "expected": abs(turned - expected), "actual": abs(turned - actual)}))
    table = _scores(pd.concat(parts), "group")
    if table.empty:
        raise InputError(NO_FORECASTS)
    top = table.loc[(table["surprise"] * np.sqrt(table["games"])).idxmax()]
    finding = msg(
        "The most underrated group is “{group}”: {surprise:+.1f} points per 100 games over expectation.",
        group=top["group"],
        surprise=top["surprise"],
    )
    return Study("groups", msg("Who scores more than their rating says?"), finding, table, {"value": "surprise"})


def player_groups(history: History, by: str, run: Run) -> "pd.Series[Any]":
    """Each person's group: a band of age or of games, or their value in a column, in bands if it is a number."""
    people = history.people
    if by == "age" and "birth_year" in people and run.on:
        return banded(run.on.year - people["birth_year"], [0, 15, 19, 26, 41, 61])
    if by == "activity":
        games = pd.Series(
            np.bincount(run.engine.schedule.seat_player, run.engine.games - run.engine.assumed, len(people))
        )
        return banded(games, np.unique(np.floor(games.quantile(np.arange(5) / 5).fillna(0))))
    if by not in people:
        known = ["activity", *["age"] * ("birth_year" in people), *people.columns[1:]]
        hint = suggestion(by, known) if by != "age" else msg("Give a players table that has it.")
        raise InputError(
            msg('The players have no column "{name}". {hint}', name="birth_year" if by == "age" else by, hint=hint)
        )
    numbers = pd.to_numeric(people[by], errors="coerce")
    if numbers.count() == people[by].count() and numbers.nunique() > 12:
        return banded(numbers, np.unique(np.floor(numbers.quantile(np.arange(6) / 6))))
    return people[by]


def banded(values: "pd.Series[Any]", starts: Any) -> "pd.Series[Any]":
    """Values in bands, each named by where it starts and ends."""
    names = [f"{a:.0f}–{b - 1:.0f}" if b - a > 1 else f"{a:.0f}" for a, b in pairwise(starts)]
    return pd.cut(values, [*starts, np.inf], right=False, labels=[*names, f"{starts[-1]:.0f}+"])
