"""Drafts: approvals that are not signed yet. A draft's report and its approval's are made from the same data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd

from ratingkit.approvals.causes import in_each_language, trace_causes
from ratingkit.approvals.changes import EarlierApproval, changes_since, differences_from_approval, leavers
from ratingkit.approvals.dossier import Pin, read_pins
from ratingkit.approvals.record import CorrectedGame, Record
from ratingkit.days import parse_day
from ratingkit.engine.run import Run
from ratingkit.errors import InputError
from ratingkit.history.notes import uncounted_rows
from ratingkit.study.assessment import Assessment
from ratingkit.study.checkup import Checkup
from ratingkit.study.comparison import Comparison
from ratingkit.text.language import Message, Text, msg

Result = Run | Comparison | Checkup | Assessment
"""What can be reported and approved."""
LIST_TABLES = ("changes.csv", "corrected.csv", "left.csv", "replaced.csv")
"""The names of the `tables` that a draft may have."""
_STUDY_NAMES: dict[type, Literal["checkup", "assessment"]] = {Checkup: "checkup", Assessment: "assessment"}


@dataclass(frozen=True, repr=False, eq=False)
class Draft:
    """A result with everything that its approval will hold. Its record has no signature until it is approved."""

    record: Record
    result: Result
    pin_files: Mapping[str, bytes]
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """A list's comparisons with the previous approval and with the one that it replaces, by file name."""
    earlier_digests: Collection[str] = ()
    """The SHA-256 of each file of results that an earlier approval holds, so that this one need not store it."""
    marks: tuple[Message, ...] = ()
    """Warnings for the top of its report. They are not stored in the approval."""
    doubts: tuple[Message, ...] = ()
    """What has to be confirmed before it is approved."""

    @cached_property
    def pins(self) -> list[Pin]:
        return read_pins(self.pin_files)

    def table(self, name: str) -> pd.DataFrame | None:
        return self.tables.get(name)


def runs_of(result: Result) -> tuple[Run, ...]:
    return (result,) if isinstance(result, Run) else result.runs


def caveats_of(result: Result) -> list[Message]:
    """Return remarks on what the check of a result's approval cannot cover."""
    python_rules = (rule for run in runs_of(result) for rule in run.book.adjustments if not rule.formula)
    if names := list(dict.fromkeys(rule.name for rule in python_rules)):
        return [msg("These rules were written in Python, so their changes were taken as stored: {names}.", names=names)]
    return []


def result_of(record: Record, runs: tuple[Run, ...]) -> Result:
    """Rebuild the result that a record describes from its runs. A study's draws are seeded, so it is the same."""
    if record.is_list:
        return runs[0]
    result_type = next((study for study, name in _STUDY_NAMES.items() if name == record.study), Comparison)
    result: Result = result_type(runs, **{"warm_up": record.warm_up, **record.options})
    return result


def _options(result: Result) -> dict[str, str | float | None]:
    """Return a study's fields other than its runs, with dates as text."""
    if isinstance(result, Run):
        return {}
    options = {option.name: getattr(result, option.name) for option in fields(result)[1:]}
    return {name: str(parse_day(value)) if isinstance(value, date) else value for name, value in options.items()}


class RegisterDetails(NamedTuple):
    """What a register adds to an approval. `left_out` has the notes on what its files have that does not count."""

    body: Text = ""
    corrections: Sequence[CorrectedGame] = ()
    unfinished: Collection[str] = ()
    left_out: Sequence[Text] | None = None


def draft_of(result: Result, pin_files: Mapping[str, bytes], details: RegisterDetails) -> Draft:
    """Return the draft of a result."""
    if not isinstance(result, Result):
        raise InputError(
            msg("A report needs a finished calculation: a list, a comparison, a check-up or an assessment.")
        )
    runs = runs_of(result)
    run = runs[0]
    history = run.history
    left_out = [*uncounted_rows(history)] if details.left_out is None else details.left_out
    record = Record(
        body=str(details.body),
        on=run.on.isoformat() if run.on else None,
        reforms=len(runs) - 1,
        study=_STUDY_NAMES.get(type(result), ""),
        subject=in_each_language(lambda: [str(reform.book.label) for reform in runs[1:]]),
        options=_options(result),
        split=history.split,
        first_side=history.first_side,
        aliases=dict(history.aliases),
        own_rules=[rule.name for rule in run.book.adjustments if not rule.formula],
        corrections=list(details.corrections),
        unfinished=list(details.unfinished),
        notes=in_each_language(lambda: history.notes),
        left_out=in_each_language(lambda: [*map(str, left_out), *run.notes]),
    )
    return Draft(record, result, pin_files)


def with_previous(draft: Draft, last: EarlierApproval | None) -> Draft:
    """Return a list's draft with its changes since the last approved list, and the causes of any corrections."""
    if last is None or not isinstance(run := draft.result, Run):
        return draft
    changes = changes_since(run, last)
    left = leavers(last.ratings, run)
    update: dict[str, object] = {"previous": last.fingerprint, "previous_on": last.record.on}
    tables = {"changes.csv": changes}
    corrected = changes.loc[changes["correction"] != 0, ["list", "player", "previous", "correction"]]
    if len(corrected) or len(left):
        update["causes"], numbers = trace_causes(run, last, draft.record.corrections, corrected["player"].tolist())
        tables |= {"corrected.csv": corrected.assign(causes=numbers), "left.csv": left}
    record = draft.record.model_copy(update=update)
    return replace(draft, record=record, tables={**draft.tables, **tables}, earlier_digests=last.source_digests)


def with_replaced(draft: Draft, replaced: EarlierApproval | None) -> Draft:
    """Return the draft as a correction of an approval, with the ratings that differ and their causes."""
    if replaced is None:
        return draft
    run = runs_of(draft.result)[0]
    old = replaced.record
    table = differences_from_approval(run, replaced)
    update: dict[str, object] = {
        "replaces": replaced.fingerprint,
        "replaces_on": old.on,
        "replaces_decision": old.decision,
    }
    if len(table) and old.on == draft.record.on:
        update["replaces_causes"], numbers = trace_causes(
            run, replaced, draft.record.corrections, table["player"].tolist()
        )
        table = table.assign(causes=numbers)
    return replace(draft, record=draft.record.model_copy(update=update), tables={**draft.tables, "replaced.csv": table})
