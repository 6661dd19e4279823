"""Settles the roles that a table's headings suggest, by a look at its cells. Two possible readings are a question."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from ratingkit.errors import InputError
from ratingkit.history.cells import Column, UnreadableCell, column_texts, truncate
from ratingkit.history.dates import date_candidates, first_day_candidates
from ratingkit.history.layout import Layout
from ratingkit.history.origins import Origin
from ratingkit.history.vocabulary import lookup_key, spellings
from ratingkit.io.questions import Answer, decide, merged_answers
from ratingkit.io.results import Result, read_result
from ratingkit.io.rivals import ask_which_column, column_label, distinct_readings
from ratingkit.io.roles import HEADINGS, OUTCOME_HEADINGS, STATUS_ROLES, heading_key, named_roles, side_order
from ratingkit.io.vocabulary import is_tick, parse_flag, parse_status
from ratingkit.text.language import Message, Text, msg

SAMPLE_ROWS = 1000
DAY = re.compile(r"(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})([ T,].*)?")
BIRTH = re.compile("birth|born|dob|рожд")
_DATE_WORD = re.compile("date|day|when|time|played|created|start|datum|дат|день|когда|врем|начал")
_OF_WINNER_AND_LOSER = spellings(
    {
        "id1": "winnerid idwinner winnerplayerid idпобедителя кодпобедителя",
        "id2": "loserid idloser loserplayerid idпроигравшего кодпроигравшего",
        "partner1": "winnerpartner winnerspartner winner2 победитель2 партнерпобедителя напарникпобедителя",
        "partner2": "loserpartner loserspartner loser2 проигравший2 партнерпроигравшего напарникпроигравшего",
        "score1": "winnerscore winningscore winnerpoints очкипобедителя счетпобедителя",
        "score2": "loserscore losingscore loserpoints очкипроигравшего счетпроигравшего",
    }
)
FIXED_SIDE = re.compile("white|black|home|away|бел|черн|хозя|гост")
"""A heading that says which side it is, wherever it stands."""
_OTHER_PLAYER = re.compile(
    r"(player|игрок|участник|team|команда)([3-9]|\d\d)|(winner|loser|opponent|соперник)[2-9]$"
    r"|.*(partner|партнер|напарник|teammate)\d?$"
)
_REMARKS = {"comment", "comments", "note", "notes", "remark", "type", "комментарий", "примечание", "примечания"}
Pair = tuple[int, int]


def propose_layout(place: Text, suggested: Layout, body: Sequence[Column], origin: Origin) -> Layout:
    """Return the layout in which each role has one column. Raise `Question` if it can be read in two ways."""
    proposal = _Proposal(place, suggested, body, origin)
    if suggested.kind == "games":
        proposal.choose_sides()
        proposal.add_winners_columns()
        proposal.find_results()
        proposal.find_date()
        proposal.find_statuses()
    for role in dict.fromkeys(proposal.roles):
        if role not in ("", *STATUS_ROLES):
            proposal.choose_column(role)
    if suggested.kind == "games":
        proposal.follow_order_of_names()
        proposal.refuse_other_players()
    return replace(suggested, roles=tuple(proposal.roles), proposed=suggested.row > 0)


def with_split_score(body: Sequence[Column], cells: Sequence[str], roles: list[str]) -> list[str]:
    """Return `roles` with `score1` and `score2` in place of a `result` that is split over two cells.

    The two cells share one heading, and may have a colon in a cell between them.
    """
    if "result" not in roles or "score1" in roles:
        return roles
    first = roles.index("result")
    for second in range(first + 1, min(first + 3, len(roles))):
        if cells[second] not in ("", ":", "-", cells[first]) or roles[second] not in ("", "result"):
            break
        pairs = zip(*(column_texts(body[position], slice(SAMPLE_ROWS)) for position in (first, second)), strict=True)
        numeric = any(re.fullmatch(r"[\d.,½]+ [\d.,½]+", " ".join(pair)) for pair in pairs)
        if numeric and column_texts(body[first]) != column_texts(body[second]):
            return [*roles[:first], "score1", *[""] * (second - first - 1), "score2", *roles[second + 1 :]]
    return roles


class _Proposal:
    """The roles of one table's columns while they are being settled. Those that the user has `named` stay."""

    def __init__(self, place: Text, suggested: Layout, body: Sequence[Column], origin: Origin) -> None:
        self.place = place
        self.kind = suggested.kind
        self.headings = suggested.headings
        self.words = [heading_key(heading) for heading in self.headings]
        self.roles = list(suggested.roles)
        self.named = named_roles(self.headings, self.kind, origin.columns)
        self.assume = merged_answers(suggested.assume, origin.assume)
        self.body = body
        self.sample = cache(lambda at: column_texts(body[at], slice(None, None, 1 + len(body[at]) // SAMPLE_ROWS)))

    def columns_of(self, role: str) -> list[int]:
        """Return the positions of the columns that have a role, the plainest heading first."""
        positions = [position for position, other in enumerate(self.roles) if other == role]
        if len(positions) < 2:
            return positions
        plainness = {word: rank for rank, word in enumerate(HEADINGS[self.kind])}
        return sorted(positions, key=lambda position: plainness.get(self.words[position], len(plainness)))

    def free_columns(self, *roles: str) -> list[int]:
        """Return the positions of the columns that have a heading and one of these roles, and were not named."""
        return [at for at, role in enumerate(self.roles) if role in roles and self.words[at] and at not in self.named]

    def label(self, position: int) -> str:
        """Return a column's heading, with its number if another has the same."""
        return column_label(self.headings, position)

    def ask(self, problem: Message, options: dict[Answer, Message]) -> int:
        """Return the index of the option that the user has chosen."""
        return list(options).index(decide(self.place, problem, options, self.assume))

    def choose_sides(self) -> None:
        """Choose who is rated, if pairs of columns name different opponents, such as teams and their players."""
        pairs = [
            pair
            for first, second in (("player1", "player2"), ("winner", "loser"))
            for pair in zip(self.columns_of(first), self.columns_of(second), strict=False)
        ]
        groups: dict[Pair, list[Pair]] = {}
        for pair in pairs:
            if len(pairs) == 1 or any(self.sample(pair[0])):
                groups.setdefault(next((first for first in groups if self._same_sides(first, pair)), pair), []).append(
                    pair
                )
        chosen = next((first for first in groups if any(set(pair) <= set(self.named) for pair in groups[first])), None)
        if len(groups) > 1 and not chosen:
            options = {(self.label(pair[0]), self.roles[pair[0]]): self._sides_answer(pair) for pair in groups}
            chosen = list(groups)[self.ask(msg("it names both teams and players. Which are to be rated?"), options)]
        kept = groups[chosen] if chosen else [pair for group in groups.values() for pair in group] or pairs
        for first, second in set(pairs) - set(kept):
            self.roles[first] = self.roles[second] = ""

    def _same_sides(self, one: Pair, other: Pair) -> bool:
        """Whether two pairs of columns name the same opponents in most of the rows that both fill."""
        rows = zip(*(map(lookup_key, self.sample(position)) for position in (*one, *other)), strict=True)
        shared = [not set(row[:2]).isdisjoint(row[2:]) for row in rows if all(row)]
        return 2 * sum(shared) >= len(shared)

    def _sides_answer(self, pair: Pair) -> Message:
        example = truncate(next(filter(None, self.sample(pair[0]))))
        return msg(
            "“{first}” and “{second}”, such as {name}",
            first=self.label(pair[0]),
            second=self.label(pair[1]),
            name=example,
        )

    def add_winners_columns(self) -> None:
        """If the sides are the winner and the loser, take their ids, partners and scores, and not Home's or White's."""
        sides = {self.roles[at]: HEADINGS["games"].get(self.words[at]) for at in self.named if self.roles[at]}
        if (sides.get("player1"), sides.get("player2")) == ("winner", "loser") and "result" not in sides:
            as_outcome = {"player1": "winner", "player2": "loser", "winner": "", "loser": ""}
            self.roles = [as_outcome.get(role, role) for role in self.roles]
        if {"player1", "player2"} <= set(self.roles) or not {"winner", "loser"} <= set(self.roles):
            return
        for position in self.free_columns(*self.roles):
            role = _OF_WINNER_AND_LOSER.get(self.words[position])
            if role and role not in self.named.values():
                self.roles[position] = role
            elif FIXED_SIDE.search(self.words[position]) or self.roles[position] in ("player1", "player2"):
                self.roles[position] = ""

    def find_results(self) -> None:
        """Find a score in two cells. Leave a second player's result beside the first's, and an "Outcome" in words."""
        for position in self.free_columns("result"):
            if self.words[position] in OUTCOME_HEADINGS and not any(map(_result_or_none, self.sample(position))):
                self.roles[position] = ""
        if "result" in self.roles and "result2" in self.roles:
            for position in self.free_columns("result2") or self.free_columns("result"):
                self.roles[position] = ""
        roles = with_split_score(self.body, self.headings, self.roles)
        is_turned = roles != self.roles and side_order(roles) == "21"
        self.roles = [_other_side(role) if is_turned and role.startswith("score") else role for role in roles]

    def find_date(self) -> None:
        """If no heading is a date's, look for a column of dates. Ask about one whose heading does not hint at that."""
        if "date" in self.roles:
            return
        candidates = [at for at in self.free_columns("", "time") if not BIRTH.search(self.words[at])]
        hinted = [at for at in candidates if _DATE_WORD.search(self.words[at]) and self._holds(at, _is_date)]
        for position in hinted:
            self.roles[position] = "date"
        for position in (at for at in candidates if "date" not in self.roles and self._holds(at, DAY.fullmatch)):
            problem = msg("is the column “{name}” the date of each game?", name=self.label(position))
            options = {
                (self.label(position), "date"): msg("Yes, it is"),
                (self.label(position), "none"): msg("No, it is not"),
            }
            if self.ask(problem, options) == 0:
                self.roles[position] = "date"

    def _holds(self, position: int, fits: Callable[[str], object]) -> bool:
        """Whether a column is not empty, and nearly all of its first cells fit."""
        texts = list(filter(None, column_texts(self.body[position], slice(50))))
        return bool(texts) and sum(not fits(text) for text in texts) <= len(texts) / 4

    def find_statuses(self) -> None:
        """Use a column of remarks that says "walkover" or the like. Leave a "Draw" that holds odds or a number."""
        for position in self.free_columns(""):
            if self.words[position] in _REMARKS and any(map(parse_status, set(column_texts(self.body[position])))):
                self.roles[position] = "status"
        for position in (at for at in self.free_columns(*STATUS_ROLES) if self.words[at] in ("draw", "tie", "counts")):
            texts = set(self.sample(position)) - {""}
            is_numbered = texts == {"1"} and not {"result", "score1"}.isdisjoint(self.roles)
            if is_numbered or not all(map(_is_flag, texts)):
                self.roles[position] = ""

    def choose_column(self, role: str) -> None:
        """Leave a role to one column: the one headed by its very name, the only one that is filled, or the chosen."""
        positions = self.columns_of(role)
        if len(positions) < 2:
            return
        plainly_headed = [position for position in positions if self.words[position] == lookup_key(role)]
        rivals = distinct_readings(role, {position: self.sample(position) for position in positions}, plainly_headed)
        chosen = ask_which_column(self.place, role, self.headings, rivals, self.assume)
        for position in set(positions) - {chosen}:
            self.roles[position] = ""

    def follow_order_of_names(self) -> None:
        """Settle whose the result is where the second player's column stands first.

        Under Black or Away, a pair of scores is in the order of the names, and a bare 1-0 is asked about. Under
        Player 2 or Opponent, a bare result is the first player's, and a pair of scores is asked about.
        """
        if "player1" not in self.roles or side_order(self.roles) == "12":
            return
        white, black = self.roles.index("player1"), self.roles.index("player2")
        if any(HEADINGS["games"].get(self.words[side]) != self.roles[side] for side in (white, black)):
            return  # the user has said who is first
        is_fixed = bool(FIXED_SIDE.search(self.words[white]))
        numbered = [at for at in self.free_columns(*filter(None, self.roles)) if self.words[at][-1] in "12"]
        if numbered and is_fixed:
            problem = msg("which player does the column “{name}” belong to?", name=self.label(numbered[0]))
            owners = (black, white) if self.words[numbered[0]][-1] == "1" else (white, black)
            if self._belongs_to_other_side(problem, numbered[0], *owners):
                self.roles = [_other_side(role) if at in numbered else role for at, role in enumerate(self.roles)]
        for position in set(self.free_columns("result")) - set(numbered):
            results = [result for text in set(self.sample(position)) if (result := _result_or_none(text))]
            has_scores = any(result.is_match for result in results)
            is_doubtful = has_scores != is_fixed and any(result.score in (0, 1) for result in results)
            problem = msg(
                "“{first}” stands before “{second}”. Whose score comes first in the result?",
                first=self.label(black),
                second=self.label(white),
            )
            if self._belongs_to_other_side(problem, position, black, white) if is_doubtful else has_scores and is_fixed:
                self.roles[position] = "result2"

    def _belongs_to_other_side(self, problem: Message, position: int, other: int, usual: int) -> bool:
        """Ask whether a column is of the side in column `other`, and not of the `usual` one, which its role says."""
        owners = {_other_side(self.roles[position]): other, self.roles[position]: usual}
        options = {(self.label(position), role): self._quoted(owner) for role, owner in owners.items()}
        return self.ask(problem, options) == 0

    def _quoted(self, position: int) -> Message:
        return Message("{name}", {"name": self.label(position)})

    def refuse_other_players(self) -> None:
        """Raise `InputError` if a column seems to hold a player, and it is not clear on whose side."""
        has_one_partner = ("partner1" in self.roles) != ("partner2" in self.roles)
        for position in self.free_columns("", *(("partner1", "partner2") if has_one_partner else ())):
            if _OTHER_PLAYER.match(self.words[position]) and any(column_texts(self.body[position])):
                problem = msg(
                    '{place}: the column "{name}" has more players in it. '
                    "Say which columns hold each player and partner, or that this column is not used.",
                    place=self.place,
                    name=self.label(position),
                )
                raise InputError(problem)


def _other_side(role: str) -> str:
    """Return the role that is the same as this one, but for the opponent."""
    return {"result": "result2", "result2": "result"}.get(role) or role.translate(str.maketrans("12", "21"))


def _is_date(text: str) -> bool:
    """Whether a text is a date or a range of days. A plain number could be anything, such as a time in seconds."""
    return not re.fullmatch(r"[\d.,]{1,7}|\d{5}[.,]\d+", text) and bool(
        date_candidates(text) or first_day_candidates(text)
    )


def _is_flag(text: str) -> bool:
    with suppress(UnreadableCell):
        return bool(parse_status(text) or is_tick(text)) or parse_flag(text) in (True, False)
    return False


def _result_or_none(text: str) -> Result | None:
    with suppress(UnreadableCell):
        return read_result(text)
    return None
