"""The check-up's findings in words. A sentence has one idea, and intervals are left to the tables and charts."""

import pandas as pd

from ratingkit.history import History
from ratingkit.study import drift
from ratingkit.study.examination import Examination, Reading
from ratingkit.study.quality import better_or_worse
from ratingkit.study.result import sentences
from ratingkit.study.verdicts import QUESTIONS
from ratingkit.text.language import Message, Text, counted, msg

TOO_FEW = msg("There are too few games to tell.")
_ADVANTAGES = {"home": msg("Home advantage"), "white": msg("White's advantage")}
_TOO_FEW_OF = {
    "newcomers": msg("Newcomers have played too few games against the others to tell whether their ratings are right."),
    "juniors": msg("Juniors have played too few games against adults to tell whether their ratings are right."),
    "groups": msg("No group has played enough games against the others to tell."),
    "drift": msg("Too few experienced players have played for long enough to tell."),
}
_SOURCES = {
    "from_juniors": (msg("Most of that goes to juniors."), msg("Most of that comes from juniors.")),
    "from_newcomers": (msg("Most of that goes to newcomers."), msg("Most of that comes from newcomers.")),
    "from_rules": (
        msg("Most of that is taken by rules that do not depend on games."),
        msg("Most of that is given by rules that do not depend on games."),
    ),
}
"""What to say of a fall, and of a rise, that comes mostly from one source."""


def points(size: float) -> Message:
    """Return the size of a figure in whole points.

    >>> points(-1.2)
    '1 point'
    """
    return counted("{n:,} point", "{n:,} points", round(abs(size)))


def topic_of(question: str, history: History) -> Message:
    """Return the short name of one of the check-up's questions."""
    topic = QUESTIONS[question].topic
    return _ADVANTAGES.get(history.first_side, topic) if question == "advantage" else topic


def describe(question: str, examination: Examination) -> Message:
    """Return the answer to one of the check-up's questions."""
    reading = examination.reading(question)
    if lack := examination.lack(question):
        return lack
    if pd.isna(reading.estimate.low):
        return _TOO_FEW_OF.get(question, TOO_FEW)
    describers = {
        "advantage": _describe_advantage,
        "gaps": lambda reading, _: describe_gaps(reading),
        "newcomers": lambda reading, _: describe_players(msg("Newcomers"), reading),
        "juniors": lambda reading, _: describe_players(msg("Juniors"), reading),
        "groups": lambda reading, examination: describe_groups(examination.groups, reading),
        "drift": _describe_drift,
        "k": _describe_k,
        "islands": _describe_islands,
    }
    return describers[question](reading, examination)


def _describe_advantage(reading: Reading, examination: Examination) -> Message:
    name = topic_of("advantage", examination.run.history)
    size = round(reading.estimate.value)
    scale = examination.regression.scale
    allowed = round(scale.advantage * scale.unit)
    if reading.verdict == "fine":
        return msg("{advantage} is about what the rules expect.", advantage=name)
    if reading.verdict == "few":
        most = points(reading.estimate.reach)
        return msg(
            "{advantage} is not clear yet. The rules may be wrong about it by up to {points}.",
            advantage=name,
            points=most,
        )
    worth = counted("{n:,} point", "{n:,} points", allowed + size)
    if allowed:
        return msg("{advantage} is worth {points}, but the rules allow {n}.", advantage=name, points=worth, n=allowed)
    if size < 0:
        return msg("The side that is named second plays {points} better than its rating.", points=points(size))
    return msg("{advantage} is worth {points}, but the rules allow nothing for it.", advantage=name, points=worth)


def describe_gaps(reading: Reading) -> Message:
    """Say what a rating gap is worth. That is a fact about the list, so it names no cause."""
    worth, low, high = (max(100 * (1 + figure), 0) for figure in reading.estimate)
    if reading.verdict == "fine":
        return msg("Favourites score about what the rating gap promises.")
    if reading.verdict == "few":
        return msg(
            "A rating gap of 100 points may really be worth anything from {low:.0f} to {high:.0f}.", low=low, high=high
        )
    if reading.estimate.value < 0:
        claim = msg("Favourites score less than the rating gap promises.")
    else:
        claim = msg("Favourites score more than the rating gap promises.")
    return sentences(
        claim,
        msg("A gap of 100 points is really worth {worth:.0f}.", worth=worth),
        msg("The list is new, and this will pass as ratings settle.") if reading.verdict == "settling" else None,
    )


def describe_players(who: Text, reading: Reading) -> Message:
    """Say how far some players play from their ratings."""
    if reading.verdict == "fine":
        return msg("{who} play about as well as their ratings say.", who=who)
    if reading.verdict == "few":
        most = points(reading.estimate.reach)
        return msg(
            "{who} have played too few games to tell. Their ratings may be wrong by up to {points}.",
            who=who,
            points=most,
        )
    if reading.estimate.value > 0:
        return msg("{who} play {points} better than their ratings.", who=who, points=points(reading.estimate.value))
    return msg("{who} play {points} worse than their ratings.", who=who, points=points(reading.estimate.value))


def describe_groups(groups: pd.DataFrame, reading: Reading, who: Message | None = None) -> Message:
    """Say what a table of groups shows. `who` names the players of the group in its field `group`."""
    if reading.row is None:
        return _TOO_FEW_OF["groups"]
    if reading.verdict == "fine":
        return msg("No group stands out clearly.")
    if reading.verdict == "few":
        return msg("No group stands out clearly, but some have played too few games to tell.")
    who = who or msg("Players in the group “{group}”")
    name = Message(who.template, {"group": groups["group"][reading.row]})
    others = int(((groups["low"] > 0) | (groups["high"] < 0)).sum()) - 1
    # Two groups that make up the whole list are one fact.
    more = counted("{n} more group is out of line.", "{n} more groups are out of line.", others)
    return sentences(describe_players(name, reading), more if others and len(groups) > 2 else None)


def _describe_drift(reading: Reading, examination: Examination) -> Message:
    years = examination.recent_player_years
    who = msg("Experienced adults") if years["age"].notna().any() else msg("Experienced players")
    size = reading.estimate.value
    if reading.verdict == "fine":
        return msg("{who} keep their ratings from year to year.", who=who)
    if reading.verdict == "few":
        return msg("{who} may gain or lose as much as {points} a year.", who=who, points=points(reading.estimate.reach))
    amount = points(size) if abs(size) >= 1 else msg("under a point")
    if size < 0:
        claim = msg("{who} lose {points} a year.", who=who, points=amount)
    else:
        claim = msg("{who} gain {points} a year.", who=who, points=amount)
    if reading.verdict == "ageing":
        return sentences(claim, msg("That seems to be due to age: younger players lose far less, or gain."))
    shares = years[[*drift.SOURCES]].sum() / years["change"].sum()
    source = str(shares.idxmax())
    return sentences(claim, _SOURCES[source][size > 0] if source in _SOURCES and shares[source] > 0.5 else None)


def _describe_k(reading: Reading, examination: Examination) -> Message:
    if reading.verdict == "fine" or reading.row is None:
        return msg("The best K on earlier games would not have predicted recent games clearly better.")
    change = examination.ks[0][reading.row].words
    better = better_or_worse(reading.estimate.value)
    return sentences(
        msg("{change} would have predicted recent games {better}.", change=change, better=better),
        msg("But a large K often looks better in a new list, so this may not last.")
        if reading.verdict == "settling"
        else None,
    )


def _describe_islands(reading: Reading, examination: Examination) -> Message:
    table, _ = examination.islands
    if reading.verdict == "fine":
        return msg("All the players play the rest often enough for their ratings to be compared.")
    return sentences(
        counted(
            "{n:,} player rarely plays the rest, so their rating cannot be compared with the others.",
            "{n:,} players rarely play the rest, so their ratings cannot be compared with the others.",
            table["players"].sum(),
        ),
        msg("Only events in which they play the rest can solve that."),
    )
