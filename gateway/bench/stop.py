"""Tells a stop from a pause and from the end of a reply, by comparing the call with one in which nobody cut in."""

from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gateway.audio.sound import Audio, Samples
from gateway.bench.line import Talkspurt, talkspurts

SHORTEST_STOP_S = 0.3
BEYOND_PAUSE_S = 0.1  # a stop is this much longer than the prompt's longest pause
END_S = 0.25  # a silence this close to the prompt's end is its end
PAUSE_S = 0.07  # shorter gaps lie inside words
CLEAR_S = 0.35  # of unbroken speech after the cue, so that a quick stop does not fall into a pause
MOST_MOVED_S = 0.5

REWIND_S, SKIP_S = 1.2, 0.5  # where a reply may pick up, around the place where it was cut
COMPARED_S = 1.6  # long enough to get past the opening words, which many replies share
SHORTEST_COMPARED_S = 0.15
HOP_S, WINDOW_S = 0.005, 0.032
ALIKE = 0.85


class Heard(NamedTuple):
    """The bot's side of a call."""

    audio: Audio
    audible: list[float]  # the arrivals of its audible packets

    def cut(self, start: float, end: float) -> Samples:
        return self.audio.samples[max(round(start * self.audio.rate), 0) : round(end * self.audio.rate)]

    def between(self, start: float, end: float) -> Self:
        """On a time axis that begins at `start`."""
        audible = [at - start for at in self.audible if start <= at < end]
        return type(self)(Audio(self.cut(start, end), self.audio.rate), audible)


@dataclass(frozen=True)
class Reaction:
    stopped_at: float | None = None
    resumed: bool | None = None  # None without a stop, and if the bot does not say the same on every call
    next_at: float | None = None  # when it was heard again, after the stop or else after the prompt


class Prompt:
    """A prompt as it sounds from beginning to end."""

    def __init__(self, heard: Heard) -> None:
        self._heard = heard
        self._speech = talkspurts(heard.audible, PAUSE_S)
        self.seconds = self._speech[-1][1]
        longest_pause = max((after[0] - before[1] for before, after in pairwise(self._speech)), default=0)
        self.stop_s = max(SHORTEST_STOP_S, longest_pause + BEYOND_PAUSE_S)

    def clear_moment(self, wanted_s: float) -> float:
        """The nearest one at which a stop can be timed: nobody can hear a bot stop while it pauses."""
        moments = (min(max(wanted_s, start), end - CLEAR_S) for start, end in self._speech if end - start >= CLEAR_S)
        nearest = min(moments, key=lambda moment: abs(moment - wanted_s), default=wanted_s)
        return nearest if abs(nearest - wanted_s) <= MOST_MOVED_S else wanted_s

    def reaction(self, heard: Heard, since: float, until: float) -> Reaction:
        """`heard` begins with the prompt. Only a silence that begins between `since` and `until` is a stop.

        A final stop goes before a pause from which the prompt went on.
        """
        talk = talkspurts(heard.audible, self.stop_s)
        repeats = self._place(heard, talk[0], 0) is not None
        paused: Reaction | None = None
        delay = 0.0  # by which pauses have put the prompt off
        for (_, end), following in zip_longest(talk, talk[1:]):
            next_at = following[0] if following else None
            if end - delay >= self.seconds - END_S or end > until:
                return paused or Reaction(next_at=next_at)
            place = self._place(heard, following, end - delay) if following else None
            if place is None and end >= since:
                return Reaction(end, False if repeats or not following else None, next_at)
            if end >= since:
                paused = paused or Reaction(end, True, next_at)
            if following:
                delay = following[0] - (end - delay if place is None else place)
        return paused or Reaction()

    def _place(self, heard: Heard, talkspurt: Talkspurt, near_s: float) -> float | None:
        """Where in the prompt this talkspurt begins, if it is a part of it."""
        length = min(talkspurt[1] - talkspurt[0], COMPARED_S, self.seconds - near_s) - WINDOW_S
        earliest = max(near_s - REWIND_S, 0)
        # The piece starts a little late, so that it is found even at the very beginning.
        piece = heard.cut(talkspurt[0] + WINDOW_S, talkspurt[0] + length)
        region = self._heard.cut(earliest, near_s + SKIP_S + length)
        if not SHORTEST_COMPARED_S * heard.audio.rate <= len(piece) <= len(region):
            return None
        wanted, known = _spectrogram(piece, heard.audio.rate), _spectrogram(region, self._heard.audio.rate)
        scores = _likeness(wanted, known)
        return earliest + int(scores.argmax()) * HOP_S - WINDOW_S if scores.max() >= ALIKE else None


def _spectrogram(samples: Samples, rate: int) -> Samples:
    """Unlike the waveform, it survives another codec on the way."""
    size = round(WINDOW_S * rate)
    windows = sliding_window_view(samples, size)[:: round(HOP_S * rate)] * np.hanning(size)
    return np.sqrt(np.abs(np.fft.rfft(windows))).astype(np.float32)


def _likeness(wanted: Samples, known: Samples) -> Samples:
    """The correlation of `wanted` with each run of as many of `known`'s rows."""
    wanted = wanted - wanted.mean()
    runs = sliding_window_view(known, wanted.shape)[:, 0]
    sums, squares = (sliding_window_view(each.sum(axis=1), len(wanted)).sum(axis=1) for each in (known, known**2))
    spread = np.maximum(squares - sums**2 / wanted.size, 0) * np.square(wanted).sum()
    return np.asarray(np.einsum("rtf,tf->r", runs, wanted) / (np.sqrt(spread) + 1e-9))
