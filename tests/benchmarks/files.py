"""Folders of many small files, beside `read_csv` on each, and shapes that once grew faster than their size."""

import pandas as pd

import ratingkit as rk
from tests.benchmarks import shapes
from tests.benchmarks.timing import against, cpu, table


def run(folder):
    table(["CPU", "ours", "`read_csv` on each", "ratio", "goal"], small_files(folder))
    table(["CPU", "ten times as much", "once", "ratio", "goal"], growth(folder))


def small_files(folder):
    frame = shapes.games(50_000, 2000, everything=True)[0].drop(columns=["score1", "score2"])
    frame = frame.assign(city="Tver", federation="RUS", arbiter="An arbiter")
    events = [rk.read_history(event_games) for _, event_games in frame.groupby("event")]
    for suffix in ("csv", "xlsx", "trf"):
        (folder / suffix).mkdir()
        for number, event in enumerate(events):
            event.save(folder / suffix / f"{number}.{suffix}")
    reference = cpu(lambda: [pd.read_csv(path) for path in (folder / "csv").iterdir()])
    for suffix in ("csv", "xlsx", "trf"):
        ours = cpu(lambda suffix=suffix: rk.read_history(folder / suffix))
        yield against(
            f"a thousand {suffix.upper()} files of 50 games, against `read_csv`", ours, reference, "at most 4"
        )


def growth(folder):
    cup = shapes.games(50, 20, everything=True)[0]

    def weekly_cups(size):
        (cups_folder := folder / f"cups{size}").mkdir()
        for week in range(50 * size):
            cup.assign(date=pd.Timestamp("2016-01-01") + pd.Timedelta(weeks=week)).to_csv(cups_folder / f"{week}.csv")
        return cups_folder

    def workbook(size):
        return rk.read_history(shapes.games(20_000 * size)[0]).save(folder / f"{size}.xlsx")

    for name, make in (
        ("500 files that share an event's name, against 50", weekly_cups),
        ("XLSX of 200,000 games, against 20,000", workbook),
    ):
        small, large = (cpu(lambda path=path: rk.read_history(path)) for path in (make(1), make(10)))
        yield against(name, large, small, "about 10")
