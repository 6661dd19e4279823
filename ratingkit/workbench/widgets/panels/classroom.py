"""A class's own tournament, and exercises."""

from collections import Counter
from datetime import date
from functools import partial
from itertools import combinations
from typing import Any

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Run, replay
from ratingkit.engine.study import Study
from ratingkit.errors import InputError
from ratingkit.history import read_history
from ratingkit.papers.reports.worksheet import worksheet_bytes
from ratingkit.rules import load_rules
from ratingkit.study.exercises import exercises
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import (
    Notice,
    button,
    choice,
    hint,
    offer,
    paragraph,
    row,
    slider,
    styled,
    text,
)
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.parts import Download
from ratingkit.workbench.widgets.view import Board, View
from ratingkit.workbench.workspace import Workspace, free_path, read_json, update_json


class ClassTournament(Panel):
    """Every change goes to `class.json` at once, and is read from there, so a reload loses nothing."""

    def __init__(self) -> None:
        self.path, self.notice = Workspace.at().folder / "class.json", Notice()
        saved = self.notice.guard(lambda: read_json(self.path)) or {}
        invented = [say("Pupil {n}", n=number) for number in range(1, 5)]
        self.names = styled(
            w.Textarea(
                "\n".join(saved.get("names", invented)),
                description=say("Names, one a line"),
                rows=8,
                continuous_update=False,
            ),
            "stacked",
        )
        self.k = slider("K", saved.get("k", 32), 1, 100)
        self.first, self.second = choice(say("First player"), {}), choice(say("Second player"), {})
        labels = {1: say("First wins"), 0.5: say("Draw"), 0: say("Second wins")}
        self.enter = {
            score: button(label, partial(self._enter, score), self.notice, primary=True)
            for score, label in labels.items()
        }
        self.undo = button(say("Undo"), self._undo, self.notice)
        self.list, self.last = View(self._list), View(self._last)
        for control in (self.names, self.k):
            control.observe(lambda _: self.notice.guard(self._save), "value")
        self.notice.guard(self._pair)
        board = Board(
            [row(self.first, self.second, *self.enter.values(), self.undo), self.notice, self.list, self.last]
        )
        super().__init__(
            [self.names, self.k, row(button(say("Start a new tournament"), self._restart, self.notice))],
            {"": lambda: board},
        )

    @property
    def pupils(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (" ".join(line.split()) for line in self.names.value.splitlines()))))

    @property
    def games(self) -> list[list[Any]]:
        return list(read_json(self.path).get("games", ()))

    def _save(self, **changes: Any) -> None:
        update_json(self.path, names=self.pupils, k=self.k.value, **changes)
        self._pair()

    def _pair(self) -> None:
        """Offer the two who have met least, and then played least, so that a result takes one click."""
        games = self.games
        met, played = (
            Counter(frozenset(game[1:3]) for game in games),
            Counter(name for game in games for name in game[1:3]),
        )
        pair = min(
            combinations(self.pupils[:100], 2),
            key=lambda pair: (met[frozenset(pair)], played[pair[0]] + played[pair[1]]),
            default=(None, None),
        )
        for control, name in zip((self.first, self.second), pair, strict=True):
            offer(control, {name: name for name in self.pupils}, name)

    def _enter(self, score: float) -> None:
        if self.first.value == self.second.value:
            raise InputError(msg("Choose two different players."))
        games = [*self.games, [date.today().isoformat(), self.first.value, self.second.value, score]]
        self._run(games)
        self._save(games=games)
        self.refresh()

    def _undo(self) -> None:
        self._save(games=self.games[:-1])
        self.refresh()

    def _restart(self) -> None:
        if self.games:
            kept = self.path.replace(free_path(self.path.parent, "class.json"))
            self.notice.tell(say("The earlier games are kept in {file}.", file=kept.name))
        self._save(games=[])
        self.refresh()

    def _run(self, games: list[list[Any]]) -> Run:
        table = pd.DataFrame(games, columns=["date", "player1", "player2", "result"])
        return replay(
            read_history(table, pd.DataFrame({"player": self.pupils})), load_rules("elo").amend(k=self.k.value)
        )

    def _list(self) -> Study:
        run = self._run(self.games)
        finding = run.finding if self.games else msg("Nobody has played yet. Everybody starts at 1500.")
        return Study("", run.title, finding, run.ratings.drop(columns="start"))

    def _last(self) -> Any:
        if not (games := self.games):
            return None
        run = self._run(games)
        sides = [run.explain(name) for name in games[-1][1:3]]
        blocks = [
            side.blocks[-2]._replace(heading=[name, side.blocks[-2].heading[2]])
            for name, side in zip(games[-1][1:3], sides, strict=True)
        ]
        return Explanation(msg("The last game"), blocks, run.book)


class Exercises(Panel):
    def __init__(self) -> None:
        self.seed, self.count, self.notice = (
            slider(say("Worksheet"), 1, 1, 100),
            slider(say("Questions"), 8, 4, 24, 4),
            Notice(),
        )
        self.position, self.question, self.verdict, self.revealed = 0, w.HTML(), Notice(), False
        self.answer = text(say("Your answer"))
        self.answer.observe(lambda change: change["new"] and self.verdict.guard(self._check), "value")
        self.check = button(say("Check"), self._check, self.verdict, primary=True)
        self.reveal, self.next = (
            button(say("Show the working"), self._reveal, self.verdict),
            button(say("Next question"), lambda: self._go(self.position + 1), self.verdict),
        )
        self.downloads = {
            kind: Download(
                say("Worksheet and key, {format}", format=kind.upper()),
                partial(self._worksheet, kind),
                self.notice.guard,
            )
            for kind in ("pdf", "docx")
        }
        self.working = View(self._working)
        for control in (self.seed, self.count):
            control.observe(lambda _: self._go(0), "value")
        board = Board([self.question, row(self.answer, self.check, self.reveal, self.next), self.verdict, self.working])
        super().__init__(
            [
                self.seed,
                self.count,
                hint(say("The same number always gives the same questions.")),
                *self.downloads.values(),
                self.notice,
            ],
            {"": lambda: board},
        )

    @property
    def exercise(self) -> Any:
        return self.kept((self.seed.value, self.count.value), lambda: exercises(self.seed.value, self.count.value))[
            self.position
        ]

    def _go(self, position: int) -> None:
        self.position, self.revealed, self.answer.value, self.verdict.value = position % self.count.value, False, "", ""
        self.refresh()

    def _working(self) -> Any:
        self.question.value = paragraph(f"{self.position + 1}. {self.exercise.question}", "finding")
        return self.exercise.working if self.revealed else None

    def _check(self) -> None:
        if not self.exercise.is_right(self.answer.value):
            raise InputError(msg("Not yet. Try again, or look at the working."))
        self._reveal()
        self.verdict.tell(say("Right! More exactly, {answer}.", answer=round(self.exercise.answer, 2)))

    def _reveal(self) -> None:
        self.revealed = True
        self.refresh()

    def _worksheet(self, kind: str) -> tuple[str, bytes]:
        return f"{say('Worksheet')} {self.seed.value}.{kind}", worksheet_bytes(kind, self.seed.value, self.count.value)
