"""The app keeps one kernel ready, so that a click on the menu does not wait for Python and its libraries."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

HEAD_START_SECONDS = 2
"""How long a page that has just been opened has the processor to itself before the next spare starts."""
START_PATIENCE = timedelta(minutes=10)
"""How long a kernel may take to start and its page to load, as on an old laptop."""
MOST_AWAITED = 3
"""How many such kernels are waited for, since every reload of a slow page leaves one behind."""
_QUIET_OPTION = "--IPKernelApp.log_level=CRITICAL"
"""Leaving a page interrupts its kernel, which would log that as an error in the user's console."""
_PRELOAD_OPTION = "--IPKernelApp.exec_lines=__import__('ratingkit.workbench.widgets.ready')"


class ReadyKernels(AsyncMappingKernelManager):
    """A kernel manager that keeps a spare. That has run no notebook and read no register, so it cannot be stale."""

    _spare: tuple[tuple[object, ...], str] | None = None
    """The spare's `_kernel_key` and its id."""
    _preparing: asyncio.Task[None] | None = None

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._awaiting_page: dict[str, datetime] = {}
        """The kernels to which no page has connected yet, with the time until which each is kept."""

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        if self._spare and self._spare[1] not in self:
            self._spare = None
        if self._spare and self._spare[0] == _kernel_key(options):
            kernel_id, self._spare = self._spare[1], None
        else:
            kernel_id = await self._launch(options)
        self._awaiting_page[kernel_id] = datetime.now(UTC) + START_PATIENCE
        self._awaiting_page = dict(list(self._awaiting_page.items())[-MOST_AWAITED:])
        self.prepare_spare(options, HEAD_START_SECONDS)
        return kernel_id

    def prepare_spare(self, options: dict[str, Any], delay: float) -> None:
        """Start a spare with these options after some seconds, unless there is one."""
        if not self._spare and (not self._preparing or self._preparing.done()):
            self._preparing = asyncio.create_task(self._start_spare(options, delay))

    def notify_connect(self, kernel_id: str) -> None:
        self._awaiting_page.pop(kernel_id, None)
        super().notify_connect(kernel_id)  # type: ignore[no-untyped-call]

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        is_spare = self._spare and self._spare[1] == kernel_id
        now = datetime.now(UTC)
        if not is_spare and self._awaiting_page.get(kernel_id, now) <= now:
            await super().cull_kernel_if_idle(kernel_id)  # type: ignore[no-untyped-call]

    async def shutdown_all(self, now: bool = False) -> None:  # type: ignore[override]
        self._pending_kernels.clear()  # the server's loop has stopped, so their start cannot be waited for
        # A kernel is interrupted before it is stopped, and one that is still loading answers with a traceback.
        for kernel_id, kernel in self._kernels.items():
            if kernel.provisioner and not self._kernel_connections.get(kernel_id):
                await kernel.provisioner.kill()
        await super().shutdown_all(now)

    async def _start_spare(self, options: dict[str, Any], delay: float) -> None:
        await asyncio.sleep(delay)
        options = {**options, "env": {**options.get("env", {}), "QUERY_STRING": ""}}
        self._spare = _kernel_key(options), await self._launch(options, _PRELOAD_OPTION)

    async def _launch(self, options: dict[str, Any], *arguments: str) -> str:
        kernel_id: str = await super().start_kernel(**options, extra_arguments=[_QUIET_OPTION, *arguments])
        return kernel_id


def _kernel_key(options: dict[str, Any]) -> tuple[object, ...]:
    """Return what must match for the spare to serve a request."""
    return options.get("kernel_name"), options.get("path")
