"""A conversation with the real detectors, on a media clock that runs as fast as the event loop lets it."""

import asyncio

import numpy as np

from gateway.audio.sound import Frame, frame_size
from gateway.bench.track import Track
from gateway.call.conversation import Conversation
from gateway.call.prompts import Prompts
from tests.conformance.peers import HZ, OLD, Speech
from tests.support.sounds import bot_says, caller_says, tone, tone_seconds
from tests.support.virtual import Ticker
from tests.support.waiting import until

TICK_S = 0.001


class FastCall:
    def __init__(self, peer, bot, backend, timeline, rate):
        self.peer, self.backend, self.timeline, self.rate = peer, backend, timeline, rate
        greeting = bot.greeting and bot_says(bot.greeting.text).at_rate(rate)
        self.line = Conversation(bot, Prompts(greeting, tone(1500, 0.2)), backend, rate, timeline)
        self.microphone, self.speaker, self.ticks = Track(rate), Track(rate), 0
        self.echo, self._tick = 0, Ticker(self.line, bot)
        timeline.clock = lambda: self.ticks * 0.02

    async def tick_forever(self):
        size = frame_size(self.rate)
        while True:
            position = self.ticks * size
            samples = self.microphone.read(position, size)
            if self.echo and position > 6 * size:
                samples = samples + np.float32(self.echo) * self.speaker.read(position - 6 * size, size)
            self.ticks += 1
            self.speaker.write(position + size, self._tick(self.ticks * 0.02, [Frame(position, samples)]))
            await asyncio.sleep(TICK_S)

    async def wait(self, seconds):
        end = self.ticks + seconds / 0.02
        while self.ticks < end:  # noqa: ASYNC110
            await asyncio.sleep(TICK_S)

    def begin_saying(self, text):
        audio = caller_says(text).at_rate(self.rate)
        self.microphone.write(self.ticks * frame_size(self.rate), audio.samples)
        return audio.seconds

    async def ask(self, text="I would like to book a table.", transcript=None):
        """Returns the model's answer, before it has any content."""
        self.peer.transcripts += [transcript] if transcript else []
        await self.wait(self.begin_saying(text))
        return await self.peer.answer()

    async def object(self):
        return await self.ask("Please make it Saturday morning instead.")

    async def reply(self, answer, speech):
        """Plays it to its end."""
        before = len(self.events("reply_ended"))
        await answer.send(speech)
        await answer.end()
        await until(lambda: len(self.events("reply_ended")) > before)

    async def long_reply(self, answer):
        before = self.seconds(OLD)
        await answer.send(Speech(OLD, 30))
        await until(lambda: self.seconds(OLD) > before + 1)

    async def interrupt(self):
        """Returns at the verdict, while the caller is still speaking."""
        before = len(self.events("interrupted"))
        self.begin_saying("Please make it Saturday morning instead.")
        while len(self.events("interrupted")) == before:  # noqa: ASYNC110
            await asyncio.sleep(TICK_S)

    def seconds(self, word):
        return tone_seconds(self.speaker.samples[:: self.rate // 8000], HZ[word])

    def events(self, name):
        return [event.details for event in self.timeline if event.name == name]
