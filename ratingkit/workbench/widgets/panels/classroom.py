"""A class's own tournament: results in one click, and every name and game open to correction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as w
import pandas as pd

from ratingkit.engine.explanation.explaining import Explanation
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.folders import free_path
from ratingkit.study.result import Study
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.tournaments import (
    FIRST_FILE,
    ClassGame,
    Tournament,
    editing_tournament,
    read_tournament,
    tournament_files,
)
from ratingkit.workbench.widgets.controls import (
    Notice,
    button,
    choice,
    fold,
    hint,
    offer,
    row,
    show,
    slider,
    styled,
    text,
)
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.view import Board, View
from ratingkit.workbench.workspace import Workspace

CANCELLED = -1
RESULTS = {1: msg("First wins"), 0.5: msg("Draw"), 0: msg("Second wins")}
SCORES: dict[float | None, Message | str] = {1: "1–0", 0.5: "½–½", 0: "0–1", None: msg("cancelled")}


class ClassTournament(Panel):
    """Each action changes only its own part of the file, at once, and the page is then filled from the file."""

    def __init__(self) -> None:
        self.workspace, self.notice, self._filling = Workspace.at(), Notice(), False
        self.tournament = Tournament()
        self.which = choice(say("Tournament"), {})
        self.notice.guard(lambda: self._offer_tournaments(self.workspace.settings.get("tournament")))
        self.k = slider("K", 32, 1, 100)
        self.newcomer = text(say("Add a pupil"), placeholder=say("Type a name, and press Enter"))
        self.many = styled(w.Textarea(description=say("Names, one a line"), rows=8), "stacked")
        self.title = text(say("The new tournament's name"))
        self.same_pupils = w.Checkbox(True, description=say("With the same pupils"), indent=False)
        self._on(self.which, self._open)
        self._on(self.k, self._set_k)
        self._on(self.newcomer, partial(self._enrol, self.newcomer))
        add = self._button(say("Add these pupils"), partial(self._enrol, self.many))
        begin = self._button(say("Start it"), self._begin)
        kept = hint(say("The present tournament is kept, and can be opened again from the list above."))
        side = [
            self.which,
            self.newcomer,
            fold(say("Paste a whole class"), lambda: [self.many, row(add)]),
            self.k,
            fold(say("Start a new tournament"), lambda: [self.title, self.same_pupils, kept, row(begin)]),
        ]
        boards = {say("Play"): self._play(), say("Games"): self._games(), say("Pupils"): self._pupils()}
        super().__init__(
            [w.VBox(side)], {title: partial(lambda board: board, board) for title, board in boards.items()}
        )
        self.tabs.observe(lambda _: self.notice.tell(""), "value")

    @property
    def path(self) -> Path:
        return self.workspace.folder / (self.which.value or FIRST_FILE)

    def _play(self) -> Board:
        self.first, self.second = choice(say("First player"), {}), choice(say("Second player"), {})
        self.enter = {
            score: self._button(str(label), partial(self._enter, score), primary=True)
            for score, label in RESULTS.items()
        }
        self.undo = self._button(say("Undo"), self._undo)
        self.entry = row(self.first, self.second, *self.enter.values(), self.undo)
        self.too_few = hint(say("Add at least two pupils, and the first pair will be offered here."))
        self.list, self.last = View(self._list), View(self._last)
        return Board([self.too_few, self.entry, self.notice, self.list, self.last], self._fill)

    def _games(self) -> Board:
        self.game = choice(say("The game to correct"), {})
        self.game_sides = choice(say("First player"), {}), choice(say("Second player"), {})
        self.game_result = choice(say("Result"), {**RESULTS, CANCELLED: say("Cancel the game")})
        self._on(self.game, lambda: None)
        self.correct = self._button(say("Save the correction"), self._correct, primary=True)
        self.correction = w.VBox([styled(self.game, "wide"), row(*self.game_sides, self.game_result, self.correct)])
        self.record = View(self._record)
        return Board([self.correction, self.notice, self.record], self._fill)

    def _pupils(self) -> Board:
        self.pupil, self.name = choice(say("Pupil"), {}), text(say("The name, corrected"))
        self.playing = w.Checkbox(description=say("Is here, and is offered games"), indent=False)
        self._on(self.pupil, lambda: None)
        self._on(self.name, self._rename)
        self._on(self.playing, self._attend)
        self.details = row(self.pupil, self.name, self.playing)
        advice = hint(
            say("Games stay with a pupil who is renamed or away. One who is away with no games is not listed.")
        )
        return Board([self.details, advice, self.notice, View(self._list)], self._fill)

    def _on(self, control: Any, action: Callable[[], None]) -> None:
        """Act when the user changes a control, but not when the page is being filled."""
        control.observe(lambda _: self._filling or self.notice.guard(partial(self._act, action)), "value")

    def _button(self, label: str, action: Callable[[], None], *, primary: bool = False) -> Any:
        return button(label, partial(self._act, action), self.notice, primary=primary)

    def _act(self, action: Callable[[], None]) -> None:
        action()
        self.refresh()

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._filling = True
        try:
            yield
        finally:
            self._filling = False

    def _set_k(self) -> None:
        with editing_tournament(self.path) as tournament:
            tournament.k = self.k.value

    def _enrol(self, box: Any) -> None:
        with editing_tournament(self.path) as tournament:
            added = [tournament.enrol(name) for name in box.value.splitlines() if name.strip()]
        with self._quietly():
            box.value = ""
        if added:
            self.notice.tell(say("Added: {names}. A name can be corrected under Pupils.", names=added))

    def _rename(self) -> None:
        with editing_tournament(self.path) as tournament:
            tournament.rename(self.pupil.value, self.name.value)

    def _attend(self) -> None:
        with editing_tournament(self.path) as tournament:
            tournament.pupils[self.pupil.value].playing = self.playing.value
        if not self.playing.value and self.pupil.value in (self.first.value, self.second.value):
            self._offer_pair(tournament, tournament.next_pair())

    def _enter(self, score: float) -> None:
        with editing_tournament(self.path) as tournament:
            tournament.enter(self.first.value, self.second.value, score)
        self._offer_pair(tournament, tournament.next_pair())
        self.notice.tell(say("Saved: {game}.", game=_named(tournament, tournament.games[-1])))

    def _undo(self) -> None:
        """Cancel the last game that this page shows, whatever another tab has added since."""
        position = max(at for at, game in enumerate(self.tournament.games) if game.score is not None)
        with editing_tournament(self.path) as tournament:
            game = tournament.games[position]
            tournament.enter(game.first, game.second, None, instead_of=position)
        self._offer_pair(tournament, (game.first, game.second))
        self.notice.tell(say("Cancelled: {game}. It can be brought back under Games.", game=_named(tournament, game)))

    def _correct(self) -> None:
        first, second = (side.value for side in self.game_sides)
        score = None if self.game_result.value == CANCELLED else self.game_result.value
        with editing_tournament(self.path) as tournament:
            tournament.enter(first, second, score, instead_of=self.game.value)
        self.notice.tell(say("Saved: {game}.", game=_named(tournament, tournament.games[self.game.value])))

    def _begin(self) -> None:
        if not (title := self.title.value.strip()):
            raise InputError(msg("Give the new tournament a name."))
        path, present = free_path(self.workspace.folder, FIRST_FILE), read_tournament(self.path)
        with editing_tournament(path) as tournament:
            tournament.title, tournament.k = title, present.k
            tournament.pupils = present.pupils if self.same_pupils.value else []
        self.title.value = ""
        with self._quietly():
            self._offer_tournaments(path.name)
        self._open()

    def _open(self) -> None:
        self.workspace.remember(tournament=self.path.name)
        with self._quietly():
            self.first.value = self.second.value = self.game.value = self.pupil.value = None

    def _offer_tournaments(self, chosen: str | None = None) -> None:
        offer(self.which, {path.name: _described(path) for path in tournament_files(self.workspace.folder)}, chosen)

    def _offer_pair(self, tournament: Tournament, pair: tuple[int, int] | None) -> None:
        names = {place: pupil.name for place, pupil in enumerate(tournament.pupils)}
        for control, pupil in zip((self.first, self.second), pair or (None, None), strict=True):
            offer(control, names, pupil)

    def _fill(self) -> None:
        """Bring the controls up to the file. If that cannot be read, nothing of another tournament stays in sight."""
        self.tournament = Tournament()
        try:
            self.tournament = read_tournament(self.path)
        finally:
            self._show(self.tournament)

    def _show(self, tournament: Tournament) -> None:
        """The chosen pair stays, as long as it is a pair."""
        names = {place: pupil.name for place, pupil in enumerate(tournament.pupils)}
        games = {at: f"{at + 1}. {_named(tournament, game)}" for at, game in enumerate(tournament.games)}
        pair, added = (self.first.value, self.second.value), len(games) != len(self.game.options)
        with self._quietly():
            self._offer_tournaments()
            self.k.value = tournament.k
            self._offer_pair(tournament, pair if len(set(pair) & set(names)) == 2 else tournament.next_pair())
            offer(self.game, dict(reversed(games.items())), len(games) - 1 if added else None)
            offer(self.pupil, names)
            if games:
                game = tournament.games[self.game.value]
                offer(self.game_sides[0], names, game.first)
                offer(self.game_sides[1], names, game.second)
                self.game_result.value = CANCELLED if game.score is None else game.score
            if names:
                pupil = tournament.pupils[self.pupil.value]
                self.name.value, self.playing.value = pupil.name, pupil.playing
        self.undo.disabled = not tournament.counted
        show(self.too_few, len(names) < 2)
        show(self.entry, len(names) >= 2)
        show(self.correction, games)
        show(self.details, names)

    def _run(self) -> Run:
        return self.cached(self.tournament, self.tournament.rate)

    def _list(self) -> Study | None:
        return self.tournament.standings(self._run()) if self.tournament.pupils else None

    def _last(self) -> Explanation | None:
        return self.tournament.last_game(self._run()) if self.tournament.counted else None

    def _record(self) -> Study:
        tournament = self.tournament
        rows = [
            (number, pd.Timestamp(game.day), *tournament.sides(game), SCORES.get(game.score, game.score))
            for number, game in enumerate(tournament.games, 1)
        ]
        table = pd.DataFrame(rows[::-1], columns=[msg("No."), "date", "player1", "player2", msg("Result")])
        finding = counted("{n:,} game counts.", "{n:,} games count.", len(tournament.counted))
        return Study(msg("Games"), finding, table)


def _named(tournament: Tournament, game: ClassGame) -> str:
    return f"{' – '.join(tournament.sides(game))}, {SCORES.get(game.score, game.score)}"


def _described(path: Path) -> str:
    """A tournament's name, or else the day on which it began."""
    try:
        tournament = read_tournament(path)
    except InputError:  # opening it shows why
        return path.name
    if tournament.title or not tournament.games:
        return tournament.title or say("Class tournament")
    return say("Begun on {day}", day=tournament.games[0].day)
