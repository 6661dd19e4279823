"""Voilà as the app runs it: wholly behind the token, with no kernel left over, and stopped by Ctrl+C."""

import logging
import os
import secrets
from contextlib import suppress
from html import escape
from importlib.resources import files
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlencode

from jupyter_core.paths import jupyter_runtime_dir, secure_write
from jupyter_server.base.handlers import JupyterHandler
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.web import HTTPError, RequestHandler, StaticFileHandler
from traitlets.config import Config
from voila import __version__ as voila_version
from voila.app import Voila

from ratingkit.errors import InputError
from ratingkit.text.language import LANGUAGES, current_language, say, speaking
from ratingkit.workbench.frame import bar_rows
from ratingkit.workbench.kernels import START_PATIENCE, ReadyKernels
from ratingkit.workbench.workspace import Workspace

Route = tuple[object, ...]
ABANDONED_AFTER = 40
"""Seconds for which a kernel with no page waits for the page to come back."""


class _TokenRequired(JupyterHandler):
    """A handler that refuses requests without the token."""

    async def prepare(self, *, _redirect_to_login: bool = True) -> None:
        await super().prepare(_redirect_to_login=False)
        if not self.current_user:
            raise HTTPError(403)

    def write_error(self, status_code: int, **_: object) -> None:
        """Answer with the status alone. Jupyter's error page cannot be drawn under Voilà."""


class _LockedOut(RequestHandler):
    """Stands in for Jupyter's login form, which asks for a token that the app's users have never seen."""

    def get(self) -> None:
        advice = say("This address has expired. Open ratingkit again, and use the page that it opens.")
        self.write(f'<!doctype html><html lang="{current_language()}"><title>ratingkit</title><p>{escape(advice)}')


def _protected_route(pattern: str, handler: type[RequestHandler], *options: object) -> Route:
    """Return a route that requires the token. Voilà checks it on pages, but serves static files to anybody."""
    if issubclass(handler, StaticFileHandler):
        bases = (_TokenRequired, handler) if issubclass(handler, JupyterHandler) else (handler, _TokenRequired)
        handler = type(handler.__name__, bases, {})
    return pattern, handler, *options


def _prepare_page(request: RequestHandler, notebook: NotebookNode, **_: object) -> None:
    """Give a notebook its top bar, and a first cell that tells the kernel which club the address names.

    A spare kernel was started before the request, so its environment cannot have the address.
    """
    request.xsrf_token  # noqa: B018 - sets the cookie that a page needs to stop its kernel on closing
    club = request.get_query_argument("club", None, strip=False)
    language = current_language()
    with suppress(InputError):
        language = Workspace.at().settings.get("language", language)
    with speaking(language if language in LANGUAGES else "en"):
        sections, pages = bar_rows(PurePosixPath(unquote(request.request.path)).stem, club)
        notebook.metadata["frame"] = {
            "language": current_language(),
            "sections": sections,
            "pages": pages,
            "waiting": say("ratingkit is getting ready. The first time, this can take a minute."),
        }
    query = "" if club is None else urlencode({"club": club})
    notebook.cells.insert(0, new_code_cell(f"__import__('os').environ['QUERY_STRING'] = {query!r}"))  # type: ignore[no-untyped-call]


def _cookie_secret() -> bytes:
    """Return this user's key for signing cookies. It is kept, so that an open page can be reloaded after a restart."""
    path = Path(jupyter_runtime_dir(), "ratingkit_cookie_secret")
    if not path.exists() or not path.stat().st_size:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with secure_write(str(path), binary=True) as file:
            file.write(secrets.token_bytes(32))
    return path.read_bytes()


class App(Voila):  # type: ignore[misc]
    """Voilà with ratingkit's template, kernel manager and access checks."""

    def initialize(self, argv: list[str]) -> None:
        """Configure Voilà with ratingkit's template, ready kernels and local access only, and then initialize it."""
        config = Config(
            VoilaConfiguration={
                "prelaunch_hook": _prepare_page,
                "extension_denylist": ["jupyterlab-plotly"],
                "multi_kernel_manager_class": ReadyKernels,
            },
            VoilaExecutor={
                "skip_cells_with_tag": "lab",  # those that only JupyterLab shows
                "startup_timeout": START_PATIENCE.seconds,
            },
            MappingKernelManager={"cull_idle_timeout": ABANDONED_AFTER, "cull_interval": 5},
            # Within one computer a connection closes when its browser does. Pings could only cut a live one.
            Voila={
                "tornado_settings": {
                    "ws_ping_interval": 0,
                    "allow_remote_access": False,
                    "log_function": lambda _: None,
                },
                "cookie_secret": _cookie_secret(),
            },
        )
        self.update_config(config)
        super().initialize([*argv, "--template=ratingkit"])

    def init_settings(self) -> dict[str, object]:
        settings: dict[str, object] = super().init_settings()
        # The first page's kernel loads while the browser does. It is told that it serves Voilà, as any other is.
        env = {**os.environ, "SERVER_SOFTWARE": f"voila/{voila_version}"}
        first = {"kernel_name": "python3", "path": "", "env": env}
        IOLoop.current().add_callback(self.kernel_manager.prepare_spare, first, 0)
        return settings

    def init_handlers(self) -> list[Route]:
        plotly = r"/(plotly\.min\.js)", StaticFileHandler, {"path": str(files("plotly") / "package_data")}
        routes = (r"/login", _LockedOut), plotly, *super().init_handlers()
        return [_protected_route(*route) for route in routes]

    def listen(self) -> None:
        # On Windows a loop that waits for a connection does not notice Ctrl+C.
        PeriodicCallback(lambda: None, 500).start()
        super().listen()

    def stop(self) -> None:
        logging.disable(logging.ERROR)  # the pages that are still loading will fail, which is no news to the user
        super().stop()
