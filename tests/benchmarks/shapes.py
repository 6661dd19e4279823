"""Seeded histories of any size and shape, made without the package."""

import numpy as np
import pandas as pd


def games(count=1_000_000, players=10_000, *, days=1500, per_event=50, name="Player {}", seed=0, everything=False):
    """Games between random players of events of `per_event` games, dated from 2022.

    With `everything` there are also the columns that any book needs: events of five rounds, and capitals.
    """
    random = np.random.default_rng(seed)
    strength, row = random.normal(1900, 180, players), np.arange(count)
    event, first, second = row // per_event, *random.integers(players, size=(2, count))
    table = {}
    if everything:
        field = max(2, min(players, 2 * per_event // 5) // 2 * 2)
        seat, turn = row % (field // 2), row % per_event // (field // 2)
        base, stride = random.integers(players, size=event[-1] + 1)[event], max(1, players // field)
        first, second = (
            (base + stride * position) % players for position in (2 * seat, (2 * (seat + turn) + 1) % field)
        )
        names = pd.Index([f"Open {number}" + " Кубок России" * (number % 3 == 0) for number in range(event[-1] + 1)])
        table = {"event": names.array.take(event), "round": turn + 1}
    second = np.where(first == second, (second + 1) % players, second)
    expected, roll = 1 / (1 + 10 ** ((strength[second] - strength[first]) / 400)), random.random(count)
    result = np.where(abs(roll - expected) < 0.08, 0.5, roll < expected)
    if everything:
        table |= {"score1": 500 + 400 * result + random.integers(100, size=count), "score2": 750}
    people = pd.array([name.format(number) for number in range(players)], "str")
    date = np.datetime64("2022-01-01") + event * days // (event[-1] + 1)
    frame = pd.DataFrame(
        {
            "date": date.astype("datetime64[us]"),
            "player1": people.take(first),
            "player2": people.take(second),
            "result": result,
            **table,
        }
    )
    return frame, pd.DataFrame({"player": people, "rating": strength.round().clip(1400)})


def with_knockouts(frame):
    """The same games, of which every tenth event has a league category, and so is a knockout."""
    return frame.assign(category=np.where(pd.factorize(frame["event"])[0] % 10 == 0, "tf", None))


def pgn(count):
    moves = " ".join(f"{n}. Nf3 {{[%clk 1:29:{n:02}]}} Nc6" if n % 8 == 0 else f"{n}. exd5 Qxd5" for n in range(1, 41))
    tags = (
        '[Event "Open {}"]\n[Site "?"]\n[Date "2024.03.{:02}"]\n[Round "{}"]\n[White "Player {}"]\n'
        '[Black "Player {}"]\n[Result "1-0"]\n[WhiteElo "2100"]\n[BlackElo "2050"]\n[ECO "B01"]\n\n'
    )
    return "".join(
        tags.format(n // 500, 1 + n % 28, 1 + n % 9, n % 9973, 9973 + n % 7919) + moves + " 1-0\n\n"
        for n in range(count)
    )


SHAPES = {
    "club": {"count": 2000, "players": 100},
    "federation": {},
    "500,000 players": {"players": 500_000},
    "long Cyrillic names": {"name": "Константинопольская-Преображенская Александра Вячеславовна {}"},
    "tiny events": {"per_event": 2},
    "one event": {"per_event": 10**6, "days": 1},
    "a century": {"days": 36_500},
}
