"""Asks whether a list's latest events are over."""

from collections.abc import Iterator
from functools import partial

from ratingkit.text.language import say
from ratingkit.workbench.widgets.controls import dropdown, tick
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import column, words
from ratingkit.workbench.widgets.state import State


class LatestEvents:
    """The question whether the latest events are over, where events are rated whole. With no `events` there is none."""

    def __init__(self, state: State, events: list[str]) -> None:
        self.state = state
        self.events = events
        self.are_over: bool | None = state.get("over", None)
        self.ticks = {
            name: tick(state, f"goes on {name}", say("{event} is still going on", event=name), len(events) == 1)
            for name in events
        }

    def __iter__(self) -> Iterator[Content]:
        if self.events:
            question = say(
                "These rules rate an event only when it is over. Are these over: {events}?", events=self.events
            )
            answers = {True: say("Yes, all are over"), False: say("No, some are still going on")}
            yield (
                words(question, "asked"),
                dropdown("", answers, self.are_over, partial(self.state.set, "over"), "buttons"),
            )
            yield column(self.ticks.values() if self.are_over is False else None)

    @property
    def is_open(self) -> bool:
        """Whether the question stands, and has no whole answer."""
        return bool(self.events) and not (self.are_over or self.unfinished)

    @property
    def unfinished(self) -> tuple[str, ...]:
        """The events that were said to go on."""
        return tuple(name for name, goes_on in self.ticks.items() if goes_on.value and self.are_over is False)
