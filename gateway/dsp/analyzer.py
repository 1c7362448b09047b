"""Measures the callers' frames: cancels echo, follows each line's noise, and asks Silero about what exceeds it."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gateway.audio.sound import Frame, Samples
from gateway.dsp.arrays import Floats, Integers, Mask
from gateway.dsp.echo import EchoControl, EchoReport, IsEcho
from gateway.dsp.silero import Silero
from gateway.timeline import Timeline

SMOOTHING_FRAMES = 4

FIRST_NOISE_DBFS = -45  # a line that is quieter shows so with its first frame
LEAST_NOISE_DBFS = -70
NOISE_RISE_DB = 0.1  # a frame; it falls at once
# A frame is audible if it stands out of the noise: by a little in steady hiss, and by more in a rumble.
AUDIBLE_DBFS = -54
LEAST_MARGIN_DB, MOST_MARGIN_DB = 3, 9
MARGIN_PER_RIPPLE = 2.5
RIPPLE_WEIGHT = 0.03  # of one frame

SOUND_GAP_FRAMES = 5  # end a sound
AWAKE_FRAMES = 10  # Silero runs for this long after the last audible frame


@dataclass(slots=True, eq=False)
class Features:
    """One frame of one caller."""

    line: "AnalyzedLine"
    samples: Samples  # without echo
    level_dbfs: float
    recent_dbfs: float  # of the last 80 ms
    noise_dbfs: float
    probability: float  # Silero's, that it is speech; 0 where nothing has been audible for a while
    audible: bool
    sound_frames: int  # since the sound began that is going on, of whatever kind; 0 between sounds
    echo_possible: bool


@dataclass(slots=True, eq=False)
class AnalyzedLine:
    """One call's row."""

    analyzer: "LineAnalyzer"
    row: int
    echo: EchoReport

    def sound_is_echo(self, frames: int) -> IsEcho:
        """Searches what was played for the last frames, which is dear. If they are found, the sound is forgotten."""
        return self.analyzer.sound_is_echo(self.row, frames)


class LineAnalyzer:
    """For up to `rows` calls of one sample rate."""

    def __init__(self, rate: int, rows: int) -> None:
        self.rate = rate
        self._free = list(range(rows))
        self._echo, self._silero = EchoControl(rows, rate), Silero(rows, rate)
        self._wants_silero = np.zeros(rows, np.bool_)
        self._powers = np.zeros((rows, SMOOTHING_FRAMES), np.float32)
        self._noise_dbfs, self._ripple_db = np.zeros((2, rows), np.float32)
        self._quiet_frames, self._sound_frames = np.zeros((2, rows), np.int64)

    @property
    def has_room(self) -> bool:
        return bool(self._free)

    def open(self, timeline: Timeline, *, wants_silero: bool) -> AnalyzedLine:
        line = AnalyzedLine(self, row := heapq.heappop(self._free), EchoReport(timeline))
        self._echo.clear(row, line.echo)
        self._silero.clear(row)
        self._wants_silero[row], self._powers[row] = wants_silero, 0
        self._noise_dbfs[row], self._ripple_db[row] = FIRST_NOISE_DBFS, 0
        self._forget_sound(row)
        return line

    def close(self, line: AnalyzedLine) -> None:
        self._echo.clear(line.row, EchoReport(Timeline()))  # lets go of the call's timeline
        heapq.heappush(self._free, line.row)

    def note_played(self, lines: Sequence[AnalyzedLine], frames: Sequence[Frame]) -> None:
        """What has gone to the callers. Silence may be left out."""
        rows, positions = np.array([line.row for line in lines]), np.array([frame.position for frame in frames])
        self._echo.note_played(rows, positions, np.array([frame.samples for frame in frames]))

    def analyze(self, lines: Sequence[AnalyzedLine], frames: Sequence[Frame]) -> list[Features]:
        """The next frame of each of these lines."""
        rows, samples = np.array([line.row for line in lines]), [frame.samples for frame in frames]
        positions, slips = np.array([frame.position for frame in frames]), np.array([frame.slip for frame in frames])
        received = np.array([frame.received for frame in frames])

        cleaned = self._echo.clean(rows, positions, slips, received, np.array(samples))
        for index in cleaned.changed:
            samples[index] = cleaned.frames[index].copy()  # a view would keep all calls' audio alive
        levels = cleaned.caller_dbfs
        noise, audible_dbfs = self._follow_noise(rows, cleaned.levels_dbfs, received)
        audible = levels > audible_dbfs
        quiet_frames = self._quiet_frames[rows] = (self._quiet_frames[rows] + 1) * ~audible
        sound_frames = self._sound_frames[rows] = (self._sound_frames[rows] + 1) * (quiet_frames < SOUND_GAP_FRAMES)
        awake = (quiet_frames < AWAKE_FRAMES) & self._wants_silero[rows]
        probabilities = self._silero.probabilities(rows, cleaned.frames, cleaned.levels_dbfs, awake)

        columns = levels, self._smooth(rows, levels), noise, probabilities, audible, sound_frames, cleaned.echo_possible
        return list(map(Features, lines, samples, *(column.tolist() for column in columns)))

    def sound_is_echo(self, row: int, frames: int) -> IsEcho:
        if (is_echo := self._echo.test(row, frames, float(self._noise_dbfs[row]))) is IsEcho.YES:
            self._forget_sound(row)
            self._silero.clear(row)
        return is_echo

    def _forget_sound(self, row: int) -> None:
        self._quiet_frames[row], self._sound_frames[row] = AWAKE_FRAMES, 0

    def _follow_noise(self, rows: Integers, levels: Floats, received: Mask) -> tuple[Floats, Floats]:
        """The noise floor, and the level that stands out of it. What did not arrive says nothing about the line."""
        before, ripple = self._noise_dbfs[rows], self._ripple_db[rows]
        lowest = np.maximum(np.minimum(before + NOISE_RISE_DB, levels), LEAST_NOISE_DBFS)
        noise = self._noise_dbfs[rows] = np.where(received, lowest, before)
        above = np.maximum(levels - noise, 0)
        self._ripple_db[rows] = ripple + RIPPLE_WEIGHT * (above - ripple) * (received & (above < MOST_MARGIN_DB))
        margin = np.minimum(np.maximum(MARGIN_PER_RIPPLE * ripple, LEAST_MARGIN_DB), MOST_MARGIN_DB)
        return noise, np.maximum(noise + margin, AUDIBLE_DBFS)

    def _smooth(self, rows: Integers, levels: Floats) -> Floats:
        powers = self._powers[rows] = np.concatenate((self._powers[rows, 1:], 10 ** (levels[:, None] / 10)), axis=1)
        recent: Floats = 10 * np.log10(powers.sum(axis=1) / SMOOTHING_FRAMES + 1e-10)
        return recent
