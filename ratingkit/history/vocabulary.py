"""The accepted English and Russian names of columns, lists, formats and rounds."""

import re
import unicodedata
from functools import lru_cache

from ratingkit.errors import suggestion
from ratingkit.history.cells import UnreadableCell, truncate
from ratingkit.text.language import msg

FORMATS = ("duel", "match", "swiss", "round-robin", "knockout", "team")
CHESS = ("standard", "rapid", "blitz")
FINAL = -1
"""Named rounds count back from the final: a semi-final is −2."""


@lru_cache(4096)
def lookup_key(text: str) -> str:
    """Return the lookup key of a word: without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text).casefold().replace("ё", "е"))


def spellings(names: dict[str, str]) -> dict[str, str]:
    """Map the lookup key of each name, and of each of its space-separated synonyms, to the name."""
    return {lookup_key(word): name for name, words in names.items() for word in (name, *words.split())}


def side_columns(name: str, words: str) -> dict[str, str]:
    """Return the spellings of columns `name1` and `name2`, from patterns in which # stands for the side."""
    sides = (("1", "a", "white", "home", "белых"), ("2", "b", "black", "away", "черных"))
    return {
        name + marks[0]: " ".join(word.replace("#", mark) for word in words.split() for mark in marks)
        for marks in sides
    }


BLACK_PLAYER = "black_player"
"""The column that reading adds where a handicap depends on the colour: 2, since Black is the second player."""
NATIONAL_STARTS = ("national_start1", "national_start2")
"""The columns for the national ratings that a TRF prints beside FIDE's."""
_EVENT_COLUMNS = {
    "date": "дата датаигры датапартии датаматча gamedate matchdate datetime",
    "event": "tournament турнир соревнование eventname tournamentname названиетурнира",
    "list": "видигры список дисциплина ratinglist",
    "format": "система формат system",
    "category": "категория",
    "time_control": "контроль контрольвремени",
    "reported": "отчет датаотчета",
}
_PLAYER = "name игрок фио участник имя фамилияимя фамилияимяотчество playername fullname team команда"
_PLAYERS = side_columns("player", "player# team# #team #player #name name# игрок# участник# команда# фио#")
COLUMNS = {
    "games": spellings(
        {
            "player1": _PLAYERS["player1"] + " white home белые хозяева первыйигрок",
            "player2": _PLAYERS["player2"] + " black away черные гости второйигрок opponent соперник",
            "winner": "победитель winnername",
            "loser": "проигравший losername",
            "result": "result1 результат res итог score счет",
            **side_columns("score", "score# #score capital# goals# #goals points# капитал# очки# счет# голы#"),
            **side_columns("rating", "rating# elo# #elo #rating rtg# рейтинг#"),
            **side_columns("id", "id# #id #fideid fideid#"),
            **side_columns("birth_year", ""),
            **_EVENT_COLUMNS,
            "date": _EVENT_COLUMNS["date"] + " dateplayed playedon timestamp submittedon отметкавремени",
            "time": "время",
            "round": "тур круг раунд rd",
            "notice_hours": "уведомление уведомлениечасов",
            "neutral": "нейтральноеполе",
            "season": "сезон",
            "length": "длина длинаматча matchlength",
            "played": "сыграна",
            **dict.fromkeys(("unplayed", "match_score", "event_file", "played_late", *NATIONAL_STARTS), ""),
        }
    ),
    "players": spellings(
        {
            "player": _PLAYER,
            "id": "fideid idnumber idno код кодфшр idфшр фшрid",
            "list": _EVENT_COLUMNS["list"],
            "rating": "rtg рейтинг рейт rtgnat",
            "elo": "эло",
            "prize": "призовые призовыеочки prizepoints",
            "date": "дата датарешения",
            "games": "партии партий игры игр",
            "peak": "пик наивысшийрейтинг",
            "k": "к коэффициент",
            "birth_year": "born birth yearofbirth bday birthday birthdate dateofbirth годрождения гр датарождения",
            "aliases": "alias другиеимена псевдонимы",
            "old_rating": "старыйрейтинг",
            "old_prizes": "старыепризы",
            "rd": "deviation отклонение",
            "volatility": "волатильность",
            "experience": "опыт",
            "reliability": "reliabilitypoints баллыдостоверности",
            "inactive": "неактивен",
            "established": "неновичок",
        }
    ),
    "awards": spellings(
        {
            "player": _PLAYER,
            "id": "",
            "date": "дата",
            "points": "очки баллы",
            "reason": "причина основание зачто",
            "list": _EVENT_COLUMNS["list"],
        }
    ),
    "events": spellings({**_EVENT_COLUMNS, "event": _EVENT_COLUMNS["event"] + " name название file файл sheet лист"}),
}
_LISTS = spellings(
    {
        "standard": "classical classic классика классические стандарт",
        "rapid": "рапид быстрые быстрыешахматы",
        "blitz": "блиц",
    }
)
_FORMATS = spellings(
    {
        "duel": "дуэль",
        "match": "матч",
        "swiss": "швейцарская швейцарка swisssystem швейцарскаясистема",
        "round-robin": "круговая круговик rr круговаясистема",
        "knockout": "олимпийская нокаут ko навылет плейофф playoff олимпийскаясистема",
        "team": "командная командный teams",
    }
)
_ROUNDS = spellings(
    {
        "1": "final finals финал f thirdplace 3rdplace за3место затретьеместо матчза3место",
        "2": "semifinal semifinals полуфинал sf",
        "4": "quarterfinal quarterfinals четвертьфинал qf",
    }
)


def list_name(text: str) -> str:
    """Return the standard name of a rating list. An unknown name only has its spacing normalised."""
    return _LISTS.get(lookup_key(text), " ".join(text.split()))


def format_name(text: str) -> str:
    """Return the standard name of an event format, or raise `UnreadableCell`."""
    if lookup_key(text) not in _FORMATS:
        hint = suggestion(text, FORMATS)
        raise UnreadableCell(msg('"{text}" is not a format. {hint}', text=truncate(text), hint=hint))
    return _FORMATS[lookup_key(text)]


def round_name(text: str) -> str | None:
    """Normalise a round to a form such as `3`, `1/4` or `final`. Any other words are kept as they are."""
    if text in ("?", "-"):
        return None
    if re.fullmatch(r"(?i)\d(\.\d+)?e\+0[0-5]", text):
        text = f"{float(text):g}"
    if numbered := re.fullmatch(r"(?i)(?:round|rd|r|тур)?[. ]*(\d{1,6})(?:[.,]\d+)*[-й .]*(?:тур|rd)?", text):
        return str(int(numbered[1]))
    fraction = re.fullmatch(r"(?i)1 ?/ ?(\d{1,4})(?:[ -]*(?:финала|finals?))?", text)
    ties = fraction[1] if fraction else {"½": "2", "¼": "4", "⅛": "8"}.get(text, _ROUNDS.get(lookup_key(text)))
    if as_date := re.fullmatch(r"\d\d(\d\d)-(\d\d)-(\d\d)|(\d\d)\.(\d\d)\.\d\d(\d\d)", text):
        year, month, day = map(int, as_date.groups()[:3] if as_date[1] else as_date.groups()[:2:-1])
        # A spreadsheet reads a typed 1/4 as a day and a month, and 1/32 as January 1932.
        ties = str(year if day == month == 1 else max(day, month) if 1 in (day, month) else 0)
        if int(ties).bit_count() != 1:
            raise UnreadableCell(msg('the round "{text}" is a date. Format the column as text.', text=text))
    elif with_month_name := re.fullmatch(
        r"(?i)0?1[-. ](фев|апр|авг|feb|apr|aug)\w*|(\d\d?)-jan|(?:jan|янв)[-.](\d\d)", text
    ):
        ties = (
            with_month_name[2]
            or with_month_name[3]
            or {"фев": "2", "feb": "2", "апр": "4", "apr": "4"}.get(with_month_name[1].lower(), "8")
        )
    if ties and int(ties).bit_count() == 1:
        return "final" if int(ties) == 1 else f"1/{int(ties)}"
    return text


def round_code(name: object) -> int:
    """Return a round's number, a named round's count back from `FINAL`, or else 0."""
    if name == "final":
        return FINAL
    if re.fullmatch(r"1/\d{1,4}", str(name)) and int(str(name)[2:]).bit_count() == 1:
        return -int(str(name)[2:]).bit_length()
    return int(str(name)) if re.fullmatch(r"\d{1,6}", str(name)) else 0
