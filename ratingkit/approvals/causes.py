"""Why figures that were approved have moved: the games, merges, starts and rules that differ up to that day."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.approvals.changes import Earlier, as_of
from ratingkit.approvals.games import games_that_differ
from ratingkit.approvals.parts import TOLERANCE
from ratingkit.approvals.record import CorrectedGame
from ratingkit.days import day_number
from ratingkit.engine.run import Run
from ratingkit.history import History
from ratingkit.history.renaming import with_current_names
from ratingkit.io.reading import read_history
from ratingkit.text.language import LANGUAGES, Message, Text, msg, speaking

MOST_CAUSES = 500


class Cause(NamedTuple):
    """A sentence in each language, and the players whom it touches directly. None is everybody."""

    words: dict[str, str]
    players: Collection[str] | None


class Traced(NamedTuple):
    """The numbered sentences in each language, and for each player the numbers of those that touch them."""

    sentences: dict[str, list[str]]
    numbers: list[str]


def traced(run: Run, earlier: Earlier, corrected: Sequence[CorrectedGame], players: Sequence[str]) -> Traced:
    """What differs from an approval, and which of it touches each of these players. Others move through opponents."""
    causes = [*_rules(run, earlier), *_merges(run.history, earlier), *_starts(run, earlier)]
    causes += _in_results(run, earlier, corrected)
    if not causes:
        causes = [
            _cause(msg("The results differ in something else, such as an event's list, format or category."), None)
        ]
    touching: dict[str, list[str]] = {player: [] for player in players}
    for number, cause in enumerate(causes, 1):
        for player in touching.keys() & set(players if cause.players is None else cause.players):
            touching[player].append(str(number))
    sentences = {language: [cause.words[language] for cause in causes] for language in LANGUAGES}
    return Traced(sentences, [", ".join(touching[player]) for player in players])


def in_each_language(words: Callable[[], list[str]]) -> dict[str, list[str]]:
    worded = {}
    for language in LANGUAGES:
        with speaking(language):
            worded[language] = words()
    return worded


def game_named(day: object, event: object, first: Text, second: Text) -> Message:
    pairing = Message("{first} – {second}", {"first": first, "second": second})
    return Message("{parts}", {"parts": [part for part in (day, event, pairing) if pd.notna(part) and part != ""]})


def correction_told(game: CorrectedGame) -> Message:
    named = game_named(game.day, game.event, game.player1, game.player2)
    if game.after is None:
        return msg("{game}: {before} was voided. Reason: {reason}", game=named, before=game.before, reason=game.reason)
    return msg(
        "{game}: {before} was corrected to {after}. Reason: {reason}",
        game=named,
        before=game.before,
        after=game.after,
        reason=game.reason,
    )


def _cause(text: Message, players: Collection[str] | None) -> Cause:
    return Cause({language: words[0] for language, words in in_each_language(lambda: [str(text)]).items()}, players)


def _in_results(run: Run, earlier: Earlier, corrected: Sequence[CorrectedGame]) -> list[Cause]:
    if (whole := earlier.whole) is None:
        lost = msg("The file of the earlier approval is missing, so its games cannot be compared with today's.")
        return [_cause(lost, None)]
    then, now = read_history(whole, aliases=run.history.aliases, skip_bad_rows=True), run.history
    return [*_decisions(then, now, earlier), *_went_on(then, run, earlier), *_games(then, run, earlier, corrected)]


def _rules(run: Run, earlier: Earlier) -> Iterator[Cause]:
    old = earlier.book
    if old.system != run.book.system:
        yield _cause(msg("The rules were {old}, and are now {new}.", old=old.label, new=run.book.label), None)
        return

    def sentence(row: Mapping[Hashable, object]) -> str:
        text = msg("The rule “{rule}” was {old}, and is now {new}.", rule=row["rule"], old=row["old"], new=row["new"])
        return str(msg("From {day}: {change}", day=row["effective"], change=text) if row["effective"] else text)

    def sentences() -> list[str]:
        rows = run.book.differences(old).to_dict("records")
        return [
            sentence(row) for row in rows if not row["effective"] or not earlier.on or row["effective"] <= earlier.on
        ]

    worded = in_each_language(sentences)
    for texts in zip(*worded.values(), strict=True):
        yield Cause(dict(zip(worded, texts, strict=True)), None)


def _merges(now: History, earlier: Earlier) -> Iterator[Cause]:
    """Names of the approved list that are now another's."""
    names = earlier.ratings["player"].drop_duplicates()
    merged = now.match_players(names).assign(name=names).query("by_merge")
    for name, person in zip(merged["name"], merged["person"], strict=True):
        meant = now.people["player"].iloc[person]
        yield _cause(msg("The name {name} was merged into {meant}.", name=name, meant=meant), [meant])


def _starts(run: Run, earlier: Earlier) -> Iterator[Cause]:
    if "start" not in earlier.ratings:
        return
    found = run.history.match_players(earlier.ratings["player"], earlier.ratings.get("id"))
    old = earlier.ratings.assign(person=found["person"])[~found["by_merge"]]
    new = run.ratings.assign(person=run.persons)
    both = new.merge(old, on=["list", "person"], suffixes=("", "_old"))
    moved = both[~np.isclose(both["start"], both["start_old"], rtol=0, atol=TOLERANCE, equal_nan=True)]
    for row in moved.head(MOST_CAUSES).itertuples():
        text = msg(
            "{player} started from {old}, and now from {new}.", player=row.player, old=row.start_old, new=row.start
        )
        yield _cause(text, [str(row.player)])


def _decisions(then: History, now: History, earlier: Earlier) -> Iterator[Cause]:
    """Dated rows of the players table, and awards."""

    def rows(history: History) -> set[tuple[pd.Timestamp, str, float]]:
        return {
            (day, player, figure)
            for table, column in ((history.listed, "rating"), (history.awards, "points"))
            if {"date", column} <= set(table)
            for day, player, figure in table[["date", "player", column]].dropna().itertuples(index=False)
            if earlier.on and day.date() <= earlier.on
        }

    for day, player in sorted({row[:2] for row in rows(then) ^ rows(now)})[:MOST_CAUSES]:
        text = msg("A decision or an award of {day} for {player} is new, or differs.", day=day.date(), player=player)
        yield _cause(text, [player])


def _went_on(then: History, run: Run, earlier: Earlier) -> Iterator[Cause]:
    """Events that were rated as over, and have later games now: they count when they end."""
    if not earlier.on or not run.on:
        return
    now, day = run.history, day_number(earlier.on)
    rows = now.games.assign(number=now.events.of_row)
    unrated = now.games["played"] & (now.days <= day) & np.isnan(as_of(run, earlier.on).marks.forecast)
    known_later = set(then.games["event"][then.days > day].dropna())
    waiting = rows[unrated & rows["number"].isin(rows["number"][now.days > day]) & ~rows["event"].isin(known_later)]
    for _, games in waiting.groupby("number") if run.system.forecasts else ():
        text = msg(
            "“{event}” went on after {day}. It is rated as a whole, so it now counts when it ends.",
            event=games["event"].iloc[0],
            day=earlier.on,
        )
        yield _cause(text, {*games["player1"], *games["player2"]})


def _games(then: History, run: Run, earlier: Earlier, corrected: Sequence[CorrectedGame]) -> Iterator[Cause]:
    """The ratings that are printed beside the games matter only as starts, unless the book rates by them."""
    histories = with_current_names(then, run.history), run.history
    idle = [] if any(values.get("printed_ratings") for _, values in run.book.timeline) else ["rating1", "rating2"]
    tables = ((history.until(earlier.on) if earlier.on and history.dated else history).games for history in histories)
    table = games_that_differ(*(games.drop(columns=idle, errors="ignore") for games in tables))
    reasons = {(game.day, frozenset((game.player1, game.player2)), game.after): game for game in corrected}
    for row in table.head(MOST_CAUSES).to_dict("records"):
        day = row["date"].date() if pd.notna(row["date"]) else None
        sides = [side for side in (row["player1"], row["player2"]) if side]
        game = game_named(day, row["event"], *[*sides, msg("bye")][:2])
        reason = reasons.get((day, frozenset(sides), row["now"] or None))
        if reason and row["was"]:
            text = correction_told(reason.model_copy(update={"before": row["was"]}))
        elif row["status"] == "added":
            text = msg("{game}: {after} was added.", game=game, after=row["now"])
        elif row["status"] == "dropped":
            text = msg("{game}: {before} was dropped.", game=game, before=row["was"])
        else:
            text = msg("{game}: {before} was changed to {after}.", game=game, before=row["was"], after=row["now"])
        yield _cause(text, [member for side in sides for member in (side, *side.split(" + "))])
    if len(rest := table.iloc[MOST_CAUSES:]):
        yield _cause(msg("More games that differ: {n:,}.", n=len(rest)), {*rest["player1"], *rest["player2"]})
