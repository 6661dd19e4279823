"""One player's event, as the calculators give it."""

import pytest

import ratingkit as rk


def title(*event, **options):
    with rk.rules.by_titles():
        return str(rk.working_of(rk.one_event(*event, **options)).title)


@pytest.mark.parametrize(
    ("event", "outcome"),
    [
        # Only the rated opponent counts: 20 × (1 − 0.5).
        (("fide", 1600, [None, 1600], [1, 1]), "The rating goes from 1600 to 1610 (+10)."),
        (("fide", 1600, [None], [1]), "The rating goes from 1600 to 1600 (0)."),
        (("fide", 1400, [1400], ["1-0"]), "The rating goes from 1400 to 1410 (+10)."),
        # 3.5 of 7 with the two added draws, against an average of 1800.
        (("fide", None, [None, *[1800] * 5], [1, *["½"] * 5]), "The first rating is 1800."),
        # An unrated player has 1000, and K is 60: 60 × (1 − 0.5).
        (("fshr", 1000, [None], [1]), "The rating goes from 1000 to 1030 (+30)."),
        (("fshr", None, [None, 1000], [1, 0.5]), "The rating goes from 1000 to 1030 (+30)."),
    ],
)
def test_an_unrated_opponent(event, outcome):
    assert title(*event) == outcome


@pytest.mark.parametrize(
    ("opponents", "scores", "day", "reason"),
    [
        ([*[1800] * 4, None], [1] * 5, "2026-03-14", "It takes 5 games against rated opponents. Played so far: 4."),
        (
            [*[1800] * 5, None],
            [0] * 5 + [1],
            "2026-03-14",
            "A first event with no points against rated opponents does not count.",
        ),
        # (5 × 1400 + 2 × 1800) / 7 = 1514.3. The score is 2 of 7, or 29%, which is −158.
        ([1400] * 5, [1, 0, 0, 0, 0], "2026-03-14", "It would be 1356, and the lowest rating is 1400."),
        # No draws are added, and 20% is −240.
        ([1100] * 5, [1, 0, 0, 0, 0], "2023-03-14", "It would be 860, and the lowest rating is 1000."),
    ],
)
def test_no_rating_has_a_reason(opponents, scores, day, reason):
    assert title("fide", None, opponents, scores, on=day) == f"No rating yet. {reason}"


@pytest.mark.parametrize(
    ("event", "options", "problem"),
    [
        (
            ("fide", 1600, [1399], [1]),
            {},
            "FIDE has no ratings under 1400. Leave the box empty for an unrated opponent.",
        ),
        (("fide", 1399, [1600], [1]), {}, "FIDE has no ratings under 1400. Leave the box empty for an unrated player."),
        (
            ("fide", 1399, [999], [1]),
            {"on": "2024-02-29"},
            "FIDE has no ratings under 1000. Leave the box empty for an unrated opponent.",
        ),
        (
            ("fshr", 1200, [999], [1]),
            {},
            "FShR has no ratings under 1000. Leave the box empty for an unrated opponent.",
        ),
        (
            ("fide", 1600, [1600], [1]),
            {"on": "2021-12-31"},
            "The rules “FIDE” begin on 1 January 2022. Choose a later date.",
        ),
        (("fide", 1600, [1600, 1600], [1, 2]), {}, "Game 2: a result is 1, ½ or 0."),
        (("fide", 1600, [1600], [None]), {}, "Game 1: a result is 1, ½ or 0."),
        (("fide", 1600, [1600, "x"], [1, 1]), {}, 'Game 2: "x" in the column "rating" is not a number. Correct it.'),
        (("fide", "x", [1600], [1]), {}, 'The player: "x" in the column "rating" is not a number. Correct it.'),
        (("fide", None, [None], [1]), {}, "No rating yet. It takes 5 games against rated opponents. Played so far: 0."),
    ],
)
def test_an_error_names_no_table_or_key(event, options, problem):
    with pytest.raises(rk.InputError) as error:
        title(*event, **options)
    assert str(error.value) == problem
