"""Decides whether a line has echo, cancels it while it does, and says how much of what is left is the caller."""

import math
from collections import deque

from gateway.audio.sound import Frame, Samples, dbfs, dbfs_of_rows, frame_size, silence, silent_frame
from gateway.bargein.echo.canceller import PARTITIONS, Canceller
from gateway.bargein.echo.search import Match, best_match
from gateway.bargein.echo.tape import Tape
from gateway.timeline import Timeline

LONGEST_DELAY_S = 0.9  # 800 ms of line, and the packets' own time
ECHO_TAIL_S = LONGEST_DELAY_S + 0.2
EXPLAINED = 0.4  # an echo scores above 0.5, another voice rarely above 0.3
LEAD_S = 0.005  # of filter, ahead of the echo's peak
SAME_DELAY_S = 0.004
PLAYING_DBFS = -55
PLAYED_FRAMES, HEARD_FRAMES = 150, 25  # that are kept

CALLER_SHARE = 0.3  # of a frame, or else it is taken for residual echo

PROOF_FRAMES = 15
PRESENT = 0.3  # of the predicted echo must be on the line, or the canceller is dropped


class EchoControl:
    def __init__(self, rate: int, timeline: Timeline) -> None:
        self.delay_ms: int | None = None
        self.loss_db: float | None = None
        self.ever_found = False
        # As of the latest frame:
        self.possible = False  # something was played that could be coming back
        self.needs_cancelling = False
        self._rate, self._frame, self._timeline = rate, frame_size(rate), timeline
        self.played = Tape(PLAYED_FRAMES, self._frame)
        self._heard, self._rest = Tape(HEARD_FRAMES, self._frame), Tape(HEARD_FRAMES, self._frame)
        self._silence = silent_frame(self._frame)
        self._tail = round(ECHO_TAIL_S * rate)
        self._played_until = -math.inf
        self._heard_until = self._measured_until = 0
        self._canceller: Canceller | None = None
        self._delay = 0
        self._proof: deque[tuple[float, float]] = deque(maxlen=PROOF_FRAMES)

    def hear(self, frame: Frame) -> None:
        """The later that `cleaned` follows, the more calls share the work."""
        self._latest = frame
        self._note(frame)
        if self._canceller and self.needs_cancelling:
            self._feed(self._canceller, frame.position, frame.samples if frame.received else None)

    def hear_unchanged(self, frame: Frame) -> None:
        """A frame that did not need cancelling."""
        self._note(frame)
        self._rest.write(frame.position, frame.samples)

    def cleaned(self) -> tuple[Samples, float, float]:
        """That frame without echo, its level, and the level of the caller in it."""
        frame = self._latest
        position, heard, level = frame.position, frame.samples, frame.level_dbfs
        if not (self._canceller and self.needs_cancelling):
            self._rest.write(position, heard)
            return heard, level, level
        cancelled = self._canceller.result()
        share = cancelled.caller_share
        if frame.received:
            self._demand_proof(heard, cancelled.echo)
        rest, rest_level = cancelled.rest, dbfs(cancelled.rest)
        if rest_level > level:  # never add an echo that has gone
            rest, rest_level = heard, level
        self._rest.write(position, rest)
        if share < CALLER_SHARE:
            return self._silence, -100, -100
        return rest, rest_level, rest_level + 10 * math.log10(share)

    def explains(self, frames: int) -> bool:
        """Whether the last frames, as cleaned, are still echo. If so, it is cancelled from here on."""
        end = self._rest.end
        start = end - frames * self._frame
        earliest = start - round(LONGEST_DELAY_S * self._rate)
        if not self._played_since(earliest):
            return False
        match = best_match(self._rest.read(start, end), self.played.read(earliest, end), self._rate)
        if match.explained < EXPLAINED:
            return False
        if self._canceller and abs(match.delay - self._delay) <= SAME_DELAY_S * self._rate:
            self._canceller.doubt(match.gain)
        else:
            self._start_cancelling(match, start, end)
        return True

    def _note(self, frame: Frame) -> None:
        self._heard.write(frame.position, frame.samples)
        end = self._heard_until = frame.position + self._frame
        self.possible = self._played_since(end - self._tail)
        self.needs_cancelling = self._canceller is not None and self._played_since(end - self._reach)

    def _played_since(self, position: int) -> bool:
        """An audible frame settles it for a while, so the tape is seldom looked at."""
        if self._played_until <= position and self._measured_until < (played_end := self.played.end):
            size = self._frame
            start = max(self._measured_until, (self._heard_until - self._tail) // size * size)
            end = min(played_end, -(-self._heard_until // size) * size)  # the tape may hold what is still to be played
            if start < end:
                for number, level in enumerate(dbfs_of_rows(self.played.read(start, end).reshape(-1, size)), 1):
                    if level > PLAYING_DBFS:
                        self._played_until = start + number * size
            self._measured_until = max(start, end)
        return self._played_until > position

    @property
    def _reach(self) -> int:
        return self._delay + (PARTITIONS + 1) * self._frame

    def _start_cancelling(self, match: Match, start: int, end: int) -> None:
        self._canceller, self._delay = Canceller(self._frame, 2 * match.gain), match.delay
        self._proof.clear()
        for position in range(start, end, self._frame):
            self._feed(self._canceller, position, self._heard.read(position, position + self._frame))
            self._canceller.result()
        self._rest.write(start, silence(end - start))
        self.ever_found = True
        self.delay_ms, self.loss_db = match.delay * 1000 // self._rate, round(-10 * math.log10(match.gain), 1)
        self._timeline.add("echo_found", echo_delay_ms=self.delay_ms, echo_loss_db=self.loss_db)

    def _feed(self, canceller: Canceller, position: int, heard: Samples | None) -> None:
        end = position + self._frame - self._delay + round(LEAD_S * self._rate)
        canceller.feed(heard, self.played.read(end - 2 * self._frame, end))

    def _demand_proof(self, heard: Samples, echo: Samples) -> None:
        """A canceller on a line without echo would swallow the caller, so it must keep being right."""
        if (echo_energy := float(echo.dot(echo))) < len(echo) * 10 ** (PLAYING_DBFS / 10):
            return
        weight = 1 / (float(heard.dot(heard)) + echo_energy)  # a frame that the caller drowns says little
        self._proof.append((float(heard.dot(echo)) * weight, echo_energy * weight))
        found, predicted = map(sum, zip(*self._proof, strict=True))
        if len(self._proof) == PROOF_FRAMES and predicted > 2 and found < PRESENT * predicted:
            self._canceller = self.delay_ms = self.loss_db = None
            self._timeline.add("echo_gone")
