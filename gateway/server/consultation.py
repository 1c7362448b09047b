"""The audio of an attended transfer: the person hears a briefing and presses a key, and the caller hears it ring."""

import asyncio
from functools import cache
from typing import Literal

import numpy as np

from gateway.audio.sound import Audio, Samples, amplitude, frame_size, silence, silent_frame
from gateway.media.channel import RtpChannel

Decision = Literal["accepted", "declined", "no_answer"]

KEYS: dict[str, Decision] = {"1": "accepted", "2": "declined"}
LEAD_IN_S = 0.8  # for the phone to reach the ear, and a hello
PAUSE_S = 4
READINGS = 2
RING_HZ, RING_DB, RING_S, RING_EVERY_S = 425, -20, 1, 5


class Consultation:
    """Only a key accepts, since a mailbox answers and talks too."""

    def __init__(self, channel: RtpChannel, briefing: Audio) -> None:
        self.decision: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._channel, rate = channel, channel.rate
        reading = [briefing.samples, silence(PAUSE_S * rate)]
        self._samples = np.concatenate([silence(round(LEAD_IN_S * rate)), *reading * READINGS])
        self._began_at: float | None = None

    def tick(self, now: float) -> None:
        channel, size = self._channel, frame_size(self._channel.rate)
        if self._began_at is None:
            self._began_at = now
        position = round((now - self._began_at) * channel.rate)
        channel.receive(position / channel.rate)
        decision = next((KEYS[key] for key in channel.keys if key in KEYS), None)
        channel.keys.clear()
        if position + size > len(self._samples):
            decision = decision or "no_answer"
        if decision and not self.decision.done():
            self.decision.set_result(decision)
        channel.send(
            position, silent_frame(size) if self.decision.done() else self._samples[position : position + size]
        )


def ringback(position: int, rate: int) -> Samples:
    """The frame that is so many samples into the wait."""
    start = position % (RING_EVERY_S * rate)
    return _ring(rate)[start : start + frame_size(rate)] if start < RING_S * rate else silent_frame(frame_size(rate))


@cache
def _ring(rate: int) -> Samples:
    return np.array(amplitude(RING_DB) * np.sin(2 * np.pi * RING_HZ / rate * np.arange(RING_S * rate)), np.float32)
