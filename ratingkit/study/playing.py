"""Invented players of known strength play their events, month by month."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ratingkit.days import day_numbers
from ratingkit.kernel import Floats
from ratingkit.study.intervals import Numbers

SIZES = {"duel": 2, "swiss": 12, "round-robin": 6, "knockout": 8}
SWISS_ROUNDS = 5
GROWING_YEARS = 4
YEARLY_DECLINE = 50
_MAX_RELATIVE_ACTIVITY = 1.6
"""Players differ in how often they play, up to this many times the mean."""


class Truth(NamedTuple):
    """The simulated players' true attributes, as arrays with an entry for each player. Days are day numbers."""

    role: NDArray[np.str_]
    first_strength: Floats
    growth: Floats
    joined: Numbers
    stopped: Numbers

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Truth":
        """Build it from a history's `truth` table."""
        strength, growth = (table[name].to_numpy(float) for name in ("first_strength", "growth"))
        joined, stopped = (day_numbers(table[name]) for name in ("joined", "stopped"))
        return cls(table["role"].to_numpy(str), strength, growth, joined, stopped)

    def strength_on(self, day: int) -> Floats:
        """Return each player's strength on a day. Juniors improve for some years, and idle sitters decline."""
        years = np.clip((np.minimum(day, self.stopped) - self.joined) / 365.25, 0, GROWING_YEARS)
        decline = np.where(self.role == "sitter", YEARLY_DECLINE * np.maximum(day - self.stopped, 0) / 365.25, 0)
        return self.first_strength + self.growth * years - decline


class _Round(NamedTuple):
    """One round of several simultaneous events. `kind` is the position of their format in `SIZES`."""

    day: int
    events: Numbers
    kind: int
    number: int


class Games(NamedTuple):
    """Games that have been played, as arrays with an entry for each. `result` is the first player's."""

    day: Numbers
    event: Numbers
    kind: Numbers
    round: Numbers
    first: Numbers
    second: Numbers
    result: Floats


@dataclass
class GameSimulator:
    """Plays games according to the players' true strengths, and records them.

    `chances` is the expected score at each whole gap, and `draws` the share of draws between equals. `luck` is each
    player's recent score over expectation. `events` counts the events so far.
    """

    random: np.random.Generator
    chances: Floats
    draws: float
    strength: Floats
    luck: Floats
    rounds: list[Games]
    events: int = 0

    def play(self, first: Numbers, second: Numbers, round_: _Round) -> Floats:
        """Play and record a game between each pair of players, and return the first players' results."""
        gap = self.strength[first] - self.strength[second]
        expected = 0.5 + np.sign(gap) * (np.interp(np.abs(gap), np.arange(len(self.chances)), self.chances) - 0.5)
        # Draws take equally from wins and losses, so the expected score stays the curve's. A knockout has none.
        draw_chance = (
            2 * np.minimum(expected, 1 - expected) * (0 if round_.kind == [*SIZES].index("knockout") else self.draws)
        )
        roll = self.random.random(gap.shape)
        result: Floats = (roll < expected - draw_chance / 2) * 0.5 + (roll < expected + draw_chance / 2) * 0.5
        np.add.at(self.luck, first, result - expected)
        np.add.at(self.luck, second, expected - result)
        day, kind, number = (np.full(result.size, value) for value in (round_.day, round_.kind, round_.number))
        event = np.repeat(round_.events, result.size // len(round_.events))
        self.rounds.append(Games(day, event, kind, number, first.flatten(), second.flatten(), result.ravel()))
        return result

    def new_events(self, count: int) -> Numbers:
        """Allocate numbers for `count` new events."""
        self.events += count
        return np.arange(self.events - count, self.events)

    def play_sections(self, format: str, field: Numbers, day: int) -> None:
        """Split a field into sections, roughly by strength, and play an event of one format in each."""
        field = field[np.argsort(self.strength[field] + self.random.normal(0, 250, len(field)))]
        size = min(SIZES[format], 2 ** (len(field).bit_length() - 1) if format == "knockout" else len(field) // 2 * 2)
        if size >= 2:
            left_out = self.random.choice(len(field), len(field) % size, replace=False)
            self.play_events(format, self.random.permuted(np.delete(field, left_out).reshape(-1, size), axis=1), day)

    def play_events(self, format: str, players: Numbers, day: int) -> None:
        """Play simultaneous events of one format, one round a day. Each row of `players` is an event."""
        events = self.new_events(len(players))
        kind = list(SIZES).index(format)
        size = players.shape[1]
        points: Floats = np.zeros(players.shape)
        for round_index in range(
            {"duel": 1, "swiss": SWISS_ROUNDS, "round-robin": size - 1, "knockout": size.bit_length() - 1}[format]
        ):
            if format == "swiss":
                order = np.argsort(-points + self.random.random(points.shape) * 0.9, axis=1)
                players, points = np.take_along_axis(players, order, axis=1), np.take_along_axis(points, order, axis=1)
            if format == "round-robin":
                players = np.c_[players[:, :1], np.roll(players[:, 1:], 1, axis=1)]
                first, second = players[:, : size // 2], players[:, size // 2 :][:, ::-1]
            else:
                first, second = players[:, ::2], players[:, 1::2]
            result = self.play(first, second, _Round(day + round_index, events, kind, round_index + 1))
            if format == "knockout":
                players = np.where(result == 1, first, second)
            elif format == "swiss":
                points[:, ::2] += result
                points[:, 1::2] += 1 - result


def play_months(
    simulator: GameSimulator, truth: Truth, months: Numbers, activity: float, formats: Sequence[str]
) -> Games:
    """Play every month's events, and return the games. The day on which a sitter stops is written into `truth`."""
    random = simulator.random
    count = len(truth.role)
    weekends = math.ceil(_MAX_RELATIVE_ACTIVITY * activity) if activity > 1 else 1
    entry_chance = activity * random.uniform(2 - _MAX_RELATIVE_ACTIVITY, _MAX_RELATIVE_ACTIVITY, count) / weekends
    farmer, sitter = truth.role == "farmer", truth.role == "sitter"
    for month, day in enumerate(months[:-1].tolist()):
        simulator.strength = truth.strength_on(day)
        simulator.luck = simulator.luck * 0.7
        present = (truth.joined <= day) & (truth.stopped > day)
        for weekend in range(weekends):
            playing = np.flatnonzero(present & ~farmer & (random.random(count) < entry_chance))
            playing = playing if len(playing) > 1 else np.flatnonzero(present)[:2]
            # Few players, or many events, are not split among the formats, where some would be left over.
            choice = np.full(len(playing), (month + weekend) % len(formats))
            if len(playing) >= 48 and weekends == 1:
                choice = random.integers(len(formats), size=len(playing))
            for index, name in enumerate(formats):
                simulator.play_sections(
                    name, playing[choice == index], day + 1 + (5 * index if weekends == 1 else 20 * weekend // weekends)
                )
        weakest = np.flatnonzero(present & ~farmer)
        weakest = weakest[np.argsort(simulator.strength[weakest])[: max(1, len(weakest) // 10)]]
        if farmer.any() and len(weakest):
            first = np.flatnonzero(farmer).repeat(4)
            simulator.play(
                first,
                random.choice(weakest, len(first)),
                _Round(day + 24, simulator.new_events(len(first)), kind=0, number=1),
            )
        if month >= 6:
            truth.stopped[sitter & present & ((simulator.luck > 1.5) | (2 * month >= len(months)))] = day + 27
    return Games(*map(np.concatenate, zip(*simulator.rounds, strict=True)))
