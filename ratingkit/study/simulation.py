"""Invented histories whose true strengths are known. Nothing here sees a rating, so any book can replay them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ratingkit.days import Day, day_date, day_number, day_numbers, parse_day, period_of, period_start
from ratingkit.errors import InputError, suggestion
from ratingkit.history import History, read_history
from ratingkit.kernel import Floats
from ratingkit.study.tables import percents
from ratingkit.text.language import msg

SIZES = {"duel": 2, "swiss": 12, "round-robin": 6, "knockout": 8}
SWISS_ROUNDS, GROWING_YEARS, RUST = 5, 4, 50
MOST_PLAYER_YEARS = 2_000_000
# The backgammon book finds an event's category in its name, which leaves the column free for the league's.
_NAMES = {
    "duel": "Duel",
    "swiss": "Open (Кубок России)",
    "round-robin": "League (Проф Лига)",
    "knockout": "Stage (Кубок ФСНР)",
}


def strength_on(truth: pd.DataFrame, day: int) -> Floats:
    """Everybody's true strength on a day: juniors grow for some years, and one who sits on a rating rusts."""
    joined, stopped = (day_numbers(truth[name]) for name in ("joined", "stopped"))
    years = np.clip((np.minimum(day, stopped) - joined) / 365.25, 0, GROWING_YEARS)
    rust = RUST * np.maximum(day - stopped, 0) / 365.25 * (truth["role"] == "sitter").to_numpy()
    strength: Floats = truth["first_strength"].to_numpy() + truth["growth"].to_numpy() * years - rust
    return strength


@dataclass
class _Hall:
    """Plays games by true strength, and keeps them."""

    random: np.random.Generator
    chances: Floats
    draws: float
    strength: Floats
    luck: Floats
    games: list[tuple[Any, ...]]

    def play(self, first: Any, second: Any, day: int, event: Any, kind: int, turn: int) -> Any:
        gap = self.strength[first] - self.strength[second]
        expected = 0.5 + np.sign(gap) * (np.interp(np.abs(gap), np.arange(len(self.chances)), self.chances) - 0.5)
        # Draws take equally from wins and losses, so the expected score stays the curve's. A knockout has none.
        drawn = self.draws * 2 * np.minimum(expected, 1 - expected) * (kind != list(SIZES).index("knockout"))
        roll = self.random.random(gap.shape)
        result = (roll < expected - drawn / 2) * 0.5 + (roll < expected + drawn / 2) * 0.5
        np.add.at(self.luck, first, result - expected)
        np.add.at(self.luck, second, expected - result)
        self.games.append(
            tuple(column.ravel() for column in np.broadcast_arrays(day, event, kind, turn, first, second, result))
        )
        return result

    def hold(self, name: str, players: Any, day: int, events: Any) -> None:
        """Events of one format side by side: a row of `players` each, a round a day."""
        kind, size, points = list(SIZES).index(name), players.shape[1], np.zeros(players.shape)
        for turn in range(
            {"duel": 1, "swiss": SWISS_ROUNDS, "round-robin": size - 1, "knockout": size.bit_length() - 1}[name]
        ):
            if name == "swiss":
                order = np.argsort(-points + self.random.random(points.shape) * 0.9, axis=1)
                players, points = (np.take_along_axis(values, order, axis=1) for values in (players, points))
            if name == "round-robin":
                players = np.c_[players[:, :1], np.roll(players[:, 1:], 1, axis=1)]
                first, second = players[:, : size // 2], players[:, size // 2 :][:, ::-1]
            else:
                first, second = players[:, ::2], players[:, 1::2]
            result = self.play(first, second, day + turn, events[:, None], kind, turn + 1)
            if name == "knockout":
                players = np.where(result == 1, first, second)
            elif name == "swiss":
                points[:, ::2] += result
                points[:, 1::2] += 1 - result


def simulate(
    players: int | pd.DataFrame = 200, years: int = 5, seed: int = 1, *,
    newcomers: float = 0.1, leavers: float = 0.1, juniors: float = 0.3, growth: float = 80, draws: float = 0.2,
    activity: float = 0.5, formats: Sequence[str] = tuple(SIZES), curve: Any = "logistic",
    mean: float = 1800, spread: float = 200, rated: bool = True, farmers: int = 0, sitters: int = 0,
    prizes: bool = False, begin: Day = "2022-01-01",
) -> History:  # fmt: skip
    """A History whose `truth` is known. `docs/studies.md` describes the population and the abuses.

    `players` is a number, or a rating list whose ratings are taken as the truth.

    >>> simulate(20, 1).truth["role"].iloc[0] in ("regular", "junior")
    True
    """
    founders = len(players) if isinstance(players, pd.DataFrame) else players
    shares = (newcomers, leavers, juniors, draws, activity)
    if (
        founders < 2
        or seed < 0
        or not 1 <= years <= 200
        or founders * years > MOST_PLAYER_YEARS
        or not all(0 <= share <= 1 for share in shares)
    ):
        raise InputError(
            msg(
                "A simulation needs 2 players or more, 1 to 200 years, up to 2 million player-years, shares "
                "from 0 to 1, and a seed of 0 or more."
            )
        )
    for name in formats or [""]:
        if name not in SIZES:
            raise InputError(msg('"{text}" is not a format. {hint}', text=name, hint=suggestion(name, SIZES)))
    random = np.random.default_rng(seed)
    months = period_start(period_of(day_number(parse_day(begin)), "month") + np.arange(int(12 * years) + 1), "month")
    truth = _population(random, players, months, newcomers, leavers, juniors, growth, mean, spread)
    founders = int((truth["joined"] == truth["joined"].min()).sum())
    abusers = (
        truth.iloc[:founders]
        .nlargest(max(farmers + sitters, founders // 3), "first_strength")
        .sample(frac=1, random_state=random)
        .index
    )
    truth.loc[abusers[:farmers], "role"], truth.loc[abusers[farmers : farmers + sitters], "role"] = "farmer", "sitter"
    truth.loc[abusers[: farmers + sitters], ["growth", "stopped"]] = 0.0, pd.Timestamp(day_date(months[-1]))
    hall = _Hall(random, percents(curve, np.arange(2001)) / 100, draws, np.zeros(0), np.zeros(len(truth)), [])
    _seasons(hall, truth, months, activity, formats)
    truth["strength"] = strength_on(truth, int(months[-1]) - 1)
    listed = truth.iloc[:founders][["player"]].assign(rating=truth["first_strength"][:founders] if rated else np.nan)
    if not isinstance(players, pd.DataFrame):
        listed["rating"] = (
            (listed["rating"] + random.normal(0, 50, founders)).round().clip(lower=min(1400, mean - 2 * spread))
        )
    history = read_history(_games(hall, truth, prizes), players=listed)
    people = history.people[["player"]].merge(truth[["player", "birth_year", "role", "strength"]], how="left")
    return replace(history, people=people, truth=truth, remarks=(msg("These players and results are invented."),))


def _dates(days: Any) -> Any:
    return np.asarray(days).astype("datetime64[D]").astype("datetime64[us]")


def _population(
    random: np.random.Generator, players: int | pd.DataFrame, months: Any,
    newcomers: float, leavers: float, juniors: float, growth: float, mean: float, spread: float,
) -> pd.DataFrame:  # fmt: skip
    own = players.dropna(subset="rating").drop_duplicates("player") if isinstance(players, pd.DataFrame) else None
    founders = int(players) if own is None else len(own)  # type: ignore[arg-type]
    if own is not None:
        mean, spread = own["rating"].mean(), own["rating"].std()
    later = round(founders * newcomers * (len(months) - 1) / 12)
    count = founders + later
    joined = np.r_[np.full(founders, months[0]), np.sort(random.choice(months[1:-1], later))]
    junior = random.random(count) < np.where(np.arange(count) < founders, juniors / 2, juniors)
    stay = random.exponential(365.25 / max(leavers, 1e-6), count).astype(int)
    strength = random.normal(mean, spread, count) - 150 * junior
    names = np.array([f"Invented {number + 1:0{len(str(count))}}" for number in range(count)], object)
    if own is not None:
        names[:founders], strength[:founders], junior[:founders] = own["player"], own["rating"], False
    age = np.where(junior, random.integers(10, 15, count), random.integers(20, 65, count))
    return pd.DataFrame(
        {
            "player": pd.array(names, "str"),
            "role": np.where(junior, "junior", "regular"),
            "birth_year": (period_of(joined, "year") + 1970 - age).astype(float),
            "first_strength": strength,
            "growth": growth * junior * 1.0,
            "joined": _dates(joined),
            "stopped": _dates(np.minimum(joined + stay + 31, months[-1])),
        }
    )


def _seasons(hall: _Hall, truth: pd.DataFrame, months: Any, activity: float, formats: Sequence[str]) -> None:
    random, events = hall.random, 0
    keenness = (activity * random.uniform(0.4, 1.6, len(truth))).clip(0, 1)
    farmer, sitter = ((truth["role"] == role).to_numpy() for role in ("farmer", "sitter"))
    for number, day in enumerate(months[:-1].tolist()):
        hall.strength, hall.luck = strength_on(truth, day), hall.luck * 0.7
        present = (truth["joined"].to_numpy() <= _dates(day)) & (truth["stopped"].to_numpy() > _dates(day))
        playing = np.flatnonzero(present & ~farmer & (random.random(len(truth)) < keenness))
        playing = playing if len(playing) > 1 else np.flatnonzero(present)[:2]
        choice = (
            random.integers(len(formats), size=len(playing))
            if len(playing) >= 48
            else np.full(len(playing), number % len(formats))
        )
        for at, name in enumerate(formats):
            # Sections are made by strength, loosely.
            field = playing[choice == at]
            field = field[np.argsort(hall.strength[field] + random.normal(0, 250, len(field)))]
            size = min(SIZES[name], 2 ** (len(field).bit_length() - 1) if name == "knockout" else len(field) // 2 * 2)
            if size >= 2:
                field = np.delete(field, random.choice(len(field), len(field) % size, replace=False)).reshape(-1, size)
                hall.hold(name, random.permuted(field, axis=1), day + 1 + 5 * at, events + np.arange(len(field)))
                events += len(field)
        weakest = np.flatnonzero(present & ~farmer)
        weakest = weakest[np.argsort(hall.strength[weakest])[: max(1, len(weakest) // 10)]]
        if farmer.any() and len(weakest):
            first = np.flatnonzero(farmer).repeat(4)
            hall.play(first, random.choice(weakest, len(first)), day + 24, events + np.arange(len(first)), 0, 1)
            events += len(first)
        if number >= 6 and sitter.any():
            truth.loc[sitter & present & ((hall.luck > 1.5) | (2 * number >= len(months))), "stopped"] = pd.Timestamp(
                day_date(day + 27)
            )


def _games(hall: _Hall, truth: pd.DataFrame, prizes: bool) -> pd.DataFrame:
    day, event, kind, turn, first, second, result = (np.concatenate(column) for column in zip(*hall.games, strict=True))
    kinds = np.zeros(event.max() + 1, int)
    kinds[event] = kind
    titles = list(_NAMES.values())
    total = hall.random.integers(200, 2000, len(day))
    lead = np.sign(result - 0.5) * np.ceil(hall.random.beta(1.5, 4, len(day)) * (total - 1))
    games = pd.DataFrame(
        {
            "date": _dates(day),
            "event": pd.Categorical.from_codes(
                event, pd.Index([f"{titles[own]} {number + 1}" for number, own in enumerate(kinds)])
            ),
            "round": turn,
            "player1": pd.Categorical.from_codes(first, pd.Index(truth["player"])),
            "player2": pd.Categorical.from_codes(second, pd.Index(truth["player"])),
            "result": result,
            "format": pd.Categorical.from_codes(kind, pd.Index(list(SIZES))),
            "score1": total + lead,
            "score2": total - lead,
            "length": 1,
        }
    )
    if prizes:
        games["category"] = pd.Categorical.from_codes(
            np.where(games["format"] == "knockout", event % 3, -1), pd.Index(["tf", "tm", "tbsh"])
        )
    return games
