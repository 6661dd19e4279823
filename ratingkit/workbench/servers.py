"""Starts JupyterLab or Voilà on a workspace, for this computer only and behind a token."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from ratingkit.text.language import current_language, say, set_language
from ratingkit.workbench import warm_up
from ratingkit.workbench.workspace import Workspace

HOST = "127.0.0.1"
REDIRECT = '<meta http-equiv="refresh" content="0; url='
BROWSER_START_SECONDS = 45


def serve(front: str, folder: Path | None, language: str | None, browser: bool, port: int) -> None:
    """Prepare a workspace and serve it until stopped: with JupyterLab if `front` is "lab", and otherwise with Voilà."""
    workspace = Workspace.at(folder or Path.home() / "ratingkit-workspace")
    set_language(language or workspace.settings.get("language") or current_language())
    if new_copies := workspace.install_notebooks(current_language()):
        print(
            say("The notebooks that you changed are kept. The newer ones are beside them: {names}.", names=new_copies)
        )
    if language:
        workspace.remember(language=language)
    workspace.install_launcher()
    os.environ["RATINGKIT_WORKSPACE"] = str(workspace.folder)
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        paths = str(Path(__file__).with_name("jupyter")), os.environ.get(name, "")
        os.environ[name] = os.pathsep.join(filter(None, paths))
    port = _free_port(port)
    token = "k" + secrets.token_hex(24)
    page = "lab/tree" if front == "lab" else "voila/render"
    address = f"http://{HOST}:{port}/{page}/Start.ipynb?token={token}"
    _remove_redirect_pages(workspace.folder)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        # Closing the console stops the server in good order, with its kernels.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    threading.Thread(target=_announce, args=(workspace, port, address, browser), daemon=True).start()
    logging.getLogger("tornado.access").disabled = logging.getLogger("tornado.general").disabled = True
    # Jupyter would spend over a second on an optional grammar of web addresses, to check its own events by.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    compiling = None if warm_up.is_warm() else subprocess.Popen(warm_up.COMMAND, stderr=subprocess.DEVNULL)
    try:
        (_run_lab if front == "lab" else _run_voila)(str(workspace.folder), port, token)
    finally:
        if compiling:
            compiling.terminate()
        _remove_redirect_pages(workspace.folder)


def _server_options(server: str, port: int, **others: object) -> list[str]:
    """Return a server's settings as command-line options, which no configuration file of the user's can override."""
    import zmq

    settings = {"ip": HOST, "port": port, "port_retries": 0, "open_browser": False, **others}
    # Without this, any other user of the computer could listen to what a kernel shows.
    encryption = f"--MappingKernelManager.transport_encryption={'auto' if zmq.has('curve') else 'disabled'}"
    return [
        *(f"--{server}.{key}={value}" for key, value in settings.items()),
        "--Application.log_level=ERROR",
        encryption,
    ]


def _run_lab(folder: str, port: int, token: str) -> None:
    """Run JupyterLab on a folder behind a token, with its news, update checks and extension installs off."""
    from jupyterlab.labapp import LabApp

    logging.captureWarnings(True)  # the server warns about its own internals
    logging.getLogger("py.warnings").disabled = True
    offline = {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    }
    options = _server_options("ServerApp", port, root_dir=folder, allow_root=True, allow_unauthenticated_access=False)
    options += [f"--LabApp.{key}={value}" for key, value in offline.items()]
    LabApp.launch_instance([*options, "--no-browser", f"--IdentityProvider.token={token}"])  # type: ignore[no-untyped-call]


def _run_voila(folder: str, port: int, token: str) -> None:
    from ratingkit.workbench.app import App

    App.launch_instance([folder, *_server_options("Voila", port, token=token)])


def _free_port(wanted: int) -> int:
    """Return the first free port of the twenty from `wanted`, or else any free port. With 0, any will do."""
    # A port that the system picks could go to an outgoing connection before the server has bound it.
    wanted = wanted or 20_000 + secrets.randbelow(10_000)
    for port in (*range(wanted, min(wanted + 20, 65536)), 0):
        with socket.socket() as probe, suppress(OSError):
            if sys.platform != "win32":  # a port that a server has just left is free
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((HOST, port))
            return int(probe.getsockname()[1])
    return wanted


def _announce(workspace: Workspace, port: int, address: str, browser: bool) -> None:
    """Print the address once the server answers at it, and open the browser if asked to."""
    while True:
        # JupyterLab tries the port and lets it go again, so only an answer shows that the server is there.
        with suppress(OSError, HTTPException), closing(HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", "/login")
            connection.getresponse()
            break
        time.sleep(0.1)
    print(
        say("The workbench is open on {folder}. Keep this window open; Ctrl+C stops it.", folder=workspace.folder),
        address,
        sep="\n",
        flush=True,
    )
    if browser:
        webbrowser.open(_browser_url(workspace.folder, address))


def _browser_url(folder: Path, address: str) -> str:
    """Return the URL for the browser. On Linux it is a redirect file, since other users can see a command line's token.

    Windows and macOS keep the address private, and Windows cannot open a file's address that has Cyrillic in it.
    """
    if sys.platform in ("win32", "darwin"):
        return address
    # A confined browser reads only the user's own folders, so the page cannot go among temporary files.
    with tempfile.NamedTemporaryFile("w", suffix=".html", prefix="open-", dir=folder, delete=False) as page:
        page.write(f'{REDIRECT}{address}">')
    timer = threading.Timer(BROWSER_START_SECONDS, _remove_redirect_pages, [folder])
    timer.daemon = True
    timer.start()
    return Path(page.name).as_uri()


def _remove_redirect_pages(folder: Path) -> None:
    for page in folder.glob("open-????????.html"):
        with suppress(OSError):
            if page.read_bytes().startswith(REDIRECT.encode()):
                page.unlink()
