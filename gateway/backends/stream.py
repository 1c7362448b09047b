"""The `stream` backend: a bot behind a WebSocket that speaks Twilio Media Streams."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVarTuple

from gateway.audio.sound import FRAME_S, Samples
from gateway.backends import twilio
from gateway.backends.base import Backend, BackendError, CallInfo, Line
from gateway.config.schema import StreamBackend
from gateway.link import Closed, Link, LinkError, TooManyValues, WebClient, base64_pieces, retried
from gateway.media.reply import Reply

REPORTED_BAD_MESSAGES = 5
BUNDLE_TICKS = 3  # whose audio shares one system call, on every line
MESSAGES_PER_TICK = 250  # to the bot; an interruption may return thousands of marks
MOST_UNSENT = 25_000  # above all the marks that can wait for their audio, so only a flood gets there

Details = TypeVarTuple("Details")


class Stream(Backend):
    def __init__(self, settings: StreamBackend, call: CallInfo, web: WebClient) -> None:
        self._settings, self._call = settings, call
        self._to_bot = twilio.ToBot(call)
        self._link = Link(web, f"the bot at {settings.public_url}")
        self._link.send(self._to_bot.connected())
        self._started = self._has_spoken = self._has_left = False
        self._unsent_audio: list[Samples] = []
        self._unsent: deque[Callable[[], list[str]]] = deque()  # each writes its messages, which numbers them
        self._ticks = self._bad_messages = 0

    async def connect(self) -> None:
        settings = self._settings
        headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
        attempt = partial(self._link.open, settings.url.get_secret_value(), headers, settings.timeout_s)
        await retried(attempt, settings.attempts)

    async def run(self, line: Line) -> None:
        self._start()
        line.timeline.add("backend_connected", url=self._settings.public_url)
        try:
            while True:
                try:
                    message = twilio.parse(await self._link.receive())
                    if isinstance(message, twilio.Media):
                        await self._play(message.media, line)
                    else:
                        self._obey(message, line)
                        while len(self._unsent) > MOST_UNSENT:  # noqa: ASYNC110 - each tick sends some
                            await asyncio.sleep(FRAME_S)
                except (twilio.BadMessage, TooManyValues) as error:
                    self._bad_messages += 1
                    if self._bad_messages <= REPORTED_BAD_MESSAGES:
                        line.timeline.warn("bad_message", cause=str(error))
        except LinkError as error:
            if self._has_left:
                return
            if not (isinstance(error, Closed) and error.normal):
                raise
            if not self._has_spoken:
                raise BackendError("the bot closed the connection without a word") from None

    async def close(self) -> None:
        try:
            if self._started or self._call.answered_by:
                self._send(self._to_bot.stop)
            while self._started and self._unsent:
                self.flush()
                await asyncio.sleep(0)
        finally:
            await self._link.close()

    def hear(self, samples: Samples) -> None:
        self._unsent_audio.append(samples)

    def flush(self) -> None:
        self._ticks += 1
        if self._unsent or not self._ticks % BUNDLE_TICKS:
            self._start()
            self._queue_audio()
            messages: list[str] = []
            while self._unsent and len(messages) < MESSAGES_PER_TICK:
                messages += self._unsent.popleft()()
            if messages:
                self._link.send(*messages)

    def interrupted(self, reply: Reply) -> None:
        self._has_left = False
        self._send(self._to_bot.interrupted, None if reply.own else reply.id, reply.heard_s)

    def key_pressed(self, key: str) -> None:
        self._send(self._to_bot.dtmf, key)

    def caller_away(self, away: bool) -> None:
        self._send(self._to_bot.hold, away)

    def transfer_ended(self, to: str, failure: str | None) -> None:
        if failure:
            self._has_left = False
            self._send(self._to_bot.transfer_failed, to, failure)

    def marked(self, name: str) -> None:
        self._send(self._to_bot.mark, name)

    def _start(self) -> None:
        """Not before the call is answered, or the bot would talk to the ring tone, nor before we know by whom."""
        if not self._started and (self._call.direction == "inbound" or self._call.answered_by):
            self._started = True
            self._link.send(self._to_bot.start(self._settings.parameters))

    def _send(self, write: Callable[[*Details], str], *details: *Details) -> None:
        """Behind the audio that came before it."""
        self._start()
        self._queue_audio()
        self._unsent.append(lambda: [write(*details)])

    def _queue_audio(self) -> None:
        if self._unsent_audio:
            self._unsent.append(partial(self._to_bot.media, self._unsent_audio))
            self._unsent_audio = []

    async def _play(self, media: twilio.MediaBody, line: Line) -> None:
        for number, piece in enumerate(base64_pieces(media.payload)):
            if number:
                await self._link.pace(len(piece))
            has_room = line.voice.play(twilio.decode_audio(piece), media.reply_id or None)
            self._has_spoken = True
            if not has_room:
                break

    def _obey(self, message: twilio.FromBot, line: Line) -> None:
        match message:
            case twilio.Mark(mark=mark):
                line.voice.mark(mark.name)
            case twilio.Clear():
                line.voice.clear()
            case twilio.Transcript(transcript=transcript) if transcript.final:
                line.transcript(transcript.text.strip())
            case twilio.Hangup():
                self._has_left = True
                line.hang_up()
            case twilio.Transfer(transfer=transfer):
                self._has_left = True
                line.transfer(transfer.to)
            case twilio.Dtmf(dtmf=dtmf):
                line.press(dtmf.digits)
