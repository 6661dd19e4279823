"""A choice among the players' own columns, which cuts a list: the juniors, the women, one region."""

import ipywidgets as w
import traitlets

from ratingkit.approvals.filters import ListFilter
from ratingkit.errors import InputError
from ratingkit.text.headings import heading
from ratingkit.text.language import msg, say
from ratingkit.workbench.widgets.controls import choice, fold, text

MOST_VALUES = 300


class Cuts(w.VBox):  # type: ignore[misc]
    """`value` only counts the changes."""

    value = traitlets.Int()

    def __init__(self) -> None:
        super().__init__()
        self.controls: dict[str, w.ValueWidget] = {}
        self._offered: dict[str, list[str]] = {}

    @property
    def where(self) -> ListFilter:
        where = {column: control.value for column, control in self.controls.items() if control.value.strip()}
        if "age" in where and not self._offered["age"]:
            if not where["age"].strip().isdecimal():
                raise InputError(msg("Give the greatest age as a number of years."))
            return {**where, "age": int(where["age"])}
        return where

    def offer(self, cuts: dict[str, list[str]]) -> None:
        """A control for each column, with its values. What was chosen stays, if it is still there."""
        cuts = {column: values for column, values in cuts.items() if column == "age" or 0 < len(values) <= MOST_VALUES}
        if cuts == self._offered:
            return
        chosen = {column: control.value for column, control in self.controls.items()}
        self._offered = cuts
        self.controls = {column: self._control(column, chosen.get(column, "")) for column in cuts}
        is_cut = any(control.value for control in self.controls.values())
        self.children = [fold(say("Show only some of the players"), self.controls.values, is_cut)] if cuts else []

    def _control(self, column: str, chosen: str) -> w.ValueWidget:
        if values := self._offered[column]:
            control = choice(heading(column), {"": say("all"), **{value: value for value in values}}, chosen)
        else:
            control = text(say("Greatest age, in the year of the list"), chosen, say("any"))
        control.observe(lambda _: setattr(self, "value", self.value + 1), "value")
        return control
