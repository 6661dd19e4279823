"""Books tried on many simulated histories, against the truth."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import day_date, day_numbers, period_of, period_start
from ratingkit.engine.run import Book, replay
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook, load_rules
from ratingkit.study.simulation import simulate, strength_on
from ratingkit.study.work import Progress, each
from ratingkit.text.language import Message, msg

_STEP, _MOST_GAMES = 10, 120
_ROLES = {"farmer": msg("farming weak opponents"), "sitter": msg("sitting on a rating")}


@dataclass(frozen=True, repr=False)
class Trial:
    """Four studies. Each gives the median of the runs, and the band that holds 80% of them."""

    error: Study
    drift: Study
    settling: Study
    abuse: Study

    def __repr__(self) -> str:
        return "\n".join(str(study.finding) for study in (self.error, self.drift, self.settling, self.abuse))


def trial(
    *books: Book,
    runs: int = 20,
    seed: int = 1,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **population: Any,
) -> Trial:
    """Replay `runs` simulated histories under each book. `population` is as `simulate` takes it."""
    loaded = [load_rules(book) for book in books or ["elo"]]
    if any(book.system == "capital" for book in loaded) or not 1 <= runs <= 10_000:
        raise InputError(
            msg("A trial needs 1 to 10,000 runs, and books whose ratings measure strength, as capital's do not.")
        )
    population.setdefault("prizes", all(book.system == "league" for book in loaded))
    if all(book.system != "fide" for book in loaded):
        population.setdefault("mean", loaded[0]["start"])
    found = pd.concat(each(partial(_one_run, loaded, population), range(seed, seed + runs), executor, progress))
    labels = [book.label for book in loaded]

    def bands(measure: str, along: str) -> pd.DataFrame:
        values = found[found["measure"] == measure].groupby(["book", "at"])["value"]
        table = values.quantile(np.array([0.5, 0.1, 0.9])).unstack().reindex(columns=[0.5, 0.1, 0.9])
        table = (
            table.set_axis([measure if measure != "settling" else "error", "low", "high"], axis=1)
            .rename_axis(["book", along])
            .reset_index()
        )
        return table.assign(book=[labels[at] for at in table["book"]])

    def ends(table: pd.DataFrame, column: str, spec: str) -> list[Message]:
        last = table[table["year"] == table["year"].max()]
        return [
            Message("{value:" + spec + "} ({book})", {"value": v, "book": b})
            for v, b in zip(last[column], last["book"], strict=True)
        ]

    error, drift, settling, gains = (
        bands("error", "year"),
        bands("drift", "year"),
        bands("settling", "games"),
        bands("gain", "group"),
    )
    gains["group"] = gains["group"].map(dict(enumerate(_ROLES.values())))
    settled = []
    for label in labels:
        usual, own = error[error["book"] == label]["error"].iloc[-1:].sum(), settling[settling["book"] == label]
        games = own["games"][own["error"] <= 1.25 * usual].min()
        settled.append(
            Message(
                "{value} ({book})",
                {"value": games if games == games else msg("over {n}", n=own["games"].max()), "book": label},
            )
        )
    abused = [
        Message("{what} {gain:+.0f} ({book})", {"what": w, "gain": g, "book": b})
        for b, w, g in gains[["book", "group", "gain"]].to_numpy()
    ]
    return Trial(
        Study(
            "bands",
            msg("How far are ratings from true strength?"),
            msg("At the end, a rating is typically off by {values}.", values=ends(error, "error", ".0f")),
            error,
        ),
        Study(
            "bands",
            msg("Do ratings drift from the truth?"),
            msg("By the end, ratings have drifted by {values}.", values=ends(drift, "drift", "+.0f")),
            drift,
        ),
        Study(
            "bands",
            msg("How fast does a newcomer settle?"),
            msg("Games until a newcomer's error is within a quarter of everybody's: {values}.", values=settled)
            if len(settling)
            else msg("There are no newcomers in this population."),
            settling,
        ),
        Study(
            "groups",
            msg("Can the rules be abused?"),
            msg("Points gained over honest players: {values}.", values=abused)
            if abused
            else msg("Nobody abuses the rules in this population."),
            gains,
            {"value": "gain"},
        ),
    )


def _one_run(books: Sequence[RuleBook], population: Mapping[str, Any], seed: int) -> pd.DataFrame:
    """Each quarter: the error of active players around their mean error, which is the drift."""
    history = simulate(seed=seed, **population)
    assert history.truth is not None
    truth = history.truth.set_index("player").loc[history.people["player"]]
    joined, stopped = (day_numbers(truth[name]) for name in ("joined", "stopped"))
    honest = ~truth["role"].isin(list(_ROLES)).to_numpy()
    first, last = period_of(history.days[[0, -1]], "quarter")
    rows: list[tuple[Any, ...]] = []
    for number, book in enumerate(books):
        newcomers = []
        for quarter, day in enumerate(period_start(np.arange(first, last + 1) + 1, "quarter") - 1, 1):
            engine = replay(history, book, day_date(day)).engine
            off = np.where(engine.entered <= day, engine.totals(day), np.nan) - strength_on(truth, day)
            active = honest & (joined <= day) & (stopped > day) & ~np.isnan(off)
            if active.any():
                drift = off[active].mean()
                rows += [
                    (number, "drift", quarter / 4, drift),
                    (number, "error", quarter / 4, np.abs(off[active] - drift).mean()),
                ]
                new = active & (joined > joined.min())
                newcomers.append(pd.Series(np.abs(off[new] - drift), engine.games[new] // _STEP * _STEP))
        if newcomers:
            means = pd.concat(newcomers).groupby(level=0).mean()
            rows += [(number, "settling", games, error) for games, error in means[means.index <= _MOST_GAMES].items()]
            # The abusers come from the strongest third, so they are measured against its honest adults.
            adults = np.argsort(-(truth["strength"] * (truth["role"] == "regular")).to_numpy()[active])
            peers = off[active][adults[: max(1, active.sum() // 3)]].mean()
            gains = [off[(truth["role"] == role).to_numpy()] - peers for role in _ROLES]
            rows += [(number, "gain", at, np.nanmean(own)) for at, own in enumerate(gains) if not np.isnan(own).all()]
    return pd.DataFrame(rows, columns=["book", "measure", "at", "value"])
