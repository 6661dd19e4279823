"""What the pages with a rating list share: the club's list of a day, with all that it leaves out or corrects."""

from collections.abc import Iterable, Iterator
from datetime import date

import pandas as pd

from ratingkit.approvals.changes import changes_since
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.filters import ListFilter, blank_cell_remarks, describe_filter, filter_choices, filter_list
from ratingkit.approvals.findings.blocks import Block, Heading, Paragraph, ReportTable
from ratingkit.engine.run import Run, leaders_of
from ratingkit.register.chain import StoredApproval
from ratingkit.study.drawings import draw_list
from ratingkit.study.result import Study, sentences
from ratingkit.text.headings import heading, term
from ratingkit.text.language import Message, Text, counted, first_few, format_argument, msg, say
from ratingkit.workbench.chosen import name_of
from ratingkit.workbench.widgets.controls import Control, choice, day, fold, optional_number
from ratingkit.workbench.widgets.elements import Content
from ratingkit.workbench.widgets.layout import Card, column, words
from ratingkit.workbench.widgets.page import Page
from ratingkit.workbench.widgets.parts import table
from ratingkit.workbench.widgets.view import Display, view

MOST_VALUES = 300


def who_leads(ratings: pd.DataFrame) -> Text:
    """Say who is first on a list, or on the first of several."""
    leaders = leaders_of(ratings)
    if leaders.empty:
        return msg("Nobody has a place in the ranking yet.")
    top = leaders.iloc[0]
    figures = {"players": first_few(leaders["player"].tolist(), 3), "rating": top["rating"]}
    if len(leaders) > 1:
        sentence = msg("{players} share first place, with {rating:.0f}.", **figures)
    else:
        sentence = msg("{players} leads the list, with {rating:.0f}.", **figures)
    if ratings["list"].nunique() > 1:
        return Message("{list}: {sentence}", {"list": term(top["list"]).capitalize(), "sentence": sentence})
    return sentence


def list_cards(ratings: pd.DataFrame, change: "pd.Series[float]", since: Text) -> list[Card]:
    """Return the number of players on a list, and its largest gain and loss. `since` says what those count from."""
    rated = ratings.dropna(subset="rating")
    cards = [Card(say("Players with a rating"), format_argument(rated["player"].nunique(), ","))]
    for label, sign, tone in ((msg("Largest gain {since}", since=since), 1, "good"), (msg("Largest loss"), -1, "bad")):
        moves = (sign * change).fillna(0).to_numpy()
        if moves.max(initial=0) >= 0.5:
            row = int(moves.argmax())
            cards.append(Card(label, format_argument(change.iloc[row], "+.0f"), ratings["player"].iloc[row], tone))
    return cards


class ListPage(Page):
    """The base class of pages that show the club's list of a day, for everybody or for some of the players."""

    @property
    def proposed_day(self) -> date | None:
        """The day of the club's next list."""
        register = self.register
        key = "day", register.history, register.rules, register.chain.last_day
        return self.cached(key, lambda: register.next_day)

    @property
    def day(self) -> Control[date | None]:
        """The box for another day. What is typed there holds until new results or an approval move the proposed one."""
        proposed = self.proposed_day
        empty = format_argument(proposed) if proposed else ""
        return day(self.draft.under("day"), str(proposed), say("Date of the list"), empty=empty)

    @property
    def on(self) -> date | None:
        return self.day.value or self.proposed_day

    @property
    def unfinished(self) -> tuple[str, ...]:
        """The events that wait for a later list. A page that works a pin out again is told which."""
        return tuple(self.register.unfinished(self.on, self.screen.get("unfinished", None)))

    @property
    def current(self) -> Run:
        """The list that is shown."""
        return self.list_of(self.on, self.unfinished)

    @property
    def compared_with(self) -> StoredApproval | None:
        """The approved list that `previous` comes from."""
        chain = self.register.chain
        return chain.of_day(self.on) or chain.before(self.on)

    @property
    def changes(self) -> pd.DataFrame:
        """The list with each player's previous rating, correction and change."""
        run, last = self.current, self.compared_with
        return self.cached((run, last and last.fingerprint), lambda: changes_since(run, last and last.summary))

    @property
    def since(self) -> Text:
        """What the changes count from, as the end of a phrase."""
        last = self.compared_with
        return msg("since the last approved list") if last else msg("since the start")

    @property
    def where(self) -> ListFilter:
        """Which players are shown."""
        chosen = {name: control.value for name, control in self._cuts().items()}
        return {name: value for name, value in chosen.items() if value not in ("", None)}

    def draft_paper(self) -> Draft:
        """Return the list as approving would freeze it."""
        return self.register.draft(self.on, self.unfinished)

    def list_of(self, on: date | None, without: tuple[str, ...] | None = None) -> Run:
        """Return the list of a day without these events, or else without those that its approval left for later."""
        register, on = self.register, on or self.proposed_day
        events = tuple(register.unfinished(on, without))
        return self.cached((register.history, register.rules, on, events), lambda: register.run(on, events))

    def cuts_fold(self) -> Content:
        """Describe a control for each of the players' own columns, which cuts the list: the juniors, one region."""
        if controls := self._cuts():
            return fold(self.screen, say("Show only some players"), controls.values, bool(self.screen.under("cuts")))
        return None

    def the_list(self) -> Content:
        """Describe the list, under all that it leaves out."""
        display = Display(finding=bool(self.where), run_of=lambda: self.current)
        return column(self.left_out()), view(self, "list", self._list, display)

    def left_out(self) -> Content:
        """Describe all that the list does not count."""
        run = self.current
        notes = [*self.register.not_counted(run.on, self.unfinished), *run.notes, *blank_cell_remarks(run, self.where)]
        return [words(note, "asked") for note in notes]

    def _cuts(self) -> dict[str, Control[str] | Control[float | None]]:
        state, run = self.screen.under("cuts"), self.current
        controls: dict[str, Control[str] | Control[float | None]] = {}
        for name, values in self.cached(("cuts", run), lambda: filter_choices(run)).items():
            if 0 < len(values) <= MOST_VALUES:
                controls[name] = choice(state, name, heading(name), {"": say("all"), **{each: each for each in values}})
            elif name == "age":
                controls[name] = optional_number(state, name, say("Oldest age, in the year of the list"), say("any"))
        return controls

    def _list(self) -> Study:
        run, last, where = self.current, self.compared_with, self.where
        ratings = run.ratings.drop(columns="start")
        moves = self.changes[["previous", "correction", "change"]]
        if not moves["correction"].fillna(0).any():
            moves = moves.drop(columns="correction")
        if not last:
            moves = moves.rename(columns={"previous": "start"})
        whole = pd.concat([ratings.loc[:, :"player"], moves, ratings.loc[:, "rating":]], axis=1)
        shown = filter_list(whole, run, where)
        title = Message("{body} · {list}", {"body": name_of(self.register), "list": run.title})
        count = run.finding
        if where:
            cut = describe_filter(where)
            title = Message("{title} · {cut}", {"title": title, "cut": cut})
            count = counted("{n:,} player is shown: {cut}.", "{n:,} players are shown: {cut}.", len(shown), cut=cut)
        since = msg("Changes are counted from each player's starting rating.")
        if last:
            since = msg("Changes are counted from this approval: {paper}.", paper=last.record.label)
        return Study(title, sentences(self.day_sentence(), count, since if len(shown) else None), shown, draw=draw_list)

    def day_sentence(self) -> Message | None:
        """Say which day the list is of, and whether that day has an approved list other than the one compared with."""
        on, last = self.current.on, self.compared_with
        same_day = self.register.chain.of_day(on)
        if same_day and (not last or last.fingerprint != same_day.fingerprint):
            return msg("The list of {day}. A list of this date is already approved.", day=on)
        return msg("The list of {day}.", day=on) if on else None


def on_screen(blocks: Iterable[Block]) -> Iterator[Content]:
    """Describe a part of a report, in the report's own words."""
    for block in blocks:
        if isinstance(block, Heading):
            yield words(block.text, "heading")
        elif isinstance(block, Paragraph):
            yield words(block.text, "asked" if block.style == "lead" else "plain")
        elif isinstance(block, ReportTable):
            yield table(pd.DataFrame(block.grid.rows, columns=block.grid.headings), 8)
