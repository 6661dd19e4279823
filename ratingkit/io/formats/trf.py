"""Read FIDE's tournament report format (TRF)."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import PurePath

from ratingkit.errors import InputError
from ratingkit.history.cells import truncate
from ratingkit.history.dates import calendar_day, date_candidates
from ratingkit.history.origins import Origin, row_message
from ratingkit.io.dates import ambiguous_date_message
from ratingkit.io.pairings import MARKS, Card, Cell, tournament_table
from ratingkit.io.table import Fault, Table
from ratingkit.io.time_controls import time_control
from ratingkit.text.language import Message, first_few, msg

FIELDS = {"sex": (9, 10), "title": (10, 13), "rating": (48, 52), "fed": (53, 56), "id": (57, 68)}
FIRST_ROUND = 91
ORGANISERS = {"022": "city", "032": "federation", "102": "arbiter"}
"""The lines that FIDE requires besides the games, and the column in which each is kept."""
_ARBITERS_RESULTS = {
    ("=", "0"): {"unrated": "WL", "draw": "==", "win": "10"},
    ("0", "0"): {"unrated": "DD", "draw": "==", "win": "DD"},
}
"""For two marks that do not make one point, the two that stand in for them under each treatment."""
_CELL = re.compile(r" *(\d*) ([wb -]) (.)  ", re.IGNORECASE)
_AFTER_NAME = re.compile(r" [ \d]{4} .{3} .{11} .{10} [ \d][ \d][ \d.,][ \d] [ \d]{4}(  |$)")


def is_trf(head: str) -> bool:
    return bool(re.search(r"(?m)^001 [ \d]{3}\d |\A\s*012 ", head))


def read_trf(file: str, text: str, origin: Origin) -> Table:
    """Convert a TRF into a table of games, with the players' details in its `people`."""
    headers: dict[str, str] = {}
    cards: list[Card] = []
    faults: list[Fault] = []
    lines = re.split(r"\r\n?|\n", text)
    for row, line in enumerate(lines, 1):
        if line.startswith("001"):
            cards.append(_parse_card(file, row, line.rstrip(), faults))
        else:
            headers.setdefault(line[:3], line)
    if not cards:
        raise InputError(msg("{file} has no players: a TRF lists them on lines that begin with 001.", file=file))
    fields = {code: line[4:].strip() for code, line in headers.items()}
    by_colour = re.fullmatch(r"W(\S+)-B(\S+)", fields.get("222", ""))
    control = time_control(by_colour[1] if by_colour else fields.get("222", ""), "seconds", legacy=origin.legacy)
    event_details = {
        "event": fields.get("012") or PurePath(file).stem,
        "event_file": file,
        "time_control": control or time_control(fields.get("122", ""), "either", legacy=origin.legacy),
        **{column: fields.get(code) for code, column in ORGANISERS.items()},
    }
    rounds = max((cell.round for card in cards for cell in card.cells), default=0)
    dates = _round_dates(file, fields, headers.get("132", ""), rounds, origin.day_first)
    decided = []
    if not origin.legacy:
        event_details["format"] = "match" if _is_match(fields, cards) else None
        _add_national_ratings(cards, lines, fields.get("172", "")[:3])
        decided = _settle_arbiters_results(cards, origin.assume.get("arbiter", "unrated"))
    table = tournament_table(file, cards, event_details, faults, dates)
    if decided and "arbiter" not in origin.assume:
        remark = msg(
            "An arbiter has scored these games ½–0 or 0–0: {games}. They are not rated until you say how they count.",
            games=first_few(decided, 5),
        )
        table.note(remark)
    if by_colour and by_colour[1] != by_colour[2]:
        table.frame["unplayed"] = ["not rated" if result in ("1", "=", "0") else "" for result in table.frame["result"]]
        table.note(msg("White and Black had different times, so the games are not rated."))
    return table


def _is_match(fields: Mapping[str, str], cards: list[Card]) -> bool:
    """Whether the report is of a match between two players: its type says so, or it has only two."""
    kind = f"{fields.get('092', '')} {fields.get('192', '')}".lower()
    return len(cards) == 2 or bool(re.search("match|матч", kind) and not re.search("team|команд", kind))


def _add_national_ratings(cards: list[Card], lines: list[str], federation: str) -> None:
    """Add the ratings on the lines that begin with the code of the federation that record 172 names."""
    national = (line for line in lines if federation.isalpha() and line.startswith(federation + " "))
    ratings = {line[4:8].strip().lstrip("0"): _aligned(line.rstrip())[48:52].strip() for line in national}
    for card in cards if ratings else ():
        card.details["national_start"] = ratings.get(str(card.number), "")


def _settle_arbiters_results(cards: list[Card], treatment: str) -> list[str]:
    """Mark each game that was scored ½–0 or 0–0 as unrated, as a draw or as a win. Return the names of the pairs."""
    cells = {
        (card.number, cell.round, cell.opponent): (card, index)
        for card in cards
        for index, cell in enumerate(card.cells)
    }
    decided = []
    for (number, round_number, opponent), (card, index) in cells.items():
        if opponent in (0, number) or (opponent, round_number, number) not in cells:
            continue
        other, other_index = cells[opponent, round_number, number]
        marks = _ARBITERS_RESULTS.get((card.cells[index].mark, other.cells[other_index].mark))
        if marks:
            card.cells[index] = card.cells[index]._replace(mark=marks[treatment][0])
            other.cells[other_index] = other.cells[other_index]._replace(mark=marks[treatment][1])
            card.points = other.points = ""  # they no longer add up, and so are not checked
            decided.append(f"{card.name} – {other.name}")
    return decided


def _aligned(line: str) -> str:
    """Return a player's line with its columns in place. A program that pads names by the byte leaves it short."""
    extra_bytes = len(line[14:47].encode(errors="replace")) - len(line[14:47])
    for missing in range(extra_bytes + 1):
        padded = (line[: 47 - missing] + " " * missing + line[47 - missing :]).ljust(89)
        if _AFTER_NAME.match(padded, 47) and (not missing or len(line[14 : 47 - missing].encode()) >= 32):
            return padded
    return line


def _parse_card(file: str, row: int, line: str, faults: list[Fault]) -> Card:
    """Parse a player's line (code 001), and add its unreadable cells to `faults`."""
    if not line[4:8].strip().isdecimal() or not int(line[4:8]) or not line[14:47].strip():
        raise InputError(
            row_message(file, row, msg("a player's line needs a number and a name. Export the file again."))
        )
    line = _aligned(line)
    details = {name: line[start:end].strip() for name, (start, end) in FIELDS.items()}
    born = re.search(r"(19|20)\d\d", line[69:79])
    card = Card(
        row, int(line[4:8]), line[14:47].strip(), {**details, "birth_year": born[0] if born else ""}, line[80:84]
    )
    for round_number, start in enumerate(range(FIRST_ROUND, len(line), 10), 1):
        text = line[start : start + 10].ljust(10)
        cell = _CELL.fullmatch(text)
        if not cell or cell[3].strip().upper() not in MARKS:
            faults.append(Fault(file, [row], unreadable_cell_message(text.strip())))
        elif text.strip():
            card.cells.append(
                Cell(round_number, int(cell[1] or 0), cell[3].strip().upper(), cell[2].strip(" -").lower())
            )
    return card


def unreadable_cell_message(text: str) -> Message:
    return msg('"{text}" is not a game. Correct the cell.', text=truncate(text))


def _dates_by_order(text: str) -> dict[str, date]:
    """Return the date that a text means in each order of year, month and day that gives a valid one."""
    parts = re.findall(r"\d+", text[:30])
    if len(parts) != 3:
        plain = date_candidates(text).get("plain")
        return dict.fromkeys(("ymd", "dmy", "mdy", "ydm"), plain.date()) if plain else {}
    days = {
        order: calendar_day(*(parts[order.index(part)] for part in "ymd")) for order in ("ymd", "dmy", "mdy", "ydm")
    }
    return {order: day for order, day in days.items() if day}


def _round_dates(
    file: str, fields: dict[str, str], line: str, rounds: int, day_first: bool | None
) -> dict[int, date | None]:
    """Return each round's date, from the line of round dates (132) and the event's start (042) and end (052).

    The order of day, month and year is the one that puts the most rounds within the event, and then makes the event
    shortest. A round with no date gets the start date, or the end date if it is the last.
    """
    cells = {number: line[FIRST_ROUND + 10 * number - 11 :][:10].strip() for number in range(1, rounds + 1)}
    if len(words := line[4:].split()) == rounds:
        cells = dict(enumerate(words, 1))
    round_readings = {number: days for number, text in cells.items() if (days := _dates_by_order(text))}
    calendars = [
        {number: days[order] for number, days in round_readings.items()}
        for order in ("ymd", "dmy", "ydm", "mdy")
        if all(order in days for days in round_readings.values())
    ]
    start_text = fields.get("042") or fields.get("052", "")
    starts = _dates_by_order(start_text)
    ends = _dates_by_order(fields.get("052", "")) or _dates_by_order(start_text)
    if not starts.keys() & ends.keys():
        ends = dict.fromkeys(starts, next(iter(ends.values()))) if ends else starts
    excluded = {"mdy" if day_first or "." in start_text else "", "dmy" if day_first is False else ""}
    preferred = ("dmy", "ymd", "mdy") if "." in start_text else ("ymd", "mdy", "dmy")
    orders = [order for order in preferred if order not in excluded]
    spans = [
        (starts[order], ends[order])
        for order in orders
        if order in starts and order in ends and starts[order] <= ends[order]
    ]

    def misfit(span: tuple[date, date], calendar: dict[int, date]) -> tuple[int, int]:
        return sum(not span[0] <= day <= span[1] for day in calendar.values()), (span[1] - span[0]).days

    fits = sorted(
        ((misfit(span, calendar), span, calendar) for span in spans for calendar in calendars or [{}]),
        key=lambda fit: fit[0],
    )
    if not fits:
        known = calendars[0] if calendars else {}
        start, end = min(known.values(), default=None), max(known.values(), default=None)
    else:
        best, (start, end), known = fits[0]
        if re.search(r"\d{4}", start_text) and any(fit[0] == best and fit[1] != (start, end) for fit in fits):
            raise InputError(
                Message("{file}: {problem}", {"file": file, "problem": ambiguous_date_message(start_text)})
            )
    return {number: known.get(number, end if number == rounds else start) for number in range(1, rounds + 1)}
