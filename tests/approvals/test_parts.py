"""The lists and ledgers in an approval: what they hold, and how closely `verify` compares them."""

import hashlib
import zipfile

import pandas as pd
import pytest

import ratingkit as rk
from tests.making import history
from tests.register.keeping import FLAT

HEADER = "date,player1,player2,result"
GAMES = [HEADER, "2026-01-10,A,B,1", "2026-01-11,C,D,1"]
TABLES = ["list.csv", "ledger.csv", "reform-1/list.csv", "reform-1/ledger.csv"]
FIGURES = [*((part, "rating") for part in TABLES), ("ledger.csv", "change"), ("reform-1/ledger.csv", "change")]


@pytest.fixture
def proposal(tmp_path):
    path = tmp_path / "proposal.zip"
    rk.approve(rk.compare(history(GAMES), FLAT, FLAT.amend(k=30)), "Commission", path)
    return path


def table_in(path, part):
    with zipfile.ZipFile(path) as archive:
        return pd.read_csv(archive.open(part))


def with_table(path, part, table):
    """A copy of an approval with another table, and a manifest to match."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in sorted(archive.namelist()) if name != "manifest.txt"}
    parts[part] = table.to_csv(index=False).encode()
    manifest = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in parts.items())
    copy = path.with_name("copy.zip")
    with zipfile.ZipFile(copy, "w") as archive:
        for name, content in {**parts, "manifest.txt": manifest}.items():
            archive.writestr(name, content)
    return copy


def with_last_figure_moved(path, part, column, error):
    table = table_in(path, part).astype({column: float})
    table.loc[table.index[-1], column] += error
    return with_table(path, part, table)


@pytest.mark.parametrize("error", [0.0000009, -0.0000009])
@pytest.mark.parametrize(("part", "column"), FIGURES)
def test_a_figure_within_a_millionth_verifies(proposal, part, column, error):
    assert "undamaged" in str(rk.verify(with_last_figure_moved(proposal, part, column, error)))


@pytest.mark.parametrize("error", [0.0000011, -0.0000011])
@pytest.mark.parametrize(("part", "column"), FIGURES)
def test_a_figure_that_is_off_by_over_a_millionth_is_named(proposal, part, column, error):
    with pytest.raises(rk.InputError, match=rf'^{part}, row 5 \(D\): "{column}"'):
        rk.verify(with_last_figure_moved(proposal, part, column, error))


# Two games make four players, and four lines of the ledger.
@pytest.mark.parametrize("rows", [[0, 1, 2], [0, 1, 2, 3, 3]], ids=["lacking", "extra"])
@pytest.mark.parametrize("part", TABLES)
def test_a_table_with_a_row_too_few_or_too_many_is_named(proposal, part, rows):
    with pytest.raises(rk.InputError, match=f"^{part} has {len(rows)} rows, but the calculation gives 4"):
        rk.verify(with_table(proposal, part, table_in(proposal, part).iloc[rows]))


def test_the_stored_ledger_begins_on_the_day_after_the_previous_list(tmp_path):
    january, february = tmp_path / "january.zip", tmp_path / "february.zip"
    rk.approve(rk.replay(history([HEADER, "2026-01-31,A,B,1"]), FLAT, "2026-01-31"), "Commission", january)
    rk.approve(rk.replay(rk.read_history([january, f"{HEADER}\n2026-02-01,C,D,1"]), FLAT), "Commission", february)
    assert table_in(february, "ledger.csv")["date"].tolist() == ["2026-02-01", "2026-02-01"]
