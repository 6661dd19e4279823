"""A printed change can be recomputed from the figures that are printed with it."""

import math
import re

import pytest

import ratingkit as rk
from ratingkit.rules.reading import CLUB
from ratingkit.text.language import speaking

ELO = rk.load_rules("elo")
CURVED = {"expectation": "logistic"}


def test_the_expected_score_has_the_fewest_decimals_that_give_the_change():
    # 1 / (1 + 10^0.75) = 0.1509796. 40 × 0.849 = 33.96, but 40 × 0.84902 = 33.9608.
    working = rk.working_of(rk.one_event(ELO.amend(k=40), 1500, [1800], [1]))
    assert "10^(300 / 400)) = 0.15098 " in str(working)
    assert "40 × (1 − 0.15098) = +33.9608" in str(working)
    with speaking("ru"):
        assert "40 × (1 − 0,15098) = +33,9608" in str(working)


@pytest.mark.parametrize(
    ("sample", "book"),
    [
        ("club", ELO.amend(k=40)),
        ("club", "formula"),
        ("club", CLUB),
        ("club", "european-go"),
        ("football", "fifa"),
        ("football", ELO.amend(margin="log")),
        ("football", ELO.amend(margin="share")),
        ("backgammon", "fibs"),
        ("backgammon", rk.load_rules("backgammon").amend(**CURVED)),
        ("league", rk.load_rules("league").amend(**CURVED, round_robin_expectation="logistic")),
        ("fide", rk.load_rules("fide").amend(**CURVED)),
    ],
)
def test_each_printed_change_multiplies_out(sample, book):
    run, checked = rk.replay(rk.sample(sample), book), 0
    for player in run.ratings["player"][:4]:
        for _, rows in run.explain(player).parts()[0]:
            for label, value, _ in rows:
                if label in ("Change", "Points for the match", "change") and re.search(r"× \(.* − ", value):
                    product, change = value.split(", rounded")[0].replace("−", "-").replace("×", "*").split(" = ")
                    product = re.sub(r"√(\d+)", r"sqrt(\1)", product).replace("IFBLANK(—, 1)", "1")
                    assert round(eval(product, {"sqrt": math.sqrt}), 4) == float(change), value
                    expected = next(value for label, value, _ in rows if label in ("Expected", "expected"))
                    assert f"- {expected.split(' = ')[-1]})" in product
                    checked += 1
    assert checked > 20
