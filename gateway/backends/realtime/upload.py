"""Sends the model what it has not had yet of the history, and of the caller's open turn.

Only accepted turns are sent, so the model gets no echo, no false alarm and no silence, and never stops for one.
"""

import numpy as np

from gateway.audio.sound import Audio, Samples
from gateway.backends.realtime.history import History
from gateway.backends.realtime.resampling import StreamResampler
from gateway.backends.realtime.session import Session
from gateway.bargein.turns import TAIL_FRAMES, Turn

FRAMES_A_MESSAGE = 25


class _TurnUpload:
    """Most of a turn goes out in its first pause, and is there by the time that the turn ends."""

    def __init__(self, turn: Turn, session: Session) -> None:
        self.turn, self.session = turn, session
        self._resampler = StreamResampler(session.rate)
        self._frames = 0

    def catch_up(self) -> None:
        turn = self.turn
        end = len(turn.frames) - max(turn.silent_frames - TAIL_FRAMES, 0)
        while self._frames < end:
            frames = turn.frames[self._frames : min(self._frames + FRAMES_A_MESSAGE, end)]
            self._frames += len(frames)
            self._send(self._resampler.feed(Audio(np.concatenate(frames), turn.rate)))

    def finish(self) -> None:
        self.catch_up()
        self._send(self._resampler.flush())
        self.session.end_turn(self.turn)

    def _send(self, samples: Samples) -> None:
        if len(samples):
            self.session.send_audio(samples)


class Uploader:
    def __init__(self, history: History) -> None:
        self._history = history
        self._open_turn: Turn | None = None  # once it has had a pause
        self._upload: _TurnUpload | None = None

    @property
    def has_open_turn(self) -> bool:
        return self._open_turn is not None

    def turn_paused(self, turn: Turn) -> None:
        self._open_turn = turn

    def turn_ended(self) -> None:
        self._open_turn = None

    def forget_audio(self) -> None:
        self._open_turn = self._upload = None

    def send(self, session: Session) -> None:
        for entry in self._history.take_unsent():
            if entry.text:
                session.send_text(entry)
            elif entry.turn and not entry.turn.transcribed:
                self._upload_of(entry.turn, session).finish()
                self._upload = None
        if self._open_turn:
            self._upload_of(self._open_turn, session).catch_up()

    def _upload_of(self, turn: Turn, session: Session) -> _TurnUpload:
        if not (self._upload and self._upload.turn is turn and self._upload.session is session):
            self._upload = _TurnUpload(turn, session)
        return self._upload
