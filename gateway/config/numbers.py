"""Telephone numbers and their patterns, in which X is any digit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations_with_replacement
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

MOST_SHAPES = 100  # of one length and one count of X; each is compared with each


def _dialable(text: str) -> str:
    if not re.fullmatch(r"[\w+*#.-]{1,64}", text, re.ASCII):
        raise ValueError('must be a number such as "+4930123456", or a pattern such as 1XX, where X is any digit')
    return text


Number = Annotated[str, BeforeValidator(lambda n: str(n) if type(n) is int else n), AfterValidator(_dialable)]


def matches(pattern: str, number: str) -> bool:
    return len(pattern) == len(number) and all(map(_covers, pattern, number))


def closest(claims: Mapping[str, Iterable[str]], number: str) -> str | None:
    """Whose pattern matches with the fewest X."""
    found = [(p.count("X"), owner) for owner, patterns in claims.items() for p in patterns if matches(p, number)]
    return min(found)[1] if found else None


def check_claims(claims: Mapping[str, Iterable[str]]) -> None:
    """Raises ValueError if `closest` could meet a tie."""
    # Only patterns of one length and one count of X can tie. Among them, a shape is where the X stand.
    rivals: dict[tuple[int, int], dict[frozenset[int], list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for owner, patterns in claims.items():
        for pattern in patterns:
            shape = frozenset(index for index, digit in enumerate(pattern) if digit == "X")
            rivals[len(pattern), len(shape)][shape].append((owner, pattern))
    for shapes in rivals.values():
        if len(shapes) > MOST_SHAPES:
            raise ValueError(f"patterns of one length place their X in more than the limit of {MOST_SHAPES} ways")
        for ours, theirs in combinations_with_replacement(shapes, 2):
            _check_pair(shapes[ours], shapes[theirs], ours | theirs)


def _check_pair(ours: list[tuple[str, str]], theirs: list[tuple[str, str]], wild: frozenset[int]) -> None:
    """Two patterns share a number if they are the same but for the digits where either has an X."""

    def outline(pattern: str) -> str:
        return "".join("X" if index in wild and _covers("X", digit) else digit for index, digit in enumerate(pattern))

    seen: dict[str, dict[str, str]] = defaultdict(dict)
    for owner, pattern in ours:
        seen[outline(pattern)][owner] = pattern
    for other, b in theirs:
        for one, a in seen[outline(b)].items():
            if one != other:
                number = "".join(y if x == "X" else x for x, y in zip(a, b, strict=True))
                raise ValueError(f"`{min(one, other)}` and `{max(one, other)}` both claim the number {number}")


def _covers(wanted: str, found: str) -> bool:
    return wanted == found or (wanted == "X" and found in "0123456789")
