"""Has the dialog and the synthesiser begin a reply in a pause that will probably end the caller's turn."""

import asyncio
from contextvars import copy_context
from functools import partial

from gateway.audio import FRAME_S
from gateway.backends.base import Line
from gateway.backends.pipeline.speech_output import SpeechOutput
from gateway.bargein.turns import Turn
from gateway.dialog.draft import Draft, StartsEarly
from gateway.speech import clauses

LEAD_S = 0.8  # before the turn would end, at most. In a longer pause the caller is likely to go on


class EarlyStart:
    def __init__(self, dialog: StartsEarly, output: SpeechOutput, line: Line) -> None:
        self._dialog, self._output, self._line = dialog, output, line
        self._context = copy_context()  # it names the call in the log, which the media clock's does not
        self._turn: Turn | None = None  # open, and it has had a pause
        self._drafted: tuple[Draft, float] | None = None  # and the last speech that it answers

    def turn_paused(self, turn: Turn) -> None:
        self._turn = turn

    def turn_ended(self) -> None:
        """The dialog now uses the draft, or drops it."""
        self._turn = self._drafted = None

    def tick(self) -> None:
        if (turn := self._turn) is None:
            return
        if self._drafted and self._drafted[1] != turn.last_speech_at:
            self._drafted[0].drop()
            self._drafted = None
        if not self._drafted and turn.words and (turn.ends_after_frames - turn.silent_frames) * FRAME_S <= LEAD_S:
            self._context.run(self._begin, turn, turn.words)

    def _begin(self, turn: Turn, words: str) -> None:
        if draft := self._dialog.draft_reply(words, turn.confidence):
            self._drafted = draft, turn.last_speech_at
            reading = asyncio.create_task(self._prepare_first_clause(draft))
            draft.used.add_done_callback(partial(self._settled, reading, self._line.timeline.clock()))

    async def _prepare_first_clause(self, draft: Draft) -> None:
        first = await anext(clauses(draft.text()), None)
        if first and not draft.used.done():
            self._output.prepare(first, self._line.rate)

    def _settled(self, reading: asyncio.Task[None], began_at: float, used: asyncio.Future[bool]) -> None:
        reading.cancel()
        if not used.result():
            self._output.drop_prepared()
        self._line.timeline.add("early_start", began_at=began_at, used=used.result())
