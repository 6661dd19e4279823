"""Voilà as the app runs it: wholly behind the token, with no kernel left over, and stopped by Ctrl+C."""

from importlib.resources import files

from jupyter_server.base.handlers import JupyterHandler
from tornado.ioloop import PeriodicCallback
from tornado.web import HTTPError, RequestHandler, StaticFileHandler
from traitlets.config import Config
from voila.app import Voila

from ratingkit.workbench.kernels import ReadyKernels

Route = tuple[object, ...]
ABANDONED_AFTER = 40
"""Seconds for which a kernel with no page waits for the page to come back."""


class _TokenRequired(JupyterHandler):
    """A handler that refuses requests without the token."""

    async def prepare(self, *, _redirect_to_login: bool = True) -> None:
        await super().prepare(_redirect_to_login=False)
        if not self.current_user:
            raise HTTPError(403)


def _protected_route(pattern: str, handler: type[RequestHandler], *options: object) -> Route:
    """Return a route that requires the token. Voilà checks it on pages, but serves static files to anybody."""
    if issubclass(handler, StaticFileHandler):
        bases = (_TokenRequired, handler) if issubclass(handler, JupyterHandler) else (handler, _TokenRequired)
        handler = type(handler.__name__, bases, {})
    return pattern, handler, *options


def _set_xsrf_cookie(request: RequestHandler, **_: object) -> None:
    """Set the XSRF cookie, which a page needs to stop its kernel on closing."""
    request.xsrf_token  # noqa: B018


class App(Voila):  # type: ignore[misc]
    """Voilà with ratingkit's template, kernel manager and access checks."""

    def initialize(self, argv: list[str]) -> None:
        """Configure Voilà with ratingkit's template, ready kernels and local access only, and then initialize it."""
        config = Config(
            VoilaConfiguration={
                "prelaunch_hook": _set_xsrf_cookie,
                "extension_denylist": ["jupyterlab-plotly"],
                "multi_kernel_manager_class": ReadyKernels,
            },
            VoilaExecutor={"skip_cells_with_tag": "lab"},  # those that only JupyterLab shows
            MappingKernelManager={"cull_idle_timeout": ABANDONED_AFTER, "cull_interval": 5},
            # Within one computer a connection closes when its browser does. Pings could only cut a live one.
            Voila={"tornado_settings": {"ws_ping_interval": 0, "allow_remote_access": False}},
        )
        self.update_config(config)
        super().initialize([*argv, "--template=ratingkit"])

    def init_handlers(self) -> list[Route]:
        plotly = r"/(plotly\.min\.js)", StaticFileHandler, {"path": str(files("plotly") / "package_data")}
        return [_protected_route(*route) for route in (plotly, *super().init_handlers())]

    def listen(self) -> None:
        # On Windows a loop that waits for a connection does not notice Ctrl+C.
        PeriodicCallback(lambda: None, 500).start()
        super().listen()
