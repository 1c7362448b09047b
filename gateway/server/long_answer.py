"""JSON that may run to megabytes, such as a call's record, written a few entries at a time."""

from collections.abc import Iterator
from typing import Any

from aiohttp import web

from gateway.records.journal import encode
from gateway.server.http import SHARE

ENTRIES_AT_ONCE = 250
SHORT_BYTES = 4096  # not worth a wait


async def long_json(request: web.Request, fields: dict[str, Any]) -> web.Response:
    """What is long must be a list, and none may change meanwhile."""
    pieces = []
    for piece in _pieces(fields):
        pieces.append(piece)
        if len(piece) > SHORT_BYTES:
            await request.app[SHARE].wait()
    return web.json_response(body=b"".join(pieces))


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, list):
        yield b"["
        for at in range(0, len(value), ENTRIES_AT_ONCE):
            yield (b", " if at else b"") + encode(value[at : at + ENTRIES_AT_ONCE])[1:-1]
        yield b"]"
    elif isinstance(value, dict) and any(isinstance(each, list) for each in value.values()):
        for number, (name, each) in enumerate(value.items()):
            yield (b", " if number else b"{") + encode(str(name)) + b": "
            yield from _pieces(each)
        yield b"}"
    else:
        yield encode(value)
