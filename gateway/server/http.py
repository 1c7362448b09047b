"""The HTTP listener, and who may use it."""

import asyncio
import hmac
import logging
import re
import zlib
from base64 import b64decode
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from gateway.config.network import Http, is_loopback
from gateway.errors import GatewayError
from gateway.net import Address, cannot_listen
from gateway.server.listener import HttpListener
from gateway.server.refusal import Refused
from gateway.throttle import TimeShare

OPEN_PATHS = ("/healthz", "/readyz")
PAGE_PATHS = re.compile(r"/|/console/page/[^/]+")  # the console's own files: it has to load to ask for the token
LARGEST_BODY = 64 * 1024  # also once it is unpacked
BODY_S = 10
IDLE_S = 75  # longer than a minute, at which many scrape and many proxies close their side
SHARE = web.AppKey("share", TimeShare)  # a handler waits for it before each piece of a long answer

_LOGGER = logging.getLogger("aiohttp.server.gateway")
# The parser's errors quote the request, which may hold the token.
_LOGGER.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


@asynccontextmanager
async def serve_http(
    settings: Http, routes: Iterable[web.RouteDef], most_connections: Callable[[], int]
) -> AsyncIterator[Address]:
    share = TimeShare()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        await share.wait()
        with listener.answering(request.transport):
            return await handler(request) if (refusal := _refusal(request, settings)) is None else refusal

    app = web.Application(middlewares=[guard], client_max_size=LARGEST_BODY)
    app[SHARE] = TimeShare()  # of its own, or each piece of an answer would queue behind strangers' requests
    app.add_routes(routes)
    # Left to aiohttp, a body would be unpacked as it arrives, whoever sends it.
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=1, logger=_LOGGER, auto_decompress=False, keepalive_timeout=IDLE_S
    )
    await runner.setup()
    assert runner.server
    listener = HttpListener(runner.server, share, most_connections)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(runner.cleanup)
        try:
            address = await stack.enter_async_context(listener.listening(settings.listen))
        except OSError as error:
            raise GatewayError(f"http.listen: {cannot_listen(settings.listen, error)}") from error
        yield address


async def read_body(request: web.Request) -> bytes:
    """Raises Refused."""
    if (encoding := request.headers.get("Content-Encoding", "identity").lower()) not in ("identity", "gzip", "deflate"):
        raise Refused(415, "Content-Encoding must be gzip or deflate, or be left out")
    try:
        async with asyncio.timeout(BODY_S):
            body = await request.read()
    except TimeoutError:
        raise Refused(408, f"the body did not arrive within {BODY_S} s") from None
    if encoding == "identity":
        return body
    try:
        body = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS).decompress(body, LARGEST_BODY + 1)  # either header
    except zlib.error:
        raise Refused(400, f"the body is not {encoding}, as Content-Encoding says") from None
    if len(body) > LARGEST_BODY:
        raise Refused(413, f"the body unpacks to more than {LARGEST_BODY} bytes")
    return body


def failure(status: int, cause: str, headers: Iterable[tuple[str, str]] = ()) -> web.Response:
    return web.json_response({"error": cause}, status=status, headers=dict(headers))


def host_named(request: web.Request) -> str:
    """Without its port; empty if Host is malformed."""
    try:
        return request.url.raw_host or ""
    except ValueError:
        return ""


def subprotocols(request: web.Request) -> list[str]:
    return [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]


def _refusal(request: web.Request, settings: Http) -> web.Response | None:
    if request.path in OPEN_PATHS:
        return None
    if _comes_from_another_site(request):
        return failure(403, "a page of another origin may not use the gateway")
    if settings.token:
        token = settings.token.get_secret_value().encode()
        if not PAGE_PATHS.fullmatch(request.path) and not hmac.compare_digest(_token_in(request), token):
            return failure(401, "send http.token as `Authorization: Bearer TOKEN`", [("WWW-Authenticate", "Bearer")])
    elif not is_loopback(host_named(request)):  # a web page can point its own name at 127.0.0.1
        return failure(403, "without http.token, Host must be localhost or a loopback address")
    # A page on another site can post a form, but not JSON.
    if request.method == "POST" and request.content_type != "application/json":
        return failure(415, "Content-Type must be application/json")
    return None


def _token_in(request: web.Request) -> bytes:
    for name in subprotocols(request):  # all that a browser can send with a WebSocket
        if name.startswith("bearer."):
            with suppress(ValueError):
                return bytes.fromhex(name.removeprefix("bearer."))
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":  # all that some dialplans can send
        with suppress(ValueError):
            return b64decode(token).partition(b":")[2]
    return token.strip().encode(errors="replace") if scheme.lower() == "bearer" else b""


def _comes_from_another_site(request: web.Request) -> bool:
    """Only browsers send these headers. Their own word counts first, as a proxy may have changed Host."""
    headers = request.headers
    if (site := headers.get("Sec-Fetch-Site")) in ("same-origin", "none"):
        return False
    if (origin := headers.get("Origin")) is not None:
        return origin.partition("://")[2].lower() != request.host.lower()
    return site is not None and headers.get("Sec-Fetch-Dest") != "document"  # a link may lead here
