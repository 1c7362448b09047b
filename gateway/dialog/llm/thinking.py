"""Keeps the reasoning that some models write into their reply from being spoken. No I/O."""

import re

_BLOCKS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning")},
    "[THINK]": "[/THINK]",  # Mistral
    "<|channel>": "<channel|>",  # Gemma
}
_TAGS = (*_BLOCKS, *_BLOCKS.values())
_ANY_TAG = re.compile(f"({'|'.join(map(re.escape, _TAGS))})")
_LONGEST_TAG = max(map(len, _TAGS))


class ThinkingFilter:
    def __init__(self, *, begins_inside: bool = False) -> None:
        """`begins_inside` is for a model whose chat template writes the opening tag, so that the reply lacks it."""
        self.began_inside = False  # a block has ended that never began
        self._closing_tag: str | None = None  # of the open block
        self._partial_tag = ""
        self._held: list[str] | None = [] if begins_inside else None  # it is speech after all, if no tag follows

    def feed(self, text: str) -> str:
        text = self._partial_tag + text
        tails = range(max(len(text) - _LONGEST_TAG, 0), len(text))
        cut = next((at for at in tails if _is_partial_tag(text[at:])), len(text))
        self._partial_tag = text[cut:]
        return "".join(map(self._spoken, _ANY_TAG.split(text[:cut])))

    def finish(self) -> str:
        rest, self._partial_tag = self._spoken(self._partial_tag), ""
        held, self._held = self._held or [], None
        return "".join(held) + rest

    def _spoken(self, part: str) -> str:
        if self._closing_tag:
            self._closing_tag = None if part == self._closing_tag else self._closing_tag
        elif part in _TAGS:
            self._closing_tag, self._held = _BLOCKS.get(part), None
            self.began_inside |= part not in _BLOCKS
        elif self._held is None:
            return part
        else:
            self._held.append(part)
        return ""


def _is_partial_tag(text: str) -> bool:
    return text[0] in "<[" and any(tag.startswith(text) and tag != text for tag in _TAGS)
