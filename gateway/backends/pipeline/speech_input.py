"""The caller's turns on their way through the recogniser to the dialog."""

from collections import deque

from gateway.backends.base import Line
from gateway.backends.transcriber import Recognition
from gateway.bargein.turns import Turn
from gateway.dialog.base import Utterance
from gateway.dialog.caller_input import WAITING_TURNS, CallerInput, HeldActions
from gateway.speech.local import UNHEARD


class SpeechInput(CallerInput[Utterance]):
    """A turn stays in progress until its words are known."""

    def __init__(self, actions: HeldActions) -> None:
        super().__init__(actions)
        self._recognizing: deque[tuple[Turn, Recognition]] = deque(maxlen=WAITING_TURNS)

    @property
    def in_progress(self) -> bool:
        return super().in_progress or bool(self._recognizing)

    @property
    def has_only_open_turn(self) -> bool:
        """No earlier words are on their way to the dialog."""
        return not (self._recognizing or self.has_waiting)

    def turn_ended(self, turn: Turn, recognition: Recognition) -> None:
        self._recognizing.append((turn, recognition))
        self._update()

    async def run(self, line: Line) -> None:
        while True:
            await self.changes.until(lambda: self._recognizing)
            turn, recognition = oldest = self._recognizing[0]
            transcript = await recognition
            text = transcript.text if line.transcript(transcript.text, turn) else ""
            # A bot that was stopped must not stay silent, nor one that had no time to listen.
            if text or turn.interrupted_bot or transcript is UNHEARD:
                self.put(Utterance(text, transcript.confidence, earlier=turn.earlier))
            if self._recognizing[0] is oldest:
                self._recognizing.popleft()
            self._update()
