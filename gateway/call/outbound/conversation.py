"""A conversation that begins by listening. No I/O, like the one it extends.

    LISTENING --a person--> TALKING --the greeting is cut early--> LISTENING
    LISTENING or TALKING --a machine--> MAILBOX --the beep--> MESSAGE

Only in TALKING does the backend hear the line.
"""

from collections.abc import Callable
from enum import Enum, auto

from gateway.audio.sound import Audio, Samples
from gateway.backends.base import AnsweredBy, Backend
from gateway.bargein.policy import Action, Decision
from gateway.bargein.turns import Turn
from gateway.call.conversation import Conversation
from gateway.call.outbound.detection import MachineDetector, Verdict
from gateway.call.outbound.wording import sounds_recorded
from gateway.call.prompts import Prompts
from gateway.call.replies import heard_of
from gateway.config.schema import Bot
from gateway.dsp.analyzer import Features
from gateway.dsp.beep import Beep, BeepDetector
from gateway.timeline import LONGEST_TEXT, Timeline

MOST_REPEATS = 2
SHORTEST_INTRODUCTION = 14  # bytes of UTF-8: "Good morning." names nobody
WORDLESS_INTRODUCTION_S = 3
TITLES = ("dr.", "mr.", "mrs.", "ms.", "prof.", "st.")

WATCH_S = 25  # from the answer, in which a "person" may still prove to be a mailbox
HIGHEST_RING_TONE_HZ = 500  # a PBX may answer first, and then let it ring
AFTER_BEEP_S = 0.7  # without speech, or it was a recorder's warning or a noise in the room
BEFORE_MESSAGE_S = 0.3
NO_BEEP_S = 4  # of silence, after which a mailbox is taken to be recording
LONGEST_MAILBOX_S = 90
RESUMED_FRAMES = 15  # of speech under the message: the announcement had only paused


class Phase(Enum):
    LISTENING = auto()
    TALKING = auto()
    MAILBOX = auto()
    MESSAGE = auto()


class OutboundConversation(Conversation):
    def __init__(
        self,
        bot: Bot,
        prompts: Prompts,
        backend: Backend,
        rate: int,
        timeline: Timeline,
        ask_words: Callable[[Turn], None] | None,
        ask_opening_words: Callable[[Turn], None] | None,
        on_verdict: Callable[[AnsweredBy], None],
    ) -> None:
        """`on_verdict` comes before the backend may run, and again if the person proves to be a machine."""
        super().__init__(bot, prompts, backend, rate, timeline, ask_words)
        self._prompts, self._on_verdict, self._detects = prompts, on_verdict, bot.voicemail.detect
        self._ask_opening_words = ask_opening_words if self._detects else None
        self._answered_by: AnsweredBy | None = None
        self._beeps = BeepDetector(rate)
        self._watch_until = WATCH_S if self._detects else 0
        self._beep_at: float | None = None  # its end, if nobody has spoken since
        self._last_sound_at = 0.0
        self._repeats = self._frames_under_message = 0
        self._words_are_ours = self._began_on_beep = False
        self._listen(bot.hello_wait_s)

    def hear(self, frame: Features) -> None:
        if self._phase is Phase.TALKING:
            super().hear(frame)
            if self.now < self._watch_until:
                self._follow_line(frame.samples, self.turn is not None and not self.turn.silent_frames)
            return
        sound = self._detector.judge(frame)
        speech = self._follow_line(frame.samples, sound.speech)
        if self._phase is Phase.LISTENING:
            self._machine_detector.hear(sound.samples, speech, self.now)
        elif self._phase is Phase.MESSAGE:
            self._frames_under_message += speech

    def speak(self) -> Samples:
        if self._beep_at is not None and self._is_undecided and self.now - self._beep_at >= AFTER_BEEP_S:
            self._decide(Verdict("machine", "beep"))
        if self._phase is Phase.LISTENING:
            if (verdict := self._machine_detector.verdict(self.now)) and self._may_decide(verdict):
                self._decide(verdict, self._machine_detector.words)
        elif self._phase is Phase.MAILBOX:
            self._await_recording()
        elif self._phase is Phase.MESSAGE and self._frames_under_message >= RESUMED_FRAMES:
            self._take_message_back()
        return super().speak() if self._phase is Phase.TALKING else self.playout.read(self.now)

    def caller_away(self, away: bool) -> None:
        if away and self._phase is Phase.LISTENING:
            self._decide(Verdict("human", "hold"))
        super().caller_away(away)

    def key_pressed(self, key: str) -> None:
        if self._phase is Phase.LISTENING:
            self._decide(Verdict("human", "key"))
        if self._phase is Phase.TALKING:
            self._watch_until, self._beep_at = 0, None
            super().key_pressed(key)

    def recognized(self, text: str | None, confidence: float) -> None:
        if self._words_are_ours:
            self._machine_detector.recognized(text)
        elif self._phase is Phase.TALKING:
            super().recognized(text, confidence)

    def transcript(self, text: str, turn: Turn | None = None) -> bool:
        if self._is_undecided and sounds_recorded(text[:LONGEST_TEXT]):
            self._decide(Verdict("machine", "words"), text)
        return self._phase is Phase.TALKING and super().transcript(text, turn)

    @property
    def _is_undecided(self) -> bool:
        return self.now < self._watch_until and not self.ending.planned

    def _turn_ended(self, turn: Turn) -> None:
        """Who hears the bot out and then answers is no recording, whatever they say or beeps in their kitchen."""
        super()._turn_ended(turn)
        latest = self.voice.latest
        if latest and not latest.interrupted and turn.began_at > latest.last_played_at and self._beep_at is None:
            self._watch_until = 0

    def _act(self, decision: Decision | None) -> None:
        if decision and decision.action is Action.ASK_WORDS:
            self._words_are_ours = False
        if decision and self._cuts_introduction(decision):
            self._begin_again(decision)
        else:
            super()._act(decision)

    def _cuts_introduction(self, decision: Decision) -> bool:
        reply, greeting = decision.reply, self._prompts.greeting
        if decision.action is not Action.INTERRUPT or decision.reason in ("key", "transcript"):
            return False
        is_greeting = reply.own and reply.id == "greeting" and self._repeats < MOST_REPEATS
        return is_greeting and greeting is not None and reply.heard_s < introduction_s(greeting)

    def _begin_again(self, cut: Decision) -> None:
        """The backend learns nothing of it, and what it has queued behind the greeting stays."""
        assert self._prompts.greeting
        self.timeline.add(cut.action.value, reason=cut.reason, onset=cut.onset, **heard_of(cut.reply, cut=True))
        self._repeats += 1
        self.playout.flush(lambda reply: reply is cut.reply)
        self.voice.prompt("greeting", self._prompts.greeting)
        self.playout.replies.rotate()
        self._listen(self.now, self._caller_audio.withdraw())

    def _listen(self, speak_by: float, begun: Turn | None = None) -> None:
        def ask_words(turn: Turn) -> None:
            assert self._ask_opening_words
            self._words_are_ours = True
            self._ask_opening_words(turn)

        self._phase = Phase.LISTENING
        self._machine_detector = MachineDetector(self.rate, speak_by, self._ask_opening_words and ask_words, begun)
        self.playout.pause()

    def _follow_line(self, samples: Samples, speech: bool) -> bool:
        """Returns whether it is speech after all: voice detectors take a tone for it, and for a moment longer."""
        if (beep := self._beeps.hear(samples)) and self._is_mailbox_beep(beep):
            self.timeline.add("beep", hz=round(beep.hz), ms=round(beep.seconds * 1000))
            self._beep_at = self.now
            if self._phase is Phase.MESSAGE:
                self._take_message_back()
        if speech or self._beeps.sounding:
            self._last_sound_at = self.now
        trails_beep = self._beep_at is not None and self.now - self._beep_at < BEFORE_MESSAGE_S
        if speech := speech and not self._beeps.sounding and not trails_beep:
            self._beep_at = None
        return speech

    def _is_mailbox_beep(self, beep: Beep) -> bool:
        return self._phase in (Phase.MAILBOX, Phase.MESSAGE) or (self._is_undecided and beep.hz > HIGHEST_RING_TONE_HZ)

    def _may_decide(self, verdict: Verdict) -> bool:
        """What follows a beep will tell more."""
        return verdict.answered_by == "machine" or self._beep_at is None or not self._is_undecided

    def _decide(self, verdict: Verdict, words: str = "") -> None:
        answered_by: AnsweredBy = verdict.answered_by if self._detects else "unknown"
        is_news, self._answered_by = answered_by != self._answered_by, answered_by
        if is_news:
            self.timeline.add("answered_by", by=answered_by, reason=verdict.reason, text=words or None)
        if answered_by == "machine":
            self._reach_mailbox()
        else:
            self._phase = Phase.TALKING
        self.playout.resume()
        if is_news:
            self._on_verdict(answered_by)

    def _reach_mailbox(self) -> None:
        self._phase, self._watch_until = Phase.MAILBOX, 0
        self._policy.drop_suspicion()
        self._caller_audio.withdraw()
        self.voice.call_ended()
        self.playout.flush(lambda _: True)
        self.ending.backend_gone = True
        if self._prompts.voicemail is None:
            self.ending.leave("voicemail_reached")

    def _await_recording(self) -> None:
        if self.ending.planned or (message := self._prompts.voicemail) is None:
            return
        has_beeped = self._beep_at is not None and self.now - self._beep_at >= BEFORE_MESSAGE_S
        if (has_beeped and not self._beeps.sounding) or self.now - self._last_sound_at >= NO_BEEP_S:
            self._phase, self._frames_under_message, self._began_on_beep = Phase.MESSAGE, 0, has_beeped
            self.voice.prompt("voicemail", message, interruptible=False)
            self.ending.leave("voicemail_left")
        elif self.now >= LONGEST_MAILBOX_S:
            self.ending.leave("voicemail_reached")

    def _take_message_back(self) -> None:
        """It was not being recorded yet. A beep after it has begun on one is the end of the recording time."""
        if not self._began_on_beep and self.now < LONGEST_MAILBOX_S:
            self.voice.call_ended()
            self.playout.flush(lambda _: True)
            self.ending.call_off()
            self._phase = Phase.MAILBOX


def introduction_s(greeting: Audio) -> float:
    """Until it has said who calls: the end of its first sentence that is more than a hello."""
    size = 0
    for word in greeting.words:
        size += len(word.text.encode())
        if word.text.endswith(tuple(".!?。！？")) and word.text.lower() not in TITLES:
            if size >= SHORTEST_INTRODUCTION:
                return word.end_s
            size = 0
    return greeting.words[-1].end_s if greeting.words else min(greeting.seconds, WORDLESS_INTRODUCTION_S)
