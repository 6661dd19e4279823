"""FIDE's tournament report, read."""

import re
from datetime import date
from pathlib import PurePath

from ratingkit.errors import InputError
from ratingkit.history.cells import short
from ratingkit.history.dates import calendar_day, readings
from ratingkit.history.origins import in_row
from ratingkit.io.dates import unsettled
from ratingkit.io.pairings import MARKS, Card, Cell, tournament
from ratingkit.io.table import Fault, Table
from ratingkit.io.time_controls import time_control
from ratingkit.text.language import Message, msg

FIELDS = {"sex": (9, 10), "title": (10, 13), "rating": (48, 52), "fed": (53, 56), "id": (57, 68)}
FIRST_ROUND = 91
ORGANISERS = {"022": "city", "032": "federation", "102": "arbiter"}
"""The lines that FIDE requires besides the games, and the column in which each is kept."""
_CELL = re.compile(r" *(\d*) ([wb -]) (.)  ", re.IGNORECASE)
_AFTER_NAME = re.compile(r" [ \d]{4} .{3} .{11} .{10} [ \d][ \d][ \d.,][ \d] [ \d]{4}(  |$)")


def is_trf(head: str) -> bool:
    return bool(re.search(r"(?m)^001 [ \d]{3}\d |\A\s*012 ", head))


def read_trf(file: str, text: str, day_first: bool | None) -> Table:
    headers: dict[str, str] = {}
    cards: list[Card] = []
    faults: list[Fault] = []
    for row, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.startswith("001"):
            cards.append(_card(file, row, line.rstrip(), faults))
        else:
            headers.setdefault(line[:3], line)
    if not cards:
        raise InputError(msg("{file} has no players: a TRF lists them on lines that begin with 001.", file=file))
    field = {code: line[4:].strip() for code, line in headers.items()}
    by_colour = re.fullmatch(r"W(\S+)-B(\S+)", field.get("222", ""))
    control = time_control(by_colour[1] if by_colour else field.get("222", ""), "seconds")
    of_event = {
        "event": field.get("012") or PurePath(file).stem,
        "event_file": file,
        "time_control": control or time_control(field.get("122", ""), "either"),
        **{column: field.get(code) for code, column in ORGANISERS.items()},
    }
    rounds = max((cell.turn for card in cards for cell in card.cells), default=0)
    dates = _round_dates(file, field, headers.get("132", ""), rounds, day_first)
    table = tournament(file, cards, of_event, faults, dates)
    if by_colour and by_colour[1] != by_colour[2]:
        table.frame["unplayed"] = ["not rated" if own in ("1", "=", "0") else "" for own in table.frame["result"]]
        table.note(msg("White and Black had different times, so the games are not rated."))
    return table


def _card(file: str, row: int, line: str, faults: list[Fault]) -> Card:
    if not line[4:8].strip().isdecimal() or not int(line[4:8]) or not line[14:47].strip():
        raise InputError(in_row(file, row, msg("a player's line needs a number and a name. Export the file again.")))
    # A program that pads names by the byte leaves a line with accents short of its columns.
    wide = len(line[14:47].encode(errors="replace")) - len(line[14:47])
    for missing in range(wide + 1):
        padded = (line[: 47 - missing] + " " * missing + line[47 - missing :]).ljust(89)
        if _AFTER_NAME.match(padded, 47) and (not missing or len(line[14 : 47 - missing].encode()) >= 32):
            line = padded
            break
    details = {name: line[start:end].strip() for name, (start, end) in FIELDS.items()}
    born = re.search(r"(19|20)\d\d", line[69:79])
    card = Card(
        row, int(line[4:8]), line[14:47].strip(), {**details, "birth_year": born[0] if born else ""}, line[80:84]
    )
    for turn, start in enumerate(range(FIRST_ROUND, len(line), 10), 1):
        text = line[start : start + 10].ljust(10)
        cell = _CELL.fullmatch(text)
        if not cell or cell[3].strip().upper() not in MARKS:
            faults.append(Fault(file, [row], unreadable_cell(text.strip())))
        elif text.strip():
            card.cells.append(Cell(turn, int(cell[1] or 0), cell[3].strip().upper(), cell[2].strip(" -").lower()))
    return card


def unreadable_cell(text: str) -> Message:
    return msg('"{text}" is not a game. Correct the cell.', text=short(text))


def _in_orders(text: str) -> dict[str, date]:
    """The day that a text is, in each order of year, month and day that can be meant."""
    parts = re.findall(r"\d+", text[:30])
    if len(parts) != 3:
        plain = readings(text).get("plain")
        return dict.fromkeys(("ymd", "dmy", "mdy", "ydm"), plain.date()) if plain else {}
    days = {
        order: calendar_day(*(parts[order.index(part)] for part in "ymd")) for order in ("ymd", "dmy", "mdy", "ydm")
    }
    return {order: day for order, day in days.items() if day}


def _round_dates(
    file: str, field: dict[str, str], line: str, rounds: int, day_first: bool | None
) -> dict[int, date | None]:
    cells = {turn: line[FIRST_ROUND + 10 * turn - 11 :][:10].strip() for turn in range(1, rounds + 1)}
    if len(words := line[4:].split()) == rounds:
        cells = dict(enumerate(words, 1))
    written = {turn: days for turn, text in cells.items() if (days := _in_orders(text))}
    calendars = [
        {turn: days[order] for turn, days in written.items()}
        for order in ("ymd", "dmy", "ydm", "mdy")
        if all(order in days for days in written.values())
    ]
    given = field.get("042") or field.get("052", "")
    starts, ends = _in_orders(given), _in_orders(field.get("052", "")) or _in_orders(given)
    if not starts.keys() & ends.keys():
        ends = dict.fromkeys(starts, next(iter(ends.values()))) if ends else starts
    unwanted = {"ydm", "mdy" if day_first or "." in given else "", "dmy" if day_first is False else ""}
    orders = [order for order in ("dmy", "ymd", "mdy")[:: 1 if "." in given else -1] if order not in unwanted]
    orders.sort(key=lambda order: order != "ymd" or "." in given)
    spans = [(starts[o], ends[o]) for o in orders if o in starts and o in ends and starts[o] <= ends[o]]

    def misfit(span: tuple[date, date], calendar: dict[int, date]) -> tuple[int, int]:
        return sum(not span[0] <= day <= span[1] for day in calendar.values()), (span[1] - span[0]).days

    fits = sorted(((misfit(s, c), s, c) for s in spans for c in calendars or [{}]), key=lambda fit: fit[0])
    if not fits:
        known = calendars[0] if calendars else {}
        start, end = min(known.values(), default=None), max(known.values(), default=None)
    else:
        best, (start, end), known = fits[0]
        if re.search(r"\d{4}", given) and any(fit[0] == best and fit[1] != (start, end) for fit in fits):
            raise InputError(Message("{file}: {problem}", {"file": file, "problem": unsettled(given)}))
    return {turn: known.get(turn, end if turn == rounds else start) for turn in range(1, rounds + 1)}
