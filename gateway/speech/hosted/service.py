"""Where a hosted engine is, how to log in, and how to say what went wrong without giving the key away."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

import aiohttp
from pydantic import BaseModel, ConfigDict
from yarl import URL

from gateway.config.hosted import Hosted
from gateway.config.values import public_url
from gateway.link import LinkError, WebClient
from gateway.link.login import Login

FRESH_S = 60  # a service that has just answered need not be tried out for the next call
LARGEST_ERROR = 10_000


class Message(BaseModel):
    """Something that a service sends."""

    model_config = ConfigDict(allow_inf_nan=False)


class Service:
    def __init__(
        self, settings: Hosted, web: WebClient, role: str, path: str, scheme: str = "Bearer", root: str = "/v1"
    ) -> None:
        """`root` comes before `path` where `base_url` has no path of its own."""
        self.name = f"the {role} at {public_url(settings.base_url)}"
        self.web, self._timeout_s = web, settings.timeout_s
        base = URL(settings.base_url.get_secret_value())
        folder = base.path.rstrip("/").removesuffix(path) or root
        self.url = base.with_path(folder + path).with_query(base.query)
        key, headers = settings.api_key, settings.headers
        if key and settings.key_header != "Authorization":
            headers, key = {**headers, settings.key_header: key}, None
        self.login = Login(settings.base_url, key, headers, scheme)
        self._answered_at = -math.inf

    @property
    def known_to_work(self) -> bool:
        return time.monotonic() - self._answered_at < FRESH_S

    def trust(self) -> None:
        self._answered_at = time.monotonic()

    def doubt(self) -> None:
        """Its last answer was of no use, so the next call tries it out."""
        self._answered_at = -math.inf

    @asynccontextmanager
    async def post(
        self, limit_s: float, headers: Mapping[str, str] | None = None, **body: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Any failure, also while the answer is read, is a LinkError. Leaving early drops the connection."""
        patience = aiohttp.ClientTimeout(connect=self._timeout_s, sock_read=self._timeout_s, ceil_threshold=math.inf)
        headers = {**(headers or {}), **self.login.headers}
        try:
            async with (
                asyncio.timeout(limit_s),
                self.web.session.post(
                    self.url, headers=headers, timeout=patience, allow_redirects=False, **body
                ) as response,
            ):
                if response.status != HTTPStatus.OK:
                    raise await self._refusal(response)
                yield response
        except (TimeoutError, aiohttp.ClientError, LinkError) as error:
            self.doubt()
            raise self._explained(error) from None
        self.trust()

    def _explained(self, error: TimeoutError | aiohttp.ClientError | LinkError) -> LinkError:
        match error:
            case LinkError():
                return error
            case TimeoutError():
                return LinkError(f"{self.name} timed out (`timeout_s` is {self._timeout_s:g})")
            case aiohttp.ClientPayloadError() | aiohttp.ServerDisconnectedError():
                return LinkError(f"{self.name} broke off its answer")
        return LinkError.explaining(self.name, error)

    async def _refusal(self, response: aiohttp.ClientResponse) -> LinkError:
        status, detail = response.status, ""
        if status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):  # those quote parts of the key
            with suppress(ValueError, RecursionError, TimeoutError, aiohttp.ClientError):
                detail = self.login.quote(json.loads(await response.content.read(LARGEST_ERROR)))
        if status == HTTPStatus.NOT_FOUND:
            detail += "; check `base_url` and `model`"
        refused = aiohttp.ClientResponseError(response.request_info, (), status=status, headers=response.headers)
        plain = LinkError.explaining(self.name, refused)
        return LinkError(f"{plain}{detail}", passing=plain.passing, retry_after_s=plain.retry_after_s)


def without_nulls(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def flattened(fields: Mapping[str, Any], list_suffix: str = "") -> Iterator[tuple[str, str]]:
    """For a form or a query: a list repeats its name, a section is `name[key]`, and None is left out."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flattened({f"{name}[{key}]": item for key, item in value.items()}, list_suffix)
        elif isinstance(value, list):
            for item in value:
                yield from flattened({name + list_suffix: item}, list_suffix)
        elif value is not None:
            yield name, value if isinstance(value, str) else json.dumps(value)
