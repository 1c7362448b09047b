"""The gateway's own exchange with the caller of a realtime model, through the bot's `tts` and `asr`."""

from dataclasses import replace

from gateway.backends.base import Line
from gateway.backends.pipeline.speech_output import SpeechOutput
from gateway.backends.realtime.history import Entry
from gateway.backends.transcriber import Transcriber
from gateway.bargein.expectation import Expect
from gateway.bargein.turns import Turn
from gateway.dialog.base import Said, Utterance
from gateway.dialog.caller_input import CallerInput
from gateway.speech import Synthesizer

MIN_CONFIDENCE = 0.2


class SpokenExchange:
    """Implements `Exchange`. The vendor's transcript would come only once the model has the turn, if at all."""

    _line: Line

    def __init__(
        self,
        caller_input: CallerInput[Entry],
        synthesizer: Synthesizer,
        transcriber: Transcriber,
        silence_s: float | None,
    ) -> None:
        self.output = SpeechOutput(synthesizer)
        self._input, self._transcriber, self._silence_s = caller_input, transcriber, silence_s
        self._listening, self._text = False, ""

    def attach(self, line: Line) -> None:
        self._line = line

    def turn_may_end(self, turn: Turn) -> None:
        if self._listening:
            self._transcriber.anticipate(turn)

    async def say(self, text: str) -> Said:
        if await self._input.caller_spoke():
            return Said(text, "", interrupted=True)
        said = await self.output.say(self._line.voice, self._line.rate, text, interruptible=True)
        return replace(said, interrupted=said.interrupted or self._input.has_waiting)

    async def listen(self, *, only_begun: bool) -> Utterance | None:
        self._input.judged()
        self._line.expect(Expect.yes_no())
        self._listening = True
        try:
            if not await self._input.arrives_within(0 if only_begun else self._silence_s):
                return None
        finally:
            self._listening = False
            self._line.expect(None)
        if (turn := self._input.oldest.turn) is None:
            return Utterance(self._input.oldest.text, keys=True)
        transcript = await self._transcriber.transcribe(turn)
        self._text = transcript.text
        return Utterance(transcript.text if transcript.confidence >= MIN_CONFIDENCE else "")

    def take_words(self) -> bool:
        is_turn = self._line.transcript(self._text, self._input.take().turn)
        self._line.owe_answer(False)  # the tool is still running, and has time limits of its own
        return is_turn
