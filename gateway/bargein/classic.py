"""`mode: classic`: a run of loud, voiced frames interrupts, unless a fixed rule forbids it."""

import math

import webrtcvad

from gateway.audio.sound import FRAME_S, to_pcm16
from gateway.bargein.policy import Action, Decision, Policy, Sound
from gateway.config.schema import BargeIn
from gateway.dsp.analyzer import Features
from gateway.media.reply import Reply

FRAME_MS = round(FRAME_S * 1000)
QUIETEST_TURN_DBFS = -50  # a caller who is too soft to interrupt must still be heard when it is their turn


class VoicingDetector:
    """Loudness and WebRTC VAD. `mode: off` finds its turns with it too."""

    def __init__(self, settings: BargeIn, rate: int) -> None:
        self._vad, self._rate = webrtcvad.Vad(settings.vad_aggressiveness), rate
        self.retune(settings)

    def retune(self, settings: BargeIn) -> None:
        self._floor_dbfs = min(QUIETEST_TURN_DBFS, settings.trigger_dbfs)

    def judge(self, frame: Features) -> Sound:
        voiced = self._vad.is_speech(to_pcm16(frame.samples).tobytes(), self._rate)
        return Sound(frame.samples, frame.level_dbfs, voiced and frame.level_dbfs > self._floor_dbfs)

    def was_background(self) -> None:
        """It keeps no levels."""


class ClassicPolicy(Policy):
    def __init__(self, settings: BargeIn) -> None:
        self._settings = settings
        self._speech_ms = self._silence_ms = 0
        self._onset = 0.0
        self._last_interruption = -math.inf

    @property
    def caller_is_talking(self) -> bool:
        return self._speech_ms > 0

    def retune(self, settings: BargeIn) -> None:
        self._settings = settings

    def hear(self, sound: Sound, reply: Reply | None, now: float) -> Decision | None:
        if not (sound.speech and sound.level_dbfs > self._settings.trigger_dbfs):
            self._silence_ms += FRAME_MS
            if self._silence_ms >= self._settings.reset_ms:
                self._speech_ms = 0
            return None
        if not self._speech_ms:
            self._onset = now - FRAME_S
        self._speech_ms += FRAME_MS
        self._silence_ms = 0
        if reply is None or self._speech_ms < round(self._settings.trigger_ms):
            return None
        evidence = {"speech_ms": self._speech_ms, "level_dbfs": round(sound.level_dbfs, 1)}
        if reply.started_at is None:  # nothing has been played, so this is no echo and starts no cooldown
            return (
                Decision(Action.INTERRUPT, "superseded", self._onset, reply, evidence)
                if reply.announced and reply.interruptible
                else None
            )
        if objection := self._objection(reply) or self._too_soon(reply.started_at, now):
            self._speech_ms = 0
            return Decision(Action.DISCARD, objection, self._onset, reply, evidence)
        self._last_interruption = now
        return Decision(Action.INTERRUPT, "speech", self._onset, reply, evidence)

    def read(self, text: str, onset: float | None, reply: Reply, now: float) -> Decision | None:
        if not self._settings.on_transcript or reply.started_at is None:
            return None
        onset = now if onset is None else onset
        if objection := "speech_before_reply" if onset < reply.started_at else self._objection(reply):
            return Decision(Action.DISCARD, objection, onset, reply, {"words": text})
        self._last_interruption = now
        return Decision(Action.INTERRUPT, "transcript", onset, reply, {"words": text})

    def _objection(self, reply: Reply) -> str | None:
        if not reply.interruptible:
            return "not_interruptible"
        return "once_per_reply" if reply.interrupted and self._settings.once_per_reply else None

    def _too_soon(self, started_at: float, now: float) -> str | None:
        if round(now - started_at, 3) < self._settings.guard_ms / 1000:
            return "echo_guard"
        return "cooldown" if round(now - self._last_interruption, 3) < self._settings.cooldown_ms / 1000 else None
