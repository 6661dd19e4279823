"""The assessment: should we adopt this reform?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book
from ratingkit.history import History
from ratingkit.study import gains
from ratingkit.study.checkup import Checkup
from ratingkit.study.comparison import ActiveComparison, Comparison, compare
from ratingkit.study.games import WARM_UP, Games, Window, last_years, played_games, scored_games
from ratingkit.study.inflation import inflation_under
from ratingkit.study.inquiry import Inquiry, chart_of
from ratingkit.study.losses import log_loss, loss_change
from ratingkit.study.problems import problems_under
from ratingkit.study.quality import (
    LEAST_CHANGE,
    WINNER_FIRST,
    better_or_worse,
    exploits_order,
    quoted_change,
    reform_day,
)
from ratingkit.study.result import Study, sentences
from ratingkit.study.scales import home_ground
from ratingkit.study.winners import top_ten, who_gains
from ratingkit.study.work import Progress
from ratingkit.text.language import Message, msg

QUESTIONS = {
    "changes": msg("Who gains and who loses?"),
    "forecasts": msg("Does it predict better?"),
    "alarms": msg("Which problems does it solve?"),
    "inflation": msg("Do ratings rise or fall as a whole, and do they jump more?"),
}
_NOTABLE_CHANGE = 1
"""A change of error of this many percent is not called the same, even if it may be chance."""
_SURE_GAIN = 4 / 1.96
"""The model's gain is a yardstick only if it is over four standard errors, which is this many margins of error."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment(Inquiry):
    """The answers to four questions about a reform, each a `Study`. `assess` makes one.

    Attributes:
        runs: The replays under the current rules and under the reform.
        changes: Who gains and who loses, of the players who are active today. Its table begins with the top ten.
        top: The top ten of them, before and after.
        forecasts: Whether the reform predicts better, and what `share` of the possible gain that is.
        alarms: Which of the check-up's problems it solves, leaves and causes.
        inflation: Whether the level of the list moves, and whether ratings swing more.
        active: The `Comparison` of today's players. `comparison` has everybody.
        recommendation: The commissioner's recommendation, for the proposal.
        list, since, until, warm_up, advantage: As `checkup` takes them.

    >>> import ratingkit as rk
    >>> rk.assess(rk.sample("hand"), "elo", rk.load_rules("elo").amend(k=30)).changes.title
    'Who gains and who loses?'
    """

    recommendation: str = ""

    def recommending(self, text: str) -> "Assessment":
        """The same answers, with the commissioner's own recommendation for the proposal."""
        return replace(self, recommendation=str(text))

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.runs, self.warm_up, self.list, self.since, self.until)

    @cached_property
    def active(self) -> Comparison:
        return ActiveComparison(self.runs, self.warm_up, self.list, self.since, self.until)

    @cached_property
    def _judged_window(self) -> Window | None:
        """The check-up's window, cut to begin no earlier than the reform. None if that begins after its last day."""
        begins = reform_day(*(run.book for run in self.runs))
        first = parse_day(self.since) if self.since else last_years(played_games(self.runs, self.window)).scope.since
        if begins is None or (first is not None and first > begins):
            return self.window
        return None if self.until is not None and parse_day(self.until) < begins else self.window._replace(since=begins)

    @cached_property
    def _judged_games(self) -> Games:
        window = self._judged_window
        games = played_games(self.runs, window or self.window)
        if window is None:
            return games.only(np.zeros(len(games), bool))
        return last_years(games) if window.since is None else games

    @cached_property
    def checkups(self) -> tuple[Checkup, Checkup]:
        """Under the current rules and under the reform, on the same games."""
        options = (self._judged_window if self._judged_window and len(self._judged_games) else self.window)._asdict()
        # If either book has an advantage, the order of the players means something under both.
        differ = self.advantage is None and len({home_ground(run).any() for run in self.runs}) > 1
        before, after = (Checkup((run,), **options, advantage=differ or self.advantage) for run in self.runs)
        return before, after

    @cached_property
    def changes(self) -> Study:
        return who_gains(self.active, self.comparison, QUESTIONS["changes"])

    @cached_property
    def top(self) -> Study:
        return top_ten(self.active)

    @cached_property
    def _gains(self) -> tuple[float, float] | None:
        """The reform's change of error and the model's, on the same recent games. None unless both are sure gains."""
        study = self.comparison.forecast
        change = quoted_change(study)
        if not (change.high < 0 and change.value <= -LEAST_CHANGE and study.scope and self.benchmark):
            return None
        games = scored_games(self.runs, self.window._replace(since=study.scope.since))
        games = replace(games, rows=games.rows & ~np.isnan(self.benchmark.forecasts))
        results = games.schedule.pairings.result[games.rows]
        forecasts = *(run.marks.forecast for run in self.runs), self.benchmark.forecasts
        current, *others = (log_loss(expected[games.rows], results) for expected in forecasts)
        taken, possible = (loss_change(current, losses, games.events) for losses in others)
        is_sure = -possible.value > _SURE_GAIN * (possible.high - possible.value)
        return (taken.value, possible.value) if is_sure and taken.value < 0 else None

    @property
    def share(self) -> float | None:
        """How much of the model's gain the reform takes."""
        return self._gains[0] / self._gains[1] if self._gains else None

    @cached_property
    def forecasts(self) -> Study:
        study = self.comparison.forecast
        share = None
        if self._gains and self.share:
            share = sentences(
                msg(
                    "On the games that this change is judged by, a statistical model does {better}.",
                    better=better_or_worse(self._gains[1]),
                ),
                msg("The reform takes {share}.", share=describe_share(self.share)),
            )
        return replace(study, title=QUESTIONS["forecasts"], finding=sentences(study.finding.source, share))

    @cached_property
    def alarms(self) -> Study:
        before, after = (checkup.examination for checkup in self.checkups)
        return self._judged("alarms", partial(problems_under, before, after))

    @cached_property
    def inflation(self) -> Study:
        examinations = [checkup.examination for checkup in self.checkups]
        games = self._judged_games
        return self._judged("inflation", partial(inflation_under, self.active, examinations, games))

    def answer(self, question: str, progress: Progress) -> Study:
        """Return one of the `answers`, with progress and a way to stop."""
        if question == "alarms":
            for checkup in self.checkups:
                checkup.examination.read_all(progress)
        if question == "forecasts" and quoted_change(self.comparison.forecast).high < 0:
            self.fit_model(progress)
        study: Study = getattr(self, question)
        return study

    def work_out(self, progress: Progress) -> None:
        for question in QUESTIONS:
            self.answer(question, progress)

    def _judged(self, question: str, answer: Callable[[Message], Study]) -> Study:
        """Return an answer with its scope, unless no game was played under the reform."""
        title = QUESTIONS[question]
        no_games = Study(title, msg("All of these games were played before the reform begins."), pd.DataFrame())
        return self._judged_games.with_scope(answer(title) if len(self._judged_games) else no_games)

    @property
    def answers(self) -> Mapping[str, Study]:
        return {question: getattr(self, question) for question in QUESTIONS}

    @property
    def is_untried(self) -> bool:
        """Whether the reform begins after all the games that are looked at."""
        return not len(self._judged_games) and len(played_games(self.runs, self.window)) > 0

    @property
    def verdict(self) -> Message:
        """Whether the reform predicts better, in a sentence."""
        change = quoted_change(self.comparison.forecast)
        if exploits_order(self.runs[0], self.runs[1].book):
            return WINNER_FIRST
        if self.is_untried:
            return msg("This change begins after the last game. To see what it would do, try it from an earlier date.")
        if np.isnan(change.low):
            return msg("There are too few games to judge the predictions.")
        if not change.clear and abs(change.value) >= _NOTABLE_CHANGE:
            return msg("It is not clear yet whether this change predicts better or worse in the long run.")
        if not change.clear or abs(change.value) < LEAST_CHANGE:
            return msg("This change predicts about as well.")
        if change.value > 0:
            return msg("This change predicts worse.")
        # A young list favours whatever moves ratings faster.
        is_settling = self._judged_games.settling
        return (
            msg("This change predicts better while the list is new.")
            if is_settling
            else msg("This change predicts better.")
        )

    @cached_property
    def overview(self) -> Study:
        rows = [(QUESTIONS[question], answer.finding) for question, answer in self.answers.items()]
        problems = self.alarms.facts["summary"] if len(self.alarms.table) else None
        return Study(
            msg("Should we adopt “{book}”?", book=self.comparison.labels[1]),
            sentences(gains.describe_lost_and_gained(self.active.players), self.verdict, problems),
            pd.DataFrame(rows, columns=["question", "finding"], dtype=object),
            draw=chart_of(self.changes),
            clear=self.forecasts.clear or self.alarms.clear,
            scope=self.comparison.scope,
        )


def describe_share(share: float) -> Message:
    """Say roughly what share of the possible gain a reform takes.

    >>> describe_share(0.47)
    'about 50% of the possible improvement'
    """
    tenths = round(10 * share)
    if not tenths:
        return msg("a small part of the possible improvement")
    if tenths >= 10:
        return msg("all of the possible improvement")
    return msg("about {n}% of the possible improvement", n=10 * tenths)


def assess(
    history: History, book: Book, reform: Book, *, list: str | None = None, since: Day | None = None,
    until: Day | None = None, warm_up: float = WARM_UP, advantage: bool | None = None, recommendation: str = "",
) -> Assessment:  # fmt: skip
    """Answer the questions that a commission asks before it votes on a reform.

    Args:
        history: The results.
        book: The current rules.
        reform: The proposed rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        advantage: Whether each game's first player has home ground or White. By default the files and the book say.
        recommendation: The commissioner's recommendation, for the proposal.

    Returns:
        An `Assessment`, which `report` writes as a proposal.

    >>> import ratingkit as rk
    >>> assess(rk.sample("hand"), "elo", rk.load_rules("elo").amend(k=30)).table["question"].tolist()
    ['changes', 'forecasts', 'alarms', 'inflation']
    """
    runs = compare(history, book, reform, until=until).runs
    window = Window(list, since, until, warm_up)
    return Assessment(runs, **window._asdict(), advantage=advantage, recommendation=str(recommendation))
