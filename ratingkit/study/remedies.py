"""Remedies: changes of the rules that have been replayed, and that did mend a problem."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ratingkit.days import day_date
from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import Reform
from ratingkit.study.examination import Examination
from ratingkit.study.quality import log_losses
from ratingkit.study.result import sentences
from ratingkit.study.variants import Variant, Variants
from ratingkit.study.wording import describe, points
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

MOST_LEFT = 2 / 3
"""A remedy leaves no more than this share of a problem."""
NO_REMEDY = msg("We found no change that would have solved this without doing harm.")
_USUAL_REPLAYS = 12
_NEGLIGIBLE = 5
"""In points. An advantage is offered in steps of this size."""


class Remedy(NamedTuple):
    """A reformed book, with its `change` in words, and in `advice` what that would have done.

    `after` is the figure that it would have left, and `gain` is by how many percent it would have predicted better.
    """

    reform: RuleBook
    advice: Message
    change: Message
    after: float
    gain: float
    wears_off: bool = False


class _Trial(NamedTuple):
    """A variant that would have shrunk a problem to `after`, and predicted `gain` percent better."""

    variant: Variant
    after: float
    gain: float


class RemedySearch:
    """Tries changes on the games that an examination looked at, from the day of the first."""

    def __init__(self, before: Examination, progress: Progress | None) -> None:
        self.before = before
        self.day = before.games.scope.since
        self._variants = Variants(before.run.book, before.games.scope.until, self.day)
        self._progress = progress
        self._alarms = [*before.alarms]
        self._replays = 0

    def remedies(self) -> dict[str, Remedy]:
        """Return a remedy for each problem that has one, and for a K that is clearly better. The best comes first."""
        found: dict[str, Remedy] = {}
        for question in (question for question in self._alarms if question not in ("k", "islands")):
            if remedy := self._remedy(question, [Variant(other.reform, other.change) for other in found.values()]):
                found[question] = remedy
        found = dict(sorted(found.items(), key=lambda pair: (pair[1].wears_off, -pair[1].gain)))
        reading = self.before.reading("k")
        if reading.verdict in ("alarm", "small") and reading.row is not None:
            variant = self.before.ks[0][reading.row]
            if self._is_harmless(variant.book):
                found["k"] = Remedy(variant.book, describe("k", self.before), variant.words, 0, -reading.estimate.value)
        return found

    def _trials(self, question: str, variants: Iterable[Variant]) -> list[_Trial]:
        """Return the variants that shrink a problem enough and predict no worse, from the one that leaves least."""
        trials = []
        for variant in variants:
            with suppress(InputError):  # the results lack a column that it needs
                after = self._examine(variant.book)
                gain = self._gain(after)
                if gain >= 0 and self._is_mended(question, after):
                    trials.append(_Trial(variant, after.size_like(question, self.before).value, gain))
        return sorted(trials, key=lambda trial: abs(trial.after))

    def _rounds(self, question: str, earlier: list[Variant]) -> Iterator[list[_Trial]]:
        """Yield trials in order of preference. One change that mends two problems is better than two changes."""
        yield self._trials(question, earlier)
        mean = float(np.nanmean(self.before.games.sides().rating))
        trials = self._trials(question, self._variants.for_problem(question, self._size(question), mean))
        yield trials
        if trials and question == "advantage":  # it changes what a gap is worth too, which another K may undo
            yield self._trials(question, self._variants.with_other_ks(trials[0].variant))

    def _remedy(self, question: str, earlier: list[Variant]) -> Remedy | None:
        """Return the best trial that raises no other problem. One that lasts comes before any that wears off."""
        for trials in self._rounds(question, earlier):
            harmless = (trial for trial in trials if self._is_harmless(trial.variant.book))
            fading = None
            for remedy in (self._worded(question, trial) for trial in harmless):
                if not remedy.wears_off:
                    return remedy
                fading = fading or remedy
            if fading:
                return fading
        return None

    def _worded(self, question: str, trial: _Trial) -> Remedy:
        """Word a trial. Its effect wears off if it would have left the problem, had it been made at the first game."""
        run = self.before.run
        first_day = self.day and day_date(run.history.days[0])
        backdated = Reform.between(run.book, trial.variant.book).moved_to(first_day).book
        wears_off = not self._is_mended(question, self._examine(backdated))
        advice = sentences(
            _what_it_does(question, trial.variant, self._size(question), trial.after),
            msg("Its effect wears off with the years.") if wears_off else None,
        )
        return Remedy(trial.variant.book, advice, trial.variant.words, trial.after, trial.gain, wears_off)

    def _size(self, question: str) -> float:
        return self.before.reading(question).estimate.value

    def _is_mended(self, question: str, after: Examination) -> bool:
        return abs(after.size_like(question, self.before).value) <= MOST_LEFT * abs(self._size(question))

    def _is_harmless(self, book: RuleBook) -> bool:
        return all(question in self._alarms for question in self._examine(book).alarms)

    def _gain(self, after: Examination) -> float:
        """Return by how many percent the log loss falls, on the games that both forecast."""
        rows = self.before.games.rows & ~np.isnan(after.run.marks.forecast)
        old, new = (log_losses(examination.run, rows).sum() for examination in (self.before, after))
        return float(100 * (1 - new / old))

    def _examine(self, book: RuleBook) -> Examination:
        if self._progress:
            expected = _USUAL_REPLAYS * max(len(self._alarms), 1)
            self._progress(min(self._replays, expected - 1), expected)
        self._replays += 1
        return Examination(self.before.replayed(book), self.before.window, self.before.advantage)


def _what_it_does(question: str, variant: Variant, before: float, after: float) -> Message:
    """Say what a change would have done to a problem. It promises nothing."""
    change = variant.words
    if question == "gaps":
        return msg("{change} would have made it worth {n:.0f}.", change=change, n=100 * (1 + after))
    if not round(after) or (question == "advantage" and abs(after) < _NEGLIGIBLE):
        return msg("{change} would have solved that.", change=change)
    if question == "advantage":
        return msg("{change} would have been wrong by only {points}.", change=change, points=points(after))
    if before * after < 0:
        return msg("{change} would have overshot by {points}.", change=change, points=points(after))
    return msg("{change} would have cut that to {points}.", change=change, points=points(after))
