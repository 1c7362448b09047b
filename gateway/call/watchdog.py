"""Notices a backend that has hung: one that leaves the caller waiting for too long."""

import math


class Watchdog:
    def __init__(self, limit_s: float | None) -> None:
        self._limit_s = limit_s or math.inf
        self._owed = self._was_owed = False
        self._heard_speech = False  # owed too, unless that proves to have had no words
        self._waited_s = self._last_check = 0.0

    def owe(self) -> None:
        self._owed = True

    def speech_heard(self, heard: bool) -> None:
        self._heard_speech = heard

    def reset(self) -> None:
        self._owed = self._was_owed = self._heard_speech = False
        self._waited_s = 0

    def has_hung(self, now: float, *, caller_busy: bool) -> bool:
        """Time in which the caller talks or is away does not count."""
        elapsed, self._last_check = now - self._last_check, now
        if not (self._owed or self._heard_speech):
            self._waited_s = 0
        elif self._was_owed and not caller_busy:  # else most of that time may have passed before the debt
            self._waited_s += elapsed
        self._was_owed = self._owed or self._heard_speech
        return self._waited_s > self._limit_s
