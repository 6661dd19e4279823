"""Starts JupyterLab or Voilà on a workspace, for this computer only and behind a token."""

import atexit
import logging
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

from ratingkit.text.language import current_language, say, set_language
from ratingkit.workbench.workspace import Workspace

HOST = "127.0.0.1"


def serve(front: str, folder: Path | None, language: str | None, browser: bool, port: int) -> None:
    workspace = Workspace.at(folder or Path.home() / "ratingkit-workspace")
    set_language(language or workspace.settings.get("language") or current_language())
    if kept := workspace.furnish(current_language()):
        print(say("You have changed these notebooks, so they are kept as they are: {names}.", names=kept))
    if language:
        workspace.remember(language=language)
    workspace.leave_launcher()
    os.environ["RATINGKIT_WORKSPACE"] = str(workspace.folder)
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        paths = str(Path(__file__).with_name("jupyter")), os.environ.get(name, "")
        os.environ[name] = os.pathsep.join(filter(None, paths))
    port, token = _free_port(port), "k" + secrets.token_hex(24)
    page = "lab/tree" if front == "lab" else "voila/render"
    address = f"http://{HOST}:{port}/{page}/Start.ipynb?token={token}"
    threading.Thread(target=_announce, args=(workspace, port, address, browser), daemon=True).start()
    logging.getLogger("tornado.access").disabled = logging.getLogger("tornado.general").disabled = True
    warming = subprocess.Popen(
        [sys.executable, "-c", "from ratingkit.samples import warm; warm()"], stderr=subprocess.DEVNULL
    )
    try:
        (_lab if front == "lab" else _voila)(str(workspace.folder), port, token)
    finally:
        warming.terminate()


def _options(server: str, port: int, **others: object) -> list[str]:
    """As command-line options, which no configuration file of the user's can overrule."""
    import zmq

    own = {"ip": HOST, "port": port, "port_retries": 0, "open_browser": False, **others}
    # Without this, any other user of the computer could listen to what a kernel shows.
    encryption = f"--MappingKernelManager.transport_encryption={'auto' if zmq.has('curve') else 'disabled'}"
    return [*(f"--{server}.{key}={value}" for key, value in own.items()), "--Application.log_level=ERROR", encryption]


def _lab(folder: str, port: int, token: str) -> None:
    from jupyterlab.labapp import LabApp

    logging.captureWarnings(True)  # the server warns about its own internals
    logging.getLogger("py.warnings").disabled = True
    offline = {
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    }
    options = _options("ServerApp", port, root_dir=folder, allow_root=True)
    options += [f"--LabApp.{key}={value}" for key, value in offline.items()]
    LabApp.launch_instance([*options, "--no-browser", f"--IdentityProvider.token={token}"])  # type: ignore[no-untyped-call]


def _voila(folder: str, port: int, token: str) -> None:
    from traitlets.config import Config
    from voila.app import Voila

    def give_xsrf_cookie(request: Any, **_: Any) -> None:
        """A page needs it to stop its kernel on closing."""
        request.xsrf_token  # noqa: B018

    config = Config(
        VoilaConfiguration={"prelaunch_hook": give_xsrf_cookie, "extension_denylist": ["jupyterlab-plotly"]}
    )
    config.Voila.tornado_settings = {"ws_ping_timeout": 30_000}
    Voila.launch_instance([folder, "--template=ratingkit", *_options("Voila", port, token=token)], config=config)


def _free_port(wanted: int) -> int:
    for port in (*range(wanted, min(wanted + 20, 65536)), 0):
        with socket.socket() as probe, suppress(OSError):
            if sys.platform != "win32":  # a port that a server has just left is free
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((HOST, port))
            return int(probe.getsockname()[1])
    return wanted


def _announce(workspace: Workspace, port: int, address: str, browser: bool) -> None:
    """Print the address once the server answers at it."""
    while True:
        with suppress(OSError), socket.create_connection((HOST, port), 1):
            break
        time.sleep(0.1)
    print(
        say("The workbench is open on {folder}. Keep this window open; Ctrl+C stops it.", folder=workspace.folder),
        address,
        sep="\n",
        flush=True,
    )
    if browser:
        # Other users of the computer can see a browser's command line, so the token goes through a private file.
        with tempfile.NamedTemporaryFile(
            "w", suffix=".html", prefix="open-", dir=workspace.folder, delete=False
        ) as page:
            page.write(f'<meta http-equiv="refresh" content="0; url={address}">')
        atexit.register(Path(page.name).unlink, missing_ok=True)
        webbrowser.open(Path(page.name).as_uri())
