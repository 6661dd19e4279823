"""The words by which readers recognise tables, headers, totals and byes, in English and Russian."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.history.vocabulary import CHESS, COLUMNS, lookup_key, spellings
from ratingkit.kernel import Flags
from ratingkit.text.language import msg

_BYE_NAME = re.compile(
    r"[-–—−]+|[-(\[<* ]*(?:(?:(?:half|full|zero|[01½]|1/2|0[.,]5)[- ]?(?:point|pt)?|requested|pairing.allocated)[- ]*)?"
    r"(?:bye|(?:not |un)paired|no opponent|withdrawn|spielfrei|freilos|exempt|свободен|свободна|свободно|пропуск|бот"
    r"|выходной|без пары|без соперника|нет соперника|нет пары|пропуск тура)[-()\[\]>*/.,\d½ ]*"
)
_STORED_BYE_NAMES = {"bye", "свободен", "свободна", "пропуск", "бот", "spielfrei", "not paired", "выходной", "без пары"}
_STORED_BYE_NAMES |= set("-–—−")
_TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub)?totals?|average|итого|всего|средн(?:ий|ее|яя))"
    r"(?:[\W\d]*$|\W+(?:парти|игр|участ|сыгран|рейт|очк|за\b|по\b|game|match|player|rating|point|for\b|of\b))"
)
_CAPTION = re.compile(
    r"(?i)(?:(?:тур|round|раунд)\W*\d+|\d+[-й ]*тур)(?:\W.*)?$"
    r"|(?:гл(?:авный|\.) ?|chief )?(?:судья|секретарь|arbiter)\b"
)
TABLES = spellings(
    {
        "games": "results партии игры результаты",
        "players": "игроки участники",
        "awards": "награды призы",
        "events": "tournaments турниры соревнования",
    }
)
_AROUND_STATUS = re.compile(
    r"(?i)\b(won|wins?|lost|loss|by|white|black|home|away|opponent|по|за|из-за|белых|ч[её]рных|соперника)\b"
    r"|^(победа|поражение)\b"
)
"""The words that may stand around a status without changing it, as in "won by walkover"."""
_STATUSES = spellings(
    {
        "forfeit": "forfeited walkover wo ff noshow dq disqualified default unplayed notplayed "
        "неявка неявке неявки неявку тех техническое техпобеда техническоепоражение техническаяпобеда техпоражение",
        "unrated": "notrated nonrated casual cancelled canceled void annulled нерейтинговая безрейтинга безобсчета "
        "внезачета отменена отменен аннулирована аннулирован",
        "tied": "tie draw drawn ничья",
        "rated": "рейтинговая",
    }
)
_NAME_PARTS = ({"фамилия", "surname", "lastname"}, {"имя", "name", "firstname"}, {"отчество"})
_NAME = re.compile(r"фи|(фио|фамилия|участни[кц]|спортсмен)\D*")
_RATING = re.compile(r"рейт|rating|rtg|^elo$|^эло$")
_NOT_STARTING_RATING = re.compile(r"после|нов|итог|измен|средн|соперн|new|after|change|perf|avg|average|opp")


def name_columns(cells: Sequence[str]) -> list[int]:
    """Return the positions of a person's name in a header: one column, or the surname and then the other parts."""
    words = [lookup_key(cell[:80]) for cell in cells]
    parts = [
        next((index for index, word in enumerate(words) if word in part_headers), None) for part_headers in _NAME_PARTS
    ]
    if parts[0] is not None:
        return [index for index in parts if index is not None]
    named = (
        index for index, word in enumerate(words) if COLUMNS["players"].get(word) == "player" or _NAME.fullmatch(word)
    )
    return list(islice(named, 1))


def without_teams(cells: Sequence[str]) -> list[str]:
    """Return a header with its column of teams blanked, if it has a column of people's names too."""
    others = ["" if lookup_key(cell[:80]) in ("team", "команда") else cell for cell in cells]
    return others if name_columns(others) else list(cells)


def rating_columns(cells: Sequence[str]) -> list[int]:
    """Return the positions of the rating columns in a header, ignoring ratings after the event."""
    words = [lookup_key(cell[:80]) for cell in cells]
    return [index for index, word in enumerate(words) if _RATING.search(word) and not _NOT_STARTING_RATING.search(word)]


def bye_name_mask(names: "pd.Index[str]", *, stored: bool = False) -> Flags:
    """Return a mask of the names that mean "no opponent". A name that an approval stored as a player stays one."""
    pattern = "|".join(_STORED_BYE_NAMES) if stored else _BYE_NAME.pattern
    return np.asarray(
        pc.match_substring_regex(pc.utf8_lower(pa.array(names, pa.large_string())), f"^(?:{pattern})$"), bool
    )


def is_bye_name(name: str) -> bool:
    """Whether a name means "no opponent", as "bye" does."""
    return bool(_BYE_NAME.fullmatch(name.lower()))


def is_total(text: str) -> bool:
    """Whether a text labels a row of totals or averages."""
    return bool(_TOTAL.match(text))


def is_caption(text: str) -> bool:
    """Whether a text heads a round's games, or is an official's signature."""
    return bool(_CAPTION.match(text))


def list_in_title(title: str) -> str:
    """Return the chess list (standard, rapid or blitz) that a title mentions, or ""."""
    match = re.search(r"(?i)(standard|classic|классик|классич)|(rapid|рапид|быстр)|(blitz|блиц)", title)
    return CHESS[match.lastindex - 1] if match and match.lastindex else ""


def parse_status(text: str) -> str:
    """Return the role that a word such as "walkover" stands for: forfeit, unrated, tied or rated. Otherwise ""."""
    return _STATUSES.get(lookup_key(_AROUND_STATUS.sub("", text[:80])), "")


def is_tick(text: str) -> bool:
    """Whether a cell is a tick or a cross."""
    return text.lower() in ("x", "х", "+", "v", "✓", "✔")


def parse_flag(text: str) -> bool:
    """Parse a yes-or-no cell."""
    if lookup_key(text) in ("1", "10", "true", "t", "yes", "y", "да", "истина"):
        return True
    if lookup_key(text) in ("0", "00", "false", "f", "no", "n", "нет", "ложь"):
        return False
    raise UnreadableCell(msg('"{text}" is neither yes nor no. Write 1 or 0.', text=truncate(text)))


def player_id(text: str) -> str | None:
    """Normalise an id: drop a ".0" that a spreadsheet added, and return None for a placeholder such as 0."""
    if text.strip("0") in ("", "-", "?"):
        return None
    return text if text.isdecimal() else re.sub(r"^(\d+)[.,]0+$", r"\1", text)
