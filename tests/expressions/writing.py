"""Small formula books, written as text."""

import tomli_w

import ratingkit as rk
from ratingkit.rules import read_rules
from ratingkit.rules.writing import in_order
from tests.making import history

ONE_GAME = "date,event,player1,player2,result\n2026-03-14,Open,A,B,1"


def book(game, period=None, *, values=None, tables=None, **settings):
    """`game` is the lines of a game, or just its change. `length` is the setting `period`."""
    if "length" in settings:
        settings["period"] = settings.pop("length")
    sections = {
        "set": settings,
        "values": values,
        "tables": tables,
        "game": {"change": game} if isinstance(game, str) else game,
        "period": {"new_rating": period} if isinstance(period, str) else period,
    }
    fields = {
        "format": 2,
        "base": "formula",
        **{name: in_order(entries) for name, entries in sections.items() if entries},
    }
    return read_rules(tomli_w.dumps(fields).encode(), "rule.toml")


def ratings(rules, games=ONE_GAME, players=None, on=None):
    table = rk.replay(history(games, players), rules, on).ratings
    return dict(zip(table["player"], table["rating"], strict=True))


def worked(line, games=ONE_GAME, players=None, *, who="A", **options):
    """What a line of a game comes to, in a player's last game."""
    ledger = rk.replay(history(games, players), book(line, **options)).ledger
    return ledger["change"][(ledger["player"] == who) & (ledger["kind"] == "game")].iloc[-1]
