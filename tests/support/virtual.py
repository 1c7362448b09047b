"""A conversation on a virtual clock, with the real detectors and a backend that takes notes."""

import random
from collections import deque
from dataclasses import dataclass

import numpy as np

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Frame, amplitude, dbfs
from gateway.backends.base import Backend
from gateway.bench.track import Track
from gateway.call.conversation import Conversation
from gateway.call.prompts import Prompts
from gateway.config import Bot
from gateway.dsp.analyzer import LineAnalyzer
from gateway.media.depacketizer import Depacketizer
from gateway.media.rtp import Packet
from gateway.timeline import Timeline
from tests.support.sounds import FRAME, RATE, tone

APOLOGY_HZ = 1500


class NoteTaker(Backend):
    def __init__(self):
        self.audio, self.turns, self.interruptions, self.marks = [], [], [], []
        self.keys, self.entries, self.transfer_failures = [], [], []

    async def run(self, line):
        raise AssertionError("a virtual call has no event loop")

    def hear(self, samples):
        self.audio.append(samples)

    def turn_ended(self, turn):
        self.turns.append(turn)

    def interrupted(self, reply):
        self.interruptions.append(reply)

    def key_pressed(self, key):
        self.keys.append(key)

    def keys_entered(self, keys):
        self.entries.append(keys)

    def transfer_ended(self, to, failure):
        self.transfer_failures.append(failure)

    def marked(self, name):
        self.marks.append(name)


@dataclass
class Echo:
    """A loudspeaker in a synthetic room."""

    delay_s: float
    loss_db: float
    distorted: bool = False
    reverberant: bool = False  # the room is louder than the direct sound
    wavering: bool = False  # the path changes with every frame, as behind gain control or a mobile codec

    def __post_init__(self):
        room = np.random.default_rng(1).normal(0, 0.03, 1600) * np.exp(-np.arange(1600) / 300)
        room[:3] = 0.9, -0.3, 0.1
        if self.reverberant:
            room[3:] *= 4
            room /= np.linalg.norm(room)
        self.room, self._random = room * amplitude(-self.loss_db), np.random.default_rng(2)
        self._phases = np.zeros(9)

    def of(self, samples):
        echo = np.convolve(np.clip(samples, -0.2, 0.2) if self.distorted else samples, self.room)
        if not self.wavering:
            return echo
        spectrum, self._phases = np.fft.rfft(echo), self._phases + self._random.normal(0, 0.4, 9)
        phases = np.interp(np.linspace(0, 8, len(spectrum)), range(9), self._phases)
        return np.fft.irfft(spectrum * np.exp(1j * phases)) * amplitude(self._random.normal(0, 2))


class Ticker:
    """The engine's tick for one conversation, with no sockets and no event loop."""

    def __init__(self, conversation, bot):
        self._conversation, self._analyzer = conversation, LineAnalyzer(conversation.rate, 1)
        self._lines = [self._analyzer.open(conversation.timeline, wants_silero=bot.barge_in.mode == "adaptive")]

    def __call__(self, now, frames):
        conversation = self._conversation
        conversation.now = now
        for frame in frames:
            heard = Frame(frame.position, 0 * frame.samples, False) if conversation.away else frame
            conversation.hear(*self._analyzer.analyze(self._lines, [heard]))
        played = conversation.speak()
        self._analyzer.note_played(self._lines, [Frame(round(now * conversation.rate), played)])
        return played


class VirtualCall:
    """`words` are what the recogniser will answer, in turn, 300 ms after it is asked. None means that there is none."""

    def __init__(
        self, greeting=None, *, words=None, echo=None, loss=0, suppress_silence=False, backend=None, **settings
    ):
        self.ticks = 0
        self.clock = 1  # the pace of the caller's, against ours
        self.echo, self.loss, self.suppress_silence, self.words = echo, loss, suppress_silence, words
        self.backend = backend or NoteTaker()
        self.timeline = Timeline(lambda: self.now)
        prompts = Prompts(greeting, tone(APOLOGY_HZ, 1))
        ask_words = None if words is None else self._ask_words
        bot = Bot.model_validate(settings)
        self.line = Conversation(bot, prompts, self.backend, RATE, self.timeline, ask_words)
        self.voice, self._tick = self.line.voice, Ticker(self.line, bot)
        self.microphone, self.speaker = Track(RATE), Track(RATE)
        self._receiver, self._random = Depacketizer({0: PCMU}, RATE), random.Random(0)
        self._sequence = self._quiet_ticks = self._recorded = 0
        self._words_due = None
        self._network, self._stalled_until = deque(), 0

    @property
    def now(self):
        return self.ticks * 0.02

    @property
    def outcome(self):
        return getattr(self.line.ending.due, "outcome", None)

    @property
    def heard(self):
        return self.speaker.samples

    def say(self, audio):
        """Starts to; `run` lets the time pass."""
        self._mix(self.ticks * FRAME, audio.samples)

    def stall_network(self, seconds):
        """The caller's packets are held, and then come at four times the pace."""
        self._stalled_until = self.now + seconds

    def hiss(self, dbfs, seconds):
        self._mix(self.ticks * FRAME, np.random.default_rng(0).normal(0, amplitude(dbfs), round(seconds * RATE)))

    def run(self, seconds):
        for _ in range(round(seconds / 0.02)):
            self.ticks += 1
            position = self.ticks * FRAME
            self._send_until(position)
            for _ in range(min(len(self._network), 4) if self.now >= self._stalled_until else 0):
                self._receiver.push(self._network.popleft(), self.now)
            if self._words_due == self.ticks and self.words:
                self.line.recognized(self.words.pop(0), 1)
            played = self._tick(self.now, self._receiver.pull(self.now))
            self.speaker.write(position, played)
            if self.echo and self._random.random() >= self.loss:
                self._mix(position + round(self.echo.delay_s * RATE), self.echo.of(played))

    def _mix(self, position, samples):
        self.microphone.write(position, self.microphone.read(position, len(samples)) + samples)

    def _send_until(self, position):
        while (self._recorded + FRAME) / self.clock <= position:
            self._send(self._recorded, self._record(self._recorded))
            self._recorded += FRAME

    def _record(self, timestamp):
        """One frame of the microphone, sampled by the caller's own clock."""
        if self.clock == 1:
            return self.microphone.read(timestamp, FRAME)
        times = (timestamp + np.arange(FRAME)) / self.clock
        first = max(int(times[0]) - 16, 0)
        offsets = times[:, None] - first - np.arange(FRAME + 32)
        return (np.sinc(offsets) * np.exp(-((offsets / 8) ** 2))) @ self.microphone.read(first, FRAME + 32)

    def _send(self, timestamp, samples):
        self._quiet_ticks = self._quiet_ticks + 1 if dbfs(samples) < -50 else 0
        if self.suppress_silence and self._quiet_ticks > 3:
            return
        self._sequence += 1
        if self._random.random() >= self.loss:
            self._network.append(Packet(0, self._sequence, timestamp, 1, PCMU.encode(samples)))

    def _ask_words(self, turn):
        self._words_due = self.ticks + 15

    def events(self, name):
        return [event for event in self.timeline if event.name == name]

    def reasons(self, name):
        return [event.details["reason"] for event in self.events(name)]

    def backend_heard(self):
        return np.concatenate(self.backend.audio)
