"""Requests to an OpenAI-compatible chat endpoint, with their time limits and retries."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import structlog

from gateway.config.llm import ChatModel
from gateway.config.values import public_url
from gateway.dialog.llm.stream import Completion, ToolCall
from gateway.errors import GatewayError
from gateway.link import read_piece
from gateway.link.login import Login

log = structlog.get_logger()

RETRY_S = 0.25
LONGEST_PAUSE_S = 3  # a caller is waiting
LONGEST_REPLY = 10  # times `timeout_s`; a model can reason for ever without a word

_HINTS = {401: "check `api_key`", 403: "check `api_key`", 404: "check `base_url` and `model`"}


class LlmError(GatewayError):
    pass


class _Failure(Exception):
    def __init__(self, cause: str, *, passing: bool = True, pause_s: float = 0) -> None:
        super().__init__(cause)
        self.passing, self.pause_s = passing and pause_s <= LONGEST_PAUSE_S, pause_s


class Endpoint:
    def __init__(self, settings: ChatModel, http: aiohttp.ClientSession) -> None:
        self._settings, self._http = settings, http
        url = urlsplit(settings.base_url.get_secret_value())
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        self._url = url._replace(path=f"{path}/chat/completions").geturl()
        self._login = Login(settings.base_url, settings.api_key, settings.headers)

    async def complete(self, request: dict[str, Any], speak: Callable[[str], None]) -> list[ToolCall]:
        """Hands the text to `speak` as it comes. After a broken stream, it starts again from its beginning."""
        body = {**(self._settings.extra_body or {}), **request, "model": self._settings.model, "stream": True}
        attempt = 1
        while True:
            try:
                return await self._attempt(body, speak)
            except _Failure as failure:
                if not failure.passing or attempt == self._settings.attempts:
                    raise LlmError(f"the language model at {public_url(self._settings.base_url)} {failure}") from None
                log.warning("asking the language model again", reason=str(failure))
                speak("\n")
                await asyncio.sleep(failure.pause_s or min(RETRY_S * attempt, LONGEST_PAUSE_S))
            attempt += 1

    async def _attempt(self, body: dict[str, Any], speak: Callable[[str], None]) -> list[ToolCall]:
        timeout_s, completion = self._settings.timeout_s, Completion()
        # aiohttp's own messages quote the URL, so none is passed on.
        try:
            async with (
                asyncio.timeout(LONGEST_REPLY * timeout_s),
                asyncio.timeout(timeout_s) as patience,
                self._http.post(self._url, json=body, headers=self._login.headers, allow_redirects=False) as response,
            ):
                await self._check(response)
                while not completion.finish_reason and not completion.error:
                    data, events = await read_piece(response), completion.events
                    speak(completion.feed(data or b"\n\n"))  # the last event may lack its blank line
                    if not data:
                        break
                    if completion.events > events:
                        patience.reschedule(asyncio.get_running_loop().time() + timeout_s)
                if completion.finish_reason and not completion.error:
                    await _drain(response, patience)
        except TimeoutError:
            raise _Failure(f"timed out (`timeout_s` is {timeout_s:g})") from None
        except aiohttp.ClientConnectorError as error:
            cause = os.strerror(error.errno) if type(error) is aiohttp.ClientConnectorError and error.errno else None
            raise _Failure(f"cannot be reached: {cause or type(error).__name__}") from None
        except aiohttp.ClientError as error:
            raise _Failure(f"broke off its reply: {type(error).__name__}") from None
        except ValueError:
            raise _Failure("sent something other than a chat completion") from None
        if completion.error:
            raise _Failure(f"reported an error{self._login.quote(completion.error)}")
        if not completion.finish_reason:
            raise _Failure("broke off its reply")
        return completion.tool_calls

    async def _check(self, response: aiohttp.ClientResponse) -> None:
        status, detail = response.status, ""
        if status == 200:
            if response.content_type in ("text/html", "application/json"):
                raise _Failure(f"sent {response.content_type} and not an event stream; check `base_url`", passing=False)
            return
        if status not in (401, 403):  # those quote parts of the key
            with suppress(ValueError, RecursionError):
                detail = self._login.quote(json.loads(await response.content.read(10_000)))
        pause = response.headers.get("Retry-After", "")
        raise _Failure(
            f"answered {status}{detail}{f'; {_HINTS[status]}' if status in _HINTS else ''}",
            passing=status in (408, 409, 429) or status >= 500,
            pause_s=int(pause) if pause.isdecimal() else 0,
        )


async def _drain(response: aiohttp.ClientResponse, patience: asyncio.Timeout) -> None:
    """A connection that was read to its end is kept, which spares the next turn a TLS handshake."""
    patience.reschedule(None)
    with suppress(TimeoutError, aiohttp.ClientError):
        async with asyncio.timeout(0.1):
            while await read_piece(response):
                pass
