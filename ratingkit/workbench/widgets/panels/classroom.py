"""A class's own tournament: results in one click, and every name and game open to correction."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from ratingkit.errors import InputError
from ratingkit.folders import free_path
from ratingkit.study.result import Study
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.chosen import NO_CLUB
from ratingkit.workbench.tournaments import (
    FIRST_FILE,
    MOST_PUPILS,
    ClassGame,
    Tournament,
    editing_tournament,
    read_tournament,
    tournament_files,
)
from ratingkit.workbench.widgets.controls import Control, Scale, checkbox, choice, fold, slider, text, tick
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import box, button, column, form_row, hint, row, words
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.view import Display, view

CANCELLED = -1
RESULTS = {1: msg("First wins"), 0.5: msg("Draw"), 0: msg("Second wins")}
SCORES: dict[float | None, Message | str] = {1: "1–0", 0.5: "½–½", 0: "0–1", None: msg("cancelled")}
_WHOLE_CLASS = Display(finding=False, rows=MOST_PUPILS)


class ClassTournament(Panel):
    """A class's tournaments. Each action changes only its own part of the file, at once."""

    draft_name = "Class tournament"
    draft_club = NO_CLUB

    @property
    def which(self) -> Control[str]:
        """The choice of tournament. A tab keeps its own, and a new one opens on the last that was chosen."""
        workspace = self.visit.workspace
        names = {path.name: _described(path) for path in tournament_files(workspace.folder)}
        if "tournament" not in self.screen:
            self.screen.set("tournament", workspace.settings.get("tournament"))
        chosen = choice(self.screen, "tournament", say("Tournament"), names)
        chosen.element.on_change = lambda position: self._open(list(names)[position])
        return chosen

    def draw(self) -> Iterator[Content]:
        which = self.which
        self.path = self.visit.workspace.folder / which.value
        self.typed = self.draft.under(which.value)
        self.picked = self.screen.under(which.value)
        side = box(
            "side",
            which,
            self.part("settings", self._settings),
            fold(self.screen, say("Start a new tournament"), self._beginning),
        )
        yield box("columns", side, box("main", self.part("tournament", self._tournament)))

    def _open(self, name: str) -> None:
        self.screen.set("tournament", name)
        self.visit.workspace.remember(tournament=name)

    def _settings(self) -> Iterator[Content]:
        tournament = read_tournament(self.path)
        one = text(self.typed, "pupil", say("Add a pupil"), placeholder=say("Name"))
        many = text(self.typed, "class", say("Names, one a line"), rows=8)
        yield form_row(one, button(say("Add"), partial(self._enrol, "pupil")))
        adding = row(button(say("Add these pupils"), partial(self._enrol, "class")))
        yield fold(self.screen, say("Paste a whole class"), lambda: (many, adding), bool(many.value))
        yield column(self._namesakes())
        k = slider(self.picked, "k", say("K: the most that one game can move a rating"), tournament.k, Scale(1, 100))
        yield k
        if k.value != tournament.k:
            yield words(
                say("Every game so far will be rated again with this K.") if tournament.counted else "", "asked"
            )
            yield row(
                button(say("Use K = {k}", k=k.value), partial(self._set_k, int(k.value))),
                button(say("Keep K = {k}", k=tournament.k), partial(self.picked.forget, "k"), "link"),
            )

    def _set_k(self, k: int) -> None:
        with editing_tournament(self.path) as tournament:
            tournament.k = k
        self.picked.forget("k")

    def _enrol(self, box_name: str) -> Message | None:
        """Add the names in a box. Those that the class has already are asked about."""
        added, known = [], []
        with editing_tournament(self.path) as tournament:
            for name in filter(str.strip, self.typed.get(box_name, "").splitlines()):
                if tournament.has(name):
                    known.append(name.strip())
                else:
                    added.append(tournament.enrol(name))
        self.typed.forget(box_name)
        self.picked.set("namesakes", known)
        return msg("Added: {names}. A name can be corrected under Pupils.", names=added) if added else None

    def _namesakes(self) -> Iterator[Content]:
        def add_them() -> Message:
            with editing_tournament(self.path) as tournament:
                added = list(map(tournament.enrol, names))
            self.picked.forget("namesakes")
            return msg("Added: {names}. A name can be corrected under Pupils.", names=added)

        names: list[str] = self.picked.get("namesakes", [])
        if names:
            yield words(
                say(
                    "The class already has: {names}. Do you want to add another pupil with the same name?", names=names
                ),
                "asked",
            )
            same = button(say("No, do not add"), partial(self.picked.forget, "namesakes"))
            yield row(same, button(say("Yes, add them"), add_them))

    def _beginning(self) -> Content:
        title = text(self.draft, "new title", say("The new tournament's name"))
        has_same_pupils = tick(self.screen, "same pupils", say("With the same pupils"), True)

        def begin() -> None:
            if not title.value:
                raise InputError(msg("Give the new tournament a name."))
            present = read_tournament(self.path) if has_same_pupils.value else Tournament()
            path = free_path(self.visit.workspace.folder, FIRST_FILE)
            with editing_tournament(path) as tournament:
                tournament.title, tournament.k = title.value, present.k
                for name in present.names.values():
                    tournament.enrol(name)
            self.draft.forget("new title")
            self._open(path.name)

        kept = hint(say("The present tournament is kept, and can be opened again from the list above."))
        return title, has_same_pupils, kept, row(button(say("Start it"), begin))

    def _tournament(self) -> Iterator[Content]:
        tournament = read_tournament(self.path)
        if not tournament.names:
            yield words(say("Add your pupils on the left to begin."), "headline")
            yield hint(
                say("The next pair is then offered, and one click enters the result. Everything is saved as you go.")
            )
            return
        tabs: dict[str, Callable[[Tournament], Content]] = {say("Play"): self._play, say("Pupils"): self._pupils}
        if tournament.games:
            tabs[say("Games")] = self._games
        tab = choice(self.screen, "tab", "", {title: title for title in tabs}, style="tabs")
        yield words(self._standings(tournament).finding, "headline"), tab
        yield self.part(tab.value, partial(tabs[tab.value], tournament))

    def _standings(self, tournament: Tournament) -> Study:
        return tournament.standings(self.cached(tournament, tournament.rate))

    def _play(self, tournament: Tournament) -> Iterator[Content]:
        yield column(self._entry(tournament))
        last = partial(tournament.last_game, self.cached(tournament, tournament.rate))
        standings = view(self, "standings", partial(self._standings, tournament), _WHOLE_CLASS)
        yield box("pair", standings, view(self, "last game", last) if tournament.counted else None)

    def _entry(self, tournament: Tournament) -> Content:
        """Describe the next pair and its results. A pair that is in sight stays until its result is entered."""
        pair, names = self.picked.under("pair"), tournament.names
        if not pair and (offered := tournament.next_pair()):
            pair.set("first", offered[0])
            pair.set("second", offered[1])
        if len(names) < 2:
            return hint(say("Add at least two pupils, and the first pair will be offered here."))
        first = choice(pair, "first", say("First player"), names)
        second = choice(pair, "second", say("Second player"), names, list(names)[1])

        def enter(score: float) -> Message:
            with editing_tournament(self.path) as saved:
                saved.enter(first.value, second.value, score)
            pair.clear()
            return msg("Saved: {game}.", game=_named(saved, saved.games[-1]))

        results = (button(label, partial(enter, score), "main") for score, label in RESULTS.items())
        undo = (
            button(say("Cancel the last game"), partial(self._undo, tournament), "link") if tournament.counted else None
        )
        return row(first, second, results, undo)

    def _undo(self, shown: Tournament) -> Message:
        """Cancel the last game that this page shows, whatever another tab has added since."""
        position = max(at for at, game in enumerate(shown.games) if game.score is not None)
        with editing_tournament(self.path) as tournament:
            game = tournament.games[position]
            tournament.enter(game.first, game.second, None, instead_of=position)
        self.picked.under("pair").set("first", game.first)
        self.picked.under("pair").set("second", game.second)
        return msg("Cancelled: {game}. It can be brought back under Games.", game=_named(tournament, game))

    def _games(self, tournament: Tournament) -> Iterator[Content]:
        labels = {at: f"{at + 1}. {_named(tournament, game)}" for at, game in enumerate(tournament.games)}
        chosen = choice(
            self.picked, f"game of {len(labels)}", say("The game to correct"), dict(reversed(labels.items()))
        )
        game, form = tournament.games[chosen.value], self.picked.under(f"correction {chosen.value}")
        first = choice(form, "first", say("First player"), tournament.names, game.first)
        second = choice(form, "second", say("Second player"), tournament.names, game.second)
        options = {float(score): label for score, label in {**RESULTS, CANCELLED: msg("Cancel the game")}.items()}
        result = choice(form, "result", say("Result"), options, float(CANCELLED if game.score is None else game.score))

        def correct() -> Message:
            with editing_tournament(self.path) as saved:
                saved.enter(
                    first.value, second.value, None if result.value == CANCELLED else result.value, chosen.value
                )
            form.clear()
            return msg("Saved: {game}.", game=_named(saved, saved.games[chosen.value]))

        yield row(chosen, first, second, result, button(say("Save the correction"), correct, "main"))
        yield view(self, "games", partial(_record, tournament), Display(rows=12))

    def _pupils(self, tournament: Tournament) -> Iterator[Content]:
        chosen = choice(self.picked, "pupil", say("Pupil"), tournament.names)
        place, pupil = chosen.value, tournament.pupils[chosen.value]
        name = text(self.typed, f"name {place}", say("The name, corrected"), pupil.name)

        def change(edit: Callable[[Tournament], None]) -> None:
            with editing_tournament(self.path) as saved:
                edit(saved)
            self.typed.forget(f"name {place}")
            self.picked.under("pair").clear()

        def attend(is_here: bool) -> None:
            change(lambda saved: setattr(saved.pupils[place], "playing", is_here))

        remove = button(say("Remove this pupil"), partial(change, lambda saved: saved.remove(place)), about=place)
        yield form_row(
            chosen, name, button(say("Rename"), partial(change, lambda saved: saved.rename(place, name.value)))
        )
        yield row(
            checkbox(say("Is here today"), pupil.playing, attend),
            remove if tournament.can_remove(place) else None,
        )
        yield hint(say("A pupil who is renamed or away keeps their games. A pupil with no games can be removed."))
        yield view(self, "standings", partial(self._standings, tournament), _WHOLE_CLASS)


def _record(tournament: Tournament) -> Study:
    """Return all the games, the latest first."""
    rows = [
        (number, pd.Timestamp(game.day), *tournament.sides(game), SCORES.get(game.score, game.score))
        for number, game in enumerate(tournament.games, 1)
    ]
    table = pd.DataFrame(rows[::-1], columns=[msg("No."), "date", "player1", "player2", msg("Result")])
    return Study(msg("Games"), counted("{n:,} game counts.", "{n:,} games count.", len(tournament.counted)), table)


def _named(tournament: Tournament, game: ClassGame) -> str:
    return f"{' – '.join(tournament.sides(game))}, {SCORES.get(game.score, game.score)}"


def _described(path: Path) -> str:
    """Return a tournament's name, or else the day on which it began."""
    try:
        tournament = read_tournament(path)
    except InputError:  # opening it shows why
        return path.name
    if tournament.title or not tournament.games:
        return tournament.title or say("Class tournament")
    return say("Begun on {day}", day=tournament.games[0].day)
