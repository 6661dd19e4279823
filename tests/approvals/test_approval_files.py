"""An approval's zip, its manifest and its fingerprint."""

import zipfile

import pytest

import ratingkit as rk
from tests.making import run_of


@pytest.fixture
def path(tmp_path):
    return tmp_path / "approval.zip"


@pytest.fixture
def approval(path):
    return rk.approve(run_of("elo", "date,player1,player2,result;2026-01-10,A,B,1"), "Commission", path)


def test_every_character_of_the_fingerprint_is_compared(approval, path):
    signed = approval.fingerprint
    assert "the approved file" in str(rk.verify(path, signed))
    for position in range(64):
        other = "1" if signed[position] == "0" else "0"
        with pytest.raises(rk.InputError, match="not the file that was signed"):
            rk.verify(path, signed[:position] + other + signed[position + 1 :])


def test_a_fingerprint_without_its_last_character_is_incomplete(approval, path):
    with pytest.raises(rk.InputError, match="63 of the 64"):
        rk.verify(path, approval.fingerprint[:-1])


# Programs differ in which of the two they show.
@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("comes_first", [True, False])
@pytest.mark.parametrize("part", ["list.csv", "ledger.csv", "read/games.csv"])
def test_a_second_part_of_the_same_name_is_a_change(approval, path, part, comes_first):
    with zipfile.ZipFile(path) as archive:
        parts = [(name, archive.read(name)) for name in archive.namelist()]
    parts.insert(0 if comes_first else len(parts), (part, b"player,rating\nB,2000\n"))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts:
            archive.writestr(name, content)
    with pytest.raises(rk.InputError, match=f"has been changed since it was approved. This part differs: {part}"):
        rk.verify(path, approval.fingerprint)
