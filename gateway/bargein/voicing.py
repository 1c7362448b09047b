"""The cheap speech test: loudness and WebRTC VAD."""

import webrtcvad

from gateway.audio.sound import Frame, to_pcm16
from gateway.bargein.echo.tape import Tape
from gateway.bargein.policy import Detector, Sound
from gateway.config.schema import BargeIn

QUIETEST_TURN_DBFS = -50  # a caller who is too soft to interrupt must still be heard when it is their turn


class VoicingDetector(Detector):
    def __init__(self, settings: BargeIn, rate: int) -> None:
        self._vad = webrtcvad.Vad(settings.vad_aggressiveness)
        self._rate, self.played = rate, Tape(0, 0)  # it looks for no echo
        self.retune(settings)

    def retune(self, settings: BargeIn) -> None:
        self._floor_dbfs = min(QUIETEST_TURN_DBFS, settings.trigger_dbfs)

    def listen(self, frame: Frame) -> None:
        self._frame = frame

    def judge(self) -> Sound:
        frame = self._frame
        level = frame.level_dbfs
        voiced = self._vad.is_speech(to_pcm16(frame.samples).tobytes(), self._rate)
        return Sound(frame.samples, level, voiced and level > self._floor_dbfs)
