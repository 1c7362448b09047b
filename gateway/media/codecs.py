"""The audio payload formats (RFC 3551), each at whichever rate the channel has."""

from typing import Protocol

from gateway.audio import g711
from gateway.audio.g722 import G722Decoder, G722Encoder
from gateway.audio.sound import Samples
from gateway.media.resample import Resampler

CLOCK_RATE = 8000  # of every format here: G.722 too, though it samples at 16 kHz (section 4.5.2)
FRAME_UNITS = CLOCK_RATE // 50  # of the timestamp, in one frame
SAMPLE_RATES = {"PCMU": 8000, "PCMA": 8000, "G722": 16000}


class Decoder(Protocol):
    def decode(self, payload: bytes) -> Samples: ...


class Encoder(Protocol):
    def encode(self, samples: Samples) -> bytes: ...


class _ResamplingDecoder:
    def __init__(self, inner: Decoder, resample: Resampler) -> None:
        self._inner, self._resample = inner, resample

    def decode(self, payload: bytes) -> Samples:
        return self._resample(self._inner.decode(payload))


class _ResamplingEncoder:
    def __init__(self, inner: Encoder, resample: Resampler) -> None:
        self._inner, self._resample = inner, resample

    def encode(self, samples: Samples) -> bytes:
        return self._inner.encode(self._resample(samples))


def decoder_for(codec: str, rate: int) -> Decoder:
    inner: Decoder = G722Decoder() if codec == "G722" else g711.CODECS[codec]
    own_rate = SAMPLE_RATES[codec]
    return inner if rate == own_rate else _ResamplingDecoder(inner, Resampler(up=rate > own_rate))


def encoder_for(codec: str, rate: int) -> Encoder:
    inner: Encoder = G722Encoder() if codec == "G722" else g711.CODECS[codec]
    own_rate = SAMPLE_RATES[codec]
    return inner if rate == own_rate else _ResamplingEncoder(inner, Resampler(up=own_rate > rate))
