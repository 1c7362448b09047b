"""Streams a call to one viewer, as lines of JSON. A call that nobody watches costs nothing."""

import asyncio
import json
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import Any

from aiohttp import WSMsgType, web

from gateway.audio.sound import FRAME_S, Frame, Samples, dbfs
from gateway.call.call import Call
from gateway.server.console.site import HEADERS
from gateway.server.console.timeline_view import timeline_view
from gateway.server.console.views import describe_call
from gateway.server.http import SHARE, subprotocols
from gateway.server.refusal import Refused
from gateway.throttle import Pacer
from gateway.timeline import Event

PROTOCOL = "live"
UPDATE_S = 0.1
KEPT_LEVELS = 250  # a viewer who falls further behind misses some
PATIENCE_S = 20  # and one who reads nothing for this long is dropped


def snapshot(call: Call) -> dict[str, Any]:
    events = [{"at": event.at, "event": event.name, **event.details} for event in call.timeline]
    view = {"call": describe_call(call), **timeline_view(events), "events": events}
    return view | {"events_left_out": call.timeline.left_out, "levels": None}


class Viewer:
    """Holds no events, only whether there are new ones: the timeline has them."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._levels: deque[tuple[float, int, int]] = deque(maxlen=KEPT_LEVELS)
        self._caller_dbfs = -100.0
        self._has_news = True

    def note(self, _: Event) -> None:
        self._has_news = True

    def tap(self, position: int, frames: list[Frame], sent: Samples) -> None:
        # A tick without a frame is jitter, not silence.
        self._caller_dbfs = max((dbfs(frame.samples) for frame in frames), default=self._caller_dbfs)
        self._levels.append((round(position / self._call.rate, 2), round(self._caller_dbfs), round(dbfs(sent))))

    def update(self) -> bytes:
        news = snapshot(self._call) if self._has_news else {}
        levels = {"step_s": FRAME_S, "rows": list(self._levels)}
        self._levels.clear()
        self._has_news = False
        return json.dumps(news | {"now": self._call.timeline.clock(), "levels": levels}, default=str).encode() + b"\n"


async def stream(
    request: web.Request, until_begun: Callable[[], Awaitable[Call | None]], goes_on: Callable[[Call], bool]
) -> web.StreamResponse:
    """Over a WebSocket if the request asks for one. Raises Refused."""
    socket = web.WebSocketResponse(protocols=[PROTOCOL], max_msg_size=256, compress=False, autoping=False, timeout=1)
    # In this order: aiohttp logs the subprotocols that it does not know, and one may hold the token.
    if PROTOCOL in subprotocols(request) and socket.can_prepare(request):
        # At once: a browser shakes hands with a host one socket at a time, and the call's audio may need one too.
        await socket.prepare(request)
        listening = asyncio.create_task(_listen(socket, Pacer(request.app[SHARE])))
        try:
            if call := await until_begun():
                await _send_updates(request, call, goes_on, lambda line: socket.send_frame(line, WSMsgType.TEXT))
            await socket.close()
        finally:
            listening.cancel()
        return socket
    if (call := await until_begun()) is None:
        raise Refused(404, "no call with this id is going on")
    unbuffered = {"X-Accel-Buffering": "no"}  # for nginx
    response = web.StreamResponse(headers={**HEADERS, **unbuffered, "Content-Type": "application/x-ndjson"})
    with suppress(ConnectionError):
        await response.prepare(request)
        await _send_updates(request, call, goes_on, response.write)
    return response


async def _listen(socket: web.WebSocketResponse, pacer: Pacer) -> None:
    """For pings, and for the viewer's wish to close."""
    with suppress(ConnectionError):
        async for message in socket:
            if message.type is WSMsgType.PING:
                await socket.pong(message.data)
            if pacer.count(0):
                await pacer.pause()


async def _send_updates(
    request: web.Request, call: Call, goes_on: Callable[[Call], bool], send: Callable[[bytes], Awaitable[None]]
) -> None:
    viewer = Viewer(call)
    with ExitStack() as attached:
        call.taps.append(viewer.tap)
        attached.callback(call.taps.remove, viewer.tap)
        call.timeline.listeners.append(viewer.note)
        attached.callback(call.timeline.listeners.remove, viewer.note)
        try:
            while True:
                await request.app[SHARE].wait()
                is_last = not goes_on(call)
                async with asyncio.timeout(PATIENCE_S):
                    await send(viewer.update())
                if is_last:
                    break
                await asyncio.sleep(UPDATE_S)
        except (ConnectionError, TimeoutError):
            if request.transport:
                request.transport.abort()
