"""Which of a book's assumptions have touched a run: those that the steps of its explanations cite."""

from collections.abc import Iterator

import numpy as np

from ratingkit.engine.explanation.explaining import line_steps
from ratingkit.engine.explanation.unrated import known_reasons
from ratingkit.engine.ledger import JournalLines
from ratingkit.engine.recording import Recording
from ratingkit.text.language import Message

_MOST_GAMES = 100_000
"""Of a larger history, the lines of evenly spaced players are read, who have about this many games in all."""
_FEW_VALUES = 12


def assumptions_of(run: Recording) -> list[Message]:
    """Return the assumptions of a run's book that bear on its results.

    >>> import ratingkit as rk
    >>> any("team" in text for text in assumptions_of(rk.replay(rk.sample("hand"), "elo")))
    False
    """
    cited = run.cached("cited keys", lambda: {*_cited_by_lines(run), *_cited_by_results(run)})
    return [text for key, text in run.book.assumptions.items() if key in cited]


def _cited_by_lines(run: Recording) -> Iterator[str]:
    seats = run.seats[:: 1 + len(run.history.games) // _MOST_GAMES]
    lines = run.lines(seats, working=True)
    for _, steps in line_steps(run, lines.only(np.unique(np.fromiter(_unlike_lines(lines), int)))):
        yield from (key for step in steps for key in step.keys)


def _unlike_lines(lines: JournalLines) -> Iterator[int]:
    """Yield lines of each kind and edition: one for each value of a figure that has few, or else for its extremes."""
    groups = lines.edition.astype(np.int64) << 16 | lines.kind
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        for figure in lines.figures[rows].T:
            values, first = np.unique(figure, return_index=True)
            yield from rows[first if len(values) <= _FEW_VALUES else first[[0, 1, -2, -1]]].tolist()


def _cited_by_results(run: Recording) -> Iterator[str]:
    """Yield the keys of the rules that act before any line is written."""
    engine, history = run._engine, run.history
    applies = {
        "start": np.isnan(engine.initial_rating[run.seats]).any(),
        "assumed_games": engine.assumed.any(),
        "team_rating": history.teams,
        "blitz_over": "time_control" in history.games,
    }
    yield from (key for key, is_used in applies.items() if is_used)
    for status, reason in known_reasons(engine).items():
        yield from reason.keys if engine.journal.left_out[status] else ()
