"""Writes the invented samples, from fixed seeds."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import ratingkit as rk

HERE = Path(__file__).parent
SURNAMES = [
    "Orlov",
    "Sokolov",
    "Lebedev",
    "Voronov",
    "Drozdov",
    "Chizhov",
    "Grachev",
    "Skvortsov",
    "Zhuravlev",
    "Sinitsyn",
    "Golubev",
    "Yastrebov",
    "Kulikov",
    "Snegirev",
    "Shcheglov",
    "Utkin",
    "Gusev",
    "Sorokin",
    "Galkin",
    "Solovyov",
    "Filinov",
    "Berezin",
    "Dubov",
    "Klenov",
    "Lipin",
    "Ryabinin",
]
RUSSIAN = [
    "Орлов",
    "Соколов",
    "Лебедев",
    "Воронов",
    "Дроздов",
    "Чижов",
    "Грачёв",
    "Скворцов",
    "Журавлёв",
    "Синицын",
    "Голубев",
    "Ястребов",
    "Куликов",
    "Снегирёв",
    "Щеглов",
    "Уткин",
    "Гусев",
    "Сорокин",
    "Галкин",
    "Соловьёв",
    "Филинов",
    "Берёзин",
    "Дубов",
    "Клёнов",
    "Липин",
    "Рябинин",
]
GIVEN = "Anton Boris Denis Gleb Igor Lev Pavel Roman", "Anna Daria Elena Irina Maria Olga Vera Zoya"
GIVEN_RUSSIAN = "Антон Борис Денис Глеб Игорь Лев Павел Роман", "Анна Дарья Елена Ирина Мария Ольга Вера Зоя"
COLUMNS = ["date", "event", "round", "player1", "player2", "result", "format"]
EVENTS = {"duel": "Duel", "swiss": "Open", "round-robin": "League", "knockout": "Cup"}


def invented(seed, russian=False, **population):
    """A simulation's games and players, under plausible names."""
    history, random = rk.simulate(seed=seed, **population), np.random.default_rng(seed)
    surnames, (men, women), ending = (RUSSIAN, GIVEN_RUSSIAN, "а") if russian else (SURNAMES, GIVEN, "a")
    names = [f"{a} {b}" for a, b in product(surnames, men.split())]
    names += [f"{a}{ending} {b}" for a, b in product(surnames, women.split())]
    renamed = dict(zip(history.people["player"], random.permutation(names), strict=False))
    games = history.games.astype({"format": str})
    games = games.assign(**{side: games[side].astype(str).map(renamed) for side in ("player1", "player2")})
    games["event"] = games["format"].map(EVENTS) + " " + games["event"].astype(str).str.split().str[-1]
    players = history.players[["player", "rating", "birth_year"]].astype({"rating": "Int64", "birth_year": "Int64"})
    return games, players.assign(player=players["player"].map(renamed)), random


def write(name, **tables):
    (HERE / name).mkdir(exist_ok=True)
    for kind, table in tables.items():
        table.to_csv(HERE / name / f"{kind}.csv", index=False, float_format="%g", lineterminator="\n")


def event_number(games):
    return pd.factorize(games["event"])[0]


def hand():
    pairs = ["Orlova Sokolov 1-0", "Lebedev Chizhova ½-½", "Orlova Lebedev 0-1", "Sokolov Chizhova 1-0"]
    pairs += ["Chizhova Orlova 0-1", "Sokolov Lebedev ½-½"]
    games = pd.DataFrame([pair.split() for pair in pairs], columns=["player1", "player2", "result"])
    games.insert(0, "date", np.repeat(["2026-03-14", "2026-03-15", "2026-03-16"], 2))
    games.insert(1, "event", "Spring Cup")
    players = pd.DataFrame({"player": ["Orlova", "Sokolov", "Lebedev", "Chizhova"], "rating": [1800, 2000, 1900, 1700]})
    write("hand", games=games, players=players)


def club():
    games, players, _ = invented(1, players=200, years=5, mean=1600, spread=180, rated=False)
    write("club", games=games[COLUMNS], players=players.drop(columns="rating"))
    official = rk.replay(rk.read_history(HERE / "club"), rk.load_rules("elo").amend(rounding="toward-zero"))
    write(".", official=official.ratings[["player", "rating"]])


def fide():
    games, players, _ = invented(
        2, players=80, years=4, mean=2000, spread=300, formats=("swiss", "round-robin"), begin="2023-01-01"
    )
    quick = np.array(["90+30", "90+30", "15+10", "3+2"])[event_number(games) % 4]
    games["time_control"] = np.where(games["date"] < "2024-03-01", "90+30", quick)
    write("fide", games=games[[*COLUMNS, "time_control"]], players=players.assign(list="standard"))


def fshr():
    games, players, _ = invented(
        3,
        True,
        players=72,
        years=3,
        mean=1700,
        spread=270,
        newcomers=0,
        leavers=0,
        juniors=0.3,
        growth=250,
        activity=0.9,
        formats=("swiss",),
        begin="2024-01-01",
    )
    # Two months of five rounds make one event of ten, which is long enough for a norm.
    games["round"] += 5 * (1 - games["date"].dt.month % 2)
    games["event"] = (
        "Первенство " + games["date"].dt.year.astype(str) + "/" + ((games["date"].dt.month + 1) // 2).astype(str)
    )
    write("fshr", games=games[COLUMNS], players=players)


def league():
    games, players, random = invented(
        4,
        True,
        players=60,
        years=3,
        mean=1100,
        spread=120,
        activity=0.9,
        formats=("duel", "round-robin", "knockout"),
        prizes=True,
        begin="2004-01-01",
    )
    founders = players.dropna(subset="rating")
    old = founders[["player"]].assign(old_rating=1000 + (founders["rating"] - 850).clip(lower=0) * 4)
    old["old_prizes"] = (old["old_rating"] - 1000) // 6
    lineups = [random.choice(founders["player"], 4, replace=False) for _ in range(12)]
    teams = pd.DataFrame(
        {
            "player1": [" + ".join(lineup[:2]) for lineup in lineups],
            "player2": [" + ".join(lineup[2:]) for lineup in lineups],
        }
    )
    teams = teams.assign(
        date=pd.date_range("2004-02-25", periods=12, freq="85D"),
        event="Pairs",
        result=random.integers(2, size=12),
        format="team",
    )
    games = pd.concat([games[[*COLUMNS, "category"]], teams]).sort_values("date", kind="stable")
    awards = pd.DataFrame(
        {
            "date": ["2004-12-25", "2005-12-25", "2006-06-01"],
            "player": founders["player"][:3],
            "points": [30, 30, 12],
            "reason": "Player of the season",
        }
    )
    write("league", games=games, players=old, awards=awards)


def backgammon():
    games, players, _ = invented(
        5,
        True,
        players=60,
        years=3,
        mean=1600,
        spread=120,
        draws=0,
        formats=("swiss", "round-robin"),
        begin="2024-01-01",
    )
    number = event_number(games)
    games["list"] = np.array(["long nardy", "long nardy", "short nardy"])[number % 3]
    games["category"] = np.array(["stage", "pro-league", "stage", "cup", "pro-league", "cup", "championship"])[
        number % 7
    ]
    games["length"] = np.array([5, 7])[number % 2]
    founders = players.dropna(subset="rating")[["player", "rating"]]
    write(
        "backgammon",
        games=games[[*COLUMNS, "list", "category", "length"]],
        players=pd.concat([founders.assign(list=name) for name in ("long nardy", "short nardy")]),
    )


def capital():
    games, _, random = invented(
        6, players=16, years=1, draws=0, activity=0.8, formats=("round-robin",), begin="2026-01-01"
    )
    again = games.assign(**{side: random.integers(100, 1500, len(games)) for side in ("score1", "score2")})
    games = (
        pd.concat([games, again]).sort_index(kind="stable").rename(columns={"score1": "capital1", "score2": "capital2"})
    )
    write("capital", games=games[[*COLUMNS[:5], "capital1", "capital2"]])


def football():
    random, rows = np.random.default_rng(7), []
    teams = [
        start + end for start in ("Ald", "Bor", "Cal", "Dor", "Esk", "Fen") for end in ("avia", "land", "mark", "onia")
    ]
    strength = random.normal(0, 0.35, len(teams))
    events = [("Friendly", 20, 10), ("World Cup qualifier", 40, 25), ("Friendly", 20, 10), ("World Cup", 60, 50)]
    for number, day in enumerate(pd.date_range("2022-01-15", periods=40, freq="36D")):
        event, weight, importance = events[number % 4]
        final = event == "World Cup"
        for first, second in random.permutation(len(teams)).reshape(-1, 2):
            lead = strength[first] - strength[second] + (0 if final else 0.15)
            goals = random.poisson(1.25 * np.exp([lead, -lead]))
            shootout = random.choice([1, -1]) if final and goals[0] == goals[1] else 0
            rows.append(
                (
                    day.date(),
                    event,
                    teams[first],
                    teams[second],
                    *goals,
                    weight,
                    importance,
                    int(final),
                    int(final),
                    shootout,
                )
            )
    columns = "date event player1 player2 score1 score2 weight importance neutral knockout shootout"
    write("football", games=pd.DataFrame(rows, columns=columns.split()))


if __name__ == "__main__":
    for make in (hand, club, fide, fshr, league, backgammon, capital, football):
        make()
