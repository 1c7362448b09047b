"""Who has the floor. No I/O: the caller's frames and the time go in, the bot's frames come out."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from gateway.audio.sound import FRAME_S, Frame, Samples, frame_size, silent_frame
from gateway.backends.base import KEYS, Backend
from gateway.bargein.modes import listen_for
from gateway.bargein.policy import Action, Decision
from gateway.bargein.stretch import QUIET, TALK, Stretch
from gateway.bargein.turns import Turn
from gateway.call.caller_audio import CallerAudioGate
from gateway.call.ending import CallEnding
from gateway.call.keypad import Keypad
from gateway.call.prompts import Prompts
from gateway.call.replies import ReplyQueue, heard_of
from gateway.call.steps import CATCH_UP_QUIET, CATCH_UP_TALK, JUDGE, LISTEN, WEIGH
from gateway.call.watchdog import Watchdog
from gateway.config.schema import BargeIn, Bot
from gateway.errors import GatewayError
from gateway.timeline import Timeline

ANSWERABLE_SPEECH_S = 0.3  # a backend may ignore less
CHORES_S = 0.09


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
        self.now = 0.0
        self.voice = ReplyQueue(bot, rate, backend, timeline, lambda: self.now)
        self.ending = CallEnding(bot.transfer, prompts, self.voice, timeline, lambda: self.now)
        self._bot, self._backend, self.playout = bot, backend, self.voice.playout
        self._detector, self._policy = listen_for(
            bot, rate, timeline, has_words=ask_words is not None, is_leaving=lambda: self.ending.planned is not None
        )
        self._ask_words, self._played = ask_words, self._detector.played
        self._ear = CallerAudioGate(bot, rate, backend, timeline)
        self._watchdog = Watchdog(bot.response_timeout_s)
        self._keypad = Keypad()
        self.away = False
        self._stretch: Stretch | None = None
        self._passed: list[Frame] = []
        self._chores_at = 0.0
        self._silence = silent_frame(frame_size(rate))
        self.keys_to_send = ""
        if prompts.greeting:
            self.voice.prompt(
                "greeting", prompts.greeting, interruptible=not bot.greeting or bot.greeting.interruptible
            )

    def tick(self, now: float, frames: list[Frame]) -> Samples:
        """A whole tick. A `Call` takes the same steps one by one, together with all other calls."""
        for _ in self.hear(now, frames):
            pass
        return self.speak()

    def hear(self, now: float, frames: list[Frame]) -> Iterator[int]:
        """Yields the steps that the frames need. Those of a `Stretch` need none, and are caught up with in bundles."""
        self.now = now
        if self.ending.backend_gone:
            return
        for frame in frames:
            if self._lets_pass(frame, frame is frames[-1]):
                continue
            if self._passed:
                yield CATCH_UP_TALK if self._stretch is TALK else CATCH_UP_QUIET
                self._catch_up()
                if self._lets_pass(frame, frame is frames[-1]):
                    continue
            yield LISTEN
            self._detector.listen(Frame(frame.position, self._silence, received=False) if self.away else frame)
            yield WEIGH
            self._detector.weigh()
            yield JUDGE
            self._judge()

    def speak(self) -> Samples:
        now, playout = self.now, self.playout
        if now >= self._chores_at:
            self._do_chores()
        if self.ending.planned:
            self.ending.tick(caller_sounding=self._ear.sounding)
        reply = playout.replies[0] if playout.replies else None
        if reply and reply.position < reply.length:
            self._watchdog.reset()
        hold_announced = reply is not None and reply.announced and self._policy.caller_is_talking
        if (samples := playout.read(now, hold_announced)) is not self._silence:
            self._played.write(round(now * self.rate), samples)
        return samples

    @property
    def leeway(self) -> tuple[int, float]:
        """How many frames can wait for a later `hear`, and how loud they may be."""
        stretch = self._stretch
        if stretch is None or (stretch.ends_with_reply and self.playout.replies):
            return 0, 0
        return stretch.bundle - len(self._passed), stretch.loudest_dbfs

    def foresee(self) -> Samples | None:
        """After `speak`: what it would return in the next ticks, if that is worth preparing."""
        in_quiet = self._stretch is not None and self._stretch is not TALK  # then both are to end together
        most = QUIET.bundle - in_quiet * len(self._passed)
        samples = self.playout.foresee(most) if most and not self._keypad.keys else None
        if samples is not None and self.playout.replies:  # a reply that is cut overwrites the rest with its fade-out
            self._played.write_long(round((self.now + FRAME_S) * self.rate), samples)
        return samples

    def skip(self, now: float) -> None:
        """Instead of `speak`, while the playout is `as_foreseen`."""
        self.now = now
        self.playout.skip(now)

    @property
    def turn(self) -> Turn | None:
        return self._ear.turn

    def retune(self, settings: BargeIn) -> None:
        self._detector.retune(settings)
        self._policy.retune(settings)

    def caller_away(self, away: bool) -> None:
        """On hold, or being transferred: the bot waits, and does not listen to the music."""
        if away != self.away:
            if self._passed:
                self._catch_up()
            self.away, self._stretch = away, None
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
        self._chores_at = self.now
        self._must_speak()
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
        if turn := turn or self._ear.turn_awaiting_transcript(self.now):
            turn.transcribed = True
        onset, latest = turn.began_at if turn else None, self.voice.latest
        objection = self._policy.is_no_turn(text, onset, latest, self.now) if text and latest else None
        self.timeline.add("transcript_ignored" if objection else "transcript", reason=objection, text=text)
        self._watchdog.speech_heard(False)
        if text and not objection:
            self._watchdog.owe()
            if reply := self.playout.current:
                self._act(self._policy.read(text, onset, reply, self.now))
        if objection != "echo" and not self._ear.is_talking_since(turn):  # else it is not the interruption's
            self.voice.boundary("transcript")
        return objection is None

    def owe_answer(self, owed: bool) -> None:
        self._watchdog.reset()
        if owed:
            self._watchdog.owe()

    def hang_up(self) -> None:
        self.ending.hang_up()
        self._must_speak()

    def transfer(self, to: str) -> None:
        self.ending.transfer(to, partial(self._backend.transfer_ended, to))
        self._must_speak()

    def press(self, keys: str) -> None:
        if not re.fullmatch(KEYS, keys):
            raise GatewayError("keys to press are up to 64 of 0-9, *, # and A-D")
        self.keys_to_send += keys
        self._must_speak()

    def release(self) -> None:
        """After the call. Its parts refer to each other, and would hold their audio until a full garbage collection."""
        del self._ear, self._detector, self._policy, self._played, self._passed

    def _lets_pass(self, frame: Frame, is_latest: bool) -> bool:
        stretch = self._stretch
        if stretch is None or frame.level_dbfs > stretch.loudest_dbfs or len(self._passed) >= stretch.bundle:
            return False
        if is_latest and stretch.ends_with_reply and self.playout.replies:  # the others came before it
            return False
        self._passed.append(frame)
        return True

    def _judge(self) -> None:
        ear, policy, playout = self._ear, self._policy, self.playout
        sound = self._detector.judge()
        ear.hear(sound, self.now)
        if decision := policy.hear(sound, playout.current, self.now):
            self._act(decision)
        undecided = policy.awaits_verdict
        bot_has_floor = policy.screens_caller and (undecided or bool(playout.replies))
        if not bot_has_floor:
            ear.accept()
        ear.pass_on(screened=bot_has_floor or self._detector.expects_echo)
        ended = None if undecided else ear.end_turn_if_over()
        if ended and not ended.transcribed and (ended.interrupted_bot or ended.speech_s >= ANSWERABLE_SPEECH_S):
            self._watchdog.speech_heard(True)
        ear.report(suspected=undecided)
        self._stretch = None if undecided or self.away else self._detector.foresee(ear.stretch)

    def _catch_up(self) -> None:
        frames, self._passed = self._passed, []
        samples, last_at = [frame.samples for frame in frames], self.now - FRAME_S
        if self._stretch is TALK:
            speech = self._detector.catch_up_talk(frames)
            self._policy.catch_up_talk(speech)
            self._ear.catch_up_talk(samples, speech, last_at)
            self._stretch = self._detector.foresee(self._ear.stretch)
        else:
            self._detector.catch_up_quiet(frames)
            screened = bool(self.playout.replies) or self._detector.expects_echo
            self._ear.catch_up_quiet(samples, last_at, screened=screened)

    def _must_speak(self) -> None:
        """In the next tick, as a `skip` would leave something waiting."""
        self.playout.as_foreseen = False

    def _do_chores(self) -> None:
        """Time limits, none of which needs looking at on every tick."""
        self._chores_at = self.now + CHORES_S
        if not self.ending.backend_gone:
            self._take_keys()
            self._watch_backend()
        self.voice.expire()

    def _take_keys(self) -> None:
        if (entry := self._keypad.take_entry(self.now)) is None:
            return

        def deliver(_: str = "") -> None:
            self._backend.keys_entered(entry.removesuffix("#"))

        self.timeline.add("keys_entered", keys=entry)
        if not (entry == "0" and self.ending.fall_back("key_0", deliver)):
            deliver()

    def _act(self, decision: Decision | None) -> None:
        if decision is None:
            return
        reply, playout, turn = decision.reply, self.playout, self._ear.turn
        self.timeline.add(
            decision.action.value,
            reason=decision.reason,
            onset=decision.onset,
            **decision.evidence,
            **heard_of(reply, cut=decision.action is Action.INTERRUPT),
        )
        match decision.action:
            case Action.SUSPECT:
                self._ear.focus(decision.onset, self.now)
                if self._bot.barge_in.on_speech == "duck" and reply.started_at is not None:
                    playout.duck()
                else:
                    playout.pause()
            case Action.HUSH:
                playout.pause()
            case Action.ASK_WORDS if turn and self._ask_words:
                self._ask_words(turn)
            case Action.RESUME:
                self._ear.dismiss()
                playout.resume()
            case Action.KEEP:
                self._ear.accept()
                playout.resume()
            case Action.INTERRUPT:
                self.voice.interrupt(reply, decision.onset)
                playout.resume()
                self.ending.call_off()  # "wait!" during the goodbye
                if turn:
                    turn.interrupted_bot = True
                self._backend.interrupted(reply)
                self._ear.accept()

    def _watch_backend(self) -> None:
        reply, turn = self.playout.current, self._ear.turn
        if reply and not reply.complete and not reply.remaining_s:
            self._watchdog.owe()
        if self._watchdog.has_hung(self.now, caller_busy=self.away or (turn is not None and turn.accepted)):
            cause = f"no answer for {self._bot.response_timeout_s:g} s (response_timeout_s)"
            if self._backend.hung(cause):
                self.owe_answer(True)
            else:
                self.ending.backend_failed(cause)
