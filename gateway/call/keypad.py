"""Groups key presses into entries."""

import math

PAUSE_S = 2
PAUSE_BEFORE_MORE_S = 5
LONGEST_ENTRY = 64


class Keypad:
    def __init__(self) -> None:
        self.keys = ""
        self._last_press = -math.inf

    def press(self, key: str, now: float) -> None:
        self.keys += key
        self._last_press = now

    def take_entry(self, now: float, at_least: int) -> str | None:
        """The keys up to and with a #, or up to a pause, which is longer while there are too few."""
        if not self.keys:
            return None
        end = self.keys.find("#") + 1
        pause_s = PAUSE_S if len(self.keys) >= at_least else PAUSE_BEFORE_MORE_S
        if not end and (now - self._last_press >= pause_s or len(self.keys) >= LONGEST_ENTRY):
            end = len(self.keys)
        entry, self.keys = self.keys[:end], self.keys[end:]
        return entry or None
