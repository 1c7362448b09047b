"""The caller's side of a call: what the backend gets to hear, as a stream and as turns."""

from collections import deque
from collections.abc import Callable

from gateway.audio.sound import FRAME_S, Samples, frame_size, silent_frame
from gateway.backends.base import Backend
from gateway.bargein.expectation import Expect
from gateway.bargein.policy import Sound
from gateway.bargein.turns import FEWEST_SPEECH_FRAMES, Turn, TurnDetector
from gateway.config.schema import Bot
from gateway.timeline import Timeline

HELD_FRAMES = 400  # longer than any verdict takes
LEAD_FRAMES = 5
LEAD_S = LEAD_FRAMES * FRAME_S
LULL_FRAMES = 10
EARLY_LULL_FRAMES = 5  # half as many recognitions again, so only where sooner words mean a sooner reply
TRAILING_FRAMES = 15  # after these, what is on the line may be the next reply's echo
TRANSCRIPT_LAG_S = 3  # the longest that a transcript is expected to trail its speech


class CallerAudioGate:
    def __init__(
        self, bot: Bot, rate: int, backend: Backend, timeline: Timeline, expected: Callable[[], Expect | None]
    ) -> None:
        self._backend, self._timeline = backend, timeline
        self._turns = TurnDetector(bot.turns, bot.language, rate, expected)
        self._lull_frames = EARLY_LULL_FRAMES if bot.starts_early else LULL_FRAMES
        self._recent: deque[Turn] = deque(maxlen=8)
        self._held: deque[tuple[float, Samples]] = deque(maxlen=HELD_FRAMES)
        self.sounding = False
        self._silence = silent_frame(frame_size(rate))
        self._latest = (0.0, self._silence)

    @property
    def turn(self) -> Turn | None:
        return self._turns.open

    def hear(self, sound: Sound, now: float) -> None:
        self._turns.hear(sound, now)
        self._latest = (now, sound.samples)

    def pass_on(self, *, screened: bool) -> None:
        """Give the backend the latest frame, or silence in its place if it is not known to be meant for the bot."""
        turn, (_, samples) = self._turns.open, self._latest
        is_speech = turn and turn.accepted and turn.speech_frames >= FEWEST_SPEECH_FRAMES
        if turn and is_speech and turn.silent_frames >= self._lull_frames:
            self._backend.turn_may_end(turn)
        if screened and not (turn and turn.accepted and turn.silent_frames <= TRAILING_FRAMES):
            self._held.append(self._latest)
            self._backend.hear(self._silence)
            return
        if self._held and turn and turn.accepted:  # it goes on after a pause, and the detector was a little late
            for _, onset in list(self._held)[-LEAD_FRAMES:]:
                self._backend.hear(onset)
        self._backend.hear(samples)
        self._held.clear()

    def accept(self) -> None:
        """The open turn is meant for the bot: catch the backend up from its onset."""
        if (turn := self._turns.open) is None or turn.accepted:
            return
        turn.accepted = True
        while self._held:
            at, samples = self._held.popleft()
            if at > turn.began_at - LEAD_S + FRAME_S / 2:
                self._backend.hear(samples)

    def focus(self, onset: float, now: float) -> None:
        """The caller began at `onset`; anything earlier in the open turn was background."""
        if self.turn and not self.turn.accepted:
            self.turn.begin_at(onset, now)

    def dismiss(self) -> None:
        if self.turn and not self.turn.accepted:
            self._turns.close()

    def withdraw(self) -> Turn | None:
        """Takes the open turn away: the backend is not to answer it."""
        turn = self._turns.close()
        self._held.clear()
        self.report(suspected=False)
        return turn

    def end_turn_if_over(self, bot_began_at: float) -> Turn | None:
        """Returns the turn if it went to the backend. `bot_began_at` is the bot's first sound since the last one."""
        reason = self._turns.open and self._turns.reason_to_end(self._turns.open)
        turn = self._turns.close(reason) if reason else None
        if turn is None or not turn.accepted:
            return None
        if self._recent:
            turn.pause_s = turn.began_at - self._recent[-1].last_speech_at
            turn.bot_spoke_s = max(turn.began_at - bot_began_at, 0)
        self._recent.append(turn)
        evidence = {"began_at": turn.began_at, "last_speech_at": turn.last_speech_at}
        self._timeline.add(
            "turn_ended", reason=reason, silence_ms=round(turn.silent_frames * FRAME_S * 1000), **evidence
        )
        self._backend.turn_ended(turn)
        return turn

    def report(self, *, suspected: bool) -> None:
        turn = self._turns.open
        sounding = suspected or (turn is not None and turn.accepted)
        if sounding != self.sounding:
            self.sounding = sounding
            self._backend.caller_sounding(sounding)

    def is_talking_since(self, turn: Turn | None) -> bool:
        """Whether the caller is in the middle of a later turn."""
        later = self.turn
        return turn is not None and later is not None and later is not turn and later.silent_frames < LULL_FRAMES

    def turn_awaiting_transcript(self, now: float) -> Turn | None:
        recent = [turn for turn in self._recent if now - turn.last_speech_at <= TRANSCRIPT_LAG_S]
        recent += [self.turn] if self.turn else []
        return next((turn for turn in recent if not turn.transcribed), recent[-1] if recent else None)
