"""Step 5 of Glickman's "Example of the Glicko-2 system", in which his own example hardly moves the volatility."""

import pytest

from tests.making import run_of

PLAYERS = "player,rating,rd,volatility;A,1500,173.7178,0.06;B,1500,173.7178,0.06"


# Equals with φ = 1 play 20 games: g² = 1 / (1 + 3 / π²) = 0.76689, and v = 1 / (20 × g² / 4) = 0.26079.
# Δ = v × g × (wins − 10), so Δ² is 5.21585 after 20 wins or none, and 0 after 10.
# With S = φ² + v + σ² = 1.26439, f has its root near ln(σ′² / σ²) = τ² × σ² × (Δ² − S) / (2 × S²).
# That is 0.001112 or −0.000356 at τ = 0.5, and 0.000178 at τ = 0.2. Then σ′ = 0.06 × exp(half of it).
@pytest.mark.parametrize(
    ("wins", "tau", "volatility"),
    [(20, 0.5, 0.0600334), (0, 0.5, 0.0600334), (10, 0.5, 0.0599893), (20, 0.2, 0.0600053)],
)
def test_volatility_rises_after_a_surprise_and_falls_after_none(wins, tau, volatility):
    games = [f"2026-01-{day:02},A,B,{int(day <= wins)}" for day in range(1, 21)]
    run = run_of("glicko2", ";".join(["date,player1,player2,result", *games]), PLAYERS, on="2026-01-31", tau=tau)
    assert run.ratings.set_index("player").loc["A", "volatility"] == pytest.approx(volatility, abs=1e-7)
