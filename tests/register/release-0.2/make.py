"""Made the registers beside this file. It has to be run with ratingkit 0.2.0 (commit bd49675).

All players are invented. Each register holds something that a later release computes or stores differently.
"""

import json
from pathlib import Path

import ratingkit as rk
from ratingkit.history import Upload
from ratingkit.rules import read_rules

HERE = Path(__file__).parent
HEADER = "date,event,white,black,result"
FLAT = rk.load_rules("elo").amend(expectation=[[0, 50]])
LABELLED = 'format = 2\nbase = "formula"\n[game.bonus]\nvalue = "20"\nlabel = "Bonus"\n[game.change]\n'
LABELLED += 'value = "20 * (score - 0.5) + bonus"\n'
ARITHMETIC = """
format = 2
base = "formula"
title = "Thresholds"
[set]
period = "event"
[values]
min_games = 2
[game]
change = "IF(date >= '01.05.26', 1, 0)"
[period]
bonus = "IF(SUM(0.1) > 0.3, 10, 0)"
root = "SOLVE(1600 - x, 0, 2000)"
new_rating = "rating + SUM(change) + bonus + root / 1000 + min_games * 100"
"""


def file(name, *rows, header=HEADER):
    return Upload(name, "\n".join([header, *rows, ""]).encode())


def started(name, book, *files):
    register = rk.Register(HERE / name)
    register.adopt(book, "Decision 1")
    for upload in files:
        register.add(upload)
    return register


def dated_start():
    players = file("players.csv", "Orlova,2010", "Sokolov,1990", header="player,birth_year")
    games = file("games.csv", "2023-06-01,Cup,Sokolov,Lebedev,1-0", "2025-03-14,Open,Orlova,Sokolov,1-0")
    register = started("dated-start", FLAT.amend("2024-01-01", start=1200), players, games)
    register.save_proposal(register.rules.amend("2025-06-01", k=30).titled("Faster"))
    register.approve("Commission", decision="2")


def proposed_start():
    players = file("players.csv", "Orlova,2010", header="player,birth_year")
    register = started("proposed-start", FLAT, players, file("games.csv", "2025-03-14,Open,Orlova,Sokolov,1-0"))
    proposal = register.save_proposal(FLAT.amend("2024-01-01", start=1200))
    register.approve_paper(register.draft_of(rk.compare(register.history, FLAT, proposal.book)), "Board")
    register.approve("Commission")


def added_again():
    register = started("added-again", FLAT, games := file("march.csv", "2026-03-14,Cup,Orlova,Sokolov,1-0"))
    register.correct("Orlova", "Sokolov", result="0-1", reason="Appeal 3")
    register.remove("march.csv")
    register.add(games)
    register.approve("Commission")


def voided():
    rows = "2026-03-14,Cup,Orlova,Sokolov,1-0,2200,", "2026-03-15,Cup,Orlova,Lebedev,1-0,,"
    register = started("voided", FLAT, file("march.csv", *rows, header=HEADER + ",rating1,rating2"))
    register.correct("Orlova", "Sokolov", on="2026-03-14", result=None, reason="Appeal 3")
    register.approve("Commission", decision="2")


def sorted_by_hand():
    rows = "2026-03-14,Cup,Orlova,Lebedev,1-0", "2026-03-21,Cup,Orlova,Sokolov,1-0"
    register = started("sorted-by-hand", FLAT, file("march.csv", *rows))
    register.correct("Orlova", "Lebedev", on="2026-03-14", result="0-1", reason="Appeal 3")
    (register.folder / "march.csv").write_bytes(file("", *rows[::-1]).content)
    register.approve("Commission", decision="2")


def arithmetic():
    book = read_rules(ARITHMETIC.encode(), "rule.toml").amend("2026-01-01", min_games=3)
    book = book.adjust("Decay", "-IFBLANK(idle, 0)", every="month")
    games = file("march.csv", *(f"2026-03-14,Cup,Orlova,{name},1-0" for name in ("Sokolov", "Lebedev", "Galkin")))
    started("arithmetic", book, games).approve("Commission", decision="2")


def line_order():
    book, game = read_rules(LABELLED.encode(), "rule.toml"), "2026-03-14,Cup,Orlova,Sokolov,1-0"
    started("order-stuck", book, file("march.csv", game))
    with_column = file("march.csv", game + ",90", header=HEADER + ",bonus")
    started("order-unapproved", book, with_column)
    started("order-approved", book, with_column).approve("Commission", decision="2")


def shipped_books():
    rows = (f"2026-03-14,Open,Orlova,P{n},1-0" for n in range(5))
    players = file("players.csv", "Orlova,1500", *(f"P{n},1500" for n in range(5)), header="player,rating")
    started("us-chess", "us-chess", players, file("march.csv", *rows)).approve("Commission", decision="2")
    match = file(
        "march.csv", "2026-03-14,Gulf Cup,North,South,1,0,1", header="date,event,home,away,score1,score2,neutral"
    )
    started("world-football", rk.load_rules("world-football").amend(home=50), match).approve("Commission")
    game = file(
        "march.csv", "2026-03-14,Orlova,Sokolov,0,1,4,1", header="date,black,white,score1,score2,handicap,black_side"
    )
    started("european-go", "european-go", game).approve("Commission")


def mistyped_year():
    register = started("mistyped-year", FLAT, file("march.csv", "2026-03-14,Cup,Orlova,Sokolov,1-0"))
    register.approve("Commission", decision="2")
    register.add(file("april.csv", "2026-04-11,Open,Orlova,Sokolov,1-0"))
    register.approve("Commission", "30.04.2062", decision="3")


def misread():
    register = started(
        "misread",
        FLAT,
        file("march.csv", "2026-03-01,Cup,Orlova,Sokolov,1-0"),
        file("black-first.csv", "2026-03-02,Ann,Bob,40-24", header="date,black,white,score"),
        file("flags.csv", "2026-03-03,Cy,Dan,1-0,no", header="date,white,black,result,rated"),
        file("both-sides.csv", "2026-03-04,Eve,Fay,1", "2026-03-04,Fay,Eve,0", header="date,player,opponent,result"),
    )
    sets = file("skipped.csv", "2026-03-05,Open,Gus,Hal,6-4 6-3", "2026-03-05,Open,Ivy,Joy,1-0")
    register.add(sets, skip_bad_rows=True)
    register.approve("Commission")


def winners():
    book = FLAT.amend(expectation=[[0, 50], [100, 75]], advantage=100)
    games = file("march.csv", "2026-03-14,Orlova,Sokolov", header="date,winner,loser")
    started("winners", book, games).approve("Commission")


def figures(folder):
    try:
        return rk.Register(folder).run().ratings.set_index("player")["rating"].to_dict()
    except rk.InputError:
        return None


if __name__ == "__main__":
    for make in (dated_start, proposed_start, added_again, voided, sorted_by_hand):
        make()
    for make in (arithmetic, line_order, shipped_books, mistyped_year, misread, winners):
        make()
    lists = {folder.name: figures(folder) for folder in sorted(HERE.iterdir()) if folder.is_dir()}
    (HERE / "lists.json").write_text(json.dumps(lists, indent=1) + "\n")
