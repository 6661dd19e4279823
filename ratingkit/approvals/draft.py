"""A paper before it is signed. A draft's report and its approval's are made from the same things."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Literal

import pandas as pd

from ratingkit.approvals.causes import in_each_language, traced
from ratingkit.approvals.changes import Earlier, changes_since, difference, leavers
from ratingkit.approvals.dossier import Pin, read_pins
from ratingkit.approvals.record import CorrectedGame, Record
from ratingkit.days import parse_day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.study.assessment import Assessment
from ratingkit.study.checkup import Checkup
from ratingkit.study.comparison import Comparison
from ratingkit.text.language import Message, Text, msg

Result = Run | Comparison | Checkup | Assessment
"""What can be reported and approved."""
_STUDIES: dict[type, Literal["checkup", "assessment"]] = {Checkup: "checkup", Assessment: "assessment"}


@dataclass(frozen=True, repr=False, eq=False)
class Draft:
    record: Record
    result: Result
    pin_files: Mapping[str, bytes]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """A list against the approval before it and the one that it replaces, by the names that they are stored under."""
    given_before: Collection[str] = ()
    """The SHA-256 of the files of results that earlier approvals hold, and that this one need not."""
    marks: tuple[Message, ...] = ()
    """Warnings that head its report, and that are not frozen with it."""

    @cached_property
    def pins(self) -> list[Pin]:
        return read_pins(self.pin_files)

    def table(self, name: str) -> pd.DataFrame | None:
        return self.tables.get(name)


def runs_of(result: Result) -> tuple[Run, ...]:
    return (result,) if isinstance(result, Run) else result.runs


def result_of(record: Record, runs: tuple[Run, ...]) -> Result:
    """What a record describes, made again from its runs. A study's draws are seeded, so it comes out the same."""
    if record.is_list:
        return runs[0]
    kind = next((own for own, name in _STUDIES.items() if name == record.study), Comparison)
    result: Result = kind(runs, **{"warm_up": record.warm_up, **record.options})
    return result


def _options(result: Result) -> dict[str, str | float | None]:
    """All that a study has besides its runs."""
    given = {own.name: getattr(result, own.name) for own in fields(result)[1:]} if not isinstance(result, Run) else {}
    return {name: str(parse_day(own)) if isinstance(own, date) else own for name, own in given.items()}


def draft_of(
    result: Result,
    pin_files: Mapping[str, bytes],
    *,
    body: Text = "",
    corrections: Sequence[CorrectedGame] = (),
    unfinished: Collection[str] = (),
    left_out: Sequence[Text] = (),
) -> Draft:
    """A result with all that an approval will say of it. `left_out` is what the reading of the files left out."""
    if not isinstance(result, Result):
        raise InputError(msg("This needs a finished calculation: a run, a comparison, a check-up or an assessment."))
    runs = runs_of(result)
    run, history = runs[0], runs[0].history
    record = Record(
        body=str(body),
        on=run.on.isoformat() if run.on else None,
        reforms=len(runs) - 1,
        study=_STUDIES.get(type(result), ""),
        options=_options(result),
        split=history.split,
        aliases=dict(history.aliases),
        own_rules=[rule.name for rule in run.book.adjustments if not rule.formula],
        corrections=list(corrections),
        unfinished=list(unfinished),
        notes=in_each_language(lambda: history.notes),
        left_out=in_each_language(lambda: [*map(str, left_out), *run.notes]),
    )
    return Draft(record, result, pin_files)


def following(draft: Draft, last: Earlier | None) -> Draft:
    """The draft of a list, with its changes since the last approved one, and each correction traced."""
    if last is None or not isinstance(run := draft.result, Run):
        return draft
    changes, left = changes_since(run, last), leavers(last.ratings, run)
    told: dict[str, object] = {"previous": last.fingerprint, "previous_on": last.record.on}
    tables = {"changes.csv": changes}
    corrected = changes.loc[changes["correction"] != 0, ["list", "player", "previous", "correction"]]
    if len(corrected) or len(left):
        told["causes"], numbers = traced(run, last, draft.record.corrections, corrected["player"].tolist())
        tables |= {"corrected.csv": corrected.assign(causes=numbers), "left.csv": left}
    record = draft.record.model_copy(update=told)
    return replace(draft, record=record, tables={**draft.tables, **tables}, given_before=last.given)


def replacing(draft: Draft, replaced: Earlier | None) -> Draft:
    """The draft as a correction of an approval, with the figures that differ and why."""
    if replaced is None:
        return draft
    run, old = runs_of(draft.result)[0], replaced.record
    table = difference(run, replaced)
    told: dict[str, object] = {
        "replaces": replaced.fingerprint,
        "replaces_on": old.on,
        "replaces_decision": old.decision,
    }
    if len(table) and old.on == draft.record.on:
        told["replaces_causes"], numbers = traced(run, replaced, draft.record.corrections, table["player"].tolist())
        table = table.assign(causes=numbers)
    return replace(draft, record=draft.record.model_copy(update=told), tables={**draft.tables, "replaced.csv": table})
