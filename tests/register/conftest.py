import pytest

import ratingkit as rk
from tests.register.keeping import FLAT, MARCH


@pytest.fixture
def empty(tmp_path):
    return rk.Register(tmp_path / "results" / "Club")


@pytest.fixture
def club(empty):
    empty.adopt(FLAT)
    empty.add(MARCH)
    return empty


@pytest.fixture
def approved(club):
    club.approve("Commission", decision="3")
    return club
