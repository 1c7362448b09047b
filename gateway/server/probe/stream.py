"""The check's call to a stream bot: a pause for its greeting, one sentence, and the wait for its answer."""

import asyncio
import time
from contextlib import suppress

from gateway.audio.sound import FRAME_S, TELEPHONE_RATE, Samples, frame_size, silence
from gateway.backends import twilio
from gateway.backends.base import CallInfo
from gateway.config.schema import StreamBackend
from gateway.errors import GatewayError
from gateway.link import Closed, Link, WebClient
from gateway.link.login import Login
from gateway.server.probe.script import Report, hello

GREETING_S = 2  # for it to begin
LONGEST_GREETING_S = 20
PAUSE_S = 0.5  # without audio, after which the bot is taken to have finished
FRAME = frame_size(TELEPHONE_RATE)


class StreamBot:
    def __init__(self, settings: StreamBackend, info: CallInfo, web: WebClient, report: Report, limit_s: float) -> None:
        self._settings, self._report, self._limit_s = settings, report, limit_s
        self._link, self._to_bot = Link(web, f"the bot at {settings.public_url}"), twilio.ToBot(info)
        self._login = Login(settings.url, None, settings.headers)
        self._first_audio_at: float | None = None  # since the caller began to listen
        self._speaks_until = self._next_frame_at = 0.0

    async def run(self) -> None:
        settings = self._settings
        try:
            await self._link.open(settings.url.get_secret_value(), self._login.headers, settings.timeout_s)
            self._link.send(self._to_bot.connected(), self._to_bot.start(settings.parameters))
            await self._converse()
        except Closed as closed:
            if not (closed.normal and self._speaks_until):
                raise GatewayError(f"{closed}{self._login.quote(closed.reason)}") from None
        finally:
            self._link.send(self._to_bot.stop())
            await self._link.close()

    async def _converse(self) -> None:
        report, self._next_frame_at = self._report, time.monotonic()
        report.step = "the greeting"
        await self._listen(GREETING_S)
        until = time.monotonic() + LONGEST_GREETING_S
        while time.monotonic() < min(self._speaks_until + PAUSE_S, until):
            await self._exchange(silence(FRAME))
        report.step, speech = "a turn", hello().at_rate(TELEPHONE_RATE).samples
        for at in range(0, len(speech) - FRAME + 1, FRAME):
            await self._exchange(speech[at : at + FRAME])
        if not await self._listen(self._limit_s):
            report.doubts.append(f"the bot did not answer the caller's hello in {self._limit_s:g} s")

    async def _listen(self, limit_s: float) -> bool:
        """Until the bot begins to speak."""
        report, began, self._first_audio_at = self._report, time.monotonic(), None
        while time.monotonic() < began + limit_s:
            await self._exchange(silence(FRAME))
            if self._first_audio_at is not None:
                report.timed(
                    report.step if report.figures else f"first audio of {report.step}", self._first_audio_at - began
                )
                return True
        return False

    async def _exchange(self, frame: Samples) -> None:
        """Sends it, and reads until the next is due."""
        self._link.send(*self._to_bot.media([frame]))
        self._next_frame_at += FRAME_S
        with suppress(TimeoutError):
            async with asyncio.timeout(self._next_frame_at - time.monotonic()):
                while True:
                    self._take(await self._link.receive())

    def _take(self, data: str | bytes) -> None:
        try:
            match twilio.parse(data):
                case twilio.Media(media=media):
                    audio, now = twilio.decode_audio("".join(media.payload.split())), time.monotonic()
                    if audio.samples.any():
                        self._first_audio_at = self._first_audio_at or now
                        self._speaks_until = max(self._speaks_until, now) + audio.seconds
                case twilio.Mark(mark=mark):
                    self._link.send(self._to_bot.mark(mark.name))
        except twilio.BadMessage as error:
            self._report.doubts[:1] = [f"bad_message: {error}"]
