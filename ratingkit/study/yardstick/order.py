"""How sure the order at the top is, as a study."""

import pandas as pd

from ratingkit.study.games import Games
from ratingkit.study.result import Spec, Study, sentences
from ratingkit.study.scales import scale_of
from ratingkit.study.traces import CURRENT, Marker, figure, points, with_intervals
from ratingkit.study.yardstick.fitting import Model
from ratingkit.study.yardstick.ranks import leaders
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, counted, msg

register_headings(strength=msg("Strength"), rank_low=msg("Place at best"), rank_high=msg("Place at worst"))


def order_study(games: Games, model: Model) -> Study:
    """Return the model's leading active players, in the book's points, with the likely range of each one's rank."""
    run = games.runs[0]
    unit = scale_of(run, games.rows).unit
    table = leaders(model, games.active)
    table["strength"] = unit * table["strength"] + pd.Series(run.state.total[games.active]).mean()
    table["error"] *= unit
    table.insert(0, "player", run.schedule.seat_columns(table.index.to_numpy())["player"])
    list_leader = run.seats[games.active[run.seats].argmax()]
    differs = msg(
        "This order is the statistical model's. On the rating list, {player} is ahead.",
        player=run.schedule.player_name(list_leader),
    )
    finding = sentences(_first_place(table), _close_places(table), differs if list_leader != table.index[0] else None)
    title = msg("How sure is the order at the top?")
    clear = bool(table["rank_high"].iloc[:1].eq(1).any())
    study = Study(title, sentences(finding, _unranged(table)), table.reset_index(drop=True), draw=_chart, clear=clear)
    return games.with_scope(study)


def _first_place(table: pd.DataFrame) -> Message:
    leader = table.iloc[0]
    if pd.notna(leader["rank_high"]) and leader["rank_high"] == 1:
        return msg("{player} is clearly first.", player=leader["player"])
    return msg("{player} is first, but not clearly.", player=leader["player"])


def _close_places(table: pd.DataFrame) -> Message | None:
    """Name the highest place that is in doubt, and those that its holder could fall to or be overtaken from."""
    doubtful = table[table["rank_high"] > table["rank"]]
    if doubtful.empty:
        return None
    first = doubtful["rank"].iloc[0]
    last = max(doubtful["rank_high"].iloc[0], table["rank"][table["rank_low"] <= first].max())
    if last == first + 1:
        return msg("Places {first} and {last} are too close to call.", first=first, last=last)
    return msg("Places {first} to {last} are too close to call.", first=first, last=last)


def _unranged(table: pd.DataFrame) -> Message | None:
    count = int(table["rank_low"].isna().sum())
    unranged = counted(
        "{n} of the leaders has played the rest too rarely to be compared with them.",
        "{n} of the leaders have played the rest too rarely to be compared with them.",
        count,
    )
    return unranged if count else None


def _chart(study: Study) -> Spec:
    ranks = study.table[["rank", "rank_low", "rank_high"]].astype(float)
    dots = points(ranks["rank"], study.table["player"], "", Marker(CURRENT, 9))
    trace = with_intervals(dots, ranks["rank"], ranks["rank_low"], ranks["rank_high"], "x")
    return figure(
        study.title, [trace], msg("Place, with its likely range"), "", category_axes="y", height=130 + 20 * len(ranks)
    )
