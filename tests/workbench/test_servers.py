"""The servers, as a user starts and stops them."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import time
from datetime import timedelta
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from ratingkit.workbench import kernels, servers
from tests.browsing import served


def status(address, path):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("GET", path)
    try:
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux passes the token through a file")
@pytest.mark.parametrize(("front", "files"), [("app", "/voila/files"), ("lab", "/files")])
def test_files_need_the_token_and_a_closed_console_leaves_no_page_with_it(tmp_path, front, files):
    (tmp_path / "photo.png").write_bytes(b"private")
    (tmp_path / "open-leftover.html").write_text(servers.REDIRECT)
    (tmp_path / "open-swiss-26.html").write_text("The user's own page")
    private = {name: str(tmp_path / ".jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    with subprocess.Popen(
        [sys.executable, "-m", "ratingkit", front, tmp_path, "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **private, "BROWSER": "true"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as server:
        try:
            address = next(line.strip() for line in server.stdout if line.startswith("http"))
            assert status(address, f"{files}/photo.png") in (302, 403)
            assert status(address, f"{files}/photo.png?{urlsplit(address).query}") == 200
            while len(list(tmp_path.glob("open-*"))) < 2:
                time.sleep(0.1)
            server.send_signal(signal.SIGHUP)
            assert "403" not in re.findall(r"\w+", server.communicate(timeout=60)[1])  # a refusal is quiet
        finally:
            server.kill()
    assert [page.name for page in tmp_path.glob("open-*")] == ["open-swiss-26.html"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal that a process can be stopped with")
@pytest.mark.parametrize("seconds", [0.25, 0.9])
def test_stopping_the_app_while_pages_load_prints_no_traceback(tmp_path, seconds):
    with (tmp_path / "console").open("w") as console, served("app", tmp_path / "workspace", stderr=console) as address:
        # One page takes the spare kernel, and the other has to start its own.
        pages = [HTTPConnection(urlsplit(address).netloc, timeout=60) for _ in range(2)]
        for page in pages:
            page.request("GET", address[address.index("/voila") :])
        time.sleep(seconds)
    for page in pages:
        page.close()
    assert "Traceback" not in (tmp_path / "console").read_text()


def test_windows_gets_the_address_itself_since_it_cannot_open_a_file_under_a_cyrillic_name(tmp_path, monkeypatch):
    (folder := tmp_path / "Пётр").mkdir()
    monkeypatch.setattr(sys, "platform", "win32")
    address = "http://127.0.0.1:8866/voila/render/Start.ipynb?token=k1"
    assert (servers._browser_url(folder, address), list(folder.iterdir())) == (address, [])


def test_the_app_wakes_by_itself_so_that_windows_notices_ctrl_c(monkeypatch):
    from tornado.ioloop import IOLoop
    from voila.app import Voila

    from ratingkit.workbench.app import App

    waits, loop = [], IOLoop(make_current=False)
    monkeypatch.setattr(Voila, "listen", lambda _: None)
    monkeypatch.setattr(loop, "add_timeout", lambda deadline, _: waits.append(deadline - loop.time()))
    loop.run_sync(lambda: App().listen())
    loop.close()
    assert len(waits) == 1 and waits[0] <= 1


@pytest.mark.parametrize(("minutes", "connects", "is_culled"), [(10, False, False), (10, True, True), (0, False, True)])
def test_a_kernel_is_not_stopped_while_its_page_may_still_be_loading(minutes, connects, is_culled, monkeypatch):
    idle = []

    async def start(self, **_):
        return "slow"

    async def cull(self, kernel_id):
        idle.append(kernel_id)

    async def visit():
        manager = kernels.ReadyKernels()
        await manager.start_kernel()
        if connects:
            manager.notify_connect("slow")
        await manager.cull_kernel_if_idle("slow")

    monkeypatch.setattr(kernels, "START_PATIENCE", timedelta(minutes=minutes))
    monkeypatch.setattr(kernels.AsyncMappingKernelManager, "start_kernel", start)
    monkeypatch.setattr(kernels.AsyncMappingKernelManager, "cull_kernel_if_idle", cull)
    asyncio.run(visit())
    assert idle == ["slow"] * is_culled
