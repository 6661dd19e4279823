"""What a check-up and an assessment share: several questions about some runs, each answered by a study."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from html import escape

import pandas as pd

from ratingkit.days import Day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.study import charts
from ratingkit.study.benchmark import Benchmark, benchmark_of
from ratingkit.study.games import WARM_UP, Window, span_of
from ratingkit.study.result import HasOverview, Spec, Study
from ratingkit.study.work import Progress
from ratingkit.text.headings import register_headings
from ratingkit.text.language import Text, msg

register_headings(question=msg("Question"), verdict=msg("Verdict"), finding=msg("Answer"))


@dataclass(frozen=True, eq=False, repr=False)
class Inquiry(HasOverview):
    """Everything is worked out on first use, so its fields make it again."""

    runs: tuple[Run, ...]
    _: KW_ONLY
    list: str | None = None
    since: Day | None = None
    until: Day | None = None
    warm_up: float = WARM_UP
    advantage: bool | None = None

    def __post_init__(self) -> None:
        span_of(self.runs[0].schedule, self.window)

    @property
    def window(self) -> Window:
        return Window(self.list, self.since, self.until, self.warm_up)

    @property
    def answers(self) -> Mapping[str, Study]:
        raise NotImplementedError

    @property
    def table(self) -> pd.DataFrame:
        """A row a question: whether its answer is clear, its figure with the interval, and its sentence."""
        answers = self.answers.values()
        table = pd.DataFrame(
            [answer.estimate or (None,) * 3 for answer in answers], columns=["size", "low", "high"], dtype=float
        )
        table.insert(0, "question", [*self.answers])
        table.insert(1, "clear", [answer.clear for answer in answers])
        return table.assign(finding=pd.Series([answer.finding for answer in answers], dtype=object))

    def work_out(self, progress: Progress) -> None:
        """Work out all that a report needs, with progress and a way to stop."""
        raise NotImplementedError

    def fit_model(self, progress: Progress | None = None) -> Benchmark | None:
        """Return `benchmark`, with progress and a way to stop."""
        run = self.runs[0]

        def fit() -> Benchmark | None:
            with suppress(InputError):  # there are too few games, or the rules make no forecasts
                return benchmark_of(run, self.window, advantage=self.advantage, progress=progress)
            return None

        return run.cached(("benchmark", self.window, self.advantage), fit)

    @property
    def benchmark(self) -> Benchmark | None:
        return self.fit_model()

    def paragraphs(self, names: bool = True) -> Sequence[tuple[Text, Text]]:
        """Return the whole in words, as headings with their texts. Without `names`, none names a player."""
        answers = [(answer.title, answer.finding) for answer in self.answers.values()]
        return [(self.title, f"{self.finding} {self.scope}"), *answers]

    def __repr__(self) -> str:
        return "\n\n".join(f"{heading}\n{text}" for heading, text in self.paragraphs())

    def _repr_html_(self) -> str:
        parts = "".join(
            f"<p><b>{escape(str(heading))}</b><br>{escape(str(text))}</p>" for heading, text in self.paragraphs()
        )
        return f'<div class="tex2jax_ignore">{parts}</div>'


def chart_of(answer: Study) -> Callable[[Study], Spec]:
    """Lets an overview show the chart of one of its answers."""
    return partial(_draw_answer, answer)


def _draw_answer(answer: Study, _: Study) -> Spec:
    return charts.chart_spec(answer)
