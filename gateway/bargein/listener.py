"""The adaptive detector: is this frame speech, is it loud enough to be the caller, and is it not the bot's echo?"""

from typing import Any

from gateway.audio.sound import FRAME_S, Frame, Samples, silence
from gateway.bargein.echo import EchoControl
from gateway.bargein.levels import Levels
from gateway.bargein.policy import Detector, Sound
from gateway.bargein.silero import Silero
from gateway.bargein.stretch import AUDIBLE_DBFS, QUIET, QUIET_ON_ECHOING_LINE, TALK, Stretch
from gateway.config.schema import BargeIn
from gateway.timeline import Timeline

AWAKE_FRAMES = 10  # Silero runs for this long after the last audible frame
ASLEEP_FRAMES = 40  # by when all that was heard has worn off
RUN_GAP_FRAMES = 5
UTTERANCE_GAP_FRAMES = 30
LONGEST_LAG_FRAMES = 20

SPEECH_BEGINS, SPEECH_GOES_ON = 0.6, 0.3
CONVINCING = 0.85
CERTAIN = 0.95  # after which some frames are taken for speech by their level alone
LONGEST_COAST = 10  # so many
DOUBTFUL_WEIGHT = 0.15
EVIDENCE_DULLEST, EVIDENCE_KEENEST = 4.0, 0.4
EVIDENCE_DECAY = 0.9

FIRST_ECHO_TEST = 4  # frames into a sound
ECHO_TEST_EVERY = 10
LONGEST_ECHO_TEST = 10


class Listener(Detector):
    def __init__(self, settings: BargeIn, rate: int, timeline: Timeline) -> None:
        self.echo = EchoControl(rate, timeline)
        self.played = self.echo.played
        self._levels = Levels(settings.trigger_dbfs)
        self._silero = Silero(rate)
        self.retune(settings)
        self._quiet_frames = AWAKE_FRAMES
        self._probability = self._evidence = 0.0
        self._coasted = 0  # frames since Silero last ran
        self._talking = False
        # The sound that is going on, of whatever kind:
        self._run_frames = 0
        self._tested_at = 0
        self._vouched = False
        # The utterance that is going on:
        self._gap_frames = UTTERANCE_GAP_FRAMES
        self._peak_dbfs = -100.0
        self._is_caller = False

    @property
    def expects_echo(self) -> bool:
        return self.echo.possible

    def retune(self, settings: BargeIn) -> None:
        self._levels.floor_dbfs = settings.trigger_dbfs
        self._needed = EVIDENCE_DULLEST * (EVIDENCE_KEENEST / EVIDENCE_DULLEST) ** settings.sensitivity

    def evidence(self) -> dict[str, Any]:
        return {
            "floor_dbfs": round(self._levels.trigger_dbfs, 1),
            "echo_delay_ms": self.echo.delay_ms,
            "echo_loss_db": self.echo.loss_db,
        }

    def may_be_background(self, peak_dbfs: float) -> bool:
        return self._levels.may_be_background(peak_dbfs)

    def dismisses_as_background(self, peak_dbfs: float) -> bool:
        """Whether the utterance that stopped the bot never rose clear of the people talking nearby."""
        if not self._levels.may_be_background(peak_dbfs):
            return False
        self._levels.background_spoke(peak_dbfs)
        self._is_caller = False
        return True

    def foresee(self, stretch: Stretch | None) -> Stretch | None:
        if stretch is QUIET and self._quiet_frames > ASLEEP_FRAMES and not self.echo.needs_cancelling:
            return QUIET if self.echo.delay_ms is None else QUIET_ON_ECHOING_LINE
        return TALK if stretch is TALK and self._talking and not self.echo.possible else None

    def catch_up_quiet(self, frames: list[Frame]) -> None:
        self.echo.hear_unchanged(frames[-1])  # no echo test looks further back from a sound's start
        self._silero.coast(frames[-1].samples)
        self._levels.hear_quiet([frame.level_dbfs for frame in frames])

    def catch_up_talk(self, frames: list[Frame]) -> list[bool]:
        least_dbfs = self._levels.turn_dbfs(self._peak_dbfs)
        speech = [frame.level_dbfs > least_dbfs for frame in frames]
        for frame, is_speech in zip(frames, speech, strict=True):
            self.echo.hear_unchanged(frame)
            self._levels.hear(frame.level_dbfs)
            self._follow_run(frame.level_dbfs > AUDIBLE_DBFS)
            self._follow_utterance(is_speech, is_speech, False)
        self._silero.coast(frames[-1].samples)
        self._evidence *= EVIDENCE_DECAY ** speech.count(False)
        self._coasted += len(frames)
        self._talking = speech[-1] and self._coasted < LONGEST_COAST
        return speech

    def listen(self, frame: Frame) -> None:
        self.echo.hear(frame)

    def weigh(self) -> None:
        samples, level, caller_level = self.echo.cleaned()
        self._levels.hear(caller_level)
        self._follow_run(caller_level > AUDIBLE_DBFS)
        if self._quiet_frames >= AWAKE_FRAMES:
            self._silero.skip(samples)
            self._coasted += 1
        elif self._is_caller and not (self.echo.possible or self._coasted):  # no reply to stop: half the pace will do
            self._silero.coast(samples)
            self._coasted = 1
        else:
            self._coasted = 0
            self._silero.hear(samples, level)
        self._heard = samples, caller_level

    def judge(self) -> Sound:
        (samples, level), levels = self._heard, self._levels
        if self._quiet_frames >= AWAKE_FRAMES:  # the usual case, and what follows comes to the same for it
            self._evidence, self._talking = self._evidence * EVIDENCE_DECAY, False
            self._follow_utterance(False, False, False)
            return Sound(samples, levels.recent_dbfs, False)
        if not self._coasted:
            self._probability = self._silero.probability()
        probability = self._probability
        self._evidence = EVIDENCE_DECAY * self._evidence + _weight(probability)

        talk = probability > (SPEECH_GOES_ON if self._gap_frames < RUN_GAP_FRAMES else SPEECH_BEGINS)
        speech = talk and level > levels.turn_dbfs(self._peak_dbfs if self._gap_frames < UTTERANCE_GAP_FRAMES else -100)
        likely = speech and self._evidence >= self._needed and levels.recent_dbfs > levels.trigger_dbfs
        if self.echo.possible:
            if self._run_frames < FIRST_ECHO_TEST:
                speech = likely = False
            elif self._is_echo(urgent=likely and not self._vouched):
                return self._forget_run(samples)
            self._vouched |= likely
        self._follow_utterance(talk, speech, likely)
        self._talking = speech and self._is_caller and probability > CERTAIN
        lag_s = min(max(self._run_frames, 1), LONGEST_LAG_FRAMES) * FRAME_S
        return Sound(samples, levels.recent_dbfs, speech, probability, likely, lag_s=lag_s)

    def _follow_run(self, audible: bool) -> None:
        self._quiet_frames = 0 if audible else self._quiet_frames + 1
        if self._quiet_frames >= RUN_GAP_FRAMES:
            self._run_frames = self._tested_at = 0
        else:
            self._run_frames += 1
        if self._vouched and self._levels.recent_dbfs < self._levels.trigger_dbfs:
            self._vouched = False

    def _is_echo(self, *, urgent: bool) -> bool:
        due = not self._tested_at or self._run_frames - self._tested_at >= ECHO_TEST_EVERY
        if self._quiet_frames or not (due or urgent):
            return False
        self._tested_at = self._run_frames
        return self.echo.explains(min(self._run_frames + 1, LONGEST_ECHO_TEST))

    def _forget_run(self, samples: Samples) -> Sound:
        lag_s = self._run_frames * FRAME_S
        self._run_frames = self._tested_at = 0
        self._quiet_frames, self._evidence, self._vouched, self._talking = AWAKE_FRAMES, 0, False, False
        self._levels.forget_overheard()
        return Sound(silence(len(samples)), -100, speech=False, echo=True, lag_s=lag_s)

    def _follow_utterance(self, talk: bool, speech: bool, likely: bool) -> None:
        is_new = self._gap_frames >= UTTERANCE_GAP_FRAMES
        self._gap_frames = 0 if speech else self._gap_frames + 1
        if likely:
            self._is_caller = True
            self._levels.forget_overheard()
        elif not self._is_caller:
            self._levels.overhear(talk and self.echo.possible)  # people wait for their turn; background does not
        if speech:
            self._peak_dbfs = max(-100 if is_new else self._peak_dbfs, self._levels.recent_dbfs)
        elif self._gap_frames == UTTERANCE_GAP_FRAMES:
            if self._is_caller or not self.echo.possible:
                self._levels.caller_spoke(self._peak_dbfs)
            self._is_caller = False


def _weight(probability: float) -> float:
    """Two certain frames make a case, as does a third of a second of doubtful ones."""
    return max((probability - CONVINCING) / (1 - CONVINCING), DOUBTFUL_WEIGHT * (probability > SPEECH_BEGINS))
