"""A call that the gateway has placed, on the virtual clock."""

from gateway.call.outbound.conversation import OutboundConversation
from gateway.call.prompts import Prompts
from gateway.config import Bot
from tests.support.sounds import FRAME, RATE, tone
from tests.support.virtual import APOLOGY_HZ, Ticker, VirtualCall

RECOGNITION_TICKS = 15


class PlacedCall(VirtualCall):
    """`recognize` turns audio into text, which arrives 300 ms after it was asked for. None means no recogniser."""

    def __init__(self, greeting=None, message=None, recognize=None, loss=0, **settings):
        super().__init__(loss=loss, **settings)
        self.verdicts, self._recognize, self._asked, self._turns_read = [], recognize, None, 0
        bot, ask = Bot.model_validate(settings), recognize and self._ask
        prompts = Prompts(greeting, tone(APOLOGY_HZ, 1), voicemail=message)
        self.line = OutboundConversation(
            bot, prompts, self.backend, RATE, self.timeline, ask, ask, self.verdicts.append
        )
        self.voice, self._tick = self.line.voice, Ticker(self.line, bot)

    def plays(self, *sounds):
        """The far end: audio, and seconds of silence, one after the other. Returns when each ends."""
        position, ends = self.ticks * FRAME, []
        for sound in sounds:
            if isinstance(sound, int | float):
                position += round(sound * RATE)
            else:
                self._mix(position, sound.samples)
                position += len(sound.samples)
            ends.append(position / RATE)
        return ends

    def run(self, seconds):
        """No further than the hang-up."""
        for _ in range(round(seconds / 0.02)):
            if self.outcome:
                return
            super().run(0.02)
            if self._asked and self._asked[0] == self.ticks:
                self.line.recognized(self._recognize(self._asked[1]), 1)
            if self._recognize and len(self.backend.turns) > self._turns_read:  # as a pipeline does
                turn, self._turns_read = self.backend.turns[-1], len(self.backend.turns)
                self.line.transcript(self._recognize(turn.audio), turn)

    def started(self, reply):
        return [event.at for event in self.events("reply_started") if event.details["reply"] == reply]

    def _ask(self, turn):
        self._asked = self.ticks + RECOGNITION_TICKS, turn.audio
