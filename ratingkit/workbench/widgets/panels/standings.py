"""The standings of one of the club's events."""

from collections.abc import Iterator

from ratingkit.days import day_date
from ratingkit.history import History
from ratingkit.rules import RuleBook
from ratingkit.study.events import standings_of
from ratingkit.study.result import Study, sentences
from ratingkit.text.headings import term
from ratingkit.text.language import first_few, format_argument, msg, say
from ratingkit.workbench.widgets.club import ClubPanel
from ratingkit.workbench.widgets.controls import choice
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import hint, row
from ratingkit.workbench.widgets.view import view

MOST_EVENTS = 300


def standings_tab(panel: ClubPanel, book: RuleBook) -> Iterator[Content]:
    """Describe a choice among the latest events, and the chosen one's players in finishing order."""
    history = panel.history
    events = panel.cached(("events", history), lambda: _events(history))
    if not events:
        yield hint(say("These results have no games yet."))
        return
    event = choice(panel.screen, "event", say("Event"), events, style="field wide")

    def compute() -> Study:
        table = standings_of(history, event.value, book)
        first = table[table["place"] == 1]
        winners = first_few(first["player"].tolist(), 3)
        finding = msg("First place: {players}. Points: {points}.", players=winners, points=first["points"].iloc[0])
        meaning = msg("A player's performance is the rating at which their score would have been just as expected.")
        title = msg("Standings: {event}", event=events[event.value])
        return Study(title, sentences(finding, meaning if "performance" in table else None), table)

    yield row(event), view(panel, "standings", compute)


def _events(history: History) -> dict[int, str]:
    """Return the latest events first, each by its name, first day and list."""
    events = history.events.table.tail(MOST_EVENTS)[::-1]
    texts = events.reindex(columns=["event", "list"]).astype("str").fillna("")
    days = [format_argument(day_date(day)) if history.dated else "" for day in history.days[events["first_row"]]]
    names = zip(texts["event"], days, map(term, texts["list"]), strict=True)
    return dict(zip(events.index, (", ".join(filter(None, parts)) or say("All games") for parts in names), strict=True))
