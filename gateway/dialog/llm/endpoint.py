"""Requests to an OpenAI-compatible endpoint, with their time limits and retries."""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import aiohttp
import structlog
from yarl import URL

from gateway.config.llm import ChatModel
from gateway.config.values import public_url
from gateway.dialog.llm.dialect import Dialect
from gateway.dialog.llm.ollama import Preloader
from gateway.dialog.llm.stream import ToolCall
from gateway.errors import GatewayError
from gateway.link import read_piece
from gateway.link.login import Login

log = structlog.get_logger()

RETRY_S = 0.25
LONGEST_PAUSE_S = 3  # a caller is waiting
LARGEST_ERROR = 10_000
LONGEST_REPLY = 10  # times `timeout_s`; a model can reason for ever without a word

_HINTS = {401: "check `api_key`", 403: "check `api_key`", 404: "check `base_url` and `model`"}


class LlmError(GatewayError):
    pass


class _Failure(Exception):
    def __init__(self, cause: str, *, passing: bool = True, pause_s: float = 0, refusal: str = "") -> None:
        """`refusal` is the server's whole answer to a request that it found wrong."""
        super().__init__(cause)
        self.passing, self.pause_s, self.refusal = passing and pause_s <= LONGEST_PAUSE_S, pause_s, refusal


@dataclass
class _Model:
    """What calls have found out about one, so that the next need not."""

    dialect: Dialect
    preloader: Preloader
    begins_thinking: bool = False


_MODELS: WeakKeyDictionary[aiohttp.ClientSession, dict[object, _Model]] = WeakKeyDictionary()


class Endpoint:
    def __init__(self, settings: ChatModel, http: aiohttp.ClientSession) -> None:
        self._settings, self._http = settings, http
        self._login = Login(settings.base_url, settings.api_key, settings.headers)
        self._url = url = URL(settings.base_url.get_secret_value())
        self._path = url.raw_path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
        models = _MODELS.setdefault(http, {})
        key = (url, settings.model, settings.api, settings.keep_loaded_s, repr(settings.extra_body))
        if key not in models:
            models[key] = _Model(Dialect.first(settings), Preloader(settings, url.with_path(self._path, encoded=True)))
        self._model = models[key]

    @property
    def dialect(self) -> Dialect:
        return self._model.dialect

    @property
    def begins_thinking(self) -> bool:
        return self._model.begins_thinking

    def preload(self) -> None:
        """In the background, for a server that loads its models on demand."""
        self._model.preloader.begin(self._http)

    async def loaded(self, longest_s: float | None = None) -> None:
        self.preload()
        await self._model.preloader.wait(longest_s)

    async def complete(self, request: dict[str, Any], speak: Callable[[str], None]) -> list[ToolCall]:
        """Hands the text to `speak` as it comes. After a broken stream, it starts again from its beginning.

        `request` is a chat completion's, whichever API the model needs.
        """
        settings, model = self._settings, self._model
        body = {**(settings.extra_body or {}), **request, "model": settings.model, "stream": True}
        await self.loaded(LONGEST_REPLY * settings.timeout_s)
        attempt, dialect = 1, model.dialect
        while True:
            try:
                calls = await self._attempt(dialect, body, speak)
            except _Failure as failure:
                if other := dialect.after(failure.refusal, settings):
                    log.info("language_model_asked_another_way", api=other.api, reasoning_effort=other.effort)
                    model.dialect = dialect = other
                    continue
                if not failure.passing or attempt == settings.attempts:
                    model.dialect = Dialect.first(settings) if failure.refusal else model.dialect
                    raise LlmError(f"the language model at {public_url(settings.base_url)} {failure}") from None
                log.warning("asking the language model again", reason=str(failure))
                speak("\n")
                await asyncio.sleep(failure.pause_s or min(RETRY_S * attempt, LONGEST_PAUSE_S))
                attempt += 1
            else:
                model.preloader.answered()
                return calls

    async def _attempt(self, dialect: Dialect, body: dict[str, Any], speak: Callable[[str], None]) -> list[ToolCall]:
        timeout_s, completion = self._settings.timeout_s, dialect.reply(begins_thinking=self._model.begins_thinking)
        url = self._url.with_path(self._path + dialect.path, encoded=True, keep_query=True)
        # aiohttp's own messages quote the URL, so none is passed on.
        try:
            async with (
                asyncio.timeout(LONGEST_REPLY * timeout_s),
                asyncio.timeout(timeout_s) as patience,
                self._http.post(
                    url, json=dialect.body(body), headers=self._login.headers, allow_redirects=False
                ) as response,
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
        self._model.begins_thinking = completion.thinking.began_inside
        return completion.tool_calls

    async def _check(self, response: aiohttp.ClientResponse) -> None:
        status, detail, text = response.status, "", ""
        if status == 200:
            if response.content_type in ("text/html", "application/json"):
                raise _Failure(f"sent {response.content_type} and not an event stream; check `base_url`", passing=False)
            return
        if status not in (401, 403):  # those quote parts of the key
            text = (await response.content.read(LARGEST_ERROR)).decode(errors="replace")
            with suppress(ValueError, RecursionError):
                detail = self._login.quote(json.loads(text))
        pause = response.headers.get("Retry-After", "")
        raise _Failure(
            f"answered {status}{detail}{f'; {_HINTS[status]}' if status in _HINTS else ''}",
            passing=status in (408, 409, 429) or status >= 500,
            pause_s=int(pause) if pause.isdecimal() else 0,
            refusal=text if status in (400, 404) else "",
        )


async def _drain(response: aiohttp.ClientResponse, patience: asyncio.Timeout) -> None:
    """A connection that was read to its end is kept, which spares the next turn a TLS handshake."""
    patience.reschedule(None)
    with suppress(TimeoutError, aiohttp.ClientError):
        async with asyncio.timeout(0.1):
            while await read_piece(response):
                pass
