"""Who has the floor. No I/O: the caller's frames and the time go in, the bot's frames come out."""

import re
from collections.abc import Callable
from functools import partial

from gateway.audio.sound import Samples, silent_frame
from gateway.backends.base import KEYS, Backend
from gateway.bargein.adaptive import AdaptivePolicy
from gateway.bargein.classic import ClassicPolicy, VoicingDetector
from gateway.bargein.completion import expectation_after
from gateway.bargein.detector import SpeechDetector
from gateway.bargein.expectation import Expect
from gateway.bargein.policy import Action, Decision, Detector, Policy, Sound
from gateway.bargein.torn import TornTurns
from gateway.bargein.turns import MAX_TALK, Turn
from gateway.call.caller_audio import CallerAudioGate
from gateway.call.ending import CallEnding
from gateway.call.keypad import Keypad
from gateway.call.prompts import Prompts
from gateway.call.replies import ReplyQueue, heard_of
from gateway.call.watchdog import Watchdog
from gateway.config.schema import BargeIn, Bot
from gateway.dsp.analyzer import Features
from gateway.errors import GatewayError
from gateway.timeline import LONGEST_TEXT, Timeline

ANSWERABLE_SPEECH_S = 0.3  # a backend may ignore less
SPEAKING_UP_S = 15  # the longest that a caller who never pauses goes unheard, so that the bot can answer
BETWEEN_REPLIES_S = 0.5


class Conversation:
    def __init__(
        self,
        bot: Bot,
        prompts: Prompts,
        backend: Backend,
        rate: int,
        timeline: Timeline,
        ask_words: Callable[[Turn], None] | None = None,
    ) -> None:
        """`ask_words` starts recognising a turn that is still open, and has `recognized` called later."""
        self.rate, self.timeline = rate, timeline
        self.now = 0.0  # seconds since the answer; whoever drives it sets this at the start of each tick
        self.voice = ReplyQueue(bot, rate, backend, timeline, lambda: self.now)
        self.ending = CallEnding(bot, prompts, self.voice, timeline, lambda: self.now)
        self._bot, self._backend, self.playout = bot, backend, self.voice.playout
        self._ask_words = ask_words
        self._detector, self._policy = self._barge_in_for(bot)
        self._caller_audio = CallerAudioGate(bot, rate, backend, timeline, self._expected_answer)
        self._watchdog = Watchdog(bot.response_timeout_s)
        self._keypad = Keypad()
        self._torn_turns = TornTurns(bot.language)
        self._expected: Expect | None = None
        self._speaking_up_since: float | None = None
        self.away = False
        self.keys_to_send = ""
        if prompts.greeting:
            self.voice.prompt(
                "greeting", prompts.greeting, interruptible=not bot.greeting or bot.greeting.interruptible
            )

    def hear(self, frame: Features) -> None:
        """The caller's next frame. Most ticks have one, before `speak`."""
        if self.ending.backend_gone:
            return
        caller, policy = self._caller_audio, self._policy
        sound = self._detector.judge(frame)
        if self._speaking_up_since is not None and self._is_speaking_up(self._speaking_up_since):
            sound = Sound(silent_frame(len(sound.samples)), -100, False)
        caller.hear(sound, self.now)
        if decision := policy.hear(sound, self.playout.current, self.now):
            self._act(decision)
        undecided = policy.awaits_verdict
        bot_has_floor = policy.screens_caller and (undecided or bool(self.playout.replies))
        if not bot_has_floor:
            caller.accept()
        caller.pass_on(screened=bot_has_floor or sound.echo_possible)
        if not undecided and (ended := caller.end_turn_if_over(self.voice.began_at)):
            self._turn_ended(ended)
        caller.report(suspected=undecided)

    def speak(self) -> Samples:
        """The bot's frame of this tick. It also looks at the time limits."""
        if not self.ending.backend_gone:
            if self._keypad.keys:
                self._take_keys()
            self._watch_backend()
        self.voice.expire()
        if self.ending.planned:
            self.ending.tick(caller_sounding=self._caller_audio.sounding)
        if (reply := self.playout.current) and reply.position < reply.length:
            self._watchdog.reset()
        return self.playout.read(self.now, reply is not None and reply.announced and self._policy.caller_is_talking)

    @property
    def turn(self) -> Turn | None:
        return self._caller_audio.turn

    def retune(self, settings: BargeIn) -> None:
        self._detector.retune(settings)
        self._policy.retune(settings)

    def caller_away(self, away: bool) -> None:
        """On hold, or being transferred: the bot waits, and does not listen to the music."""
        if away != self.away:
            self.away = away
            self.playout.suspend(away)
            self._backend.caller_away(away)

    def key_pressed(self, key: str) -> None:
        if self.ending.backend_gone or self.away:
            return
        reply = self.playout.current
        if reply and reply.interruptible and self._bot.barge_in.mode != "off":
            self._policy.drop_suspicion()
            self._act(Decision(Action.INTERRUPT, "key", self.now, reply))
        self._keypad.press(key, self.now)
        self._backend.key_pressed(key)

    def recognized(self, text: str | None, confidence: float) -> None:
        """The answer to the latest `ask_words`; None if there is none to be had."""
        if not self.ending.backend_gone:
            self._act(self._policy.recognized(text, confidence, self.now))

    def overheard(self, text: str, confidence: float) -> None:
        """A streaming recogniser's interim words of the open turn."""
        if not self.ending.backend_gone:
            self._act(self._policy.overheard(text, confidence))

    def transcript(self, text: str, turn: Turn | None = None) -> bool:
        whole, text = text, text[:LONGEST_TEXT]  # a bot may send megabytes, and judging takes the clock's time
        if turn := turn or self._caller_audio.turn_awaiting_transcript(self.now):
            turn.transcribed = True
        onset, latest = turn.began_at if turn else None, self.voice.latest
        objection = self._policy.is_no_turn(text, onset, latest, self.now) if text and latest else None
        if turn:
            words = "" if objection else text
            turn.earlier = self._torn_turns.first_half(words, pause_s=turn.pause_s, bot_spoke_s=turn.bot_spoke_s)
        event, continues = "transcript_ignored" if objection else "transcript", bool(turn and turn.earlier)
        self.timeline.add(event, reason=objection, text=whole, continues=continues or None)
        self._watchdog.speech_heard(False)
        if text and not objection:
            self._watchdog.owe()
            if reply := self.playout.current:
                self._act(self._policy.read(text, onset, reply, self.now))
        if objection != "echo" and not self._caller_audio.is_talking_since(turn):  # else it is not the interruption's
            self.voice.boundary("transcript")
        return objection is None

    def expect(self, answer: Expect | None) -> None:
        self._expected = answer

    def owe_answer(self, owed: bool) -> None:
        self._watchdog.reset()
        if owed:
            self._watchdog.owe()

    def hang_up(self) -> None:
        self.ending.hang_up()

    def transfer(self, to: str) -> None:
        self.ending.transfer(to, partial(self._backend.transfer_ended, to))

    def press(self, keys: str) -> None:
        if not re.fullmatch(KEYS, keys):
            raise GatewayError("keys to press are up to 64 of 0-9, *, # and A-D")
        self.keys_to_send += keys

    def release(self) -> None:
        """After the call. Its parts refer to each other, and would hold their audio until a full garbage collection."""
        del self._caller_audio

    def _barge_in_for(self, bot: Bot) -> tuple[Detector, Policy]:
        settings = bot.barge_in
        match settings.mode:
            case "adaptive":
                has_words, ending = self._ask_words is not None, self.ending
                policy = AdaptivePolicy(bot, has_words=has_words, is_leaving=lambda: ending.planned is not None)
                return SpeechDetector(settings), policy
            case "classic":
                return VoicingDetector(settings, self.rate), ClassicPolicy(settings)
            case "off":
                return VoicingDetector(settings, self.rate), Policy()

    def _expected_answer(self) -> Expect | None:
        """In `fixed` mode the words only matter where a dialog waits for so many digits."""
        if not self._backend.answers_turns:
            return None
        if self._bot.turns.mode == "fixed":
            return self._expected if self._expected and self._expected.at_least else None
        latest = self.voice.latest
        return self._expected or expectation_after(latest.heard_text if latest else None, self._bot.language)

    def _is_speaking_up(self, since: float) -> bool:
        last_sound_at = self.voice.latest.last_played_at if self.voice.latest else since
        has_answered = since < last_sound_at < self.now - BETWEEN_REPLIES_S and not self.playout.replies
        if has_answered or self.now - since > SPEAKING_UP_S:
            self._speaking_up_since = None
        return self._speaking_up_since is not None

    def _turn_ended(self, turn: Turn) -> None:
        self.voice.turn_ended()
        if turn.ended_by == MAX_TALK and self._backend.answers_turns:
            self._speaking_up_since = self.now
        if not turn.transcribed and (turn.interrupted_bot or turn.speech_s >= ANSWERABLE_SPEECH_S):
            self._watchdog.speech_heard(True)

    def _take_keys(self) -> None:
        if (entry := self._keypad.take_entry(self.now, self._expected.at_least if self._expected else 0)) is None:
            return
        self._torn_turns.forget()

        def deliver(_: str = "") -> None:
            self._backend.keys_entered(entry.removesuffix("#"))

        self.timeline.add("keys_entered", keys=entry)
        if not (entry == "0" and self.ending.fall_back("key_0", deliver)):
            deliver()

    def _act(self, decision: Decision | None) -> None:
        if decision is None:
            return
        reply, playout, turn = decision.reply, self.playout, self._caller_audio.turn
        self.timeline.add(
            decision.action.value,
            reason=decision.reason,
            onset=decision.onset,
            **decision.evidence,
            **heard_of(reply, cut=decision.action is Action.INTERRUPT),
        )
        match decision.action:
            case Action.SUSPECT:
                self._caller_audio.focus(decision.onset, self.now)
                if self._bot.barge_in.on_speech == "duck" and reply.started_at is not None:
                    playout.duck()
                else:
                    playout.pause()
            case Action.HUSH:
                playout.pause()
            case Action.ASK_WORDS if turn and self._ask_words:
                self._ask_words(turn)
            case Action.RESUME:
                if decision.reason == "background":
                    self._detector.was_background()
                self._caller_audio.dismiss()
                playout.resume()
            case Action.KEEP:
                self._caller_audio.accept()
                playout.resume()
            case Action.INTERRUPT:
                self.voice.interrupt(reply, decision.onset)
                playout.resume()
                self.ending.call_off()  # "wait!" during the goodbye
                if turn:
                    turn.interrupted_bot = True
                self._backend.interrupted(reply)
                self._caller_audio.accept()

    def _watch_backend(self) -> None:
        reply, turn = self.playout.current, self._caller_audio.turn
        if reply and not reply.complete and not reply.remaining_s:
            self._watchdog.owe()
        if self._watchdog.has_hung(self.now, caller_busy=self.away or (turn is not None and turn.accepted)):
            cause = f"no answer for {self._bot.response_timeout_s:g} s (response_timeout_s)"
            if self._backend.hung(cause):
                self.owe_answer(True)
            else:
                self.ending.backend_failed(cause)
