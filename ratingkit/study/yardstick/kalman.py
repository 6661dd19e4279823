"""A Kalman filter over the games, in which each player's strength has a mean and a variance, in log odds."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from ratingkit.engine.schedule import Pairings, member, side_size
from ratingkit.formulas import exp
from ratingkit.kernel import Floats, Ints, Records, kernel, loop, records

PRIME_FROM, PRIME_TO = 25.0, 27.0
"""Players improve up to the first age, and decline after the second."""
_BROUGHT_VARIANCE = 0.46**2
"""A brought rating is right, give or take 80 points of plain Elo."""
_BROUGHT_GAMES = 30.0
_LEARNING_GAMES = 10.0
"""After this many games, a game teaches half as much as the first."""
_FORM_YEARS = 0.1
"""After a break of this length, half of a player's form is left."""
_LEVEL_RATE = 0.001
_ADVANTAGE_VARIANCE, _ADVANTAGE_DRIFT = 0.1, 1e-6
"""The variance of the first player's advantage at the start, and what each game adds to it."""
_MARGIN_SLOPE = 0.35
"""The margin to expect for each unit of log odds, in the unit of `Evidence.margin`."""


class Constants(NamedTuple):
    """What is fitted to the earlier games."""

    entry_spread: float
    """The standard deviation of a newcomer's strength."""
    shortfall: float
    """How far a newcomer enters below those who have played lately."""
    pull: float
    """The share of the way to the first opponent's strength that a newcomer is drawn. It fades with each game."""
    learning: float
    """What the first game adds to a strength, whatever its result."""
    wander: float
    """The standard deviation of a year's change of strength."""
    form: float
    """What a surprise adds to a player's short-lived form."""
    stretch: float
    """The factor on the log odds of a forecast."""
    youth: float
    """How much weaker a newcomer is for each year short of the prime."""
    growth: float
    """A year's gain for each year short of the prime."""
    decline: float
    """A year's loss for each year past the prime."""
    margin: float
    """The weight of the margin of scores, against that of the result."""
    special_spread: float
    """The standard deviation of a player's extra strength in one kind of game."""


class Evidence(NamedTuple):
    """What the filter reads: the played games of one list, and then two arrays with a value for each seat."""

    pairings: Pairings
    year: Floats
    home: Floats
    margin: Floats
    """The first side's lead in scores, over twice the typical one, or NaN."""
    kind: Ints
    """The kind of each game, such as its surface, numbered from 0."""
    kinds: int
    born: Floats
    brought: Floats
    """The rating that the player came with, in log odds above the list's level, or NaN."""


class Belief:
    """A normal distribution for a strength."""

    mean: float
    variance: float


class Player(Belief):
    """The belief about a player's strength, and what else the filter remembers. `year` is NaN before the first game."""

    form: float
    games: float
    year: float


class Filtered(NamedTuple):
    """The log odds of the forecast before each game, and the beliefs after the last.

    `specials` has each seat's extra strength in each kind of game.
    """

    odds: Floats
    players: Records[Player]
    specials: Records[Belief]


def run_filter(evidence: Evidence, constants: Constants, games: int) -> Filtered:
    """Forecast each of the first `games` games from those before it."""
    seats = len(evidence.born)
    state = Filtered(
        np.empty(games),
        records(Player, seats, year=np.nan),
        records(Belief, seats * evidence.kinds, variance=constants.special_spread**2),
    )
    _filter(evidence, constants, state)
    return state


@loop
def _filter(evidence: Evidence, constants: Constants, state: Filtered) -> None:
    level = advantage = 0.0
    advantage_variance = _ADVANTAGE_VARIANCE
    for game in range(len(state.odds)):
        first, second = evidence.pairings.first[game], evidence.pairings.second[game]
        first_mean = _arrive(evidence, constants, state, game, first, level)
        second_mean = _arrive(evidence, constants, state, game, second, level)
        first_strength, first_variance = _meet(evidence, constants, state, game, first, second_mean)
        second_strength, second_variance = _meet(evidence, constants, state, game, second, first_mean)
        variance = first_variance + second_variance
        odds = (first_strength - second_strength + advantage * evidence.home[game]) / sqrt(1 + np.pi / 8 * variance)
        state.odds[game] = constants.stretch * odds

        expected = 1 / (1 + exp(-odds))
        surprise = evidence.pairings.result[game] - expected
        slope = expected * (1 - expected)
        if not np.isnan(evidence.margin[game]):
            surprise += abs(constants.margin) * (evidence.margin[game] - _MARGIN_SLOPE * odds - surprise)
            slope += abs(constants.margin) * (_MARGIN_SLOPE - slope)
        damping = 1 / (1 + slope * variance)
        information = slope * damping
        _learn(evidence, constants, state, game, first, surprise * damping, information)
        _learn(evidence, constants, state, game, second, -surprise * damping, information)
        if evidence.home[game]:
            advantage += advantage_variance * surprise * damping
            advantage_variance += _ADVANTAGE_DRIFT - advantage_variance**2 * information
        level += _LEVEL_RATE * ((first_mean + second_mean) / 2 - level)


@kernel
def _arrive(evidence: Evidence, constants: Constants, state: Filtered, game: int, side: int, level: float) -> float:
    """Bring a side's players up to the day of a game, and return their mean strength."""
    size = side_size(evidence.pairings, side)
    total = 0.0
    for position in range(size):
        seat = member(evidence.pairings, side, position)
        player = state.players[seat]
        age = evidence.year[game] - evidence.born[seat]
        # An unknown age fails both comparisons.
        short_of_prime = PRIME_FROM - age if age < PRIME_FROM else 0.0
        past_prime = age - PRIME_TO if age > PRIME_TO else 0.0
        years = evidence.year[game] - player.year
        if not np.isnan(years):
            player.mean += years * (constants.growth * short_of_prime - constants.decline * past_prime)
            player.variance += years * constants.wander**2
            player.form *= _FORM_YEARS / (_FORM_YEARS + years)
        elif np.isnan(evidence.brought[seat]):
            player.mean = level - constants.shortfall - constants.youth * short_of_prime
            player.variance = constants.entry_spread**2
        else:
            player.mean = level + evidence.brought[seat]
            player.variance = _BROUGHT_VARIANCE
            player.games = _BROUGHT_GAMES
        player.year = evidence.year[game]
        total += player.mean
    return total if size == 1 else total / size


@kernel
def _meet(
    evidence: Evidence, constants: Constants, state: Filtered, game: int, side: int, opponent: float
) -> tuple[float, float]:
    """Draw a side's players toward their opponent, since like meets like. Return the side's strength and variance."""
    size = side_size(evidence.pairings, side)
    strength = variance = 0.0
    for position in range(size):
        seat = member(evidence.pairings, side, position)
        player = state.players[seat]
        special = state.specials[seat * evidence.kinds + evidence.kind[game]]
        player.mean += constants.pull / (1 + player.games) * (opponent - player.mean)
        strength += player.mean + player.form + special.mean
        variance += player.variance + special.variance
    return (strength, variance) if size == 1 else (strength / size, variance / size**2)


@kernel
def _learn(
    evidence: Evidence, constants: Constants, state: Filtered, game: int, side: int, surprise: float, information: float
) -> None:
    """Update a side's players after a game."""
    size = side_size(evidence.pairings, side)
    share = 1.0 if size == 1 else 1 / size
    for position in range(size):
        seat = member(evidence.pairings, side, position)
        player = state.players[seat]
        _update(player, share * surprise, share**2 * information)
        _update(state.specials[seat * evidence.kinds + evidence.kind[game]], share * surprise, share**2 * information)
        player.mean += constants.learning * _LEARNING_GAMES / (_LEARNING_GAMES + player.games)
        player.form += constants.form * share * surprise
        player.games += 1


@kernel
def _update(belief: Belief, surprise: float, information: float) -> None:
    belief.mean += belief.variance * surprise
    belief.variance -= belief.variance**2 * information
