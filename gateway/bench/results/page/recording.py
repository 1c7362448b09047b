"""A call's audio, made small enough to put in a page."""

import os
from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
import soundfile
import soxr
from rich.console import Console
from rich.progress import track

from gateway.audio.sound import TELEPHONE_RATE, Samples
from gateway.audio.wav import read_channels
from gateway.errors import GatewayError

_COLUMN_S = 0.02
_MOST_COLUMNS = 2000
_HEIGHT = 20


@dataclass(frozen=True)
class Recording:
    seconds: float = 0
    url: str = ""
    outlines: tuple[str, ...] = ()  # an SVG path for each channel, in a box of `columns` by twice _HEIGHT
    columns: int = 0
    trouble: str = ""


def load_recordings(paths: Sequence[Path | None]) -> list[Recording]:
    console = Console(stderr=True)
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        loaded = pool.map(_load, paths)
        quiet = not console.is_terminal
        return list(track(loaded, "Packing the audio", len(paths), console=console, transient=True, disable=quiet))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C need not wait for the rest


def _load(path: Path | None) -> Recording:
    """A recording that is lost costs its call the sound, and not everyone the report."""
    if path is None:
        return Recording()
    try:
        frames, rate = read_channels(path)
    except GatewayError as error:
        trouble = str(error).replace(str(path), path.name)  # the page is passed on, and the folder is nobody's business
        return Recording(trouble=f"{trouble.rstrip('.').replace('cannot read', 'Cannot read', 1)}.")
    except ValueError:  # a name that no file can have
        return Recording(trouble=f"{path.name} is not a readable WAV file.")
    frames = soxr.resample(np.nan_to_num(frames[:, :2]), rate, TELEPHONE_RATE).clip(-1, 1)
    seconds = len(frames) / TELEPHONE_RATE
    if not (columns := min(round(seconds / _COLUMN_S), _MOST_COLUMNS)):
        return Recording(trouble=f"{path.name} holds no audio.")
    # MP3 plays in every browser, and seeks best at a constant rate. This level is 24 kbit/s: a lower
    # one has no room for the header that tells a player to skip the encoder's delay.
    mp3 = BytesIO()
    soundfile.write(mp3, frames, TELEPHONE_RATE, format="MP3", bitrate_mode="CONSTANT", compression_level=0.72)
    url = f"data:audio/mpeg;base64,{b64encode(mp3.getbuffer()).decode()}"
    return Recording(seconds, url, tuple(_outline(channel, columns) for channel in frames.T), columns)


def _outline(samples: Samples, columns: int) -> str:
    """The upper half of the waveform. The square root lifts echo and distant voices into sight."""
    peaks = np.maximum.reduceat(np.abs(samples), np.arange(columns) * len(samples) // columns)
    heights = np.round(np.sqrt(peaks) * _HEIGHT).astype(int)
    steps = np.diff(heights, prepend=0, append=0)
    edges = np.flatnonzero(steps)
    return "M0 0" + "".join(f"h{run}v{rise}" for run, rise in zip(np.diff(edges, prepend=0), steps[edges], strict=True))
