"""A class's tournaments, one file each. Games refer to pupils by index, so that names can change."""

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
from ratingkit.storage import check_format, ensure_folder, save
from ratingkit.study.result import Study
from ratingkit.text.language import Message, msg

FORMAT = 2
FIRST_FILE = "class.json"
MOST_PUPILS = 200


class Pupil(BaseModel):
    """A pupil of the class, who is offered games only while `playing`. One who was removed has no name."""

    model_config = ConfigDict(defer_build=True)

    name: str
    playing: bool = True


class ClassGame(BaseModel):
    """A game between two pupils. `score` is the first's, or None if it is cancelled: it stays, to be restorable."""

    model_config = ConfigDict(defer_build=True)

    day: date
    first: int = Field(ge=0)
    second: int = Field(ge=0)
    score: float | None = Field(ge=0, le=1)


class Tournament(BaseModel):
    """A class's pupils and games. Both are only ever appended, so an index means the same in every browser tab."""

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
        """The games that are not cancelled."""
        return [game for game in self.games if game.score is not None]

    @property
    def names(self) -> dict[int, str]:
        """The name of each pupil who has not been removed, by their index."""
        return {place: pupil.name for place, pupil in enumerate(self.pupils) if pupil.name}

    def has(self, name: str) -> bool:
        """Return whether a pupil has this name."""
        return self._index_of(name) is not None

    def can_remove(self, pupil: int) -> bool:
        """Return whether a pupil has no game that counts."""
        return all(pupil not in (game.first, game.second) for game in self.counted)

    def remove(self, pupil: int) -> None:
        """Remove a pupil who has no games. Their place stays empty, so that the other pupils keep theirs."""
        if not self.can_remove(pupil):
            raise InputError(msg("{name} has games, and cannot be removed.", name=self.pupils[pupil].name))
        self.pupils[pupil] = Pupil(name="", playing=False)

    def enrol(self, name: str) -> str:
        """Add a pupil and return their name in the list, which is numbered if another pupil has it."""
        if len(self.names) >= MOST_PUPILS:
            raise InputError(msg("A tournament has at most {n} pupils.", n=MOST_PUPILS))
        name = _clean_name(name)
        numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
        self.pupils.append(Pupil(name=next(candidate for candidate in numbered if self._index_of(candidate) is None)))
        return self.pupils[-1].name

    def rename(self, pupil: int, name: str) -> None:
        name = _clean_name(name)
        if self._index_of(name) not in (None, pupil):
            raise InputError(msg("Another pupil is called {name}. Add a surname or a letter.", name=name))
        self.pupils[pupil].name = name

    def enter(self, first: int, second: int, score: float | None, instead_of: int | None = None) -> None:
        """Add a game, or replace the one at the index `instead_of`."""
        if first == second or not {first, second} <= set(self.names):
            raise InputError(msg("Choose two different players."))
        if instead_of is None:
            self.games.append(ClassGame(day=date.today(), first=first, second=second, score=score))
        else:
            self.games[instead_of] = ClassGame(day=self.games[instead_of].day, first=first, second=second, score=score)

    def next_pair(self) -> tuple[int, int] | None:
        """Return the two playing pupils who have met least often, and then played least."""
        met = Counter(frozenset((game.first, game.second)) for game in self.counted)
        played = Counter(pupil for game in self.counted for pupil in (game.first, game.second))
        pairs = combinations((place for place, pupil in enumerate(self.pupils) if pupil.playing), 2)
        return min(pairs, key=lambda pair: (met[frozenset(pair)], played[pair[0]] + played[pair[1]]), default=None)

    def sides(self, game: ClassGame) -> list[str]:
        """Return the names of a game's two players."""
        return [self.pupils[game.first].name or "—", self.pupils[game.second].name or "—"]

    def rate(self) -> Run:
        """Rate the games in the order of entry. Labels replace names, so that Bye or A + B is an ordinary pupil."""
        rows = [(_label(game.first), _label(game.second), game.score) for game in self.counted]
        games = pd.DataFrame(rows, columns=["player1", "player2", "result"])
        players = pd.DataFrame({"player": [_label(place) for place in range(len(self.pupils))]})
        return replay(read_history(games, players), load_rules("elo").amend(k=self.k))

    def standings(self, run: Run) -> Study:
        """Return the standings. Equal rounded ratings share a place, and a pupil who left without a game is omitted."""
        points = [0.0] * len(self.pupils)
        for game in self.games:
            if game.score is not None:
                points[game.first] += game.score
                points[game.second] += 1 - game.score
        rated = run.ratings.set_index("player").loc[[_label(place) for place in range(len(self.pupils))]]
        table = rated[["rating", "games"]].round(1).assign(player=[pupil.name for pupil in self.pupils], points=points)
        table = table[(table["games"] > 0) | pd.Series([pupil.playing for pupil in self.pupils], table.index)]
        table = table.assign(rank=table["rating"].rank(method="min", ascending=False).astype(int))
        table = table.sort_values("rank", kind="stable", ignore_index=True)
        title = self.title or msg("Class tournament")
        return Study(title, self._leader_sentence(table), table[["rank", "player", "rating", "games", "points"]])

    def last_game(self, run: Run) -> Explanation:
        """Explain both players' rating changes in the last game."""
        game = self.counted[-1]
        blocks = []
        for pupil, name in zip((game.first, game.second), self.sides(game), strict=True):
            blocks.append(run.explain(_label(pupil)).blocks[-2]._replace(heading=[name]))
        return Explanation(msg("The last game"), blocks, run.book)

    def _leader_sentence(self, table: pd.DataFrame) -> Message:
        """Return the sentence that says who leads."""
        if not self.counted:
            return msg("Nobody has played yet. Everybody starts at 1500.")
        leaders = table["player"][table["rank"] == 1].tolist()
        rating = table["rating"][0]
        if len(leaders) == 1:
            return msg("{player} leads, with a rating of {rating}.", player=leaders[0], rating=rating)
        return msg("Level in first place, with a rating of {rating}: {players}.", players=leaders, rating=rating)

    def _index_of(self, name: str) -> int | None:
        """Return the index of the pupil with this name, if any."""
        wanted, *known = name_keys([name, *(pupil.name for pupil in self.pupils)]).to_pylist()
        return known.index(wanted) if wanted in known else None


def tournament_files(folder: Path) -> list[Path]:
    """Return the path of class.json, and of the numbered ones such as class (2).json."""
    return sorted({folder / FIRST_FILE, *folder.glob("class (*).json")}, key=lambda path: (len(path.name), path.name))


def read_tournament(path: Path) -> Tournament:
    fields = read_json(path)
    check_format(path.name, fields.get("format", 1), FORMAT)
    try:
        return Tournament.model_validate(fields if "format" in fields else _from_format_1(fields))
    except (ValueError, TypeError):
        raise InputError(msg("{file} cannot be read. Correct it, or put back a copy of the file.", file=path)) from None


@contextmanager
def editing_tournament(path: Path) -> Iterator[Tournament]:
    """Yield the tournament as it is in its file, and save it afterwards. A lock makes other tabs wait their turn."""
    with FileLock(ensure_folder(path.parent) / ".class.lock"):
        tournament = read_tournament(path)
        yield tournament
        save(path, tournament.model_dump_json(indent=1).encode())


def _from_format_1(fields: dict[str, Any]) -> dict[str, object]:
    """Convert format 1, whose games held names. Those may have left the list, and similar ones counted as one."""
    listed = fields.get("names", [])
    games = fields.get("games", [])
    mentioned = [*listed, *(name for game in games for name in game[1:3])]
    keys = name_keys(mentioned).to_pylist()
    first_mentions = list(dict.fromkeys(keys.index(key) for key in keys))
    place = {name: first_mentions.index(keys.index(key)) for name, key in zip(mentioned, keys, strict=True)}
    return {
        "k": fields.get("k", 32),
        "pupils": [{"name": mentioned[index], "playing": index < len(listed)} for index in first_mentions],
        "games": [
            {"day": day, "first": place[first], "second": place[second], "score": score}
            for day, first, second, score in games
        ],
    }


def _clean_name(name: str) -> str:
    if not name.strip():
        raise InputError(msg("Type the pupil's name."))
    return " ".join(name.split())


def _label(place: int) -> str:
    """Return the stand-in name under which a pupil is rated."""
    return f"Pupil {place}"
