"""Read FIDE's rating lists, in fixed-width text or XML, as a players table."""

import io
import re

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.io.sheets import damaged_file_error
from ratingkit.io.table import Table
from ratingkit.io.vocabulary import list_in_title
from ratingkit.text.language import msg

_TEXT_COLUMNS = {"id number": "id", "name": "player", "fed": "fed", "sex": "sex", "tit": "title", "b-day": "birth_year"}
_TEXT_COLUMNS |= {
    "code": "id",
    "country": "fed",
    "titl": "title",
    "title": "title",
    "birthday": "birth_year",
    "rtg": "rating",
}
_TEXT_COLUMNS |= {"rating": "rating", "born": "birth_year", "k": "k", "sk": "k", "rk": "rapid_k", "bk": "blitz_k"}
_TEXT_COLUMNS |= {"srtng": "rating", "rrtng": "rapid_rating", "brtng": "blitz_rating"}
_XML_COLUMNS = {"fideid": "id", "name": "player", "country": "fed", "birthday": "birth_year"}
_XML_COLUMNS |= {
    name: name for name in ("sex", "title", "rating", "k", "rapid_rating", "rapid_k", "blitz_rating", "blitz_k")
}


def is_fide_list(head: str) -> bool:
    return bool(re.match(r"(?i)\s*(ID[ _]?Number|CODE) +Name  ", head)) or "<playerslist" in head[:500]


def read_fide_list(file: str, text: str) -> Table:
    """Return a players table with a row for each rating that a player has, and one row for an unrated player."""
    frame = _parse_xml(file, text) if "<playerslist" in text[:500] else _parse_text(text)
    if not {"player", "rating"} <= set(frame.columns):
        raise InputError(msg("{file} is not a FIDE rating list: it has no names or no ratings.", file=file))
    frame = frame.fillna("")
    file_list = list_in_title(file)
    prefixes = {"standard": "", "rapid": "rapid_", "blitz": "blitz_"} if "rapid_rating" in frame else {file_list: ""}
    people = frame[[name for name in frame.columns if not name.endswith(("rating", "k"))]]
    parts = []
    for name, prefix in prefixes.items():
        if prefix + "rating" in frame:
            part = people.assign(list=name, rating=frame[prefix + "rating"], k=frame.get(prefix + "k", ""))
            parts.append(part[part["rating"].str.strip("0") != ""])
    rated = pd.concat(parts)
    table = Table("players", file, pd.concat([rated, people.drop(rated.index)]).sort_index(kind="stable"))
    duplicate_ids = frame["id"][frame["id"].duplicated() & (frame["id"] != "")] if "id" in frame else pd.Series()
    for row, player_id in duplicate_ids.iloc[:1000].items():
        table.refuse(table.frame.index == row, msg("the ID {id} is listed twice. Keep one row.", id=player_id))
    return table


def _parse_text(text: str) -> pd.DataFrame:
    """Parse a fixed-width list, whose columns start where its headers do. The index is the line number."""
    lines = pd.Series(text.splitlines(), dtype="str")
    lines.index += 1
    lines = lines[lines.str.strip() != ""]
    headers = list(re.finditer(r"(?i)ID[ _]?Number|Titl(?=Fed)|Games(?=Born)|\S+", lines.iloc[0]))
    starts = [0, *(header.start() for header in headers[1:])]
    lines = lines.iloc[1:]
    columns = {}
    for header, start, end in zip(headers, starts, [*starts[1:], None], strict=True):
        word = re.sub("id[ _]?number", "id number", header[0].lower())
        if word == "otit" and end:  # many titles run on past their column, and push the rest of the line along
            long = lines[lines.str.slice(end - 1, end) != " "]
            lines.loc[long.index] = long.str.slice(0, end) + long.str.slice(end).str.replace(
                "^[A-Za-z,]+", "", regex=True
            )
        elif name := "rating" if re.fullmatch(r"[a-z]{3,4}\d\d?", word) else _TEXT_COLUMNS.get(word):
            columns[name] = lines.str.slice(start, end).str.strip()
        if word == "birthday":  # old lists give the year in two figures, which does not say the century
            columns["birth_year"] = columns["birth_year"].str.extract(r"(\d{4})", expand=False)
    return pd.DataFrame(columns)


def _parse_xml(file: str, text: str) -> pd.DataFrame:
    """Return a row of text cells for each <player> element, indexed by its line, or the next free number."""
    from lxml import etree

    players: dict[int, dict[str, str]] = {}
    source = io.BytesIO(text.lstrip().encode(errors="replace"))
    try:
        for _, player in etree.iterparse(source, tag="player", encoding="utf-8", resolve_entities=False):
            row = max(player.sourceline, next(reversed(players), 0) + 1)
            players[row] = {_XML_COLUMNS[field.tag]: field.text for field in player if field.tag in _XML_COLUMNS}
            player.clear()
    except etree.LxmlError:
        raise damaged_file_error(file) from None
    return pd.DataFrame(list(players.values()), index=list(players), dtype="str")
