"""Audio that comes in pieces, at another rate. Pieces that are converted one by one click at their seams."""

import soxr

from gateway.audio.sound import Audio, Samples, silence


class StreamResampler:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._stream: soxr.ResampleStream | None = None

    def feed(self, audio: Audio) -> Samples:
        """Holds a little back, until `flush`."""
        if audio.rate == self._rate:
            return audio.samples
        self._stream = self._stream or soxr.ResampleStream(audio.rate, self._rate, 1)
        converted: Samples = self._stream.resample_chunk(audio.samples)
        return converted

    def flush(self) -> Samples:
        stream, self._stream = self._stream, None
        rest: Samples = stream.resample_chunk(silence(0), last=True) if stream else silence(0)
        return rest
