"""The two routes of the HTTP API that a campaign needs."""

from typing import Any

import aiohttp

from gateway.errors import GatewayError

ANSWER_S = 30


class NotNow(GatewayError):
    """The gateway is away or full. The request may or may not have reached it."""


class Unacceptable(GatewayError):
    """The gateway has refused the request, and would do so again."""


class GatewayClient:
    def __init__(self, session: aiohttp.ClientSession, url: str, token: str | None) -> None:
        self._session, self._url = session, url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def look_up(self, key: str) -> dict[str, Any] | None:
        status, answer = await self._ask("GET", f"/attempts/{key}", {}, None, ANSWER_S)
        if status == 404:
            return None
        if "status" not in answer:
            raise self._refusal(status, answer)
        return answer

    async def place(self, key: str, call: dict[str, Any]) -> None:
        status, answer = await self._ask("POST", "/calls", {"Idempotency-Key": key}, call, call["timeout_s"] + ANSWER_S)
        if "status" not in answer:
            raise self._refusal(status, answer)

    async def _ask(
        self, method: str, path: str, headers: dict[str, str], body: object, timeout_s: float
    ) -> tuple[int, dict[str, Any]]:
        timeout = aiohttp.ClientTimeout(total=timeout_s)
        try:
            async with self._session.request(
                method, self._url + path, headers=self._headers | headers, json=body, timeout=timeout
            ) as response:
                if response.content_type == "application/json":
                    return response.status, await response.json()
        except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError) as error:
            raise GatewayError("--url must be an address such as http://127.0.0.1:8080") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NotNow(f"no gateway answers at {self._url}") from error
        # An older gateway has no /attempts, and would ignore the key.
        kind = NotNow if response.status >= 500 else Unacceptable
        raise kind(f"{self._url} answers HTTP {response.status}, and not as a gateway of this version does")

    def _refusal(self, status: int, answer: dict[str, Any]) -> GatewayError:
        kind = NotNow if status >= 500 else Unacceptable
        return kind(f"the gateway at {self._url} refuses: {answer.get('error', status)}")
