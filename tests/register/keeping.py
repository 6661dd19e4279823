"""Invented results for the register's tests. Under FLAT every game is worth ±10, so figures can be worked by eye."""

import re
from html import unescape
from pathlib import Path

import ratingkit as rk
from ratingkit.history import Upload

HEADER = "date,event,white,black,result\n"
INPUTS = Path(__file__).with_name("inputs")
ELO = rk.load_rules("elo")
FLAT = ELO.amend(expectation=[[0, 50]])


def file(name, *rows, header=HEADER):
    return Upload(name, (header + "\n".join(rows) + "\n").encode())


MARCH = file("march.csv", "2026-03-14,Cup,Orlova,Sokolov,1-0", "2026-03-21,Cup,Lebedev,Chizhova,1-0")
APRIL = file("april.csv", "2026-04-11,Open,Orlova,Lebedev,1-0")


def figures(register, on=None):
    """Each player's previous, correction, change and rating."""
    return {row[1]: tuple(row[2:]) for row in register.changes(on).itertuples(index=False)}


def ratings(register):
    return {player: row[-1] for player, row in figures(register).items()}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def page(result, folder, **options):
    """A report's text."""
    html = rk.report(result, folder / "report.html", **options).read_text("utf-8")
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())
