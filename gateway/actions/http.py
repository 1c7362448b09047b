"""One HTTP exchange, which knows for certain whether the request has left."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from gateway import __version__
from gateway.actions.outcome import Answer
from gateway.actions.template import Message
from gateway.link import ThrottlingConnector, read_piece
from gateway.throttle import TimeShare

LARGEST_ANSWER = 1 << 20

Gate = Callable[[], Awaitable[None]]


class NoAnswer(Exception):
    """Its message is safe to show. aiohttp's own quote the URL."""

    def __init__(self, cause: str, *, left: bool) -> None:
        super().__init__(cause)
        self.left = left


class _Connector(ThrottlingConnector):
    """A fresh connection, used once: a stale one would turn a request that never arrived into an unknown outcome."""

    def __init__(self, gate: Gate | None) -> None:
        super().__init__(TimeShare(), force_close=True)
        self.left = False
        self._gate = gate

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        if self.left:  # aiohttp would quietly send a PUT or DELETE again
            raise aiohttp.ServerDisconnectedError
        connection = await super().connect(*arguments, **options)
        try:
            if self._gate:
                await self._gate()
            self.left = True
        finally:
            if not self.left:
                connection.close()
        return connection


async def exchange(message: Message, timeout_s: float, gate: Gate | None = None) -> Answer:
    """`gate` is awaited between connecting and the first byte, and stops the request by raising."""
    headers = {"user-agent": f"voicebot-gateway/{__version__}", "accept": "application/json"}
    if message.body is not None:
        headers["content-type"] = "application/json"
    headers = {name.title(): value for name, value in (headers | message.headers).items()}
    connector = _Connector(gate)
    try:
        async with (
            aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as session,
            asyncio.timeout(timeout_s),
            session.request(
                message.method, _url(message.url), headers=headers, data=message.body, allow_redirects=False
            ) as response,
        ):
            body = bytearray()
            while chunk := await read_piece(response):
                body += chunk
                if len(body) > LARGEST_ANSWER:
                    raise NoAnswer("the answer is larger than 1 MiB", left=True)
            return replace(
                Answer.read(response.status, response.content_type, bytes(body)),
                retry_after_s=_retry_after_s(response.headers.get("Retry-After", "")),
                location=_location(_url(message.url), response.headers.get("Location")),
            )
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise NoAnswer(_cause(error, connector.left), left=connector.left) from None


def _url(text: str) -> URL:
    # Only the host is left to yarl, which would decode parts of the values again.
    exact = URL(text, encoded=True)
    return URL(f"{URL(text).with_path('')}".rstrip("/") + exact.raw_path_qs, encoded=True)


def _retry_after_s(header: str) -> float:
    """Seconds or a date (RFC 9110, 10.2.3)."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        return max(0, mktime_tz(date) - time.time() if date else float(header))
    return 0


def _location(asked: URL, header: str | None) -> str | None:
    """Only on the configured origin: the request's credentials go along."""
    with suppress(ValueError):
        place = asked.join(URL(header or ""))
        if header and (place.scheme, place.raw_host, place.port) == (asked.scheme, asked.raw_host, asked.port):
            return f"{asked.with_path('')}".rstrip("/") + place.raw_path_qs
    return None


def _cause(error: Exception, left: bool) -> str:
    if isinstance(error, TimeoutError):
        return "no answer in time" if left else "no connection in time"
    if left:
        return "the answer was lost"
    if isinstance(error, aiohttp.ClientSSLError):
        return "cannot connect: TLS failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "cannot connect: the host name was not found"
    if isinstance(error, OSError):
        return f"cannot connect: {os.strerror(error.errno) if error.errno else 'no address answers'}"
    return "the URL and the headers do not make a valid request"
