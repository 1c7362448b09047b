"""What the stand-ins for the vendors share: a server on loopback, a key, and faults to order."""

import asyncio
from typing import get_args

from aiohttp import web
from pydantic import BaseModel

KEY = "sk-test-0123456789abcdef"


def strict(kind, message):
    """The SDKs' types take unknown keys, so a misspelt one has to be looked for."""

    def has_extras(value):
        if isinstance(value, BaseModel):
            return bool(value.model_extra) or any(has_extras(item) for _, item in value)
        return isinstance(value, list) and any(map(has_extras, value))

    assert not has_extras(kind.model_validate(message, strict=True)), message
    return message


def named(open_enum):
    """The values that an SDK knows of, where it would let any other through."""
    return get_args(get_args(open_enum)[0])


def refusal(status, message="Something went wrong.", **headers):
    async def fault(_):
        error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
        return web.json_response({"error": error}, status=status, headers=headers)

    return fault


async def hang(_):
    await asyncio.Event().wait()


async def drop(request):
    request.transport.abort()
    return web.Response()


class Vendor:
    """Each request takes the first of `faults`, a handler, instead of its proper answer."""

    kind = login = None
    key_header, root = "Authorization", "/v1"

    def __init__(self, key=KEY):
        self.key, self.faults, self.hits, self._errors = key, [], 0, []

    async def __aenter__(self):
        app = web.Application(middlewares=[self._guard], client_max_size=25 << 20)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"http://{self.address}{self.root}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        if self._errors:
            raise self._errors[0]

    def settings(self, **more):
        return {"type": self.kind, "base_url": self.url, "api_key": self.key, "timeout_s": 20, **more}

    @web.middleware
    async def _guard(self, request, handler):
        self.hits += 1
        expected = f"{self.login} {self.key}" if self.login and self.key else self.key
        if (given := request.headers.get(self.key_header)) != expected:
            return await refusal(401, f"Incorrect API key provided: {(given or '')[7:-2]}**.")(request)
        try:
            return await (self.faults.pop(0) if self.faults else handler)(request)
        except (AssertionError, ValueError, LookupError) as error:
            self._errors.append(error)
            raise
