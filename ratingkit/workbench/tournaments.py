"""A class's tournaments, a file each. Games name pupils by their place in the list, so names can change."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import combinations, count
from pathlib import Path
from typing import Any, Self

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Run, replay
from ratingkit.errors import InputError
from ratingkit.folders import read_json
from ratingkit.history.names import name_keys
from ratingkit.io.reading import read_history
from ratingkit.rules import load_rules
from ratingkit.storage import check_format, folder_at, save
from ratingkit.study.result import Study
from ratingkit.text.language import Message, msg

FORMAT = 2
FIRST_FILE = "class.json"
MOST_PUPILS = 200


class Pupil(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: str
    playing: bool = True


class ClassGame(BaseModel):
    """`score` is the first pupil's. A game that is cancelled has none, and stays so that it can be brought back."""

    model_config = ConfigDict(defer_build=True)

    day: date
    first: int = Field(ge=0)
    second: int = Field(ge=0)
    score: float | None = Field(ge=0, le=1)


class Tournament(BaseModel):
    """Pupils and games are only ever added, so a position means the same in every tab of the browser."""

    model_config = ConfigDict(defer_build=True)

    format: int = FORMAT
    title: str = ""
    k: int = Field(default=32, ge=1)
    pupils: list[Pupil] = []
    games: list[ClassGame] = []

    @model_validator(mode="after")
    def _games_name_pupils(self) -> Self:
        if any(max(game.first, game.second) >= len(self.pupils) for game in self.games):
            raise ValueError("a game names a pupil who is not in the list")
        return self

    @property
    def counted(self) -> list[ClassGame]:
        return [game for game in self.games if game.score is not None]

    def enrol(self, name: str) -> str:
        """Add a pupil, and give their name in the list: a namesake gets a number."""
        if len(self.pupils) >= MOST_PUPILS:
            raise InputError(msg("A tournament has at most {n} pupils.", n=MOST_PUPILS))
        name = _tidy(name)
        numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
        self.pupils.append(Pupil(name=next(own for own in numbered if self._holder(own) is None)))
        return self.pupils[-1].name

    def rename(self, pupil: int, name: str) -> None:
        name = _tidy(name)
        if self._holder(name) not in (None, pupil):
            raise InputError(msg("Another pupil is called {name}. Add a surname or a letter.", name=name))
        self.pupils[pupil].name = name

    def enter(self, first: int, second: int, score: float | None, instead_of: int | None = None) -> None:
        """Add a game, or correct the one at a position."""
        if first == second:
            raise InputError(msg("Choose two different players."))
        if instead_of is None:
            self.games.append(ClassGame(day=date.today(), first=first, second=second, score=score))
        else:
            self.games[instead_of] = ClassGame(day=self.games[instead_of].day, first=first, second=second, score=score)

    def next_pair(self) -> tuple[int, int] | None:
        """The two who have met least, and then played least."""
        met = Counter(frozenset((game.first, game.second)) for game in self.counted)
        played = Counter(pupil for game in self.counted for pupil in (game.first, game.second))
        pairs = combinations((place for place, pupil in enumerate(self.pupils) if pupil.playing), 2)
        return min(pairs, key=lambda pair: (met[frozenset(pair)], played[pair[0]] + played[pair[1]]), default=None)

    def sides(self, game: ClassGame) -> list[str]:
        return [self.pupils[game.first].name, self.pupils[game.second].name]

    def rate(self) -> Run:
        """The games in the order of entry. The reader sees only labels, so a pupil called Bye or A + B is a pupil."""
        rows = [(_label(game.first), _label(game.second), game.score) for game in self.counted]
        games = pd.DataFrame(rows, columns=["player1", "player2", "result"])
        players = pd.DataFrame({"player": [_label(place) for place in range(len(self.pupils))]})
        return replay(read_history(games, players), load_rules("elo").amend(k=self.k))

    def standings(self, run: Run) -> Study:
        """Pupils whose ratings look the same share a place. One who has left without a game is not shown."""
        points = [0.0] * len(self.pupils)
        for game in self.games:
            if game.score is not None:
                points[game.first] += game.score
                points[game.second] += 1 - game.score
        rated = run.ratings.set_index("player").loc[[_label(place) for place in range(len(self.pupils))]]
        table = rated[["rating", "games"]].round(1).assign(player=[own.name for own in self.pupils], points=points)
        table = table[(table["games"] > 0) | pd.Series([pupil.playing for pupil in self.pupils], table.index)]
        table = table.assign(rank=table["rating"].rank(method="min", ascending=False).astype(int))
        table = table.sort_values("rank", kind="stable", ignore_index=True)
        title = self.title or msg("Class tournament")
        return Study(title, self._lead(table), table[["rank", "player", "rating", "games", "points"]])

    def last_game(self, run: Run) -> Explanation:
        """Both sides' working."""
        game, blocks = self.counted[-1], []
        for pupil, name in zip((game.first, game.second), self.sides(game), strict=True):
            blocks.append(run.explain(_label(pupil)).blocks[-2]._replace(heading=[name]))
        return Explanation(msg("The last game"), blocks, run.book)

    def _lead(self, table: pd.DataFrame) -> Message:
        if not self.counted:
            return msg("Nobody has played yet. Everybody starts at 1500.")
        leaders, rating = table["player"][table["rank"] == 1].tolist(), table["rating"][0]
        if len(leaders) == 1:
            return msg("{player} leads, with a rating of {rating}.", player=leaders[0], rating=rating)
        return msg("Level in first place, with a rating of {rating}: {players}.", players=leaders, rating=rating)

    def _holder(self, name: str) -> int | None:
        wanted, *known = name_keys([name, *(pupil.name for pupil in self.pupils)]).to_pylist()
        return known.index(wanted) if wanted in known else None


def tournament_files(folder: Path) -> list[Path]:
    """class.json, and those that have a number after the word."""
    return sorted({folder / FIRST_FILE, *folder.glob("class (*).json")}, key=lambda path: (len(path.name), path.name))


def read_tournament(path: Path) -> Tournament:
    fields = read_json(path)
    check_format(path.name, fields.get("format", 1), FORMAT)
    try:
        return Tournament.model_validate(fields if "format" in fields else _from_format_1(fields))
    except (ValueError, TypeError):
        raise InputError(msg("{file} cannot be read. Correct it, or put back a copy of the file.", file=path)) from None


@contextmanager
def changing(path: Path) -> Iterator[Tournament]:
    """The tournament as it is in its file now, which is saved afterwards. Another tab waits, and so loses nothing."""
    with FileLock(folder_at(path.parent) / ".class.lock"):
        tournament = read_tournament(path)
        yield tournament
        save(path, tournament.model_dump_json(indent=1).encode())


def _from_format_1(fields: dict[str, Any]) -> dict[str, object]:
    """Its games held names, which might since have left the list, and which counted as one if they looked alike."""
    listed, games = fields.get("names", []), fields.get("games", [])
    mentioned = [*listed, *(name for game in games for name in game[1:3])]
    keys = name_keys(mentioned).to_pylist()
    firsts = list(dict.fromkeys(keys.index(key) for key in keys))
    place = {name: firsts.index(keys.index(key)) for name, key in zip(mentioned, keys, strict=True)}
    return {
        "k": fields.get("k", 32),
        "pupils": [{"name": mentioned[at], "playing": at < len(listed)} for at in firsts],
        "games": [
            {"day": day, "first": place[first], "second": place[second], "score": score}
            for day, first, second, score in games
        ],
    }


def _tidy(name: str) -> str:
    if not name.strip():
        raise InputError(msg("Type the pupil's name."))
    return " ".join(name.split())


def _label(place: int) -> str:
    return f"Pupil {place}"
