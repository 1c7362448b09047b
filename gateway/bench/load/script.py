"""What the bot and the callers say, encoded before the first call so that a packet costs the tester little."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from gateway.audio.g711 import PCMU
from gateway.audio.g722 import G722Encoder
from gateway.audio.sound import FRAME_S, TELEPHONE_RATE, WIDEBAND_RATE, Audio, Samples, amplitude, dbfs, frame_size
from gateway.bench.voices import voices
from gateway.speech.models import DEFAULT_VOICE

REPLY = "Your parcel left our warehouse early on Monday morning, and will normally arrive within one more working day."
UTTERANCE = "Wait a moment, I really wanted to ask about another delivery altogether."
REPLY_S = 4
UTTERANCE_S = 2.4
LEVEL_DBFS = -20
SOUNDING_DBFS = -32
BACKGROUND_FRAMES = 250
G722_SETTLING_FRAMES = 10

PAYLOAD_BYTES = frame_size(TELEPHONE_RATE)  # in PCMU and in G.722, and also the step of their RTP timestamps


class EncodedFrame(NamedTuple):
    payload: bytes
    samples: Samples  # for a line that adds an echo


class CallerAudio(NamedTuple):
    """All that is sent on one kind of line: the background in a loop, and the utterance over the same noise."""

    codec: str
    background: list[EncodedFrame]
    utterance: list[EncodedFrame]


@dataclass(frozen=True)
class Script:
    """One PCMU payload for each packet."""

    reply: list[bytes]
    utterance: list[bytes]
    _encoded: dict[tuple[str, int | None], CallerAudio] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    async def spoken(cls) -> Self:
        async with voices("en") as speak:
            reply, utterance = await speak(REPLY, DEFAULT_VOICE["en"], 1), await speak(UTTERANCE, None, 1)
        return cls(without_pauses(reply, REPLY_S), without_pauses(utterance, UTTERANCE_S))

    def caller_audio(self, codec: str = "PCMU", noise_dbfs: int | None = None) -> CallerAudio:
        """Lines of one kind share it."""
        if (codec, noise_dbfs) not in self._encoded:
            self._encoded[codec, noise_dbfs] = _encode(PCMU.decode(b"".join(self.utterance)), codec, noise_dbfs)
        return self._encoded[codec, noise_dbfs]


def without_pauses(audio: Audio, seconds: float) -> list[bytes]:
    """Then the first packet is the onset, and a silent one is a stop."""
    samples = audio.samples * np.float32(amplitude(LEVEL_DBFS - dbfs(audio.samples)))
    frames = samples[: len(samples) // PAYLOAD_BYTES * PAYLOAD_BYTES].reshape(-1, PAYLOAD_BYTES)
    sounding = [PCMU.encode(frame) for frame in frames if dbfs(frame) > SOUNDING_DBFS]
    return [sounding[number % len(sounding)] for number in range(round(seconds / FRAME_S))]


def new_encoder(codec: str) -> Callable[[Samples], bytes]:
    return G722Encoder().encode if codec == "G722" else PCMU.encode


def _encode(speech: Samples, codec: str, noise_dbfs: int | None) -> CallerAudio:
    # The noise is narrowband in G.722 too, so that it keeps its level in a gateway that listens at 8 kHz.
    noise = np.random.default_rng(0).standard_normal(BACKGROUND_FRAMES * PAYLOAD_BYTES, np.float32)
    noise *= 0 if noise_dbfs is None else amplitude(noise_dbfs)
    # G.722 adapts to the signal. Each piece begins and ends adapted to the background, or its joins would be bursts.
    rate, settling = (WIDEBAND_RATE, G722_SETTLING_FRAMES) if codec == "G722" else (TELEPHONE_RATE, 0)
    speech = np.pad(speech, (0, settling * PAYLOAD_BYTES))
    whole = np.concatenate([noise, noise, speech + np.resize(noise, len(speech))])
    encode = new_encoder(codec)
    rows = Audio(whole, TELEPHONE_RATE).at_rate(rate).samples.reshape(-1, frame_size(rate))
    frames = [EncodedFrame(encode(row), row) for row in rows]
    return CallerAudio(codec, frames[BACKGROUND_FRAMES : 2 * BACKGROUND_FRAMES], frames[2 * BACKGROUND_FRAMES :])
