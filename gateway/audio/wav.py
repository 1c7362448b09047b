"""WAV files."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
import soundfile

from gateway.audio.sound import Audio, Samples, to_pcm16
from gateway.errors import GatewayError
from gateway.files import MIB, read_at_most

LARGEST_FILE = 256 * MIB
LOWEST_RATE, HIGHEST_RATE = 4000, 384_000
LONGEST_HOURS = 2
MOST_SAMPLES = 128_000_000  # of all channels; a compressed file can hold many more than its size suggests


def read_channels(path: Path) -> tuple[Samples, int]:
    """A column for each channel, and the rate. The header is judged before any audio is unpacked."""
    try:
        with soundfile.SoundFile(BytesIO(read_at_most(path, LARGEST_FILE))) as file:
            if not LOWEST_RATE <= (rate := file.samplerate) <= HIGHEST_RATE:
                raise GatewayError(f"{path} has a sample rate of {rate} Hz; it must be {LOWEST_RATE} to {HIGHEST_RATE}")
            if file.frames > LONGEST_HOURS * 3600 * rate:
                raise GatewayError(f"{path} is longer than the limit of {LONGEST_HOURS} hours")
            if file.frames * file.channels > MOST_SAMPLES:
                raise GatewayError(f"{path} holds more than the limit of {MOST_SAMPLES:,} samples")
            return file.read(file.frames, dtype="float32", always_2d=True), rate
    except OSError as error:
        raise GatewayError(f"cannot read {path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise GatewayError(f"{path} is not a readable WAV file: {error.error_string}") from error


def read_wav(path: Path) -> Audio:
    """The file's channels mixed to one, at the file's own rate."""
    frames, rate = read_channels(path)
    if not len(frames):
        raise GatewayError(f"{path} holds no audio")
    if not np.isfinite(frames).all():
        raise GatewayError(f"{path} is damaged: some samples are not numbers")
    return Audio(frames.mean(axis=1).clip(-1, 1), rate)


def write_wav(path: Path, channels: Sequence[Samples], rate: int) -> None:
    """Writes 16-bit samples; shorter channels end in silence."""
    frames = np.zeros((max(map(len, channels)), len(channels)), np.int16)
    for index, samples in enumerate(channels):
        frames[: len(samples), index] = to_pcm16(samples)
    # libsndfile calls every failure to write "System error", so Python does the writing.
    wav = BytesIO()
    soundfile.write(wav, frames, rate, format="WAV", subtype="PCM_16")
    try:
        path.write_bytes(wav.getbuffer())
    except OSError as error:
        raise GatewayError(f"cannot write {path}: {error.strerror}") from error
