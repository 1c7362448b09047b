"""What lies between a phone and its RTP: it times each packet that comes, and adds echo and background talk."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gateway.audio.sound import FRAME_S, Audio, Frame, Samples, amplitude, dbfs
from gateway.bench.phone import Phone
from gateway.bench.track import AUDIBLE_DBFS

POLL_S = 0.002
ECHO_DELAY_S = 0.12

Talkspurt = tuple[float, float]


class Line:
    """Puts itself between the phone and its channel. Times are the phone's."""

    def __init__(self, phone: Phone, echo_db: float | None = None, background: Audio | None = None) -> None:
        self.rate = phone.channel.rate
        self.audible: list[float] = []  # when each of the bot's audible packets arrived
        self.longest_stall_s = 0.0  # of this process
        self._phone, self._channel = phone, phone.channel
        self._echo = 0 if echo_db is None else amplitude(echo_db)
        self._background = background.at_rate(self.rate).samples if background else None
        self._origin = math.inf
        self._polled_at = 0.0
        self._frames: list[Frame] = []
        phone.line = self

    def talkspurts(self, gap_s: float) -> list[Talkspurt]:
        return talkspurts(self.audible, gap_s)

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Looks for packets between the phone's ticks, which are 20 ms apart."""

        async def watch() -> None:
            while True:
                await asyncio.sleep(POLL_S)
                if self._origin < math.inf:
                    self._poll()

        watching = asyncio.create_task(watch())
        try:
            yield
        finally:
            watching.cancel()

    def receive(self, now: float) -> list[Frame]:
        self._origin = min(self._origin, time.monotonic() - now)  # a tick can only be late
        self._poll()
        frames, self._frames = self._frames, []
        return frames

    def send(self, position: int, samples: Samples) -> None:
        spoken_at = position - len(samples)
        if self._background is not None:
            samples = samples + self._background.take(range(position, position + len(samples)), mode="wrap")
        if self._echo and (source := spoken_at - round(ECHO_DELAY_S * self.rate)) >= 0:
            samples = samples + self._echo * self._phone.heard.read(source, len(samples))
        if spoken_at >= 0:
            self._phone.said.write(spoken_at, samples)  # the recording shows what went out
        self._channel.send(position, samples)

    def _poll(self) -> None:
        now = time.monotonic() - self._origin
        frames = self._channel.receive(now)
        arrived = (self._polled_at + now) / 2  # some time since the last look
        if audible := [arrived for frame in frames if frame.received and _sounds_on(frame.samples)]:
            self.audible += audible
            self._phone.note_bot_heard()  # the whole of a faint first packet may be below the phone's threshold
        self._frames += frames
        self.longest_stall_s = max(self.longest_stall_s, now - self._polled_at - FRAME_S)
        self._polled_at = now


def _sounds_on(samples: Samples) -> bool:
    """Judges the second half, or a fade-out of a few milliseconds would count as a whole packet."""
    return dbfs(samples[len(samples) // 2 :]) > AUDIBLE_DBFS


def talkspurts(arrivals: list[float], gap_s: float) -> list[Talkspurt]:
    """From an audible packet's arrival to the end of the last one before a silence of `gap_s`."""
    runs = np.split(np.array(arrivals), np.flatnonzero(np.diff(arrivals) - FRAME_S >= gap_s) + 1)
    return [(float(run[0]), float(run[-1]) + FRAME_S) for run in runs if len(run)]
