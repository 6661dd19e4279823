"""Compose a draft's paper, and store it in an approval so that its report never changes."""

from collections.abc import Mapping

from pydantic import ValidationError

from ratingkit.approvals.draft import Draft
from ratingkit.approvals.findings import health, proposal, rating_list
from ratingkit.approvals.findings.blocks import Paper
from ratingkit.engine.run import Run
from ratingkit.io.sheets import damaged_file_error
from ratingkit.study.checkup import Checkup
from ratingkit.text.language import LANGUAGES, current_language, speaking


def compose(draft: Draft, abridged: bool = False) -> Paper:
    """Return a draft's paper in the current language.

    An `abridged` study names nobody. An `abridged` list is the frame for some of its players, with no calculation.
    """
    result = draft.result
    if isinstance(result, Run):
        return rating_list.compose(draft, result, abridged)
    if isinstance(result, Checkup):
        return health.compose(draft, result, names=not abridged)
    return proposal.compose(draft, result, names=not abridged)


def findings_files(draft: Draft) -> dict[str, bytes]:
    """Return the files that store a signed draft's paper: whole and abridged, in each language."""
    files: dict[str, bytes] = {}
    for language in LANGUAGES:
        with speaking(language):
            files |= {_file_name(short): compose(draft, short).model_dump_json().encode() for short in (False, True)}
    return files


def stored_paper(parts: Mapping[str, bytes], abridged: bool) -> Paper | None:
    """Return the paper that an approval stores in the current language, or None if it stores none."""
    name = _file_name(abridged)
    try:
        return Paper.model_validate_json(parts[name]) if name in parts else None
    except ValidationError:
        raise damaged_file_error(name) from None


def _file_name(abridged: bool) -> str:
    return f"findings/{current_language()}{'-abridged' if abridged else ''}.json"
