"""The two cards of a file's preview: how it was read, and what it changes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape

import numpy as np

from ratingkit.approvals.changes import rating_differences
from ratingkit.engine.run import replay
from ratingkit.errors import InputError
from ratingkit.history.events import codes_of
from ratingkit.register.preview import KINDS, Preview
from ratingkit.register.register import Register
from ratingkit.text.language import Message, Text, counted, format_argument, msg, say
from ratingkit.workbench.widgets.elements import Content, Element
from ratingkit.workbench.widgets.layout import hint, html, words

_MOST_NAMES = 4
Line = Sequence[Text]


def read_back(preview: Preview) -> Iterator[Content]:
    """Describe what a file holds, with a few of its rows in sentences."""
    games = preview.reading.uncorrected.games.iloc[preview.rows]
    unrated = int((~games["played"]).sum())
    doubles = int((codes_of(games, "player1") >= len(preview.reading.uncorrected.people)).sum())
    remarks = (
        counted("{n:,} more row changes no rating.", "{n:,} more rows change no rating.", unrated) if unrated else None,
        counted("{n:,} game is between pairs or teams.", "{n:,} games are between pairs or teams.", doubles)
        if doubles
        else None,
    )
    yield words(_contents(preview), "heading"), hint(" ".join(map(str, filter(None, remarks))))
    yield _lines(
        [
            (say("row {row}", row=row), sentence, format_argument(day) if day else "")
            for _, row, sentence, day in preview.read_back
        ],
        "examples",
    )


def _contents(preview: Preview) -> Message:
    """Count a file's games and players, with their first and last days. For any other file, say what it is."""
    if not len(preview.rows) or preview.official:
        return msg("This file holds {kinds}", kinds=[KINDS[kind] for kind in preview.taken_for])
    history = preview.reading.uncorrected
    games = history.games.iloc[preview.rows]
    sides = set(np.union1d(codes_of(games, "player1"), codes_of(games, "player2")).tolist()) - {-1}
    count = len(history.people)
    people = {person for side in sides for person in (history.teams[side - count] if side >= count else [side])}
    parts: list[object] = [
        counted("{n:,} game", "{n:,} games", int(games["played"].sum())),
        counted("{n:,} player", "{n:,} players", len(people)),
    ]
    if history.dated:
        first, last = games["date"].min().date(), games["date"].max().date()
        parts.append(first if first == last else msg("from {first} to {last}", first=first, last=last))
    else:
        parts.append(msg("no dates"))
    return Message("{parts}", {"parts": parts})


def changes(preview: Preview, register: Register) -> list[Line]:
    """Return what a file would change, as pairs of a subject and a few words. It replays the results twice."""
    history = preview.reading.history
    lines: list[Line] = []
    counts = preview.games["status"].value_counts()
    if (
        counts.get("changed")
        or counts.get("dropped")
        or (len(preview.rows) and counts.get("added", 0) != len(preview.rows))
    ):
        figures = {status: counts.get(status, 0) for status in ("added", "changed", "dropped")}
        lines.append((say("Games"), say("{added:,} added, {changed:,} changed, {dropped:,} removed", **figures)))
    names = history.people["player"]
    new = names[preview.before.match_players(names, history.people.get("id"))["person"] < 0].tolist()
    others = msg("and {n:,} more", n=len(new) - _MOST_NAMES) if len(new) > _MOST_NAMES else ""
    lines.append((say("New players"), f"{format_argument(new[:_MOST_NAMES])} {others}" if new else say("None")))
    with suppress(InputError):  # the page says so if the rules give no list with this file
        lines.extend(_rating_changes(preview, register))
    return lines


def _rating_changes(preview: Preview, register: Register) -> Iterator[Line]:
    before, after, book = preview.before, preview.reading.history, register.rules
    run = replay(after, book)
    moves = run.ratings.assign(change=run.ratings["rating"] - run.ratings["start"])
    if len(before.people):
        old = rating_differences(replay(before, book).ratings, run).set_index(["list", "player"])["before"]
        moves = moves.join(old, on=["list", "player"], how="inner")
        moves["change"] = moves["rating"] - moves["before"].fillna(moves["start"])
    if moves["change"].max() >= 0.5:
        best = moves.nlargest(1, "change").iloc[0]
        yield say("Largest gain"), f"{best['player']}, {format_argument(best['change'], '+.0f')}"
    if approved := register.chain.current_lists:
        day = approved[-1].record.day
        moved = len(rating_differences(replay(before, book, day).ratings, replay(after, book, day)))
        affected = counted(
            "{n:,} approved rating will be corrected in the next list",
            "{n:,} approved ratings will be corrected in the next list",
            moved,
        )
        yield say("Approved lists"), affected if moved else say("None is affected")


def changes_table(lines: Sequence[Line]) -> Content:
    """Describe the result of `changes`."""
    return words(say("What it changes"), "heading"), _lines(lines, "changes")


def _lines(lines: Sequence[Line], style: str) -> Element:
    rows = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in line)}</tr>" for line in lines)
    return html(f'<table class="rk-table rk-{style}">{rows}</table>' if rows else "")
