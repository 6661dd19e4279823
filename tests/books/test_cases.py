"""Inputs whose right answers were worked out apart from this package, run as a user would run them."""

import io
import shlex
from pathlib import Path

import pandas as pd
import pytest

CASES = Path(__file__).parent.parent / "cases"
INDEX = pd.read_csv(CASES / "index.csv")


@pytest.mark.parametrize(("case", "options", "expected"), list(INDEX.itertuples(index=False)))
def test_case(command, case, options, expected):
    folder = CASES / case
    tables = [f"--{name}={folder / name}.csv" for name in ("players", "awards") if (folder / f"{name}.csv").exists()]
    answer = command("rate", folder / "games.csv", *tables, *shlex.split(options), "--csv")
    assert answer.code == 0, answer.err
    wanted = pd.read_csv(folder / expected)
    keys = [name for name in ("list", "player") if name in wanted]
    wanted = wanted.set_index(keys).sort_index().astype(float)
    found = pd.read_csv(io.StringIO(answer.out)).set_index(keys).sort_index()[wanted.columns].astype(float)
    whole = (wanted.fillna(0) % 1 == 0).all(axis=None)
    pd.testing.assert_frame_equal(found, wanted, rtol=0, atol=0 if whole else 1e-6)
