"""Why approved ratings have changed: the games, merges, starting ratings and rules that differ up to that day."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ratingkit.approvals.changes import EarlierApproval, as_of
from ratingkit.approvals.games import games_that_differ
from ratingkit.approvals.parts import TOLERANCE
from ratingkit.approvals.record import CorrectedGame
from ratingkit.days import day_number
from ratingkit.engine.run import Run
from ratingkit.history import History
from ratingkit.history.renaming import with_current_names
from ratingkit.io.reading import read_history
from ratingkit.text.language import LANGUAGES, Message, Text, msg, speaking

MAX_CAUSES = 500


class Cause(NamedTuple):
    """One reason why approved ratings have changed.

    `text` is its sentence in each language. `players` are those whom it affects directly, or None for everybody.
    """

    text: dict[str, str]
    players: Collection[str] | None


class TracedCauses(NamedTuple):
    """The causes of a correction, and whom they affect.

    `sentences` lists them in each language. `numbers` has, for each player, the numbers of their causes, as "1, 3".
    """

    sentences: dict[str, list[str]]
    numbers: list[str]


def trace_causes(
    run: Run, earlier: EarlierApproval, corrected: Sequence[CorrectedGame], players: Sequence[str]
) -> TracedCauses:
    """Find what differs from an approval, and which differences affect each of these players directly.

    A player with no cause of their own has moved through their opponents' ratings.
    """
    causes = [*_rule_changes(run, earlier), *_merged_names(run.history, earlier), *_start_changes(run, earlier)]
    causes += _result_changes(run, earlier, corrected)
    if not causes:
        causes = [
            _cause(
                msg("Some other detail of the results has changed, such as an event's list, format or category."), None
            )
        ]
    numbers: dict[str, list[str]] = {player: [] for player in players}
    for number, cause in enumerate(causes, 1):
        for player in numbers.keys() & set(players if cause.players is None else cause.players):
            numbers[player].append(str(number))
    sentences = {language: [cause.text[language] for cause in causes] for language in LANGUAGES}
    return TracedCauses(sentences, [", ".join(numbers[player]) for player in players])


def in_each_language(make_texts: Callable[[], list[str]]) -> dict[str, list[str]]:
    """Call `make_texts` once in each language, and return its results by language."""
    texts = {}
    for language in LANGUAGES:
        with speaking(language):
            texts[language] = make_texts()
    return texts


def describe_game(day: object, event: object, first: Text, second: Text) -> Message:
    """Describe a game by its day, event and players, leaving out what is unknown."""
    pairing = Message("{first} – {second}", {"first": first, "second": second})
    return Message("{parts}", {"parts": [part for part in (day, event, pairing) if pd.notna(part) and part != ""]})


def describe_correction(game: CorrectedGame) -> Message:
    """Return a sentence that says how a game was corrected or voided, and why."""
    description = describe_game(game.day, game.event, game.player1, game.player2)
    if game.after is None:
        return msg(
            "{game}: {before} was cancelled. Reason: {reason}", game=description, before=game.before, reason=game.reason
        )
    return msg(
        "{game}: {before} was corrected to {after}. Reason: {reason}",
        game=description,
        before=game.before,
        after=game.after,
        reason=game.reason,
    )


def _cause(text: Message, players: Collection[str] | None) -> Cause:
    translations = in_each_language(lambda: [str(text)])
    return Cause({language: texts[0] for language, texts in translations.items()}, players)


def _result_changes(run: Run, earlier: EarlierApproval, corrected: Sequence[CorrectedGame]) -> list[Cause]:
    """Return the causes that lie in the results: decisions, awards, continued events and games."""
    if (file := earlier.whole) is None:
        lost = msg("The file of the earlier approval is missing, so its games cannot be compared with today's.")
        return [_cause(lost, None)]
    old_history = read_history(file, aliases=run.history.aliases, skip_bad_rows=True)
    return [
        *_decision_changes(old_history, run.history, earlier),
        *_continued_events(old_history, run, earlier),
        *_game_changes(old_history, run, earlier, corrected),
    ]


def _rule_changes(run: Run, earlier: EarlierApproval) -> Iterator[Cause]:
    """Yield a cause for each rule that differs on or before the approved day."""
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

    by_language = in_each_language(sentences)
    for texts in zip(*by_language.values(), strict=True):
        yield Cause(dict(zip(by_language, texts, strict=True)), None)


def _merged_names(history: History, earlier: EarlierApproval) -> Iterator[Cause]:
    """Yield a cause for each name on the approved list that has since been merged into another."""
    names = earlier.ratings["player"].drop_duplicates()
    merged = history.match_players(names).assign(name=names).query("by_merge")
    for name, person in zip(merged["name"], merged["person"], strict=True):
        new_name = history.people["player"].iloc[person]
        yield _cause(msg("The name {name} was merged into {meant}.", name=name, meant=new_name), [new_name])


def _start_changes(run: Run, earlier: EarlierApproval) -> Iterator[Cause]:
    """Yield a cause for each player whose starting rating differs."""
    if "start" not in earlier.ratings:
        return
    matches = run.history.match_players(earlier.ratings["player"], earlier.ratings.get("id"))
    old = earlier.ratings.assign(person=matches["person"])[~matches["by_merge"]]
    new = run.ratings.assign(person=run.persons)
    both = new.merge(old, on=["list", "person"], suffixes=("", "_old"))
    moved = both[~np.isclose(both["start"], both["start_old"], rtol=0, atol=TOLERANCE, equal_nan=True)]
    for row in moved.head(MAX_CAUSES).itertuples():
        text = msg(
            "{player} started from {old}, and now from {new}.", player=row.player, old=row.start_old, new=row.start
        )
        yield _cause(text, [str(row.player)])


def _decision_changes(old_history: History, new_history: History, earlier: EarlierApproval) -> Iterator[Cause]:
    """Yield a cause for each dated row of the players table, and each award, that differs."""

    def rows(history: History) -> set[tuple[pd.Timestamp, str, float]]:
        return {
            (day, player, figure)
            for table, column in ((history.listed, "rating"), (history.awards, "points"))
            if {"date", column} <= set(table)
            for day, player, figure in table[["date", "player", column]].dropna().itertuples(index=False)
            if earlier.on and day.date() <= earlier.on
        }

    for day, player in sorted({row[:2] for row in rows(old_history) ^ rows(new_history)})[:MAX_CAUSES]:
        text = msg(
            "A decision or an award for {player}, dated {day}, is new or has changed.", day=day.date(), player=player
        )
        yield _cause(text, [player])


def _continued_events(old_history: History, run: Run, earlier: EarlierApproval) -> Iterator[Cause]:
    """Yield a cause for each event that was rated as finished but has later games now, so counts when it ends."""
    if not earlier.on or not run.on:
        return
    history = run.history
    day = day_number(earlier.on)
    rows = history.games.assign(number=history.events.of_row)
    unrated = history.games["played"] & (history.days <= day) & np.isnan(as_of(run, earlier.on).marks.forecast)
    known_later = set(old_history.games["event"][old_history.days > day].dropna())
    waiting = rows[unrated & rows["number"].isin(rows["number"][history.days > day]) & ~rows["event"].isin(known_later)]
    for _, games in waiting.groupby("number") if run.system.forecasts else ():
        text = msg(
            "“{event}” went on after {day}. It is rated as a whole, so it now counts when it ends.",
            event=games["event"].iloc[0],
            day=earlier.on,
        )
        yield _cause(text, {*games["player1"], *games["player2"]})


def _game_changes(
    old_history: History, run: Run, earlier: EarlierApproval, corrected: Sequence[CorrectedGame]
) -> Iterator[Cause]:
    """Yield a cause for each game that was added, dropped or changed.

    The ratings printed beside the games are ignored unless the book rates by them: otherwise they matter only as
    starting ratings.
    """
    histories = with_current_names(old_history, run.history), run.history
    ignored = [] if any(values.get("printed_ratings") for _, values in run.book.timeline) else ["rating1", "rating2"]
    tables = ((history.until(earlier.on) if earlier.on and history.dated else history).games for history in histories)
    table = games_that_differ(*(games.drop(columns=ignored, errors="ignore") for games in tables))
    corrections = {(game.day, frozenset((game.player1, game.player2)), game.after): game for game in corrected}
    for row in table.head(MAX_CAUSES).to_dict("records"):
        day = row["date"].date() if pd.notna(row["date"]) else None
        sides = [side for side in (row["player1"], row["player2"]) if side]
        game = describe_game(day, row["event"], *[*sides, msg("bye")][:2])
        correction = corrections.get((day, frozenset(sides), row["now"] or None))
        if correction and row["was"]:
            text = describe_correction(correction.model_copy(update={"before": row["was"]}))
        elif row["status"] == "added":
            text = msg("{game}: {after} was added.", game=game, after=row["now"])
        elif row["status"] == "dropped":
            text = msg("{game}: {before} was removed.", game=game, before=row["was"])
        else:
            text = msg("{game}: {before} was changed to {after}.", game=game, before=row["was"], after=row["now"])
        yield _cause(text, [member for side in sides for member in (side, *side.split(" + "))])
    if len(rest := table.iloc[MAX_CAUSES:]):
        yield _cause(msg("More games that differ: {n:,}.", n=len(rest)), {*rest["player1"], *rest["player2"]})
