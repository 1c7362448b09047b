"""The playout buffer: the one owner of what the caller has heard.

Nothing leaves ahead of the clock, so a pause or a flush takes effect with the very next packet.
"""

from collections import deque
from collections.abc import Callable
from typing import Protocol

import numpy as np

from gateway.audio.sound import Samples, amplitude, frame_size, silent_frame
from gateway.media.reply import Reply

RAMP_S = 0.005  # long enough not to click
DUCKED = amplitude(-12)
MOST_MARKS = 20_000  # waiting in all replies, for one tick may have to return them


class PlayoutListener(Protocol):
    def reply_started(self, reply: Reply) -> None: ...
    def reply_drained(self, reply: Reply) -> None: ...
    def mark_reached(self, name: str) -> None: ...


class Playout:
    def __init__(self, rate: int, listener: PlayoutListener) -> None:
        self.replies: deque[Reply] = deque()
        self.paused = False
        self._suspended = False
        self._listener = listener
        self._frame = frame_size(rate)
        self._silence = silent_frame(self._frame)
        self._ramp = np.linspace(0, 1, round(RAMP_S * rate), dtype=np.float32)
        self._gain = self._target_gain = 1.0
        self._sounding = False
        self._fade_out: Samples | None = None

    @property
    def current(self) -> Reply | None:
        return self.replies[0] if self.replies else None

    @property
    def queued_s(self) -> float:
        return sum(reply.remaining_s for reply in self.replies)

    def enqueue(self, reply: Reply) -> None:
        if reply not in self.replies:
            self.replies.append(reply)

    def mark(self, name: str) -> None:
        """Tell the listener when all the audio that is queued now has been played or dropped."""
        if self.replies and sum(len(reply.marks) for reply in self.replies) < MOST_MARKS:
            last = self.replies[-1]
            last.marks.append((last.length, name))
        else:
            self._listener.mark_reached(name)

    def duck(self) -> None:
        self._target_gain = DUCKED

    def pause(self) -> None:
        self._cut()
        self.paused, self._gain = True, 0

    def resume(self) -> None:
        if self.paused and self.current:
            self.current.rewind()
        self.paused, self._target_gain = False, 1
        if not self.current or not self.current.position:
            self._gain = 1  # audio that starts at its beginning needs no ramp

    def suspend(self, suspended: bool) -> None:
        """Like a pause, but no verdict ends it."""
        self._suspended = suspended
        if suspended:
            self._cut()
        elif self.current and self.current.position:
            self.current.rewind()
            self._gain = 0

    def flush(self, doomed: Callable[[Reply], bool]) -> list[Reply]:
        dropped = [reply for reply in self.replies if doomed(reply)]
        if self.current in dropped:
            self._cut()
        for reply in dropped:
            self.replies.remove(reply)
            self._release_marks(reply, reply.length)
            reply.discard()
        return dropped

    def read(self, now: float, hold_announced: bool = False) -> Samples:
        """The next packet's audio. `hold_announced` keeps an announced reply from starting over the caller."""
        if self._fade_out is not None:
            fade_out, self._fade_out = self._fade_out, None
            return self._padded([fade_out])
        if self.paused or self._suspended:
            return self._silence
        if not self.replies:
            self._sounding, self._gain = False, self._target_gain
            return self._silence
        pieces, missing = [], self._frame
        while missing and self.replies:
            reply = self.replies[0]
            if hold_announced and reply.announced and reply.started_at is None:
                break
            if count := len(samples := reply.read(missing)):
                pieces.append(samples)
                missing -= count
                reply.last_played_at = now
                if reply.started_at is None:
                    reply.started_at = now
                    self._listener.reply_started(reply)
            if reply.marks:
                self._release_marks(reply, reply.position)
            if reply.position < reply.length or not reply.complete:
                break
            self._listener.reply_drained(self.replies.popleft())
        self._sounding = not missing
        if not pieces:
            self._gain = self._target_gain
            return self._silence
        frame = self._padded(pieces) if missing or len(pieces) > 1 else pieces[0]
        return frame if self._gain == self._target_gain == 1 else self._apply_gain(frame.copy())

    def _padded(self, pieces: list[Samples]) -> Samples:
        return np.concatenate((*pieces, self._silence))[: self._frame]

    def _cut(self) -> None:
        if self._sounding and self.current:
            tail = self.current.peek(len(self._ramp))
            self._fade_out = tail * self._ramp[::-1][: len(tail)] * np.float32(self._gain)
        self._sounding = False

    def _apply_gain(self, frame: Samples) -> Samples:
        frame[: len(self._ramp)] *= self._gain + (self._target_gain - self._gain) * self._ramp
        frame[len(self._ramp) :] *= self._target_gain
        self._gain = self._target_gain
        return frame

    def _release_marks(self, reply: Reply, position: int) -> None:
        while reply.marks and reply.marks[0][0] <= position:
            self._listener.mark_reached(reply.marks.popleft()[1])
