"""Decides whether a line has echo, cancels it while it does, and says how much of what is left is the caller."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from gateway.audio.sound import amplitude, frame_size
from gateway.dsp.arrays import Floats, Integers, Mask, dbfs_of
from gateway.dsp.canceller import PARTITIONS, Canceller
from gateway.dsp.echo_search import Match, match_spectrogram, match_waveform
from gateway.dsp.history import NEVER, SampleHistory
from gateway.timeline import Timeline

LONGEST_DELAY_S = 0.9  # 800 ms of line, and the packets' own time
EARLIEST_S = 0.06  # a slow sender's frames are placed up to this much too early, and their echo with them
ECHO_TAIL_S = LONGEST_DELAY_S + 0.2

# How much of a sound must be explained by what was played:
RESEMBLES = 0.58  # of its spectrogram. Hardly any echo scores less, and few voices more
SAME_SPECTROGRAM = 0.7
SAME_WAVEFORM = 0.35
COMPARED_FRAMES = 13  # the quiet before a sound counts too: if the bot spoke then, where was its echo?
LONG_SOUND_FRAMES = 10
SPECTROGRAM_ERROR_S = 0.03

LEAD_S = 0.005  # of filter, ahead of the echo's peak
SAME_DELAY_S = 0.004
PLAYING_DBFS = -55
PLAYED_FRAMES = 300  # that are kept: the longest delay, and 5 s for a network that holds the caller's packets back
HEARD_FRAMES = 16

CALLER_SHARE = 0.2  # of a frame, or else it is taken for residual echo

PROOF_FRAMES = 15
PRESENT = 0.3  # of the predicted echo must be on the line, or the canceller is dropped
GONE_FRAMES = 100  # of the bot's sound with no need of a canceller
NEW_DELAY_MS = 100


class IsEcho(Enum):
    NO = auto()
    PERHAPS = auto()  # more of the sound will tell
    YES = auto()


@dataclass(slots=True)
class EchoReport:
    """What is known of one line's echo."""

    timeline: Timeline
    delay_ms: int | None = None
    loss_db: float | None = None
    ever_found: bool = False
    _reported_ms: int | None = field(default=None, repr=False)

    def found(self, delay_ms: int, loss_db: float) -> None:
        """A drifting clock has the canceller started again and again, which is no news."""
        self.ever_found, self.delay_ms, self.loss_db = True, delay_ms, loss_db
        if self._reported_ms is None or abs(delay_ms - self._reported_ms) > NEW_DELAY_MS:
            self._reported_ms = delay_ms
            self.timeline.add("echo_found", echo_delay_ms=delay_ms, echo_loss_db=loss_db)

    def gone(self) -> None:
        if self._reported_ms is not None:
            self.delay_ms = self.loss_db = self._reported_ms = None
            self.timeline.add("echo_gone")


class Cleaned(NamedTuple):
    frames: Floats  # without echo
    levels_dbfs: Floats  # of all that is left once the predicted echo is taken out
    caller_dbfs: Floats  # of the part that leftover echo cannot account for
    changed: Integers  # the indexes of the frames that differ from what was heard
    echo_possible: Mask  # something was played that could be coming back


class EchoControl:
    def __init__(self, rows: int, rate: int) -> None:
        self._rate, self._frame = rate, frame_size(rate)
        self._played = SampleHistory(rows, PLAYED_FRAMES, self._frame)
        # These two are numbered by the sender's count, which no slip moves.
        self._heard, self._residual = (SampleHistory(rows, HEARD_FRAMES, self._frame) for _ in range(2))
        self._canceller = Canceller(rows, self._frame)
        self._reports: dict[int, EchoReport] = {}
        self._slipped, self._heard_until, self._played_until = np.zeros((3, rows), np.int64)
        self._cancelling = np.zeros(rows, np.bool_)
        self._delay = np.zeros(rows, np.int64)
        self._reference_until = np.zeros(rows, np.int64)
        self._proof = np.zeros((rows, 2, PROOF_FRAMES), np.float32)  # the echo that was found, and that was predicted
        self._proof_frames, self._uncancelled, self._was_early_at = np.zeros((3, rows), np.int64)

    def clear(self, row: int, report: EchoReport) -> None:
        self._reports[row] = report
        for history in (self._played, self._heard, self._residual):
            history.clear(row)
        self._played_until[row], self._cancelling[row], self._delay[row] = NEVER, False, 0
        self._slipped[row], self._was_early_at[row] = 0, NEVER

    def note_played(self, rows: Integers, positions: Integers, frames: Floats) -> None:
        self._played.write(rows, positions // self._frame, frames)
        audible = dbfs_of(frames) > PLAYING_DBFS
        self._played_until[rows[audible]] = positions[audible] + self._frame
        uncancelled = self._uncancelled[rows] = (self._uncancelled[rows] + audible) * ~self._cancelling[rows]
        for row in rows[uncancelled == GONE_FRAMES]:
            self._reports[row].gone()

    def clean(self, rows: Integers, positions: Integers, slips: Integers, received: Mask, heard: Floats) -> Cleaned:
        ends = self._heard_until[rows] = positions + self._frame
        cancelling, played_until = self._cancelling[rows], self._played_until[rows]
        delays = self._delay[rows] = (self._delay[rows] + slips) * cancelling  # echo keeps to the sender's count
        echoing = cancelling & (played_until > ends - delays - (PARTITIONS + 1) * self._frame)
        possible = echoing | (played_until > ends - round(ECHO_TAIL_S * self._rate))
        slipped = self._slipped[rows] = self._slipped[rows] + slips
        self._was_early_at[rows[slips < 0]] = ends[slips < 0]
        kept = np.flatnonzero(possible & received)  # what stands in for a late packet must not displace its past
        places = rows[kept], (positions - slipped)[kept] // self._frame
        self._heard.write(*places, heard[kept])

        frames, levels = heard.copy(), dbfs_of(heard)
        caller_levels, changed = levels.copy(), np.flatnonzero(echoing)
        if len(changed):
            residual, echo, shares = self._cancel(rows[changed], ends[changed], heard[changed], received[changed])
            self._demand_proof(rows[changed], heard[changed], echo * received[changed, None])
            residual_levels = dbfs_of(residual)
            helps = residual_levels < levels[changed]  # never add an echo that has gone
            frames[changed[helps]], levels[changed[helps]] = residual[helps], residual_levels[helps]
            caller_levels[changed] = np.where(
                shares < CALLER_SHARE, -100, levels[changed] + 10 * np.log10(shares + 1e-10)
            )
        self._residual.write(*places, frames[kept])
        frames[changed[caller_levels[changed] == -100]] = 0
        return Cleaned(frames, levels, caller_levels, changed, possible)

    def test(self, row: int, frames: int, noise_dbfs: float) -> IsEcho:
        """Whether the sound of the last frames, as cleaned, is still echo. If so, it is cancelled from here on."""
        heard, lookahead = self._latest(self._residual, row, COMPARED_FRAMES), round(EARLIEST_S * self._rate)
        longest = max(round(LONGEST_DELAY_S * self._rate), int(self._delay[row]) + lookahead)
        if not self._cancelling[row] and self._was_early_at[row] > self._heard_until[row] - self._rate // 4:
            longest = PLAYED_FRAMES * self._frame  # packets come faster than they were sent, so they are of unknown age
        frames = min(frames, LONG_SOUND_FRAMES)
        if self._played_until[row] <= self._heard_until[row] - frames * self._frame - longest:
            return IsEcho.NO
        played = self._played_before(row, len(heard), -lookahead, longest)
        rough = match_spectrogram(heard, played, amplitude(noise_dbfs) ** 2, self._rate)
        if rough.explained < RESEMBLES:
            return IsEcho.NO
        rough, error = rough._replace(delay=rough.delay - lookahead), round(SPECTROGRAM_ERROR_S * self._rate)
        sound = heard[-frames * self._frame :]
        played = self._played_before(row, len(sound), rough.delay - error, rough.delay + error)
        exact = match_waveform(sound, played, self._rate)
        if exact.explained >= SAME_WAVEFORM:
            self._expect(row, exact._replace(delay=exact.delay + rough.delay - error), frames, SAME_DELAY_S)
        elif rough.explained >= SAME_SPECTROGRAM and frames == LONG_SOUND_FRAMES:
            self._expect(row, rough._replace(delay=rough.delay - error // 3), frames, SPECTROGRAM_ERROR_S)
        else:
            return IsEcho.PERHAPS
        return IsEcho.YES

    def _played_before(self, row: int, count: int, shortest: int, longest: int) -> Floats:
        """What could have come back as the last `count` samples, with these delays."""
        end = int(self._heard_until[row])
        return self._played.read_row(row, end - count - longest, end - shortest)

    def _latest(self, history: SampleHistory, row: int, frames: int) -> Floats:
        end = int(self._heard_until[row] - self._slipped[row]) // self._frame * self._frame
        return history.read_row(row, end - frames * self._frame, end)

    def _expect(self, row: int, match: Match, frames: int, tolerance_s: float) -> None:
        if self._cancelling[row] and abs(match.delay - self._delay[row]) <= tolerance_s * self._rate:
            self._canceller.expect(row, match.gain)
        else:
            self._start_cancelling(row, match, frames)

    def _cancel(self, rows: Integers, ends: Integers, heard: Floats, received: Mask) -> tuple[Floats, Floats, Floats]:
        frame = self._frame
        until = ends - self._delay[rows] + round(LEAD_S * self._rate)
        if (jumped := self._reference_until[rows] != until - frame).any():
            before = self._played.read(rows[jumped], until[jumped] - (PARTITIONS + 2) * frame, (PARTITIONS + 1) * frame)
            self._canceller.seek(rows[jumped], before)
        self._reference_until[rows] = until
        return self._canceller.cancel(rows, heard, received, self._played.read(rows, until - 2 * frame, 2 * frame))

    def _start_cancelling(self, row: int, match: Match, frames: int) -> None:
        self._canceller.start(row, 2 * match.gain)
        self._cancelling[row], self._delay[row], self._reference_until[row] = True, match.delay, NEVER
        self._proof_frames[row] = 0
        rows, received = np.array([row]), np.array([True])
        for age, heard in zip(
            range(frames - 1, -1, -1), self._latest(self._heard, row, frames).reshape(frames, 1, -1), strict=True
        ):
            self._cancel(rows, self._heard_until[rows] - age * self._frame, heard, received)
        self._reports[row].found(max(match.delay, 0) * 1000 // self._rate, round(-10 * math.log10(match.gain), 1))

    def _demand_proof(self, rows: Integers, heard: Floats, echo: Floats) -> None:
        """A canceller on a line without echo would swallow the caller, so it must keep being right."""
        audible = np.vecdot(echo, echo) >= self._frame * amplitude(PLAYING_DBFS) ** 2
        rows, heard, echo = rows[audible], heard[audible], echo[audible]
        predicted = np.vecdot(echo, echo)
        weight = 1 / (np.vecdot(heard, heard) + predicted)  # a frame that the caller drowns says little
        places = self._proof_frames[rows] % PROOF_FRAMES
        self._proof[rows, 0, places], self._proof[rows, 1, places] = np.vecdot(heard, echo) * weight, predicted * weight
        self._proof_frames[rows] += 1
        found, predicted = self._proof[rows].sum(axis=2).T
        self._cancelling[rows] &= (
            (self._proof_frames[rows] < PROOF_FRAMES) | (predicted <= 2) | (found >= PRESENT * predicted)
        )
