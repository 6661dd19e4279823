"""FIDE's rating lists, in fixed-width text or XML, as a players table."""

import io
import re
from typing import Any

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.history.sheets import damaged
from ratingkit.history.table import Table
from ratingkit.text.language import msg

_TEXT = {"id number": "id", "name": "player", "fed": "fed", "sex": "sex", "tit": "title", "b-day": "birth_year"}
_TEXT |= {"born": "birth_year", "k": "k", "sk": "k", "rk": "rapid_k", "bk": "blitz_k"}
_TEXT |= {"srtng": "rating", "rrtng": "rapid_rating", "brtng": "blitz_rating"}
_XML = {"fideid": "id", "name": "player", "country": "fed", "birthday": "birth_year"}
_XML |= {name: name for name in ("sex", "title", "rating", "k", "rapid_rating", "rapid_k", "blitz_rating", "blitz_k")}


def is_fide_list(head: str) -> bool:
    return bool(re.match(r"(?i)\s*ID[ _]Number +Name  ", head)) or "<playerslist" in head[:500]


def read_fide_list(file: str, text: str) -> Table:
    frame = _from_xml(file, text) if "<playerslist" in text[:500] else _from_text(text)
    if not {"player", "rating"} <= set(frame.columns):
        raise InputError(msg("{file} is not one of FIDE's lists: it has no names or no ratings.", file=file))
    frame = frame.fillna("")
    named = next((name for name in ("standard", "rapid", "blitz") if name in file.lower()), "")
    prefixes = {"standard": "", "rapid": "rapid_", "blitz": "blitz_"} if "rapid_rating" in frame else {named: ""}
    people = frame[[name for name in frame.columns if not name.endswith(("rating", "k"))]]
    parts = []
    for name, prefix in prefixes.items():
        if prefix + "rating" in frame:
            part = people.assign(list=name, rating=frame[prefix + "rating"], k=frame.get(prefix + "k", ""))
            parts.append(part[part["rating"].str.strip("0") != ""])
    rated = pd.concat(parts)
    return Table("players", file, pd.concat([rated, people.drop(rated.index)]).sort_index(kind="stable"))


def _from_text(text: str) -> pd.DataFrame:
    lines = pd.Series(text.splitlines(), dtype="str")
    lines.index += 1
    lines = lines[lines.str.strip() != ""]
    headers = list(re.finditer(r"(?i)ID[ _]Number|\S+", lines.iloc[0]))
    columns = {}
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), None], strict=True):
        word = header[0].lower().replace("_", " ")
        if name := "rating" if re.fullmatch(r"[a-z]{3}\d\d", word) else _TEXT.get(word):
            columns[name] = lines.iloc[1:].str.slice(header.start(), end).str.strip()
    return pd.DataFrame(columns)


def _from_xml(file: str, text: str) -> pd.DataFrame:
    from lxml import etree

    players: dict[int, dict[str, Any]] = {}
    source = io.BytesIO(text.lstrip().encode(errors="replace"))
    try:
        for _, player in etree.iterparse(source, tag="player", encoding="utf-8", resolve_entities=False):
            row = max(player.sourceline, next(reversed(players), 0) + 1)
            players[row] = {_XML[field.tag]: field.text for field in player if field.tag in _XML}
            player.clear()
    except etree.LxmlError:
        raise damaged(file) from None
    return pd.DataFrame(list(players.values()), index=list(players), dtype="str")
