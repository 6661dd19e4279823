"""Small histories, written as text."""

from textwrap import dedent

import ratingkit as rk
from ratingkit.engine.systems import system_of


def history(games, players=None, awards=None, **options):
    """Each table is CSV text, or a list of its lines."""
    texts = [
        None if t is None else (dedent(t).strip() if isinstance(t, str) else "\n".join(t)) + "\n"
        for t in (games, players, awards)
    ]
    return rk.read_history(*texts, **options)


def rated(games, book="elo", players=None, awards=None, on=None, **rules):
    """Each player's rating, with None for an unrated one."""
    run = rk.replay(history(games, players, awards), rk.load_rules(book).amend(**rules), on)
    return {
        name: None if rating != rating else rating
        for name, rating in zip(run.ratings["player"], run.ratings["rating"], strict=True)
    }


def run_of(book, games, players=None, awards=None, on=None, **rules):
    """A run, from tables whose rows are parted by semicolons."""
    tables = (table and table.split(";") for table in (games, players, awards))
    return rk.replay(history(*tables), rk.load_rules(book).amend(**rules), on)


def pairings(read):
    """The games as (player1, player2, result, played)."""
    table = read.games[["player1", "player2", "result", "played"]].astype(object)
    return [tuple(None if cell != cell else cell for cell in row) for row in table.itertuples(index=False)]


def samples():
    """Each book, with a sample that has what it needs."""
    return {book: system_of(rk.load_rules(book)).sample for book in rk.BOOKS}
