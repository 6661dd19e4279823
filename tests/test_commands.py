"""The command line, from the checkout and installed outside it."""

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

import pytest

import ratingkit as rk
from tests.browsing import served
from tests.strings import ROOT


def fetch(address):
    with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(address) as answer:
        return answer.read().decode()


def test_rate_prints_a_list_and_explain_a_working(command):
    assert "Rating list on 16 March 2026: Elo" in command("rate", "data/hand", "--rules", "elo").out
    assert "20 × (1 − 0.2403) = +15.1949" in command("explain", "orlova", "data/hand", "--rules", "elo").out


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
def test_installed_outside_the_checkout(way, tmp_path):
    home = tmp_path / "Мои рейтинги"
    venv.create(home, symlinks=True)
    python, site = home / "bin/python", next(home.glob("lib/*/site-packages"))
    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
        source = next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", source], check=True)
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
    for book in rk.BOOKS if way == "wheel" else ():
        assert "consistent" in run("verify", ROOT / f"tests/papers/format-1/{book}.zip")
    with served("lab", home / "Рабочая папка", command=[home / "bin/ratingkit"], cwd=home) as address:
        assert "Rate and reconcile" in fetch(address.replace("lab/tree", "api/contents"))
    assert set(site.rglob("*")) == before
