"""Serve the page's files, and one WebSocket for each open page."""

import asyncio
import mimetypes
import socket
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from aiohttp import WSMsgType, web

from fsr.core.errors import FsrError
from fsr.live.app import App
from fsr.live.connection import Connection
from fsr.live.guard import LOOPBACK, SOCKET, confine_page, refuse_other_sites
from fsr.live.requests import LARGEST_REQUEST

_PAGE = Path(__file__).with_name("page")
_SECONDS_TO_CLOSE = 0.1


@contextmanager
def serving(app: App, port: int = 0) -> Iterator[str]:
    """Serve in the background, and yield the page's address. Port 0 is any free one."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise FsrError(
            f"Port {port} is in use or not allowed. Stop the other `fsr live`, or give --port "
            "another number."
        ) from error
    # One thread does all work, since the tracker's networks serve only one at a time.
    with closing(app), listener, ThreadPoolExecutor(1) as worker, ThreadPoolExecutor(1) as host:
        stop: Future[None] = Future()
        served = host.submit(asyncio.run, _serve(_routes(app, worker), listener, stop))
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        finally:
            stop.set_result(None)
            served.result()


async def _serve(application: web.Application, listener: socket.socket, stop: Future[None]) -> None:
    runner = web.AppRunner(application, shutdown_timeout=_SECONDS_TO_CLOSE)
    await runner.setup()
    await web.SockSite(runner, listener).start()
    await asyncio.wrap_future(stop)
    await runner.cleanup()


def _routes(app: App, worker: ThreadPoolExecutor) -> web.Application:
    application = web.Application(middlewares=[refuse_other_sites])
    application.on_response_prepare.append(confine_page)
    application.router.add_get(SOCKET, partial(_converse, app, worker))
    application.router.add_get("/", partial(_send, _PAGE / "index.html"))
    for file in _PAGE.iterdir():
        application.router.add_get(f"/{file.name}", partial(_send, file))
    return application


async def _send(file: Path, _: web.Request) -> web.StreamResponse:
    # Python's own table, since that of Windows may call JavaScript plain text.
    kind = mimetypes.MimeTypes().guess_type(file)[0] or "text/plain"
    return web.Response(body=file.read_bytes(), content_type=kind, charset="utf-8")


async def _converse(
    app: App, worker: ThreadPoolExecutor, request: web.Request
) -> web.StreamResponse:
    page = web.WebSocketResponse(max_msg_size=LARGEST_REQUEST, compress=False)
    await page.prepare(request)
    connection, work = Connection(app), partial(asyncio.get_running_loop().run_in_executor, worker)
    with suppress(ConnectionError):  # The page may be closed at any moment.
        async for message in page:
            if message.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                await page.send_json(await work(connection.answer, message.data))
    return page
