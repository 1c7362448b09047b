"""Has Ollama load a model before a caller needs it.

Ollama loads a model for the request that names it, gives that up if the client leaves, and unloads an idle one. So the
load gets a request of its own, which no call can cancel.
"""

import asyncio
import math
import time
from contextlib import suppress
from http import HTTPStatus

import aiohttp
from yarl import URL

from gateway.config.llm import ChatModel
from gateway.link.login import Login

LONGEST_LOAD_S = 600
FRESH_S = 60  # a model that has just answered is still loaded
VERSION_S = 1


class Preloader:
    def __init__(self, settings: ChatModel, api: URL) -> None:
        self._settings, self._root = settings, api.parent
        self._headers = Login(settings.base_url, settings.api_key, settings.headers).headers
        # Ollama has no TLS, so a hosted service is never asked whether it is one.
        self._may_be_ollama = bool(settings.keep_loaded_s) and api.scheme == "http" and api.name == "v1"
        self._loaded_at = -math.inf
        self._loading: asyncio.Task[None] | None = None

    def begin(self, http: aiohttp.ClientSession) -> None:
        if self._may_be_ollama and not self._loading and time.monotonic() - self._loaded_at > FRESH_S:
            self._loading = asyncio.create_task(self._load(http))

    async def wait(self, longest_s: float | None) -> None:
        if self._loading:
            await asyncio.wait([self._loading], timeout=longest_s)

    def answered(self) -> None:
        self._loaded_at = time.monotonic()

    async def _load(self, http: aiohttp.ClientSession) -> None:
        """The request for a reply will meet the same fault, and name it."""
        body = {"model": self._settings.model, "keep_alive": self._settings.keep_loaded_s}
        limit = aiohttp.ClientTimeout(LONGEST_LOAD_S)
        try:
            with suppress(TimeoutError, aiohttp.ClientError):
                if not http.closed and await self._is_ollama(http):
                    url = self._root / "api/generate"
                    async with http.post(url, json=body, headers=self._headers, timeout=limit, allow_redirects=False):
                        pass
        finally:
            self._loading = None
            self.answered()

    async def _is_ollama(self, http: aiohttp.ClientSession) -> bool:
        url, limit = self._root / "api/version", aiohttp.ClientTimeout(VERSION_S)
        async with http.get(url, headers=self._headers, timeout=limit, allow_redirects=False) as response:
            self._may_be_ollama = response.status == HTTPStatus.OK or response.status >= HTTPStatus.BAD_GATEWAY
            return response.status == HTTPStatus.OK
