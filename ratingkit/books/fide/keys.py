"""The keys of `book.toml` as the clauses see them."""

from typing import Protocol

from ratingkit.engine.compiled import Curves
from ratingkit.engine.sides import Printed


class Rules(Curves, Printed, Protocol):
    """The values of one edition of FIDE's book."""

    start: float
    k: float
    k_top: float
    k_junior: float
    k_new: float
    k_scale: float
    k_limit: float
    top_from: float
    junior_age: float
    junior_below: float
    new_games: float
    cap: float
    uncapped_from: float
    cap_once: float
    floor: float
    rounding: float
    closing_days: float
    report_lists: float
    long_event_days: float
    inactive_days: float
    rated_matches_only: float
    first_games: float
    pool_lists: float
    first_draws: float
    first_opponent: float
    first_limit: float
    first_step: float
    dp_table: float
    blitz_over: float
    standard_from: float
    medium_from: float
    medium_minutes: float
    long_from: float
    long_minutes: float
    lopsided_since: float
    lopsided_gap: float
    lopsided_over: float
    conversion_below: float
    conversion_share: float
