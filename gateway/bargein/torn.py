"""Notices a torn turn: one that the gateway ended in a pause, and that the caller then went on with."""

from gateway.audio.sound import is_unspaced
from gateway.bargein.completion import as_first_half, is_unfinished

LONGEST_PAUSE_S = 2.4
LONGEST_PAUSE_IN_PHRASE_S = 3.5
REACTION_S = 0.7  # whoever speaks this soon after the bot began cannot be answering it
MOST_CHARACTERS = 4000


def join_halves(first: str, second: str) -> str:
    is_joined = is_unspaced(first[-1:] + second[:1])
    return f"{first}{'' if is_joined else ' '}{second}".strip()


class TornTurns:
    def __init__(self, language: str) -> None:
        self._language = language
        self._so_far = ""

    def first_half(self, text: str, *, pause_s: float, bot_spoke_s: float) -> str:
        """The words that these go on from, if any. Both times are those between the last words and these."""
        last = self._so_far
        as_bot_began = pause_s <= LONGEST_PAUSE_S and bot_spoke_s <= REACTION_S
        in_mid_phrase = pause_s <= LONGEST_PAUSE_IN_PHRASE_S and is_unfinished(last, self._language)
        earlier = as_first_half(last, self._language) if text and (as_bot_began or in_mid_phrase) else ""
        self._so_far = join_halves(earlier, text)[-MOST_CHARACTERS:]
        return earlier

    def forget(self) -> None:
        self._so_far = ""
