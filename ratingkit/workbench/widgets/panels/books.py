"""A panel for each federation's book: its own example worked with no file, and then its list."""

import re
from typing import Any

import numpy as np

from ratingkit.books.capital.replay import difference
from ratingkit.engine.study import Study
from ratingkit.rules import load_rules
from ratingkit.study import examples
from ratingkit.study.events import ranks, standings
from ratingkit.study.outlook import coming_decay, one_large_game, prizes, stakes
from ratingkit.text.headings import term
from ratingkit.text.language import Message, counted, msg, say
from ratingkit.workbench.widgets.controls import choice, number, offer, results, slider, text
from ratingkit.workbench.widgets.panels.rate import Rated
from ratingkit.workbench.widgets.parts import Grid
from ratingkit.workbench.widgets.results import Results
from ratingkit.workbench.widgets.rules import RuleControls
from ratingkit.workbench.widgets.view import View


def _games(rows: list[list[Any]]) -> Grid:
    return Grid([say("Opponent's rating"), say("Result (1, ½, 0)")], rows)


class _Book(Rated):
    def __init__(self, sample: str, books: tuple[str, ...], tabs: dict[str, Any]) -> None:
        super().__init__(Results(sample, shared=False), RuleControls(books[0], books), tabs)

    def worked(self, rating: Any, grid: Grid, **options: Any) -> Any:
        opponents, scores = ([row[at] for row in grid.rows] for at in (0, 1))
        return examples.working_of(examples.one_event(self.rules.book, rating, opponents, scores, **options))


class League(_Book):
    def __init__(self) -> None:
        tabs = {
            say("A duel"): self._duel,
            say("Stakes"): lambda: View(lambda: stakes(self.rules.book)),
            say("A round robin"): self._round_robin,
            say("Teams"): self._teams,
            say("The conversion of 2004"): self._conversion,
            say("The list"): self.the_list,
            say("Prizes"): self._prizes,
        }
        super().__init__("league", ("league",), tabs)

    def _duel(self) -> View:
        own, other, score = number(say("Your Elo"), 1160), number(say("Opponent's Elo"), 1089), results(say("Result"))
        return View(
            lambda: examples.working_of(
                examples.one_event(self.rules.book, own.value, [other.value], [score.value], format="duel")
            ),
            own,
            other,
            score,
        )

    def _round_robin(self) -> View:
        own, grid = number(say("Your Elo"), 1160), _games([[1089, "1"], [1020, "1"], [1210, "0"]])
        return View(lambda: self.worked(own.value, grid, format="round-robin"), own, grid)

    def _teams(self) -> View:
        first, second, score = (
            text(say("Your team's Elo"), "1100 1050 1010"),
            text(say("The other team's Elo"), "1040 1030 1019"),
            results(say("Result")),
        )

        def compute() -> Study:
            ours, theirs = (re.split(r"[\s;+]+|, ", side.value.strip()) for side in (first, second))
            run = examples.team_game(self.rules.book, ours, theirs, score.value)
            table = run.ratings.sort_values("player")[["player", "start", "elo"]]
            table["change"] = table["elo"] - table["start"]
            return Study(
                "",
                msg("Teams"),
                msg(
                    "Your team's change is shared as {shares:+}.",
                    shares=table["change"][table["player"].str.startswith("A")].tolist(),
                ),
                table,
            )

        return View(compute, first, second, score)

    def _conversion(self) -> View:
        old, earlier = number(say("Old rating"), 1959), number(say("Prizes of the year before last"), 169)
        return View(
            lambda: examples.working_of(examples.league_conversion(self.rules.book, old.value, earlier.value)),
            old,
            earlier,
        )

    def _prizes(self) -> View:
        name = text(say("Player"), placeholder=say("the leader"))
        return View(lambda: prizes(self.current, name.value.strip() or self.current.ratings["player"].iloc[0]), name)


class Backgammon(_Book):
    def __init__(self) -> None:
        tabs = {
            say("One event"): self._event,
            say("The list"): self.the_list,
            say("Who will lose on 31 December"): lambda: View(
                lambda: coming_decay(self.current), detail=self.explained
            ),
        }
        super().__init__("backgammon", ("backgammon",), tabs)

    def _event(self) -> View:
        own, points, games = (
            number(say("Your rating"), 2337),
            number(say("Points"), 6.5, 0.5),
            slider(say("Games"), 9, 1, 30),
        )
        average = number(say("Opponents' average"), 2312)
        kind = choice(say("Format"), {name: term(name) for name in ("swiss", "round-robin")}, buttons=True)

        def compute() -> Any:
            scores = examples.spread(points.value, games.value)
            return examples.working_of(
                examples.one_event(self.rules.book, own.value, [average.value] * games.value, scores, format=kind.value)
            )

        return View(compute, own, points, games, average, kind)


class Capital(_Book):
    def __init__(self) -> None:
        tabs = {
            say("A match"): self._match,
            say("Standings"): self._standings,
            say("The list"): self.the_list,
            say("Old formula against scaled"): lambda: View(
                lambda: self.compare(self.results.history, *self._formulas(), on=self.on)
            ),
            say("One large game"): self._large,
        }
        super().__init__("capital", ("capital",), tabs)

    def _formulas(self) -> list[Any]:
        return [
            self.rules.book.amend(scaled=scaled).titled(title)
            for scaled, title in ((True, msg("Scaled")), (False, msg("Old formula")))
        ]

    def _match(self) -> View:
        grid = Grid([say("Own capital"), say("Opponent's capital")], [[300, 100], [900, 1100]])

        def compute() -> Study:
            runs = [examples.capital_match(book, grid.rows) for book in self._formulas()]
            scaled, old = (run.engine.rating[0] - run.engine.start[0] for run in runs)
            games = runs[0].working().query("kind == 'game' and seat == 0")[["own_capital", "other_capital"]]
            table = games.assign(
                difference=games["own_capital"] - games["other_capital"], largest=games.sum(axis=1).max()
            )
            table["capital"] = difference(games["own_capital"], games["other_capital"], table["largest"], True).fillna(
                0
            )
            return Study(
                "",
                msg("A match"),
                msg(
                    "Scaled, D = {scaled:+}. By the old formula, D = {old:+}. A positive D wins the match.",
                    scaled=scaled,
                    old=old,
                ),
                table,
            )

        return View(compute, grid)

    def _standings(self) -> View:
        event = choice(say("Event"), {})

        def compute() -> Study:
            history = self.results.history
            events = history.events.table.tail(300)
            days = history.games["date"].iloc[events["first_row"]].dt.strftime("%Y-%m-%d").fillna("")
            offer(
                event,
                {
                    n: f"{name if name == name else ''} {day}"
                    for n, name, day in reversed([*zip(events.index, events["event"], days, strict=True)])
                },
            )
            table = standings(history.only(np.flatnonzero(history.events.of_row == event.value)), None, self.rules.book)
            return Study(
                "",
                msg("Standings"),
                msg("{player} finishes first. Points: {points}.", player=table["player"][0], points=table["points"][0]),
                table,
            )

        return View(compute, event)

    def _large(self) -> View:
        times = slider(say("Times the largest game so far"), 3, 1, 20)
        return View(lambda: one_large_game(self.current, times.value), times)


class Chess(_Book):
    def __init__(self) -> None:
        tabs = {
            say("An event's changes"): self._event,
            say("A first rating"): self._first,
            say("The lists"): self.the_list,
            say("Ranks"): lambda: View(self._ranks),
            say("The reform of 2024"): lambda: View(self._reform),
        }
        super().__init__("fide", ("fide", "fshr"), tabs)

    def _event(self) -> View:
        own, games, born = (
            number(say("Your rating"), 1650),
            number(say("Games so far"), 100),
            text(say("Year of birth")),
        )
        grid = _games([[1600, "1"], [1700, "½"], [1900, "0"]])
        return View(
            lambda: self.worked(own.value, grid, games=games.value, birth_year=born.value), own, games, born, grid
        )

    def _first(self) -> View:
        grid = _games([[1902, "1"], [1877, "1"], [1884, "0"], [2012, "0"], [1832, "1"]])
        return View(lambda: self.worked(None, grid), grid)

    def _ranks(self) -> Study:
        book = self.rules.book
        table = ranks(self.run(self.results.history, book if "norms" in book.rules else load_rules("fshr"), self.on))
        finding = counted("{n:,} rank is earned.", "{n:,} ranks are earned.", len(table))
        advice = msg(
            "A norm needs a long event: try the school's sample. "
            "To edit the norm table, choose FShR and open All rules."
        )
        return Study("", msg("Ranks"), Message("{a} {b}", {"a": finding, "b": advice}), table)

    def _reform(self) -> Any:
        reform = load_rules("fide-2024")
        return self.compare(self.results.history, reform.unamended, reform, on=self.on)
