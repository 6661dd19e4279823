"""How Elo works: one idea a panel, with the sliders' numbers put into its formula."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from ratingkit import formulas
from ratingkit.study import lessons
from ratingkit.text.language import say, word
from ratingkit.workbench.widgets.controls import results, slider
from ratingkit.workbench.widgets.panel import Panel
from ratingkit.workbench.widgets.view import View


def _tex(value: float, spec: str = "") -> str:
    return word(value, spec).replace("−", "-").replace(",", "{,}")


def _expected(gap: float, scale: float = 400) -> str:
    return rf"E = \frac{{1}}{{1 + 10^{{{_tex(-gap)}/{_tex(scale)}}}}} = {_tex(formulas.logistic(gap, scale), '.2f')}"


def _change(k: float, score: float, gap: float) -> str:
    expected = formulas.logistic(gap)
    change = _tex(formulas.elo_change(k, score, expected), "+.2f")
    return rf"\Delta R = K\,(S - E) = {_tex(k)}\,({_tex(score)} - {_tex(expected, '.4f')}) = {change}"


def _ideas() -> dict[str, tuple[Callable[..., Any], Callable[..., str], Callable[[], list[Any]]]]:
    """Each idea's study, its formula, and its controls. The first two take the controls' values."""

    def k(value: float = 20, label: str = "K") -> Any:
        return slider(label, value, 1, 100)

    def gap(value: float) -> Any:
        return slider(say("Rating gap, points"), value, -800, 800, 10)

    def ratings() -> list[Any]:
        return [
            slider(label, value, 1000, 2800, 10)
            for label, value in ((say("First player"), 1800), (say("Second player"), 2000))
        ]

    return {
        "curve": (lessons.curve, _expected, lambda: [gap(200), slider(say("Scale"), 400, 100, 1000, 50)]),
        "game": (
            lessons.one_game,
            lambda own, other, k, score: rf"{_expected(own - other)} \qquad {_change(k, score, own - other)}",
            lambda: [*ratings(), k(), results(say("The first player's result"))],
        ),
        "draw": (lessons.draw, lambda gap, k: _change(k, 0.5, gap), lambda: [gap(-200), k()]),
        "k": (lessons.speed_and_noise, lambda k: _change(k, 1, 0), lambda: [k(40)]),
        "strength": (
            lessons.hidden_strength,
            lambda games, k: rf"R_{{{games}}} = 1500 + {k} \sum_{{i=1}}^{{{games}}} (S_i - E_i)",
            lambda: [slider(say("Games"), 60, 0, lessons.GAMES, 5), k(24)],
        ),
        "order": (
            lessons.order,
            lambda wins, k: rf"\Delta R = K \sum (S - E) = {k}\,({wins} - {2 * wins} \times {_tex(0.5)}) = 0",
            lambda: [slider(say("Wins, and as many losses"), 5, 1, 20), k(32)],
        ),
        "leak": (
            lessons.leak,
            lambda new, k, score: (
                rf"\Delta R_1 + \Delta R_2 = (K_1 - K_2)(S - E) = ({new} - {k})({_tex(score)} - {_tex(0.5)}) = "
                rf"{_tex((new - k) * (score - 0.5), '+')}"
            ),
            lambda: [
                k(40, say("The newcomer's K")),
                k(20, say("The veteran's K")),
                results(say("The newcomer's result")),
            ],
        ),
    }


class Lesson(Panel):
    """One of: curve, game, draw, k, strength, order, leak."""

    def __init__(self, idea: str) -> None:
        self.study, self.tex, controls = _ideas()[idea]
        self.controls, self.formula = controls(), w.HTMLMath()
        player = [w.Play(60, 0, lessons.GAMES, step=5, interval=250)] if idea == "strength" else []
        for play in player:
            w.link((play, "value"), (self.controls[0], "value"))
        view = View(self._compute, self.formula, table=idea in ("game", "leak"))
        super().__init__([*self.controls, w.HBox(player)], {idea: lambda: view})

    def _compute(self) -> Any:
        values = [control.value for control in self.controls]
        self.formula.value = f"$${self.tex(*values)}$$"
        return self.study(*values)
