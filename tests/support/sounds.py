"""Test audio: speech from the real Piper voices, and tones that show which reply is playing."""

import atexit
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

from gateway.audio.sound import Audio, amplitude
from gateway.bench.voices import deterministic_copy
from gateway.speech.models import CALLER_VOICE, DEFAULT_VOICE
from gateway.speech.piper import Piper

RATE = 8000
FRAME = 160

_voice_copies = TemporaryDirectory()
atexit.register(_voice_copies.cleanup)


@cache
def repeatable_voice(name):
    """The file of a voice that gives the same audio in every run, which Piper's own do not."""
    return deterministic_copy(name, "en", _voice_copies.name)


@cache
def _voice(name):
    return Piper(repeatable_voice(name))


@cache
def caller_says(text, dbfs=-22):
    audio = _voice(CALLER_VOICE)(text, "en", 1, RATE)
    return Audio(audio.samples * np.float32(amplitude(dbfs + 20)), RATE, audio.words)


@cache
def bot_says(text):
    return _voice(DEFAULT_VOICE["en"])(text, "en", 1, RATE)


def tone(hz, seconds, dbfs=-20):
    wave = np.sin(2 * np.pi * hz * np.arange(round(seconds * RATE)) / RATE)
    return Audio((wave * amplitude(dbfs + 3.01)).astype(np.float32), RATE)


def tone_times(samples, hz):
    """The start of each frame that holds this tone."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    spectra = np.abs(np.fft.rfft(frames)) / FRAME
    return np.flatnonzero((spectra.argmax(axis=1) == round(hz / 50)) & (spectra.max(axis=1) > 0.01)) * 0.02


def tone_seconds(samples, hz):
    return len(tone_times(samples, hz)) * 0.02


def noise_burst(seconds, dbfs=-18):
    """Something like a cough or a door: sudden, loud, and dying away."""
    count = round(seconds * RATE)
    noise = np.convolve(np.random.default_rng(0).normal(size=count), np.ones(4) / 2, "same")
    return Audio((noise * np.exp(-3 * np.arange(count) / count) * amplitude(dbfs + 6)).astype(np.float32), RATE)
