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
DOUBTFUL_WEIGHT = 0.175
EVIDENCE_DULLEST, EVIDENCE_KEENEST = 4.0, 0.64
EVIDENCE_DECAY = 0.9
# Silero believes a moment of many a sneeze or creak, but seldom all of it, so its doubts are counted too.
NOISE_WEIGHT, MOST_NOISE_EVIDENCE, NOISE_DECAY = 0.5, 4, 0.99
SETTLING_FRAMES = 6  # into a sound, until which Silero doubts speech too, such as the start of "stop"

WORD_GAP_FRAMES = 5
UTTERANCE_GAP_FRAMES = 30
LONGEST_LAG_FRAMES = 20

FIRST_ECHO_TEST = 3  # frames into a sound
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

FAR_DB = 11  # below the caller's peak
NEAR_DB = 7  # below that peak a voice is the caller's, whatever else is heard
ABOVE_FAR_TALK_DB = 8
GOES_ON_DB = 4  # less, for a voice that has begun
FAR_RISE, FAR_FALL_DB = 0.1, 0.01  # a frame. The share is small, so that the caller's first frames do not count
TRAILING_FRAMES = 8  # in which the caller's voice may fade
APART_FRAMES = 20  # from the caller's voice, before soft talk is somebody else's
FAR_DECAY = 0.99
OVER_BOT_WEIGHT = 3
FAR_TALK_BEGINS, FAR_TALK_ENDS = 60, 15  # the first takes 2 s of unbroken talk, or 0.5 s over the bot
FAR_TALK_BEFORE_CALLER = 40


class SpeechDetector:
    def __init__(self, settings: BargeIn) -> None:
        self._levels, self._echo = TalkLevels(), EchoTests()
        self._far_talk = FarTalk(self._levels)
        self.retune(settings)
        self._evidence = self._noise_evidence = 0.0
        # The utterance that is going on:
        self._gap_frames = UTTERANCE_GAP_FRAMES
        self._peak_dbfs = self._last_peak_dbfs = -100.0  # and that of the one before
        self._is_caller = False

    def retune(self, settings: BargeIn) -> None:
        self._levels.floor_dbfs = settings.trigger_dbfs
        self._evidence_needed = EVIDENCE_DULLEST * (EVIDENCE_KEENEST / EVIDENCE_DULLEST) ** settings.sensitivity

    def judge(self, frame: Features) -> Sound:
        """Each step may take back what the one before allowed."""
        sound = Sound(frame.samples, frame.recent_dbfs, False, frame.probability, frame.echo_possible)
        self._evidence *= EVIDENCE_DECAY
        self._noise_evidence *= NOISE_DECAY
        talk = frame.probability > (SPEECH_GOES_ON if self._gap_frames < WORD_GAP_FRAMES else SPEECH_BEGINS)
        if frame.probability:
            self._weigh(frame, sound, talk)
            is_echo = self._echo.test(frame, sound, talk)
            if is_echo is IsEcho.YES:
                return self._forget_echo(frame)
            if is_echo is IsEcho.PERHAPS:
                talk = sound.speech = sound.likely_caller = False
        else:
            self._echo.reset()
        if talk or not self._far_talk.is_idle:
            self._leave_out_far_talk(frame, sound, talk)
        if sound.speech:
            sound.lag_s = min(max(frame.sound_frames, 1), LONGEST_LAG_FRAMES) * FRAME_S
            sound.conditions = self._conditions(frame)
        self._follow_utterance(sound, talk)
        return sound

    def was_background(self) -> None:
        """The latest utterance stopped the bot, but never rose clear of the people talking nearby."""
        is_over = self._gap_frames >= UTTERANCE_GAP_FRAMES
        self._levels.background_spoke(self._last_peak_dbfs if is_over else self._peak_dbfs)
        self._is_caller = False

    def _weigh(self, frame: Features, sound: Sound, talk: bool) -> None:
        levels = self._levels
        levels.update(frame.noise_dbfs)
        self._evidence += _weight(frame.probability)
        if talk:
            sound.speech = frame.level_dbfs > levels.turn_dbfs(self._peak_dbfs)
            convincing = self._evidence >= self._evidence_needed + self._noise_evidence
            sound.likely_caller = sound.speech and convincing and frame.recent_dbfs > levels.trigger_dbfs
        elif frame.probability < SPEECH_GOES_ON and frame.sound_frames > SETTLING_FRAMES:
            has_echo = frame.line.echo.delay_ms is not None  # what is left of that is no speech either
            sound.noise = frame.level_dbfs > levels.trigger_dbfs and not has_echo
            self._noise_evidence = min(self._noise_evidence + NOISE_WEIGHT * sound.noise, MOST_NOISE_EVIDENCE)

    def _forget_echo(self, frame: Features) -> Sound:
        self._evidence = self._noise_evidence = 0
        self._levels.forget_overheard()
        sound = Sound(silence(len(frame.samples)), -100, speech=False, echo_possible=True, echo=True)
        sound.lag_s, sound.conditions = frame.sound_frames * FRAME_S, self._conditions(frame)
        return sound

    def _leave_out_far_talk(self, frame: Features, sound: Sound, talk: bool) -> None:
        far_talk, over_bot = self._far_talk, frame.echo_possible and not (self._is_caller or sound.likely_caller)
        if not far_talk.admits(sound, self._peak_dbfs, talk=talk, over_bot=over_bot):
            sound.speech, sound.likely_caller, sound.probability = False, False, 0
        sound.least_turn_dbfs = far_talk.least_turn_dbfs

    def _conditions(self, frame: Features) -> LineConditions:
        levels, echo = self._levels, frame.line.echo
        return LineConditions(levels.trigger_dbfs, levels.clear_dbfs, echo.delay_ms, echo.loss_db, echo.ever_found)

    def _follow_utterance(self, sound: Sound, talk: bool) -> None:
        levels = self._levels
        self._gap_frames = 0 if sound.speech else self._gap_frames + 1
        if sound.likely_caller:
            self._is_caller = True
            levels.forget_overheard()
        elif not self._is_caller:  # people wait for their turn; background does not
            levels.overhear(sound.level_dbfs if talk and sound.echo_possible else None)
        if sound.speech:
            self._peak_dbfs = max(self._peak_dbfs, sound.level_dbfs)
        elif self._gap_frames == UTTERANCE_GAP_FRAMES:
            if (self._is_caller or not sound.echo_possible) and self._peak_dbfs > self._far_talk.least_turn_dbfs:
                levels.caller_spoke(self._peak_dbfs)
            self._is_caller, self._last_peak_dbfs, self._peak_dbfs = False, self._peak_dbfs, -100


def _weight(probability: float) -> float:
    """Two certain frames make a case, as does half a second of doubtful ones."""
    return max((probability - CONVINCING) / (1 - CONVINCING), DOUBTFUL_WEIGHT * (probability > SPEECH_BEGINS))


class EchoTests:
    """When to search for a sound in what was played. That is dear, so an answer stands for a while."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._tested_at = 0  # frames into the sound
        self._answer = IsEcho.NO
        self._passed = False  # as the caller, for whom the bot has stopped

    def test(self, frame: Features, sound: Sound, talk: bool) -> IsEcho:
        if not frame.echo_possible:
            return IsEcho.NO
        if frame.sound_frames < FIRST_ECHO_TEST:
            self.reset()
            return IsEcho.PERHAPS
        self._passed &= sound.speech
        urgent, age = sound.likely_caller and not self._passed, frame.sound_frames - self._tested_at
        stands_for = ECHO_TEST_EVERY if not urgent else ECHO_RETEST if self._answer is IsEcho.PERHAPS else 0
        if talk and frame.audible and (not self._tested_at or age >= stands_for):
            self._tested_at, self._answer = frame.sound_frames, frame.line.sound_is_echo(frame.sound_frames + 1)
        elif urgent:
            return IsEcho.PERHAPS
        self._passed |= urgent and self._answer is IsEcho.NO
        if self._answer is IsEcho.YES:
            self.reset()
            return IsEcho.YES
        return IsEcho.NO if self._passed else self._answer


class TalkLevels:
    """How loud the caller is, and how loud everyone else. Nearby talk is speech too: only its level gives it away."""

    def __init__(self) -> None:
        self.floor_dbfs = 0.0  # the bot's setting
        self.trigger_dbfs = 0.0  # what stops the bot
        self.clear_dbfs = -math.inf  # what an utterance must reach, or it may be people talking nearby
        self._noise_dbfs = -100.0
        self._background_dbfs = -100.0
        self.caller_dbfs: float | None = None
        self._frames = 0  # that did not pass for the caller
        self._overheard: deque[tuple[int, float]] = deque()  # talk among the last of those, with its level

    def update(self, noise_dbfs: float) -> None:
        """Before a frame is judged."""
        louder = 0 if self.caller_dbfs is None else self.caller_dbfs - USUAL_CALLER_DBFS
        floor = self.floor_dbfs + min(max(louder, -MOST_ADAPTED_DB), MOST_ADAPTED_DB)
        crowded = self._frames < UNKNOWN_FRAMES or self._background_dbfs > QUIETEST_DBFS
        above_background = min(self._background_dbfs + ABOVE_BACKGROUND_DB, self.floor_dbfs + MOST_RAISED_DB)
        self.trigger_dbfs = max(floor + CROWDED_DB * crowded, above_background, noise_dbfs + ABOVE_NOISE_DB)
        self.clear_dbfs = floor + CLEAR_OF_CROWD_DB if crowded else -math.inf
        self._noise_dbfs = noise_dbfs

    def turn_dbfs(self, peak_dbfs: float) -> float:
        """What a frame must reach to be part of a turn whose peak so far is this."""
        loudest = max(peak_dbfs, self.caller_dbfs or -100)
        above_background = min(self._background_dbfs + ABOVE_BACKGROUND_DB / 2, loudest - TURN_CORE_DB)
        return max(QUIETEST_DBFS, peak_dbfs - TURN_RANGE_DB, above_background, self._noise_dbfs + ABOVE_NOISE_DB / 2)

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
        known = self.caller_dbfs
        if known is None or peak_dbfs > known + FAR_DB:  # who spoke before was further away
            known = peak_dbfs
        self.caller_dbfs = known + CALLER_WEIGHT * (peak_dbfs - known)


class FarTalk:
    """A television, or others in the room: well below the caller, and it neither ends nor waits for the bot."""

    def __init__(self, levels: TalkLevels) -> None:
        self._levels = levels
        self._amount = 0.0  # in frames, fading
        self.least_turn_dbfs = -math.inf  # while it goes on: a turn that peaks lower is not the caller's
        self._goes_on = False
        self._dbfs = -100.0  # near its peaks
        self._since_near = APART_FRAMES

    @property
    def is_idle(self) -> bool:
        return not self._amount and self._since_near >= APART_FRAMES

    def admits(self, sound: Sound, peak_dbfs: float, *, talk: bool, over_bot: bool) -> bool:
        """Whether a frame may be the caller's. `peak_dbfs` is the open utterance's; `over_bot`, too soft to stop it."""
        far_dbfs = max(peak_dbfs, self._levels.caller_dbfs or -100) - FAR_DB
        is_near = talk and sound.level_dbfs > far_dbfs and not over_bot
        least_dbfs = far_dbfs
        if self._goes_on:
            near_dbfs = self._near_dbfs(far_dbfs + FAR_DB)
            least_dbfs = near_dbfs - GOES_ON_DB
            is_near = (is_near and sound.likely_caller and sound.echo_possible) or (
                talk and sound.level_dbfs > (least_dbfs if self._since_near < APART_FRAMES else near_dbfs)
            )
        if is_near:
            self._since_near = 0
            self._goes_on |= self._amount >= FAR_TALK_BEFORE_CALLER
        else:
            self._since_near += 1
            self._follow(sound.level_dbfs if talk else -100, OVER_BOT_WEIGHT if over_bot else 1)
        self.least_turn_dbfs = least_dbfs if self._goes_on else -math.inf
        return not self._goes_on or self._since_near <= TRAILING_FRAMES

    def _near_dbfs(self, loudest_dbfs: float) -> float:
        """Clear of the far talk, but never out of the caller's reach."""
        in_reach = max(loudest_dbfs - NEAR_DB, -100 if self._levels.caller_dbfs else self._levels.trigger_dbfs)
        return min(self._dbfs + ABOVE_FAR_TALK_DB, in_reach)

    def _follow(self, talk_dbfs: float, weight: float) -> None:
        self._amount = self._amount * FAR_DECAY if self._amount > 0.5 else 0
        if talk_dbfs > QUIETEST_DBFS and self._since_near >= APART_FRAMES:
            step_db = max(FAR_RISE * (talk_dbfs - self._dbfs), -FAR_FALL_DB)
            self._dbfs = self._dbfs + step_db if self._amount else talk_dbfs
            self._amount += weight
        self._goes_on = self._amount >= (FAR_TALK_ENDS if self._goes_on else FAR_TALK_BEGINS)
