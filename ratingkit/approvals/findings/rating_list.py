"""Compose what the report of a rating list says around the list and its calculation."""

from collections.abc import Iterator, Mapping
from datetime import date

import pandas as pd

from ratingkit.approvals.causes import describe_correction
from ratingkit.approvals.draft import Draft
from ratingkit.approvals.findings import sections
from ratingkit.approvals.findings.blocks import Block, Heading, Paper, Paragraph, Slot, table_blocks
from ratingkit.approvals.record import approval_label
from ratingkit.days import parse_day
from ratingkit.engine.run import Run
from ratingkit.text.headings import register_headings
from ratingkit.text.language import msg, say

register_headings(causes=msg("Cause no."), why_left=msg("Why"))


def compose(draft: Draft, run: Run, abridged: bool) -> Paper:
    """Return the paper of a list. An `abridged` one has nothing that is about the list as a whole."""
    record = draft.record
    since = parse_day(record.previous_on) if record.previous_on else None
    blocks: list[Block | Slot] = [*sections.opening(draft)]
    if record.replaces:
        blocks.append(Paragraph(_replacement_sentence(draft), "lead"))
    if not abridged:
        blocks.append(Paragraph(str(run.finding), "lead"))
    blocks += [Paragraph(text, "note") for text in sections.in_current_language(record.left_out)]
    blocks += [Paragraph(changes_sentence(since), "small"), Slot("list")]
    if not abridged:
        blocks += [
            *_corrections_section(draft),
            *_replacement_section(draft),
            *_corrected_games_section(draft, since),
            *sections.pinned(draft.pins),
            *sections.amendments(run.book),
            *sections.written_rules(run.book),
            *sections.assumptions([run]),
        ]
    blocks += sections.signatures()
    return Paper(title=list_title(draft), blocks=blocks if abridged else [*blocks, Slot("calculation")])


def list_title(draft: Draft) -> str:
    """Return the title of a list: its club and its day."""
    return sections.title_of(draft, approval_label(msg("Rating list"), draft.record.on, ""))


def changes_sentence(since: date | None) -> str:
    """Say what a list's changes count from. `since` is the day of the list before it."""
    if since:
        return say(
            "Changes are counted from the list of {day}. A newcomer's is counted from their starting rating.", day=since
        )
    return say("Changes are counted from each player's starting rating.")


def correction_blocks(draft: Draft) -> Iterator[Block]:
    """Yield what a list replaces and what it corrects in the last one, for the screen before it is approved."""
    if draft.record.replaces:
        yield Paragraph(_replacement_sentence(draft), "lead")
    yield from (*_corrections_section(draft), *_replacement_section(draft))


def _corrections_section(draft: Draft) -> Iterator[Block]:
    """Yield the corrections to the last list, and the players who are no longer on the list."""
    corrected, left = draft.table("corrected.csv"), draft.table("left.csv")
    if corrected is None and (changes := draft.table("changes.csv")) is not None:
        corrected = changes.loc[changes["correction"] != 0, ["list", "player", "previous", "correction"]]
    if corrected is not None and (len(corrected) or draft.record.causes):
        yield Heading(say("Corrections to the last list"))
        yield Paragraph(
            say("These ratings were already approved, and have changed since. The causes are numbered below.")
        )
        yield from _causes_and_table(corrected, draft.record.causes)
    if left is not None and len(left):
        yield Heading(say("No longer on the list"))
        why = [
            say("merged into {player}", player=player)
            if player
            else say("none of their games or starting ratings counts any more")
            for player in left["merged"].fillna("")
        ]
        yield from table_blocks(left.drop(columns="merged").assign(why_left=why))


def _replacement_sentence(draft: Draft) -> str:
    record = draft.record
    return say(
        "It replaces this approval: {paper}, with the fingerprint {fingerprint}.",
        paper=approval_label(msg("Rating list"), record.replaces_on, record.replaces_decision),
        fingerprint=record.replaces,
    )


def _replacement_section(draft: Draft) -> Iterator[Block]:
    """Yield the differences from the approval that this one replaces, if any."""
    if (table := draft.table("replaced.csv")) is None:
        return
    yield Heading(say("What this approval corrects"))
    if len(table):
        yield from _causes_and_table(table, draft.record.replaces_causes)
    else:
        yield Paragraph(say("No rating differs."))


def _causes_and_table(table: pd.DataFrame, causes: Mapping[str, list[str]]) -> Iterator[Block]:
    """Yield the numbered causes, and then the table of players that refers to them."""
    for number, sentence in enumerate(sections.in_current_language(causes), 1):
        yield Paragraph(f"{number}. {sentence}")
    if "causes" in table:
        table = table.assign(causes=table["causes"].replace("", say("their opponents' ratings changed")))
    yield from table_blocks(table)


def _corrected_games_section(draft: Draft, since: date | None) -> Iterator[Block]:
    """Yield this period's corrected games. Earlier ones are among the causes of the list that first had them."""
    games = [game for game in draft.record.corrections if not (since and game.day and game.day <= since)]
    if games:
        yield Heading(say("Games corrected or cancelled"))
    yield from (Paragraph(str(describe_correction(game))) for game in games)
