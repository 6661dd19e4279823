"""Write one event in FIDE's tournament report format (TRF), 2016 version."""

import logging
import re
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.cells import Positions
from ratingkit.history.events import codes_of, round_order
from ratingkit.history.model import History
from ratingkit.history.outcomes import BYE, DOUBLE_FORFEIT, FORFEIT, NOT_RATED, PLAYED
from ratingkit.history.vocabulary import lookup_key
from ratingkit.io.formats.trf import FIRST_ROUND, ORGANISERS
from ratingkit.text.language import msg

_MARKS = {
    PLAYED: "0=1",
    FORFEIT: "--+",
    DOUBLE_FORFEIT: "---",
    BYE: "ZHU",
    NOT_RATED: "LDW",
}
_COLUMN_SYNONYMS = {
    "city": {"city", "town", "site", "place", "venue", "location", "город", "местопроведения"},
    "federation": {"federation", "fed", "country", "федерация", "страна"},
    "arbiter": {"arbiter", "chiefarbiter", "судья", "главныйсудья", "арбитр"},
}
_SEXES = {**dict.fromkeys("mм", "m"), **dict.fromkeys("wfж", "w")}


def trf_text(history: History) -> str:
    """Return a history of one event as the text of a TRF."""
    games, people = history.games, history.people
    if len(history.events.table) != 1 or history.teams or "match_score" in games or len(people) > 9999:
        raise InputError(
            msg("A TRF holds one event of single games among up to 9,999 players. Give one such event, or write CSV.")
        )
    rounds = _rounds(history)
    cells = np.full((len(people), rounds.max()), "", object)
    points, ratings = np.zeros(len(people)), np.zeros(len(people))
    sides = codes_of(games, "player1"), codes_of(games, "player2")
    for side, colour in enumerate("wb"):
        scores = 1 - games["result"] if side else games["result"]
        printed = games.get(f"rating{side + 1}", scores * np.nan)
        for row, (player, opponent, score, rating) in enumerate(
            zip(sides[side], sides[1 - side], scores, printed, strict=True)
        ):
            if player < 0:
                continue
            if cells[player, rounds[row] - 1]:
                history.refuse(np.bincount([row]), msg("in a TRF a player has one game a round. Number the rounds so."))
            mark = _MARKS[history.outcomes[row]][int(2 * score)]
            cells[player, rounds[row] - 1] = f"{opponent + 1:4} {colour} {mark}" if opponent >= 0 else f"0000 - {mark}"
            points[player] += score * (mark != "-")
            ratings[player] = ratings[player] or np.nan_to_num(rating)
    if "rating" in history.listed:
        listed = history.listed.dropna(subset="rating")
        listed_players = listed["player"].cat.codes.to_numpy()
        ratings[listed_players] = np.where(ratings[listed_players] > 0, ratings[listed_players], listed["rating"])
    places = pd.Series(points).rank(ascending=False, method="first").astype(int)
    lines = [
        _player_line(number, person, ratings[number], points[number], places[number])
        + "".join(f"  {cell:8}" for cell in cells[number])
        for number, person in enumerate(people.to_dict("records"))
    ]
    return "".join(line + "\r\n" for line in (*_headers(history, rounds, int((ratings > 0).sum())), *lines))


def _rounds(history: History) -> Positions:
    """Return each game's round, numbered from 1.

    If a game has no round, every game goes into the first round in which both its players are free.
    """
    codes = history.rounds
    if (codes > 0).all() and codes.max() <= 1000:
        return codes
    if codes.all():
        return np.unique([round_order(int(code)) for code in codes], return_inverse=True)[1] + 1
    busy: set[tuple[int, int]] = set()
    rounds = []
    for pair in zip(codes_of(history.games, "player1"), codes_of(history.games, "player2"), strict=True):
        free = 1
        while any((player, free) in busy for player in pair):
            free += 1
        busy |= {(player, free) for player in pair if player >= 0}
        rounds.append(free)
    return np.array(rounds)


def _player_line(number: int, person: Mapping[Hashable, object], rating: float, points: float, place: int) -> str:
    """Format a player's line (code 001) up to the results of the rounds."""
    text = {name: "" if pd.isna(value) else str(value) for name, value in person.items()}
    name, player_id = text["player"].removesuffix(f" ({text.get('id')})"), text.get("id", "")
    if len(name) > 33 or len(player_id) > 11 or not 0 <= rating < 9999.5 or points > 99.5:
        problem = msg(
            "A TRF file has room for a name of 33 letters, an ID of 11 and a rating of 4 digits. "
            'Shorten those of "{name}".',
            name=name,
        )
        raise InputError(problem)
    sex = next((text[name] for name in text if lookup_key(str(name)) in ("sex", "gender", "пол")), "")
    born = f"{text['birth_year'][:4]}/00/00" if text.get("birth_year") else ""
    return (
        f"001 {number + 1:4} {_SEXES.get(sex[:1].lower(), ' ')}{text.get('title', ''):>3.3} "
        f"{name:33} {round(rating) or '':>4} "
        f"{text.get('fed', ''):3.3} {player_id:>11} {born:10} {points:4.1f} {place:4}"
    )


def _organisers(games: pd.DataFrame) -> dict[str, str]:
    """Return the city, federation and chief arbiter by TRF line code, and log a warning if one is missing."""
    fields = {}
    for code, column in ORGANISERS.items():
        candidates = (games[name].dropna() for name in games.columns if lookup_key(name) in _COLUMN_SYNONYMS[column])
        fields[code] = next((str(values.iloc[0]) for values in candidates if len(values)), "")
    if not all(fields.values()):
        logging.getLogger("ratingkit").warning(
            msg("FIDE needs a TRF's city, federation and chief arbiter. Give them as columns of the events table.")
        )
    return fields


def _headers(history: History, rounds: Positions, rated: int) -> list[str]:
    """Return the lines that describe the event, which precede the players' lines."""
    games = history.games
    first = {name: games[name].dropna().iloc[:1].tolist() for name in ("event", "time_control") if name in games}
    fields = {"012": (first["event"] or [""])[0], "062": len(history.people), "072": rated, **_organisers(games)}
    if history.dated:
        fields |= {"042": f"{games['date'].min():%Y/%m/%d}", "052": f"{games['date'].max():%Y/%m/%d}"}
    lines = [f"{code} {' '.join(str(text).split())}" for code, text in sorted(fields.items())]
    lines += [
        "122 " + re.sub(r"^([\d.]+)(?: min)?\+([\d.]+)$", r"\1 min + \2 sec", text)
        for text in first.get("time_control", ())
    ]
    if history.dated:
        days = (
            games["date"]
            .groupby(rounds)
            .min()
            .dt.strftime("%y/%m/%d")
            .reindex(range(1, rounds.max() + 1), fill_value="")
        )
        lines.append("132".ljust(FIRST_ROUND) + "  ".join(f"{day:8}" for day in days))
    return lines
