"""Ranks by norms, which a book such as `fshr` gives."""

import pandas as pd

from ratingkit import formulas
from ratingkit.books.elo.clauses import Game, points_for_norm
from ratingkit.engine.journal import GAME
from ratingkit.engine.run import Run
from ratingkit.study.result import Study, sentences
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, counted, msg

register_headings(norm=msg("Rank earned"), needed=msg("Points needed"), norm_table=msg("Norm table"))
_COLUMNS = ["list", "player", "norm", "date", "event", "games", "average", "needed", "points"]


def ranks(run: Run) -> pd.DataFrame:
    """Find the highest rank that each player has earned under the book's `norms`, and the event that first earned it.

    Args:
        run: A replay under a book that has norms, such as "fshr".

    Returns:
        A table with a row for each player who has earned a rank, which is in the column `norm`. Until the shipped
        norms are replaced, the column `norm_table` says that they are an illustration.

    >>> import ratingkit as rk
    >>> rk.ranks(rk.replay(rk.sample("hand"), "fshr")).columns.tolist()[:5]
    ['list', 'player', 'norm', 'date', 'event']
    """
    shipped = run.book.rule("norms").value
    events = _event_results(run)
    earned = []
    for edition, (_, rules) in enumerate(run.book.timeline):
        eligible = events[(events["edition"] == edition) & (events["games"] >= rules["norm_games"])]
        order = list(dict.fromkeys(name for name, *_ in rules["norms"]))
        for name, low, high, percent in rules["norms"]:
            needed = points_for_norm(eligible["games"], percent)
            met = eligible["average"].between(low, high) & (eligible["points"] >= needed)
            earned.append(eligible.assign(norm=name, order=order.index(name), needed=needed)[met])
    best = pd.concat(earned).sort_values(["order", "row"]).drop_duplicates("seat").reset_index(drop=True)
    played = run.history.games.iloc[best["row"]].reset_index(drop=True)
    table: pd.DataFrame = best.assign(
        **run.schedule.seat_columns(best["seat"]), date=played["date"], event=played["event"]
    )[_COLUMNS]
    illustrated = {edition for edition, (_, rules) in enumerate(run.book.timeline) if rules["norms"] == shipped}
    if illustrated:
        note = str(msg("an illustration, not the official one"))
        table["norm_table"] = [note if edition in illustrated else "" for edition in best["edition"]]
    return table


def ranks_study(run: Run) -> Study:
    """Return `ranks` as a study, with a warning if the norms are only an illustration."""
    table = ranks(run)
    caution = Message(run.book.rules["norms"].assumption) if "norm_table" in table else None
    finding = sentences(counted("{n:,} sports rank is earned.", "{n:,} sports ranks are earned.", len(table)), caution)
    return Study(msg("Sports ranks"), finding, table)


def _event_results(run: Run) -> pd.DataFrame:
    """Return a row for each player and event: the games, the points and the opponents' rounded average."""
    lines = run.lines(working=True)
    lines = lines.only(lines.kind == GAME)
    games = pd.DataFrame(lines.working(Game._fields)).assign(
        seat=lines.seat, number=run.history.events.of_row[lines.row], row=lines.row, edition=lines.edition
    )
    events = games.groupby(["seat", "number"], as_index=False).agg(
        row=("row", "max"),
        edition=("edition", "min"),
        games=("score", "size"),
        points=("score", "sum"),
        average=("opponent", "mean"),
    )
    return events.assign(average=formulas.half_up(events["average"].to_numpy()))
