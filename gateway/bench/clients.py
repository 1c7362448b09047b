"""HTTP clients by which the bench asks about a call: the business service and, if the bot is ours, the gateway."""

import asyncio
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import aiohttp

from gateway.bench.state import Row, dig
from gateway.bench.suite import Service
from gateway.errors import GatewayError

RECORD_WAIT_S = 20  # a record appears once the call's actions have settled
RETRY_S = 0.1


@dataclass(frozen=True)
class ServiceClient:
    http: aiohttp.ClientSession
    service: Service
    url: str

    async def of(self, number: str) -> list[Row]:
        service = self.service
        url = (self.url.rstrip("/") + service.path).replace("{caller}", quote(number))
        headers = {name: value.get_secret_value() for name, value in service.headers.items()}
        answer = await _get(self.http, "the business service", url, headers)
        if answer is None:
            if "{caller}" in self.url + service.path:
                return []
            raise GatewayError("the business service answered 404; see `service.path` in the suite")
        rows = dig(answer, service.items) if service.items else answer
        if not isinstance(rows, list):
            raise GatewayError("the business service's answer is no list; name the list with `service.items`")
        return [row for row in rows if str(dig(row, service.caller)).lstrip("+") == number.lstrip("+")]


@dataclass(frozen=True)
class GatewayClient:
    http: aiohttp.ClientSession
    url: str
    token: str | None = field(default=None, repr=False)

    async def record(self, call_id: str) -> Row:
        for _ in range(round(RECORD_WAIT_S / RETRY_S)):
            if record := await self.look_up(call_id):
                return record
            await asyncio.sleep(RETRY_S)
        raise GatewayError("the gateway has no record of the call; if a PBX changes the Call-ID, leave --api out")

    async def look_up(self, call_id: str) -> Row | None:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = f"{self.url.rstrip('/')}/calls/{quote(call_id, safe='')}"
        record = await _get(self.http, "the gateway's API", url, headers)
        if record is not None and not (isinstance(record, dict) and "timeline" in record):
            raise GatewayError("--api: the answer is not a call record of this gateway")
        return record


async def _get(http: aiohttp.ClientSession, who: str, url: str, headers: dict[str, str]) -> Any:
    """None for a 404. Errors leave the URL out, as it may hold a secret."""
    try:
        async with http.get(url, headers=headers, allow_redirects=False) as response:
            if response.status not in (200, 404):
                raise GatewayError(f"{who} answered {response.status} {response.reason}")
            return await response.json(content_type=None) if response.status == 200 else None
    except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError):
        raise GatewayError(f"{who} needs an address such as http://127.0.0.1:8080") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise GatewayError(f"{who} cannot be reached ({type(error).__name__})") from None
    except ValueError:
        raise GatewayError(f"{who} did not answer with JSON") from None
