"""Ranks by norms, which a book such as `fshr` gives."""

import pandas as pd

from ratingkit import formulas
from ratingkit.books.elo.clauses import Game, points_for_norm
from ratingkit.engine.journal import GAME
from ratingkit.engine.run import Run
from ratingkit.study.result import Study, sentences
from ratingkit.text.headings import name_columns
from ratingkit.text.language import Message, counted, msg

name_columns(norm=msg("Rank earned"), needed=msg("Points needed"), norm_table=msg("Norm table"))
_COLUMNS = ["list", "player", "norm", "date", "event", "games", "average", "needed", "points"]


def ranks(run: Run) -> pd.DataFrame:
    """The highest rank that each player has earned by the book's `norms`, and the event that first earned it.

    Until the shipped norms are replaced, the column `norm_table` says that they are an illustration.
    """
    shipped, events = run.book.rule("norms").value, _events(run)
    earned = []
    for edition, (_, rules) in enumerate(run.book.timeline):
        own = events[(events["edition"] == edition) & (events["games"] >= rules["norm_games"])]
        order = list(dict.fromkeys(name for name, *_ in rules["norms"]))
        for name, low, high, percent in rules["norms"]:
            needed = points_for_norm(own["games"], percent)
            met = own["average"].between(low, high) & (own["points"] >= needed)
            earned.append(own.assign(norm=name, order=order.index(name), needed=needed)[met])
    best = pd.concat(earned).sort_values(["order", "row"]).drop_duplicates("seat").reset_index(drop=True)
    played = run.history.games.iloc[best["row"]].reset_index(drop=True)
    table: pd.DataFrame = best.assign(**run.schedule.who(best["seat"]), date=played["date"], event=played["event"])[
        _COLUMNS
    ]
    illustrated = {at for at, (_, rules) in enumerate(run.book.timeline) if rules["norms"] == shipped}
    if illustrated:
        note = str(msg("an illustration, not the official one"))
        table["norm_table"] = [note if edition in illustrated else "" for edition in best["edition"]]
    return table


def ranks_study(run: Run) -> Study:
    table = ranks(run)
    caution = Message(run.book.rules["norms"].assumption) if "norm_table" in table else None
    finding = sentences(counted("{n:,} rank is earned.", "{n:,} ranks are earned.", len(table)), caution)
    return Study(msg("Ranks"), finding, table)


def _events(run: Run) -> pd.DataFrame:
    """Each player's games, points and opponents' rounded average, in each of their events."""
    found = run.lines(working=True)
    found = found.only(found.kind == GAME)
    games = pd.DataFrame(found.working(Game._fields)).assign(
        seat=found.seat, number=run.history.events.of_row[found.row], row=found.row, edition=found.edition
    )
    events = games.groupby(["seat", "number"], as_index=False).agg(
        row=("row", "max"),
        edition=("edition", "min"),
        games=("score", "size"),
        points=("score", "sum"),
        average=("opponent", "mean"),
    )
    return events.assign(average=formulas.half_up(events["average"].to_numpy()))
