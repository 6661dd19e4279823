"""Remedies: changes of the rules that have been replayed, and that did mend a problem."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ratingkit.errors import InputError
from ratingkit.rules import RuleBook
from ratingkit.rules.reform import Reform
from ratingkit.study.examination import Examination
from ratingkit.study.quality import log_losses
from ratingkit.study.result import sentences
from ratingkit.study.variants import Variant, variants_for
from ratingkit.study.wording import points
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

MOST_LEFT = 2 / 3
"""A remedy leaves no more than this share of a problem."""
NO_REMEDY = msg("None of the changes that were tried would have mended this without harm.")
_USUAL_REPLAYS = 12


class Remedy(NamedTuple):
    """A reformed book, and in `advice` what it would have done.

    `after` is the figure that it would have left, and `gain` is by how many percent it would have predicted better.
    """

    reform: RuleBook
    advice: Message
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
        self._progress = progress
        self._alarms = [*before.alarms]
        self._replays = 0

    def remedies(self) -> dict[str, Remedy]:
        """Return a remedy for each problem that has one, and for a K that is clearly better. The best comes first."""
        chosen: dict[str, _Trial] = {}
        for question in (question for question in self._alarms if question not in ("k", "islands")):
            # One change that mends two problems is better than two changes.
            earlier = [trial.variant for trial in chosen.values()]
            if trial := self._best(question, earlier) or self._best(question, self._variants(question)):
                chosen[question] = trial
        found = {question: self._remedy(question, trial) for question, trial in chosen.items()}
        found = dict(sorted(found.items(), key=lambda pair: (pair[1].wears_off, -pair[1].gain)))
        reading = self.before.reading("k")
        if reading.verdict in ("alarm", "small") and reading.row is not None:
            variant = self.before.ks[0][reading.row]
            if self._is_harmless(variant.book):
                advice = msg("{change} would have caused no new problem.", change=variant.words)
                found["k"] = Remedy(variant.book, advice, 0, -reading.estimate.value)
        return found

    def _variants(self, question: str) -> Iterator[Variant]:
        mean = float(np.nanmean(self.before.games.sides().rating))
        return variants_for(question, self._size(question), self.before.run.book, self.day, mean)

    def _best(self, question: str, variants: Iterable[Variant]) -> _Trial | None:
        """Return the variant that leaves least of a problem, of those that predict no worse and raise no other."""
        trials = []
        for variant in variants:
            with suppress(InputError):  # the results lack a column that it needs
                after = self._examine(variant.book)
                gain = self._gain(after)
                if gain >= 0 and self._is_mended(question, after):
                    trials.append(_Trial(variant, after.size_like(question, self.before).value, gain))
        trials.sort(key=lambda trial: abs(trial.after))
        return next((trial for trial in trials if self._is_harmless(trial.variant.book)), None)

    def _remedy(self, question: str, trial: _Trial) -> Remedy:
        """Word a trial. Its effect wears off if it would have left the problem, had it held from the first game."""
        backdated = Reform.between(self.before.run.book, trial.variant.book).moved_to(None).book
        wears_off = not self._is_mended(question, self._examine(backdated))
        advice = sentences(
            _what_it_does(question, trial.variant, self._size(question), trial.after),
            msg("Its effect wears off with the years.") if wears_off else None,
        )
        return Remedy(trial.variant.book, advice, trial.after, trial.gain, wears_off)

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
        return msg("{change} would have made it play like {n:.0f}.", change=change, n=100 * (1 + after))
    if not round(after):
        return msg("{change} would have put that right.", change=change)
    if question == "advantage":
        return msg("{change} would have been right to within {points}.", change=change, points=points(after))
    if before * after < 0:
        return msg("{change} would have turned that into {points} the other way.", change=change, points=points(after))
    return msg("{change} would have cut that to {points}.", change=change, points=points(after))
