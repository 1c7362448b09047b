"""One connection to a model: what the call asks of it, and what it reports back."""

import asyncio
import binascii
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit, urlunsplit

from gateway.audio.sound import Audio, Samples
from gateway.backends.realtime.history import Entry
from gateway.bargein.turns import Turn
from gateway.config.realtime import Realtime
from gateway.config.values import public_url
from gateway.dialog.llm.stream import ToolCall
from gateway.link import Closed, Link, LinkError, TooManyValues, WebClient
from gateway.link.login import Login

Message = dict[str, Any]

CONFIRMATION_S = 1  # the wait for it, once a server has greeted us

KEY_REFUSED = "the key was refused"

# A vendor's own text may quote the key, so it is only sorted into these. The flag says that the fault may pass.
_CAUSES = (
    (r"insufficient.quota|billing|credits", "the account's quota is used up", False),
    (r"rate.?limit|quota|exhausted|too many", "rate limit", True),
    (r"api.?key|unauthenticated|unauthori[sz]ed|authenticat|permission|unregistered", KEY_REFUSED, False),
    (r"model.*(not.found|not.supported|does not exist)|invalid.model", "the model was refused", False),
    (r"voice", "the voice was refused", False),
    (r"expired|deadline", "the session has expired", True),
    (r"unavailable|overloaded|server.error|internal", "a fault of the service", True),
)
_INVALID = (1003, 1007, 1008)  # close codes


class ReplyFailed(LinkError):
    """The connection is still good."""


@dataclass(frozen=True)
class SessionConfig:
    instructions: str
    tools: list[Message]  # name, description, parameters
    language: str
    handle: str | None  # of an earlier session, to go on from
    vocabulary: tuple[str, ...] = ()
    quotes_vendor: bool = False  # in errors: for a person at a terminal, not for a log


class SessionEvents(Protocol):
    def unrequested_response(self) -> str:
        """An id for a reply that was not asked for."""

    def response_audio(self, reply_id: str, audio: Audio) -> None: ...

    def response_text(self, reply_id: str, text: str) -> None:
        """The reply's whole wording so far."""

    def response_done(self, reply_id: str, calls: list[ToolCall]) -> None:
        """Each of the calls is owed a result."""

    def calls_cancelled(self, call_ids: list[str]) -> None: ...

    def turn_transcribed(self, turn: Turn, text: str) -> None: ...

    def handle_updated(self) -> None:
        """There is a new `Session.handle`."""

    def closing_soon(self) -> None:
        """The server will soon close the connection."""

    def warn(self, event: str, **details: Any) -> None: ...


class Session(ABC):
    vendor: str
    rate: int  # of the caller's audio

    def __init__(self, settings: Realtime, web: WebClient, config: SessionConfig, events: SessionEvents) -> None:
        self.handle = config.handle
        self._settings, self._config, self._events = settings, config, events
        self._peer = f"{self.vendor} at {public_url(settings.base_url)}"
        self._link = Link(web, self._peer)
        self._created = self._ready = False

    async def open(self) -> None:
        """Returns when the server has accepted the key and the model, and has not objected to the set-up."""
        settings = self._settings
        headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
        if settings.api_key:
            headers[settings.key_header] = self._login(settings.api_key.get_secret_value())
        await self._link.open(self._url(), headers, settings.timeout_s)
        self._send(self._setup())
        try:
            async with asyncio.timeout(settings.timeout_s):
                while not (self._created or self._ready):
                    await self.read()
                with suppress(TimeoutError):
                    async with asyncio.timeout(CONFIRMATION_S):
                        while not self._ready:
                            await self.read()
                self._ready = True
        except TimeoutError:
            raise LinkError(f"{self._peer} did not confirm the session in {settings.timeout_s:g} s") from None

    async def read(self) -> None:
        """Reports the next message as events. Raises LinkError."""
        try:
            data = await self._link.receive()
        except TooManyValues as error:
            self._events.warn("bad_message", cause=str(error))
            return
        except Closed as closed:
            cause, passing = explain(closed.reason, invalid=closed.code in _INVALID and not self._ready)
            text = f"{closed}: {cause}" if cause else str(closed)
            raise LinkError(text + self._quote(closed.reason, cause), passing=passing) from None
        try:
            if not isinstance(message := json.loads(data), dict):
                raise TypeError
            await self._dispatch(message)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            self._events.warn("bad_message", cause=f"a message from {self.vendor}: {type(error).__name__}")

    async def close(self) -> None:
        await self._link.close()

    @abstractmethod
    def send_audio(self, samples: Samples) -> None:
        """The next piece of a turn of the caller."""

    @abstractmethod
    def end_turn(self, turn: Turn) -> None: ...

    @abstractmethod
    def send_text(self, entry: Entry) -> None:
        """Adds text to what the model knows, and asks for no reply."""

    @abstractmethod
    def request_response(self, reply_id: str, *, tools: bool) -> None:
        """Asks for a reply to all that the model has heard and been told."""

    @abstractmethod
    def cancel_response(self, reply_id: str, heard_s: float, stale_s: float) -> bool:
        """Stops a reply. True if the model now remembers only the part that was heard.

        `stale_s` is the longest that audio which cannot be told from this reply's is taken for it.
        """

    @abstractmethod
    def _url(self) -> str: ...

    @abstractmethod
    def _setup(self) -> Message: ...

    @abstractmethod
    async def _dispatch(self, message: Message) -> None: ...

    def _login(self, key: str) -> str:
        return key

    def _quote(self, words: str, cause: str) -> str:
        """Secrets are masked, but words about a key may hold parts of it."""
        settings = self._settings
        if not self._config.quotes_vendor or cause == KEY_REFUSED:
            return ""
        return Login(settings.base_url, settings.api_key, settings.headers).quote(words)

    def _send(self, message: Message) -> None:
        self._link.send(json.dumps(message))

    def _endpoint(self, path: str, query: str = "") -> str:
        """`base_url` may be the whole address already."""
        parts = urlsplit(self._settings.base_url.get_secret_value())
        base = parts.path.rstrip("/")
        whole = base.endswith(re.split(r"[/.]", path)[-1])
        query = "&".join(filter(None, (parts.query, query)))
        return urlunsplit(parts._replace(path=base if whole else base + path, query=query))


SessionMaker = Callable[[SessionConfig, SessionEvents], Session]


def explain(text: str, *, invalid: bool) -> tuple[str, bool]:
    """The cause in our words, and whether another try may succeed. `invalid` says that the request was bad."""
    for pattern, cause, passing in _CAUSES:
        if re.search(pattern, text[:1000], re.IGNORECASE):
            return cause, passing
    return ("the request was refused as invalid", False) if invalid else ("", True)


def merged(ours: Message, extra: Message | None) -> Message:
    both = dict(ours)
    for key, value in (extra or {}).items():
        both[key] = merged(ours[key], value) if isinstance(ours.get(key), dict) and isinstance(value, dict) else value
    return both


def encode(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def decode(text: str) -> bytes:
    """Protobuf's JSON may use either alphabet, and may leave out the padding."""
    text = text.replace("-", "+").replace("_", "/")
    return binascii.a2b_base64(text + "=" * (-len(text) % 4), strict_mode=True)


def text_of(value: object) -> str:
    """A field that the server may leave out."""
    if not isinstance(value, str | None):
        raise TypeError
    return value or ""
