"""A list against an earlier approved one. Under FLAT every game is worth ±10."""

import zipfile

import pandas as pd
import pytest

import ratingkit as rk
from tests.making import history
from tests.register.keeping import FLAT

HEADER = "date,player1,player2,result"
JANUARY = [HEADER, "2026-01-10,A,B,1"]
FEBRUARY = f"{HEADER}\n2026-02-10,A,B,1"


def approved(result, path, **options):
    rk.approve(result, "Commission", path, **options)
    return path


def table_in(path, part):
    with zipfile.ZipFile(path) as archive:
        return pd.read_csv(archive.open(part), index_col="player")


def replacement(folder, old_games, new_games):
    """What a corrected list of January records of the one that it replaces."""
    old, new = (rk.replay(history(games), FLAT, "2026-01-31") for games in (old_games, new_games))
    replaced = approved(old, folder / "old.zip")
    return table_in(approved(new, folder / "new.zip", replaces=replaced), "replaced.csv")


def test_a_replacement_records_who_has_left_the_list_and_who_has_joined_it(tmp_path):
    table = replacement(tmp_path, JANUARY, [HEADER, "2026-01-10,A,C,1"])
    assert table.index.tolist() == ["B", "C"]
    assert table["before"].dropna().to_dict() == {"B": 1490}
    assert table["after"].dropna().to_dict() == {"C": 1490}


def test_a_hundredth_of_a_point_is_a_correction(tmp_path):
    january = approved(rk.replay(history(JANUARY), FLAT, "2026-01-31"), tmp_path / "january.zip")
    run = rk.replay(rk.read_history([january, FEBRUARY]), FLAT.amend(k=20.02))
    changes = table_in(approved(run, tmp_path / "february.zip"), "changes.csv")
    # January's game is now worth 20.02 × 0.5 = 10.01.
    assert changes["correction"].to_dict() == pytest.approx({"A": 0.01, "B": -0.01})


@pytest.mark.parametrize(
    "study",
    [lambda games: rk.compare(games, FLAT, FLAT.amend(k=30)), lambda games: rk.checkup(games, FLAT)],
    ids=["proposal", "health report"],
)
def test_a_paper_that_approves_no_rating_is_not_the_last_list(tmp_path, study):
    paper = approved(study(history(JANUARY)), tmp_path / "paper.zip")
    february = approved(rk.replay(rk.read_history([paper, FEBRUARY]), FLAT), tmp_path / "february.zip")
    with zipfile.ZipFile(february) as archive:
        assert "changes.csv" not in archive.namelist()
