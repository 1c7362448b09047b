"""One caller's audio, both ways. No I/O: packets and the time go in, payloads come out. Times are Unix seconds."""

import math
from array import array
from collections import deque
from collections.abc import Sequence

import numpy as np

from gateway.audio.g711 import PCMU
from gateway.audio.g722 import G722Decoder
from gateway.audio.sound import FRAME_S, Samples, amplitude
from gateway.bench.load.script import PAYLOAD_BYTES, REPLY_S, CallerAudio, EncodedFrame, new_encoder
from gateway.media.rtp import distance

TURN_GAP_S = 0.5
SPEAK_FIRST_AFTER_S = 2 * REPLY_S  # to a bot that waits to be spoken to
CUT_IN_AT_S = 1
SOUNDING_S = 0.15  # longer than packets lie unread
STOP_WITHIN_S = 1
STOPPED_S = 2
ECHO_TICKS = 6
ECHO_GAIN = np.float32(amplitude(-15))

_FAINT_CODES = bytes(np.flatnonzero(np.abs(PCMU.levels) < amplitude(-48)).tolist())

Received = tuple[int, bytes, float]  # a packet's timestamp, payload and arrival


class LoadCaller:
    """Talks when the bot has finished or, as a probe, into each of its replies."""

    def __init__(self, audio: CallerAudio, *, probe: bool = False, echo: bool = False, first_frame: int = 0) -> None:
        """`first_frame` is where in its loop the background begins."""
        self.probe, self.echo, self.codec = probe, echo, audio.codec
        self.arrivals, self.audible = array("d"), array("d")
        self.cut_ins: list[float] = []
        self._audio = audio
        self._decoder = G722Decoder() if audio.codec == "G722" else None
        self._encode = new_encoder(audio.codec) if echo else None
        self._saying: deque[EncodedFrame] = deque()
        self._spoke_at: float | None = None
        self._reply_began = self._heard_at = -math.inf
        self._tick = first_frame
        self._echoes: dict[int, Samples] = {}  # by the tick at which they return
        self._anchor: tuple[int, int] | None = None

    @property
    def talking(self) -> bool:
        return bool(self._saying)

    def hear(self, packets: Sequence[Received]) -> None:
        """Levels are judged on mu-law bytes. G.722 is converted for that, all the packets in one step."""
        mu_law = b"".join([payload for _, payload, _ in packets])
        wideband = self._decoder.decode(mu_law) if self._decoder else None
        if wideband is not None:
            mu_law = PCMU.encode(wideband[::2])
        end = 0
        for timestamp, payload, arrival in packets:
            start, end = end, end + len(payload)
            self.arrivals.append(arrival)
            if not _is_audible(mu_law[start:end]):
                continue
            self.audible.append(arrival)
            if arrival - self._heard_at > TURN_GAP_S:
                self._reply_began = arrival
            self._heard_at = arrival
            if self.echo and len(payload) == PAYLOAD_BYTES:
                self._queue_echo(timestamp, PCMU.decode(payload) if wideband is None else wideband[2 * start : 2 * end])

    def speak(self, now: float) -> bytes:
        """The next 20 ms."""
        self._tick += 1
        if not self._saying and self._has_cue(now):
            self._saying.extend(self._audio.utterance)
            self._spoke_at = now
        background = self._audio.background
        payload, samples = self._saying.popleft() if self._saying else background[self._tick % len(background)]
        if not self._encode:
            return payload
        if (echo := self._echoes.pop(self._tick, None)) is not None:
            return self._encode(samples + echo)
        return self._encode(samples) if self.codec == "G722" else payload  # that encoder must see every frame

    def stop_time(self, onset: float) -> float | None:
        """From a cut-in to the end of the bot's last sound. None if it talked on, or only paused."""
        ends = [onset, *(at + FRAME_S for at in self.audible if onset < at < onset + STOP_WITHIN_S + STOPPED_S)]
        for end, following in zip(ends, [*ends[1:], math.inf], strict=True):
            if following - FRAME_S - end >= STOPPED_S and end - onset <= STOP_WITHIN_S:
                return end - onset
        return None

    def _queue_echo(self, timestamp: int, samples: Samples) -> None:
        """By sample count: the delay of a real echo does not jitter."""
        first_timestamp, first_tick = self._anchor = self._anchor or (timestamp, self._tick)
        due = first_tick + distance(first_timestamp, timestamp, 32) // PAYLOAD_BYTES + ECHO_TICKS
        if self._tick < due < self._tick + 100:
            self._echoes[due] = samples * ECHO_GAIN

    def _has_cue(self, now: float) -> bool:
        if self._spoke_at is None:  # the call has just begun
            self._spoke_at = min(now, self.arrivals[0]) if self.arrivals else now
        quiet_s = now - self._heard_at
        if self._reply_began < self._spoke_at:
            return min(quiet_s, now - self._spoke_at) > SPEAK_FIRST_AFTER_S
        if self.probe and quiet_s < SOUNDING_S and now - self._reply_began >= CUT_IN_AT_S:
            self.cut_ins.append(now - FRAME_S)  # a packet is sent after it has been spoken
            return True
        return quiet_s > TURN_GAP_S


def _is_audible(mu_law: bytes) -> bool:
    """Judges the second half, or a fade-out would count as a whole packet."""
    return len(mu_law[PAYLOAD_BYTES // 2 :].translate(None, _FAINT_CODES)) > PAYLOAD_BYTES // 8
