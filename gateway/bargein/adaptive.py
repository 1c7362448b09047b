"""`mode: adaptive`, second half: fall silent at the first likely speech, then find out whether it was an interruption.

`detector.py` is the first half, and says which frames are likely speech.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from statistics import fmean
from typing import Any

from gateway.audio.sound import FRAME_S
from gateway.bargein.phrases import Phrases, tokens
from gateway.bargein.policy import Action, Decision, LineConditions, Policy, Sound
from gateway.config.language import primary
from gateway.config.schema import BargeIn, Bot
from gateway.dsp.echo import ECHO_TAIL_S
from gateway.media.reply import Reply

LULL_S = 0.12  # of silence, before the words so far are recognised
OVER_S = 0.3  # of silence, before a sound counts as over
LATE_WORDS_S = 0.5  # of silence: a caller who said "stop" must not be talked over for longer
WORDS_WAIT_S = 2.5
BEYOND_ACKNOWLEDGEMENT = 2  # times `trigger_ms`: "yes, all right" is over by then
HUSH = 1.25  # times `trigger_ms`: a ducked bot does not talk over a whole sentence

DOUBTFUL = 0.72  # Silero's mean over the loud frames; real speech is rarely below it
NOISY = 0.55  # and a sneeze or a bark rarely above this
GUESS = 0.4  # a recogniser's confidence
SURE = 0.6

BEFORE_QUESTION_END_S = 0.8
AFTER_QUESTION_END_S = 1.0
BY_CHARACTER = ("zh", "yue", "ja")  # there, a token is a character
ECHOED_WORDS = 3  # fewer may well be the caller's choice among those offered


@dataclass
class Suspicion:
    reply: Reply
    onset: float
    reply_s: float  # how far the reply had got at the onset
    speech_s: float
    conditions: LineConditions  # at its latest speech
    silence_s: float = 0
    level_dbfs: float = -100
    probabilities: list[float] = field(default_factory=list)
    hushed: bool = False
    asked_at: float | None = None
    asked_about_s: float = 0  # `speech_s` at that time
    words: str | None = None  # of all the speech so far

    @property
    def probability(self) -> float:
        return fmean(self.probabilities)

    @property
    def may_be_background(self) -> bool:
        return self.level_dbfs < self.conditions.clear_dbfs


class AdaptivePolicy(Policy):
    screens_caller = True

    def __init__(self, bot: Bot, *, has_words: bool, is_leaving: Callable[[], bool]) -> None:
        """`is_leaving` tells whether the bot is about to hang up or transfer."""
        settings = bot.barge_in
        self._has_words, self._is_leaving = has_words, is_leaving
        self._phrases = Phrases(bot.phrasebook, settings)
        self._echoed_tokens = ECHOED_WORDS * (2 if primary(bot.language) in BY_CHARACTER else 1)
        self.retune(settings)
        self._suspicion: Suspicion | None = None
        self._silence_s, self._talk_s = OVER_S, 0.0
        self._kept = self._has_echoed = False

    @property
    def caller_is_talking(self) -> bool:
        """Speech has just begun, and may yet turn out to be the caller's."""
        return self._silence_s < LULL_S and self._talk_s < OVER_S

    @property
    def awaits_verdict(self) -> bool:
        return self._suspicion is not None

    def hear(self, sound: Sound, reply: Reply | None, now: float) -> Decision | None:
        self._count(sound.speech)
        if conditions := sound.conditions:
            self._has_echoed = conditions.has_echoed
        if self._suspicion:
            return self._follow(self._suspicion, sound, now)
        if reply is None or not (sound.likely_caller and conditions) or self._kept:
            return None
        lag_s = sound.lag_s
        suspicion = Suspicion(reply, now - lag_s, reply.position_s - lag_s, min(lag_s, 0.1), conditions)
        suspicion.level_dbfs, suspicion.probabilities = sound.level_dbfs, [sound.probability]
        if not reply.interruptible:
            self._kept = True
            return self._decide(Action.KEEP, "not_interruptible", suspicion)
        self._suspicion = suspicion
        return self._decide(Action.SUSPECT, self._settings.on_speech, suspicion)

    def retune(self, settings: BargeIn) -> None:
        self._settings, self._enough_s = settings, settings.trigger_ms / 1000

    def drop_suspicion(self) -> None:
        self._suspicion = None

    def overheard(self, text: str, confidence: float) -> Decision | None:
        """They may only hasten an interruption: "yes" may go on as "yes, but", and "all" as "all right"."""
        if (suspicion := self._suspicion) is None or not self._has_words:
            return None
        if not self._phrases.demands_stop(text) and (confidence < SURE or self._phrases.may_acknowledge(text)):
            return None
        if self._repeats(text, suspicion.reply) or suspicion.may_be_background:
            return None
        return self._verdict(Action.INTERRUPT, "interim_words", suspicion, words=text, confidence=confidence)

    def recognized(self, text: str | None, confidence: float, now: float) -> Decision | None:
        if (suspicion := self._suspicion) is None or suspicion.asked_at is None:
            return None
        if text is None:
            return self._by_length(suspicion)
        suspicion.asked_at = None
        if not self._phrases.demands_stop(text) and self._may_be_invented(text, confidence, suspicion):
            text = ""
        if tokens(text) and not self._phrases.only_acknowledges(text):
            if self._repeats(text, suspicion.reply):
                return self._verdict(Action.RESUME, "echo", suspicion, words=text)
            return self._verdict(Action.INTERRUPT, "words", suspicion, words=text, confidence=confidence)
        if suspicion.asked_about_s == suspicion.speech_s:
            suspicion.words = text
        return self._conclude(suspicion)

    def read(self, text: str, onset: float | None, reply: Reply, now: float) -> Decision | None:
        if not self._settings.on_transcript or reply.started_at is None or onset is None:
            return None
        if onset < reply.started_at:
            return Decision(Action.DISCARD, "speech_before_reply", onset, reply, {"words": text})
        if not reply.interruptible:
            return Decision(Action.DISCARD, "not_interruptible", onset, reply, {"words": text})
        if self._phrases.only_acknowledges(text) and not _ends_question(reply, reply.position_s - (now - onset)):
            return Decision(Action.DISCARD, "acknowledgement", onset, reply, {"words": text})
        self._suspicion = None
        return Decision(Action.INTERRUPT, "transcript", onset, reply, {"words": text})

    def is_no_turn(self, text: str, onset: float | None, latest: Reply, now: float) -> str | None:
        if onset is None:
            return "no_speech" if now - latest.last_played_at < ECHO_TAIL_S + WORDS_WAIT_S else None
        return "echo" if onset - latest.last_played_at < OVER_S and self._repeats(text, latest) else None

    def _count(self, speech: bool) -> None:
        if self._silence_s >= OVER_S:
            self._talk_s, self._kept = 0.0, False
        self._silence_s = 0 if speech else self._silence_s + FRAME_S
        self._talk_s += FRAME_S

    def _follow(self, suspicion: Suspicion, sound: Sound, now: float) -> Decision | None:
        suspicion.conditions = sound.conditions or suspicion.conditions
        if sound.echo and now - sound.lag_s <= suspicion.onset + FRAME_S and suspicion.speech_s < OVER_S:
            return self._verdict(Action.RESUME, "echo", suspicion)
        if suspicion.asked_at is not None and now - suspicion.asked_at > WORDS_WAIT_S:
            return self._by_length(suspicion)
        if not sound.speech:
            suspicion.silence_s += FRAME_S
            if sound.noise:
                suspicion.probabilities.append(sound.probability)
            has_news = suspicion.asked_at is None and suspicion.asked_about_s < suspicion.speech_s
            if self._has_words and has_news and suspicion.silence_s >= LULL_S:
                suspicion.asked_at, suspicion.asked_about_s = now, suspicion.speech_s
                return self._decide(Action.ASK_WORDS, "lull", suspicion)
            if suspicion.asked_at is not None and suspicion.silence_s >= LATE_WORDS_S:
                return self._hush(suspicion, "words_late")
            return self._conclude(suspicion)
        suspicion.speech_s += FRAME_S
        suspicion.silence_s, suspicion.words = 0, None
        suspicion.level_dbfs = max(suspicion.level_dbfs, sound.level_dbfs)
        suspicion.probabilities.append(sound.probability)
        if suspicion.speech_s >= self._enough_s * (BEYOND_ACKNOWLEDGEMENT if self._has_words else 1):
            return self._verdict(Action.INTERRUPT, "sustained_speech", suspicion)
        return self._hush(suspicion, "still_talking") if now - suspicion.onset >= HUSH * self._enough_s else None

    def _hush(self, suspicion: Suspicion, reason: str) -> Decision | None:
        if self._settings.on_speech != "duck" or suspicion.hushed or suspicion.probability < DOUBTFUL:
            return None
        suspicion.hushed = True
        return self._decide(Action.HUSH, reason, suspicion)

    def _conclude(self, suspicion: Suspicion) -> Decision | None:
        """The verdict on a sound that is over, and in which no interrupting word was found."""
        if suspicion.silence_s < OVER_S or (self._has_words and suspicion.words is None):
            return None
        if not suspicion.words:
            return self._by_length(suspicion)
        if _ends_question(suspicion.reply, suspicion.reply_s):
            return self._verdict(Action.INTERRUPT, "answer", suspicion, words=suspicion.words)
        return self._false_alarm("acknowledgement", suspicion, words=suspicion.words)

    def _by_length(self, suspicion: Suspicion) -> Decision:
        if suspicion.speech_s >= self._enough_s and (suspicion.words is None or suspicion.probability >= DOUBTFUL):
            return self._verdict(Action.INTERRUPT, "unrecognised_speech", suspicion)
        if suspicion.words is None and _ends_question(suspicion.reply, suspicion.reply_s):
            return self._verdict(Action.INTERRUPT, "answer", suspicion)
        if suspicion.words is None and suspicion.reply.started_at is None and suspicion.probability >= DOUBTFUL:
            return self._verdict(Action.INTERRUPT, "before_reply", suspicion)  # there was nothing to acknowledge yet
        if suspicion.words is None and self._is_leaving():  # it may be a last "wait!"
            return self._verdict(Action.INTERRUPT, "during_goodbye", suspicion)
        return self._false_alarm("too_short" if suspicion.words is None else "no_words", suspicion)

    def _false_alarm(self, reason: str, suspicion: Suspicion, **evidence: Any) -> Decision:
        if suspicion.reply.was_over_at(suspicion.reply_s):
            return self._verdict(Action.KEEP, "reply_was_over", suspicion, **evidence)
        return self._verdict(Action.RESUME, reason, suspicion, **evidence)

    def _may_be_invented(self, text: str, confidence: float, suspicion: Suspicion) -> bool:
        """Whisper finds words in a creaking door, and says "Thank you" for a sentence that it cannot make out."""
        if suspicion.probability < DOUBTFUL and confidence < (SURE if suspicion.probability < NOISY else GUESS):
            return True
        return tokens(text) == ["thank", "you"] and suspicion.speech_s >= self._enough_s

    def _repeats(self, text: str, reply: Reply) -> bool:
        """The last line of defence, for an echo so mangled that only its words give it away."""
        said, played = tokens(text), tokens(reply.heard_text)
        if len(said) < self._echoed_tokens or not self._has_echoed or self._phrases.demands_stop(text):
            return False
        played = played[-len(said) - ECHOED_WORDS :]
        return SequenceMatcher(None, said, played).find_longest_match().size >= 0.8 * len(said)

    def _verdict(self, action: Action, reason: str, suspicion: Suspicion, **evidence: Any) -> Decision:
        self._suspicion = None
        if action is Action.INTERRUPT and suspicion.may_be_background:
            action, reason = Action.RESUME, "background"
        return self._decide(action, reason, suspicion, **evidence)

    def _decide(self, action: Action, reason: str, suspicion: Suspicion, **evidence: Any) -> Decision:
        measured = {
            "speech_ms": round(suspicion.speech_s * 1000),
            "level_dbfs": round(suspicion.level_dbfs, 1),
            "probability": suspicion.probability,
            "floor_dbfs": round(suspicion.conditions.floor_dbfs, 1),
            "echo_delay_ms": suspicion.conditions.echo_delay_ms,
            "echo_loss_db": suspicion.conditions.echo_loss_db,
        }
        return Decision(action, reason, suspicion.onset, suspicion.reply, evidence | measured)


def _ends_question(reply: Reply, at_s: float) -> bool:
    questions = (word for word in reply.words if word.text.rstrip("\"'”“»)」").endswith(("?", "？", "؟")))
    return any(
        min(word.start_s, word.end_s - BEFORE_QUESTION_END_S) <= at_s <= word.end_s + AFTER_QUESTION_END_S
        for word in questions
    )
