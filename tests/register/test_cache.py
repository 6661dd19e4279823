"""A reading that was kept is made again when a choice changes."""

import pytest

from tests.register.keeping import ELO, file, ratings


@pytest.fixture
def cup(empty):
    empty.adopt(ELO.amend(period="event"))
    empty.add(file("cup.csv", "2026-03-14,Cup,A,B,1-0", "2026-03-15,Cup,A,B,1-0"))
    return empty


def test_a_new_split_counts_at_once(cup):
    assert ratings(cup)["A"] == 1520
    cup.split_events("day")
    # The second game is now played at a gap of 20: 1510 + 20 × (1 − 1 / (1 + 10^(−20 / 400))) = 1519.425.
    assert ratings(cup)["A"] == pytest.approx(1519.425, abs=0.001)


def test_new_details_of_an_event_count_at_once(cup):
    assert "blitz" not in set(cup.run().ratings["list"])
    cup.describe_events([{"event": "Cup", "list": "blitz"}])
    assert set(cup.run().ratings["list"]) == {"blitz"}


def test_new_names_of_columns_count_at_once(cup):
    assert ratings(cup)["A"] == 1520
    cup.reread("cup.csv", columns={"white": "player2", "black": "player1"})
    assert ratings(cup)["A"] == 1480
