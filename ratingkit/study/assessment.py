"""The assessment: should we adopt this reform?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ratingkit.days import Day, parse_day
from ratingkit.engine.run import Book
from ratingkit.history import History
from ratingkit.study import gains
from ratingkit.study.checkup import TOO_FEW, TOPICS, UNITS, VERDICTS, Checkup
from ratingkit.study.comparison import Comparison, compare
from ratingkit.study.games import WARM_UP, Games, Window, played_games, scored_games
from ratingkit.study.inflation import inflation_under
from ratingkit.study.inquiry import Inquiry, chart_of
from ratingkit.study.prospects import prospects_of
from ratingkit.study.quality import SETTLING, describe_error_change, error_change, reform_day
from ratingkit.study.result import NO_ESTIMATE, Estimate, Study, sentences
from ratingkit.study.work import Progress
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Message, counted, msg

QUESTIONS = {
    "changes": msg("Who gains and who loses?"),
    "forecasts": msg("Does it forecast better?"),
    "alarms": msg("Which faults does it mend?"),
    "inflation": msg("Does it inflate, and do ratings jump more?"),
    "outlook": msg("What will it do in ten years?"),
}
_OUTCOMES = {
    "cleared": msg("Alarms that it clears"),
    "left": msg("Alarms that it leaves"),
    "raised": msg("New alarms"),
    "borderline": msg("On the edge of an alarm either way, and hardly changed"),
    "hidden": msg("Alarms that can no longer be judged"),
}

register_headings(
    verdict_before=msg("Under the current rules"), verdict_after=msg("Under the reform"), size_before=msg("Size now")
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment(Inquiry):
    """The answers to five questions about a reform, each a `Study`. `assess` makes one.

    Attributes:
        runs: The replays under the current rules and under the reform.
        changes: Who gains and who loses.
        forecasts: Whether the reform forecasts better.
        alarms: Which of the check-up's alarms it clears, leaves and raises.
        inflation: Whether it inflates the list, and whether ratings jump more.
        outlook: What it does in ten simulated years.
        recommendation: The commissioner's recommendation, for the proposal.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.

    >>> import ratingkit as rk
    >>> rk.assess(rk.sample("hand"), "elo", rk.load_rules("elo").amend(k=30)).changes.title
    'Who gains and who loses?'
    """

    recommendation: str = ""

    def recommending(self, text: str) -> "Assessment":
        """The same answers, with the commissioner's own recommendation for the proposal."""
        other = replace(self, recommendation=str(text))
        vars(other).update({name: answer for name, answer in vars(self).items() if name in QUESTIONS})
        return other

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.runs, self.warm_up, self.list, self.since, self.until)

    @cached_property
    def _reformed(self) -> Games:
        """The played games on which the reform is judged: those from its day, if it has one."""
        begins, games = reform_day(*(run.book for run in self.runs)), played_games(self.runs, self.window)
        if begins is None or (self.since is not None and parse_day(self.since) > begins):
            return games
        if self.until is not None and parse_day(self.until) < begins:
            return games.only(np.zeros(len(games), bool))
        return played_games(self.runs, self.window._replace(since=begins))

    @property
    def _window(self) -> Window:
        """The window of those games."""
        dated = reform_day(*(run.book for run in self.runs)) is not None
        return self.window._replace(since=self._reformed.scope.since) if dated and len(self._reformed) else self.window

    def _without_games(self, question: str) -> Study:
        finding = msg("We cannot tell: none of the games looked at was played under the reform.")
        return self._reformed.with_scope(Study(QUESTIONS[question], finding, pd.DataFrame()))

    @cached_property
    def changes(self) -> Study:
        """Who gains and loses. It names nobody."""
        comparison = self.comparison
        players, bands = comparison.players, comparison.by("rating")
        if not comparison.clear:
            return replace(bands, title=QUESTIONS["changes"], finding=comparison.finding, clear=False)
        name = self._reformed.list_name
        on_list = players[players["list"] == name]
        detail = sentences(
            _rises_and_falls(on_list) if comparison.same_scale else msg("The scales differ, so places are compared."),
            gains.describe_groups(bands.table, comparison.mean_column)[0] if bands.clear else None,
            gains.describe_order_changes(on_list),
        )
        finding = sentences(
            gains.describe_lost_and_gained(players), self._reformed.with_list_name(detail), _elsewhere(players, name)
        )
        return replace(bands, title=QUESTIONS["changes"], finding=finding, clear=True, estimate=None)

    @cached_property
    def forecasts(self) -> Study:
        """Over the whole span, and over the latest 30% of the games."""
        study = replace(self.comparison.forecast, title=QUESTIONS["forecasts"])
        if study.estimate is None or study.scope is None:
            return study
        games = scored_games(self.runs, self.window._replace(since=study.scope.since))
        change = error_change(games, self.runs[0], self.runs[1])
        return replace(study, finding=games.with_list_name(_forecasts(study, change.whole, change.late, games)))

    @cached_property
    def checkups(self) -> tuple[Checkup, Checkup]:
        """Under the current rules and under the reform, on the same games."""
        before, after = (Checkup((run,), **self._window._asdict()) for run in self.runs)
        return before, after

    @cached_property
    def alarms(self) -> Study:
        """Which of the check-up's alarms the reform clears, leaves and raises."""
        if not len(self._reformed):
            return self._without_games("alarms")
        before, after = self.checkups
        rows = []
        for question, topic in TOPICS.items():
            old, new = (size or NO_ESTIMATE for size in _sizes(question, before, after))
            verdicts = (VERDICTS[checkup.verdicts[question]] for checkup in (before, after))
            rows.append((topic, *verdicts, old.value, *new, UNITS[question]))
        columns = ["question", "verdict_before", "verdict_after", "size_before", "size", "low", "high", "unit"]
        table = pd.DataFrame(rows, columns=columns)
        if not after.twins and not after.alarms:
            finding = msg("We cannot tell: a check-up of these results can say too little under the reform.")
            return self._reformed.with_scope(Study(QUESTIONS["alarms"], finding, table))
        found = _alarms(before, after)
        parts = (Message("{a}: {b}.", {"a": _OUTCOMES[name], "b": topics}) for name, topics in found.items() if topics)
        finding = sentences(
            None if before.alarms else msg("The check-up has no alarm to clear."),
            *parts,
            None if set(after.alarms) - set(before.alarms) else msg("It raises no new alarm."),
        )
        counts, clear = {name: len(topics) for name, topics in found.items()}, found["cleared"] or found["raised"]
        return self._reformed.with_scope(Study(QUESTIONS["alarms"], finding, table, facts=counts, clear=bool(clear)))

    @cached_property
    def inflation(self) -> Study:
        if not len(self._reformed):
            return self._without_games("inflation")
        return inflation_under(self.comparison, self._window, QUESTIONS["inflation"])

    def simulated(self, progress: Progress | None = None) -> Study:
        """`outlook`, with progress and a way to stop."""
        if "outlook" not in vars(self):
            games = played_games(self.runs, self.window._replace(since=None, warm_up=0))
            vars(self)["outlook"] = prospects_of(games, QUESTIONS["outlook"], progress)
        return self.outlook

    @cached_property
    def outlook(self) -> Study:
        return self.simulated()

    @property
    def answers(self) -> Mapping[str, Study]:
        return {question: getattr(self, question) for question in QUESTIONS}

    @property
    def in_short(self) -> Message:
        """What a comparison alone can say: the ratings that are lost and gained, and the verdict on forecasts."""
        forecasts = self.forecasts
        if forecasts.estimate is None or np.isnan(forecasts.estimate.low):
            verdict = msg("These results cannot show whether the reform forecasts better.")
        elif not forecasts.clear:
            verdict = msg("The reform makes no clear difference to the forecasts.")
        elif forecasts.estimate.value < 0:
            verdict = msg("The reform clearly forecasts better.")
        else:
            verdict = msg("The reform clearly forecasts worse.")
        settling = SETTLING if forecasts.clear and self._reformed.settling else None
        return sentences(gains.describe_lost_and_gained(self.comparison.players), verdict, settling)

    @cached_property
    def overview(self) -> Study:
        counts = self.alarms.facts
        alarms = msg("Alarms of the check-up: it clears {cleared}, leaves {left} and raises {raised}.", **counts)
        rows = [(QUESTIONS[question], answer.finding) for question, answer in self.answers.items()]
        return Study(
            msg("Should we adopt “{book}”?", book=self.comparison.labels[1]),
            sentences(
                self.in_short, alarms if any(counts.get(name) for name in ("cleared", "left", "raised")) else None
            ),
            pd.DataFrame(rows, columns=["question", "finding"], dtype=object),
            draw=chart_of(self.changes),
            clear=self.forecasts.clear or self.alarms.clear,
            scope=self.comparison.scope,
        )


def assess(
    history: History, book: Book, reform: Book, *, list: str | None = None, since: Day | None = None,
    until: Day | None = None, warm_up: float = WARM_UP, recommendation: str = "",
) -> Assessment:  # fmt: skip
    """Answer the questions that a commission asks before it votes on a reform.

    Args:
        history: The results.
        book: The current rules.
        reform: The proposed rules.
        list, since, until, warm_up: Which games to look at: see "Which games" in docs/studies.md.
        recommendation: The commissioner's recommendation, for the proposal.

    Returns:
        An `Assessment`, which `report` writes as a proposal.

    >>> import ratingkit as rk
    >>> assess(rk.sample("hand"), "elo", rk.load_rules("elo").amend(k=30)).table["question"].tolist()
    ['changes', 'forecasts', 'alarms', 'inflation', 'outlook']
    """
    runs = compare(history, book, reform, until=until).runs
    return Assessment(runs, list=list, since=since, until=until, warm_up=warm_up, recommendation=str(recommendation))


def _rises_and_falls(players: pd.DataFrame) -> Message | None:
    """A range in brackets is always an interval, so the extremes are given in other words."""
    change = players["change"].dropna()
    moved = change[change.abs() > gains.TOLERANCE]
    if moved.empty:
        return None
    return counted(
        "It raises {up:,} and lowers {down:,} of {n:,} rating. "
        "In points, a typical change is {usual:.0f}, and the extremes are {low:+.0f} and {high:+.0f}.",
        "It raises {up:,} and lowers {down:,} of {n:,} ratings. "
        "In points, a typical change is {usual:.0f}, and the extremes are {low:+.0f} and {high:+.0f}.",
        len(change),
        up=(moved > 0).sum(),
        down=(moved < 0).sum(),
        usual=moved.abs().median(),
        low=moved.min(),
        high=moved.max(),
    )


def _elsewhere(players: pd.DataFrame, name: str) -> Message | None:
    """How many ratings move on each list but the one that is looked at."""
    moved = (players["change"].abs() > gains.TOLERANCE) & (players["list"] != name)
    if not moved.any():
        return None
    return counted(
        "On other lists, {n:,} rating changes{lists}.",
        "On other lists, {n:,} ratings change{lists}.",
        moved.sum(),
        lists=gains.counts_per_list(players, moved),
    )


def _forecasts(study: Study, whole: Estimate, late: Estimate, games: Games) -> Message:
    """The verdict is that of the comparison, which wants a gain to hold on the latest games too."""
    assert study.scope is not None
    if np.isnan(whole.low):
        return TOO_FEW
    if not any(whole):
        return msg("No, the forecasts are the same.")
    if study.clear:
        verdict = msg("Yes, it forecasts better.") if whole.value < 0 else msg("No, it forecasts worse.")
    else:
        verdict = (
            msg("There is no clear difference that lasts.") if whole.clear else msg("There is no clear difference.")
        )
    figures = counted(
        "On {n:,} game, {whole}. On the latest 30% of the results, {late}.",
        "On {n:,} games, {whole}. On the latest 30% of the results, {late}.",
        study.scope.games,
        whole=describe_error_change(whole),
        late=describe_error_change(late),
    )
    unseen = msg("Only games that its values were not chosen on count.") if games.runs[1].book.fitted_until else None
    settling = msg("Ratings may still be settling, which favours faster rules for a time.") if games.settling else None
    return sentences(verdict, figures, unseen, settling)


def _sizes(question: str, before: Checkup, after: Checkup) -> list[Estimate | None]:
    """The figure under both books. Where only one has an alarm, both are for the level or group that raised it."""
    answers = [checkup.answers[question] for checkup in (before, after)]
    raised = [answer for answer in answers if answer.facts["verdict"] == "alarm"]
    rows = [answer.table[answer.table.index == raised[0].facts["quoted"]] for answer in answers if len(raised) == 1]
    if rows and all(len(row) for row in rows):
        return [Estimate(*row[["size", "low", "high"]].iloc[0]) for row in rows]
    return [answer.estimate for answer in answers]


def _alarms(before: Checkup, after: Checkup) -> dict[str, list[Message]]:
    """The topics that have each of `_OUTCOMES`. One that hardly changes in size crosses the line by chance."""
    found: dict[str, list[Message]] = {outcome: [] for outcome in _OUTCOMES}
    for question, topic in TOPICS.items():
        was, now = question in before.alarms, question in after.alarms
        old, new = _sizes(question, before, after)
        if was and now and old and new:
            found["left"].append(_left(topic, old, new))
        elif was and new is None:
            found["hidden"].append(topic)
        elif was != now:
            found["borderline" if old and new and _alike(old, new) else "cleared" if was else "raised"].append(topic)
    return found


def _alike(old: Estimate, new: Estimate) -> bool:
    """Both figures come from the same games, so their difference is known much better than either."""
    return abs(new.value - old.value) < (old.high - old.low) / 4


def _left(topic: Message, old: Estimate, new: Estimate) -> Message:
    if _alike(old, new):
        return topic
    if old.value * new.value < 0:
        return msg("{topic} (now the other way)", topic=topic)
    if abs(new.value) < abs(old.value):
        return msg("{topic} (smaller)", topic=topic)
    return msg("{topic} (larger)", topic=topic)
