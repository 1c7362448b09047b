"""`mode: adaptive`, first half: is this frame speech, is it loud enough to be the caller, and is it not the bot's echo?

`adaptive.py` is the second half, and decides what the bot does about it. Levels of talk are its peaks, averaged over
80 ms; they lie about 5 dB above its mean.
"""

import math
from collections import deque

from gateway.audio.sound import FRAME_S, silence
from gateway.bargein.policy import LineConditions, Sound
from gateway.config.schema import BargeIn
from gateway.dsp.analyzer import Features
from gateway.dsp.echo import IsEcho

# Silero's probabilities:
SPEECH_BEGINS, SPEECH_GOES_ON = 0.6, 0.3
CONVINCING = 0.85
DOUBTFUL_WEIGHT = 0.19
EVIDENCE_DULLEST, EVIDENCE_KEENEST = 4.0, 0.64
EVIDENCE_DECAY = 0.9
# Silero believes a moment of many a sneeze or creak, but seldom all of it. So loud frames that are no speech count against.
NOISE_WEIGHT, MOST_NOISE_EVIDENCE, NOISE_DECAY = 0.5, 4, 0.99
SETTLING_FRAMES = 3  # into a sound, until which Silero doubts speech too

WORD_GAP_FRAMES = 5
UTTERANCE_GAP_FRAMES = 30
LONGEST_LAG_FRAMES = 20

FIRST_ECHO_TEST = 4  # frames into a sound
ECHO_TEST_EVERY = 10
ECHO_RETEST = 2  # frames, while it is in doubt and would stop the bot

QUIETEST_DBFS = -50
ABOVE_NOISE_DB = 6

BACKGROUND_LAG_FRAMES = 25  # or the caller's own soft start would count as background
BACKGROUND_FALL_DB = 0.01  # a frame
ABOVE_BACKGROUND_DB = 4
CROWDED_DB = 3.5  # added to the floor where there is any background talk, and until it is known that there is none
MOST_RAISED_DB = 10
CLEAR_OF_CROWD_DB = 7  # above the floor, to pass the verdict on a crowded line
UNKNOWN_FRAMES = 35

USUAL_CALLER_DBFS = -22
MOST_ADAPTED_DB = 6
CALLER_WEIGHT = 0.5
TURN_RANGE_DB = 28
TURN_CORE_DB = 8


class SpeechDetector:
    def __init__(self, settings: BargeIn) -> None:
        self._levels = TalkLevels()
        self.retune(settings)
        self._evidence = self._noise_evidence = 0.0
        # The sound that is going on, of whatever kind:
        self._echo_tested_at = 0
        self._known_not_echo = self._perhaps_echo = False
        # The utterance that is going on:
        self._gap_frames = UTTERANCE_GAP_FRAMES
        self._peak_dbfs = -100.0
        self._is_caller = False

    def retune(self, settings: BargeIn) -> None:
        self._levels.floor_dbfs = settings.trigger_dbfs
        self._evidence_needed = EVIDENCE_DULLEST * (EVIDENCE_KEENEST / EVIDENCE_DULLEST) ** settings.sensitivity

    def judge(self, frame: Features) -> Sound:
        probability, levels = frame.probability, self._levels
        levels.noise_dbfs = frame.noise_dbfs
        self._evidence *= EVIDENCE_DECAY
        self._noise_evidence *= NOISE_DECAY
        if not frame.sound_frames:
            self._echo_tested_at, self._perhaps_echo = 0, False
        if not probability:
            self._known_not_echo = False
            self._follow_utterance(frame, False, False, False)
            return Sound(frame.samples, frame.recent_dbfs, False, echo_possible=frame.echo_possible)

        self._evidence += _weight(probability)
        peak_dbfs = self._peak_dbfs if self._gap_frames < UTTERANCE_GAP_FRAMES else -100
        talk = probability > (SPEECH_GOES_ON if self._gap_frames < WORD_GAP_FRAMES else SPEECH_BEGINS)
        speech = talk and frame.level_dbfs > levels.turn_dbfs(peak_dbfs)
        loud = frame.recent_dbfs > (trigger_dbfs := levels.trigger_dbfs)
        noise = probability < SPEECH_GOES_ON and frame.level_dbfs > trigger_dbfs and frame.sound_frames > SETTLING_FRAMES
        if noise:
            self._noise_evidence = min(self._noise_evidence + NOISE_WEIGHT, MOST_NOISE_EVIDENCE)
        likely_caller = speech and loud and self._evidence >= self._evidence_needed + self._noise_evidence
        self._known_not_echo &= loud
        if frame.echo_possible:
            is_echo = self._is_echo(frame, talk, urgent=likely_caller and not self._known_not_echo)
            if is_echo is IsEcho.YES:
                return self._echo(frame)
            if is_echo is IsEcho.PERHAPS and not self._known_not_echo:
                talk = speech = likely_caller = False
            self._known_not_echo |= likely_caller
        self._follow_utterance(frame, talk, speech, likely_caller)
        lag_s = min(max(frame.sound_frames, 1), LONGEST_LAG_FRAMES) * FRAME_S
        conditions = self._conditions(frame) if speech else None
        return Sound(
            frame.samples, frame.recent_dbfs, speech, probability, likely_caller, lag_s, conditions, frame.echo_possible, noise=noise
        )

    def was_background(self) -> None:
        """The latest utterance stopped the bot, but never rose clear of the people talking nearby."""
        self._levels.background_spoke(self._peak_dbfs)
        self._is_caller = False

    def _is_echo(self, frame: Features, talk: bool, *, urgent: bool) -> IsEcho:
        if frame.sound_frames < FIRST_ECHO_TEST:
            return IsEcho.PERHAPS
        since = frame.sound_frames - self._echo_tested_at
        due = not self._echo_tested_at or since >= ECHO_TEST_EVERY
        if frame.audible and talk and (due or (urgent and (since >= ECHO_RETEST or not self._perhaps_echo))):
            self._echo_tested_at = frame.sound_frames
            is_echo = frame.line.sound_is_echo(frame.sound_frames + 1)
            self._perhaps_echo = is_echo is IsEcho.PERHAPS
            return is_echo
        return IsEcho.PERHAPS if self._perhaps_echo or urgent else IsEcho.NO

    def _echo(self, frame: Features) -> Sound:
        self._echo_tested_at, self._known_not_echo = 0, False
        self._evidence = self._noise_evidence = 0
        self._levels.forget_overheard()
        lag_s, conditions = frame.sound_frames * FRAME_S, self._conditions(frame)
        return Sound(silence(len(frame.samples)), -100, False, 0, False, lag_s, conditions, True, echo=True)

    def _conditions(self, frame: Features) -> LineConditions:
        levels, echo = self._levels, frame.line.echo
        return LineConditions(levels.trigger_dbfs, levels.clear_dbfs, echo.delay_ms, echo.loss_db, echo.ever_found)

    def _follow_utterance(self, frame: Features, talk: bool, speech: bool, likely_caller: bool) -> None:
        levels, is_new = self._levels, self._gap_frames >= UTTERANCE_GAP_FRAMES
        self._gap_frames = 0 if speech else self._gap_frames + 1
        if likely_caller:
            self._is_caller = True
            levels.forget_overheard()
        elif not self._is_caller:  # people wait for their turn; background does not
            levels.overhear(frame.recent_dbfs if talk and frame.echo_possible else None)
        if speech:
            self._peak_dbfs = max(-100 if is_new else self._peak_dbfs, frame.recent_dbfs)
        elif self._gap_frames == UTTERANCE_GAP_FRAMES:
            if self._is_caller or not frame.echo_possible:
                levels.caller_spoke(self._peak_dbfs)
            self._is_caller = False


def _weight(probability: float) -> float:
    """Two certain frames make a case, as does a third of a second of doubtful ones."""
    return max((probability - CONVINCING) / (1 - CONVINCING), DOUBTFUL_WEIGHT * (probability > SPEECH_BEGINS))


class TalkLevels:
    """How loud the caller is, and how loud everyone else. Nearby talk is speech too: only its level gives it away."""

    def __init__(self) -> None:
        self.floor_dbfs = 0.0  # the bot's setting
        self.noise_dbfs = -100.0
        self._background_dbfs = -100.0
        self._caller_dbfs: float | None = None
        self._frames = 0  # that did not pass for the caller
        self._overheard: deque[tuple[int, float]] = deque()  # talk among the last of those, with its level

    @property
    def trigger_dbfs(self) -> float:
        """What stops the bot."""
        above_background = min(self._background_dbfs + ABOVE_BACKGROUND_DB, self.floor_dbfs + MOST_RAISED_DB)
        floor = self._floor_for_caller + CROWDED_DB * self._crowded
        return max(floor, above_background, self.noise_dbfs + ABOVE_NOISE_DB)

    @property
    def clear_dbfs(self) -> float:
        """What an utterance must reach, or it may be people talking nearby."""
        return self._floor_for_caller + CLEAR_OF_CROWD_DB if self._crowded else -math.inf

    def turn_dbfs(self, peak_dbfs: float) -> float:
        """What a frame must reach to be part of a turn whose peak so far is this."""
        loudest = max(peak_dbfs, self._caller_dbfs or -100)
        above_background = min(self._background_dbfs + ABOVE_BACKGROUND_DB / 2, loudest - TURN_CORE_DB)
        return max(QUIETEST_DBFS, peak_dbfs - TURN_RANGE_DB, above_background, self.noise_dbfs + ABOVE_NOISE_DB / 2)

    def overhear(self, talk_dbfs: float | None) -> None:
        """This frame did not pass for the caller. It has a level if somebody was talking."""
        self._frames += 1
        self._background_dbfs -= BACKGROUND_FALL_DB
        if talk_dbfs is not None and talk_dbfs <= self.trigger_dbfs:
            self._overheard.append((self._frames, talk_dbfs))
        if self._overheard and self._frames - self._overheard[0][0] >= BACKGROUND_LAG_FRAMES:
            self.background_spoke(self._overheard.popleft()[1])

    def forget_overheard(self) -> None:
        """The last half second was no background after all."""
        self._overheard.clear()

    def background_spoke(self, peak_dbfs: float) -> None:
        self._background_dbfs = max(self._background_dbfs, peak_dbfs)

    def caller_spoke(self, peak_dbfs: float) -> None:
        # What was overheard at the caller's own level was the caller.
        self._background_dbfs = min(self._background_dbfs, peak_dbfs - TURN_CORE_DB)
        known = peak_dbfs if self._caller_dbfs is None else self._caller_dbfs
        self._caller_dbfs = known + CALLER_WEIGHT * (peak_dbfs - known)

    @property
    def _crowded(self) -> bool:
        return self._frames < UNKNOWN_FRAMES or self._background_dbfs > QUIETEST_DBFS

    @property
    def _floor_for_caller(self) -> float:
        louder = 0 if self._caller_dbfs is None else self._caller_dbfs - USUAL_CALLER_DBFS
        return self.floor_dbfs + min(max(louder, -MOST_ADAPTED_DB), MOST_ADAPTED_DB)
