"""The command line, from the checkout and installed outside it."""

import io
import os
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pandas as pd
import pytest

import ratingkit as rk
from ratingkit import cli
from tests.browsing import served
from tests.strings import ROOT


def fetch(address):
    with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(address) as answer:
        return answer.read().decode()


def test_rate_prints_a_list_and_explain_a_working(command):
    assert "Rating list on 16 March 2026: Elo" in command("rate", "data/hand", "--rules", "elo").out
    assert "20 × (1 − 0.240253) = +15.1949" in command("explain", "orlova", "data/hand", "--rules", "elo").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["missing.csv", "--rules", "elo"], "cannot be opened"),
        (["data/hand", "--rules", "elow"], 'Did you mean "elo"'),
        (["data/hand", "--rules", "elo", "--set", "k"], "equals sign"),
        (["data/hand", "--rules", "elo", "--set", "self=1"], "no rule"),
        (["data/hand", "--rules", "elo", "--on", "never"], "not a date"),
        (["data/hand", "--rules", "elo", "--split", "week"], "day, month, never"),
        (["data/hand", "--rules", "elo", "--encoding", "x"], "encoding"),
        (["data/hand", "--rules", "elo", "--out", "nowhere/list.csv"], "could not be saved"),
    ],
)
def test_a_fault_is_a_message_and_an_exit_code(command, options, words):
    answer = command("rate", *options)
    assert (answer.code, answer.out) == (1, "") and words in answer.err


def test_checkup_prints_its_answers_and_writes_its_report(command, tmp_path):
    answer = command("checkup", "data/fshr", "--rules", "fshr", "--out", tmp_path / "health.html")
    assert answer.code == 0 and "Are juniors rated fairly? — Problem" in answer.out
    assert "for juniors would have" in (tmp_path / "health.html").read_text("utf-8")
    table = pd.read_csv(io.StringIO(command("checkup", "data/fshr", "--rules", "fshr", "--csv").out))
    assert table.set_index("question")["alarm"]["juniors"]


def test_compare_assesses_a_reform(command, tmp_path):
    (games := tmp_path / "games.csv").write_text("white,black,result\nOrlova,Sokol,1-0\n")
    given = "compare", games, "--rules", "elo"
    assert pd.read_csv(io.StringIO(command(*given, "--set", "k=30", "--csv").out))["change"].tolist() == [5, -5]
    reform, paper = rk.load_rules("elo").amend(k=30).save(tmp_path / "reform.toml"), tmp_path / "proposal.html"
    answer = command(*given, "--reform", reform, "--recommend", "Adopt it.", "--no-names", "--out", paper)
    assert "Who gains and who loses?" in answer.out
    assert "Adopt it." in paper.read_text("utf-8") and "Orlova" not in paper.read_text("utf-8")
    assert "Say what is proposed" in command(*given).err


def test_reconcile_lists_who_differs(command, tmp_path):
    (games := tmp_path / "games.csv").write_text("white,black,result\nOrlova,Sokol,1-0\n")
    (official := tmp_path / "official.csv").write_text("player,rating\nOrlova,1510\nSokol,1495\n")
    answer = command("reconcile", games, "--rules", "elo", "--official", official)
    assert "1 of 2" in answer.out and answer.out.splitlines()[-1].split()[:4] == ["Sokol", "1495", "1490", "−5"]


def test_reconcile_takes_a_list(command, tmp_path):
    (games := tmp_path / "games.csv").write_text("white,black,result,list\nA,B,1-0,rapid\nA,B,0-1,blitz\n")
    (official := tmp_path / "official.csv").write_text("player,rating\nA,1490\nB,1510\n")
    assert "2 of 2" in command("reconcile", games, "--rules", "elo", "--official", official, "--list", "blitz").out


@pytest.mark.parametrize(
    "given",
    [
        "rate games.csv --rules elo --out games.csv",
        "rate club --rules elo --out club/../club/games.csv",
        "rate games.csv --rules elo --players list.csv --out list.csv",
        "convert games.csv --out games.csv",
        "checkup club --rules elo --out club/games.csv",
        "compare games.csv --rules elo --set k=30 --out games.csv",
        "reconcile games.csv --rules elo --official list.csv --out list.csv",
    ],
)
def test_no_output_overwrites_an_input(command, given, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club").mkdir()
    games = "white,black,result\nOrlova,Sokol,1-0\n"
    files = {"games.csv": games, "club/games.csv": games, "list.csv": "player,rating\nOrlova,1510\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    answer = command(*given.split())
    assert answer.code == 1 and "was not overwritten" in answer.err
    assert {name: Path(name).read_text() for name in files} == files


@pytest.mark.parametrize(
    "given", ["rate x.csv", "checkup x.pdf", "compare x.html --set k=30", "approve x.zip --by Board", "checkup x.txt"]
)
def test_an_output_under_a_file_is_a_message(command, given):
    verb, name, *more = given.split()
    answer = command(verb, "data/hand", "--rules", "elo", "--out", f"README.md/{name}", *more)
    assert answer.code == 1 and name in answer.err


def test_a_russian_list_opens_in_russian_excel(command, tmp_path):
    command("rate", "data/hand", "--rules", "elo", "--lang", "ru", "--out", tmp_path / "list.csv")
    assert pd.read_csv(tmp_path / "list.csv", sep=";", decimal=",")["rating"].sum() == pytest.approx(7400)


def test_separate_keeps_two_reports_that_look_like_one_event(command, tmp_path):
    for name, result in (("a", "1-0"), ("b", "0-1")):
        rows = f"date,event,round,white,black,result\n2026-03-14,Cup,1,Orlova,Sokol,{result}\n"
        (tmp_path / f"{name}.csv").write_text(rows + "2026-03-14,Cup,1,Lebedev,Gusev,1-0\n")
    given = "rate", tmp_path / "a.csv", tmp_path / "b.csv", "--rules", "elo", "--csv"
    assert command(*given).code == 1
    for remedy, games in (("--separate", 2), ("--replace", 1)):
        assert set(pd.read_csv(io.StringIO(command(*given, remedy).out))["games"]) == {games}


def test_approve_says_the_day_of_the_list(command, tmp_path):
    answer = command("approve", "data/hand", "--rules", "elo", "--by", "Board", "--out", tmp_path / "a.zip")
    assert "16 March 2026" in answer.out and "Fingerprint" in answer.out


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Орлова: 20 × (½ − 1) → «−10»", 'Орлова: 20 x (1/2 - 1) -> "-10"\r\n'.encode("cp866")),
        ("Łuk", "Łuk\n".encode()),
    ],
)
def test_redirected_output_is_in_the_code_page_of_a_windows_console(text, written, monkeypatch):
    monkeypatch.setattr(cli, "_console_page", lambda: "cp866")
    stream = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
    cli._show(text, stream=stream)
    assert stream.buffer.getvalue() == written


def test_rating_loads_no_heavy_library():
    script = "import sys, ratingkit as rk; rk.replay(rk.sample('hand'), 'elo').ratings; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {
        "ipywidgets",
        "plotly",
        "matplotlib",
        "typst",
        "docx",
        "xlsxwriter",
        "scipy.stats",
        "scipy.optimize",
    }


@pytest.mark.parametrize("front", ["lab", "app"])
def test_a_server_takes_another_port_and_wants_its_token(front, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        served(front, tmp_path, "--port", str(busy.getsockname()[1])) as address,
    ):
        assert urlsplit(address).hostname == "127.0.0.1" and urlsplit(address).port != busy.getsockname()[1]
        assert "jupyter-config-data" in fetch(address)
        assert "jupyter-config-data" not in fetch(address.partition("?")[0])
        with pytest.raises(HTTPError):
            fetch(f"http://{urlsplit(address).netloc}/api/kernels/00000000-0000-0000-0000-000000000000")
    assert list(tmp_path.glob("Open ratingkit.*"))


@pytest.mark.skipif(os.name == "nt" or not (ROOT / ".git").exists(), reason="needs a git checkout on Unix")
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_outside_the_checkout(way, tmp_path, monkeypatch):
    home = tmp_path / "Мои рейтинги"
    venv.create(home, symlinks=True)
    python, site = home / "bin/python", next(home.glob("lib/*/site-packages"))
    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
        source = next(tmp_path.glob("*.whl"))
    else:  # pip builds a wheel too, and the other case shows that an installed one compiles
        monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "-q", "--no-deps", "--compile", source], check=True)
    # The libraries are borrowed from this environment. ratingkit itself comes first from the new one.
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (home / "share").symlink_to(Path(sys.prefix, "share"))
    for path in (site / "ratingkit", *(site / "ratingkit").rglob("*")):
        path.chmod(0o555)
    before = set(site.rglob("*"))

    def run(*arguments):
        return subprocess.run(
            [home / "bin/ratingkit", *arguments], cwd=home, check=True, capture_output=True, text=True
        ).stdout

    assert "Orlova" in run("rate", site / "ratingkit/data/hand", "--rules", "elo")
    assert "undamaged" in run("verify", ROOT / "tests/approvals/format-1/elo.zip")
    listing = ["git", "ls-tree", "-rz", "--name-only", "HEAD", "ratingkit", "notebooks", "data"]
    tracked = subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0")
    assert [name for name in tracked if not (site / "ratingkit" / name.removeprefix("ratingkit/")).exists()] == []
    with served("lab", home / "Рабочая папка", command=[home / "bin/ratingkit"], cwd=home) as address:
        assert "Rate and reconcile" in fetch(address.replace("lab/tree", "api/contents"))
    assert set(site.rglob("*")) == before
