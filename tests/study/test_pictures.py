"""Charts, on the screen and in print."""

from itertools import pairwise

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import pytest
from matplotlib.figure import Figure
from pytest import approx

import ratingkit as rk
from ratingkit.study.charts import chart_spec
from ratingkit.study.pictures import chart_png, check_printable, figure_json, save_chart
from ratingkit.study.traces import REFORM
from tests.making import history

ELO = rk.load_rules("elo")
PNG = b"\x89PNG"
FRAME = pd.DataFrame(
    {"x": [1, 2, 2, 9], "y": [4.0, 3, 2, None], "club": [*"NNSS"], "day": pd.date_range("2026-01-01", periods=4)}
)


@pytest.fixture
def printed(monkeypatch):
    """Gives the axes on which a chart is printed."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *given, **named: (figures.append(figure), save(figure, *given, **named))
    )

    def axes_of(chart):
        check_printable(chart)
        return figures[-1].axes[0]

    return axes_of


def test_a_chart_is_saved_as_a_png(tmp_path):
    study = rk.compare(rk.sample("club"), ELO, ELO.amend(k=32)).by()
    for result in (study, rk.chart(study)):
        assert save_chart(result, tmp_path / "chart.png").read_bytes().startswith(PNG)
    with pytest.raises(rk.InputError, match=r"\.png"):
        save_chart(study, tmp_path / "chart.docx")


@pytest.mark.parametrize(
    ("make", "heights"),
    [
        (lambda: px.histogram(FRAME, "x", nbins=2), [3, 1]),
        (lambda: px.histogram(FRAME, "x", nbins=2, histnorm="percent"), [75, 25]),
        (lambda: px.histogram(FRAME, "x", nbins=2, color="club"), [2, 0, 1, 1]),
        (lambda: px.histogram(FRAME, "club", "y"), [7, 2]),
        (
            lambda: go.Figure(go.Histogram(x=[1, 2, 2, 9], xbins={"start": 0, "size": 5}, cumulative_enabled=True)),
            [3, 4],
        ),
    ],
)
def test_a_histogram_is_printed(printed, make, heights):
    assert [bar.get_height() for bar in printed(figure_json(make())).patches] == heights


def test_bars_stand_on_their_base(printed):
    bars = printed(figure_json(go.Figure(go.Bar(x=["a", "b"], y=[3, 1], base=[10, 20])))).patches
    assert [(bar.get_y(), bar.get_height()) for bar in bars] == [(10, 3), (20, 1)]


def test_bars_at_one_place_are_stacked_and_years_in_quotes_are_names(printed):
    axes = printed(figure_json(go.Figure(go.Bar(x=["2019", "2019", "2024"], y=[5, 3, 6]))))
    assert [(bar.get_y(), bar.get_height()) for bar in axes.patches] == [(0, 5), (5, 3), (0, 6)]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2019", "2024"]


def test_each_stack_of_areas_stands_by_itself(printed):
    areas = [go.Scatter(x=[1, 2], y=[1, 1], stackgroup=group) for group in "aab"]
    assert [line.get_ydata()[0] for line in printed(figure_json(go.Figure(areas))).lines[:3]] == [1, 2, 1]


def test_points_take_their_colours_from_a_scale(printed):
    axes = printed(figure_json(px.scatter(x=[1, 2], y=[1, 2], color=[5, 9], color_continuous_scale=["red", "blue"])))
    assert axes.collections[0].get_facecolors().tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]
    assert axes.figure.axes[1].get_ylim() == (5, 9)


def test_a_log_axis_has_plain_figures(printed):
    axes = printed(figure_json(px.line(x=[1, 2], y=[1, 10_000], log_y=True)))
    assert {"1", "10", "100", "1000", "10000"} <= {label.get_text() for label in axes.get_yticklabels()}


def test_a_pie_adds_up_slices_of_one_name(printed):
    texts = [text.get_text() for text in printed(figure_json(px.pie(FRAME, "club", "x"))).texts]
    assert sorted(texts) == ["21.4%", "78.6%", "N", "S"]  # 3 and 11 of 14


@pytest.mark.parametrize(
    "make",
    [
        lambda: px.box(FRAME, "club", "y"),
        lambda: px.histogram(FRAME, y="x"),
        lambda: px.scatter(FRAME, "x", "y", color="club", text="club", log_x=True).add_hline(3),
        lambda: px.area(FRAME.dropna(), "day", "y"),
        lambda: px.bar(FRAME, "day", "x"),
        lambda: px.imshow([[1, 2], [3, 4]]),
    ],
)
def test_usual_figures_are_printed(printed, make):
    assert printed(figure_json(make())).has_data()


@pytest.mark.parametrize(
    "make",
    [
        lambda: px.violin(FRAME, "club", "x"),
        lambda: px.scatter(FRAME, "x", "y", facet_col="club"),
        lambda: px.histogram(FRAME, "day"),
        lambda: go.Figure(go.Scatter(y=[1, 2], x0=2020)),
        lambda: go.Figure([go.Pie(values=[1, 2]), go.Pie(values=[3, 4])]),
        lambda: px.line(FRAME, "x", "y", line_shape="spline"),
        lambda: px.line(FRAME, "x", "y").add_vrect(1, 2),
        lambda: px.bar(FRAME, "club", "x").update_xaxes(categoryorder="total descending"),
        lambda: px.scatter(FRAME, "x", "y", animation_frame="club"),
    ],
)
def test_what_cannot_be_printed_is_refused_and_an_old_pin_of_it_still_reports(make):
    chart = figure_json(make())
    with pytest.raises(rk.InputError, match="cannot be printed"):
        check_printable(chart)
    assert chart_png(chart).startswith(PNG)


def test_bars_have_their_intervals_in_print(printed):
    study = rk.surprise(rk.replay(rk.sample("club"), ELO), "age")
    whiskers = printed(chart_spec(study)).collections[0].get_segments()
    assert [end[1] for whisker in whiskers for end in whisker] == approx(
        study.table[["low", "high"]].to_numpy().ravel(), abs=1e-4
    )


def test_the_grid_is_printed_with_figures_and_labels_that_do_not_overlap(printed):
    study = rk.band_grid(rk.replay(rk.simulate(300, 2, spread=400), ELO), step=100)
    axes = printed(chart_spec(study))
    assert any("±" in text.get_text() and "(" in text.get_text() for text in axes.texts)
    labels = axes.get_xticklabels()
    assert len(labels) > 12 and all(label.get_rotation() for label in labels)
    few = printed(chart_spec(rk.band_grid(rk.replay(rk.sample("club"), ELO)))).get_xticklabels()
    assert all(a.get_window_extent().x1 < b.get_window_extent().x0 for a, b in pairwise(few))


def test_bands_stay_in_order_when_a_reform_has_one_that_the_first_lacks(printed):
    fide = rk.load_rules("fide")
    read = history("date,white,black,result\n2026-01-05,A,B,1\n2026-01-06,A,C,1", "player,rating\nA,2000\nB,2300")
    study = rk.compare(read, fide, fide.amend(k=30), ELO).by()  # only Elo gives C a rating, of about 1500
    assert study.table["group"].tolist() == ["2000–2099", "2200+", "1400–1499", "2000–2099", "2200+"]
    names = [label.get_text() for label in printed(chart_spec(study)).get_xticklabels()]
    assert names == sorted(names) == chart_spec(study)["layout"]["xaxis"]["categoryarray"]


def test_falling_below_is_never_green():
    read = history("white,black,result\nA,B,1")
    (trace,) = chart_spec(rk.compare(read, ELO, ELO.amend(k=40)).crossings(1485))["data"]
    assert (trace["name"], trace["marker"]["color"]) == ("falls below", REFORM)
