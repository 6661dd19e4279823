"""Every result has a title, a finding, a table and a scope, and can be pinned and printed."""

import pandas as pd
import pytest

import ratingkit as rk

ELO = rk.load_rules("elo")
RESULTS = {
    "comparison": lambda games: rk.compare(games, ELO, ELO.amend(k=30)),
    "check-up": lambda games: rk.checkup(games, ELO),
    "sweep": lambda games: rk.sweep(games, ELO, k=[10, 20]),
    "trial": lambda games: rk.trial(ELO, runs=2, players=30, years=1),
    "tuning": lambda games: rk.tune(games, ELO),
}


@pytest.fixture(scope="module")
def games():
    return rk.simulate(30, 2)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_reads_as_a_study(games, name):
    result = RESULTS[name](games)
    assert result.title
    assert result.finding.endswith(".")
    assert len(result.table)
    assert str(result.scope.rules[0]) == "Elo"
    assert result.clear in (True, False)
    assert rk.chart(result).data


def test_a_part_of_a_sweep_can_be_charted(games):
    table = rk.sweep(games, ELO, k=[10, 20, 30])
    assert isinstance(table, pd.DataFrame)
    assert list(rk.chart(table[table["k"] > 10]).data[0].x) == [20, 30]
    assert table.copy().finding == table.finding
    with pytest.raises(rk.InputError):
        rk.chart(table[["k"]])


@pytest.mark.parametrize("suffix", ["pdf", "docx", "xlsx", "html"])
def test_a_pinned_answer_with_no_table_prints(games, tmp_path, suffix):
    dossier = rk.Dossier(tmp_path / "pins")
    dossier.pin(rk.answer("Is it fair?", "We cannot tell."))
    assert rk.report(rk.replay(games, ELO), tmp_path / f"list.{suffix}", dossier=dossier).stat().st_size
