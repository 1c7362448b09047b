"""Telephone numbers and their patterns, in which X is any digit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations_with_replacement
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

MOST_SHAPES = 100  # of one length and one count of X; each is compared with each

Shape = frozenset[int]  # where a pattern's X stand
ClaimIndex = dict[int, dict[Shape, dict[str, str]]]  # owners by length, shape and pattern


def _dialable(text: str) -> str:
    if not re.fullmatch(r"[\w+*#.-]{1,64}", text, re.ASCII):
        raise ValueError('must be a number such as "+4930123456", or a pattern such as 1XX, where X is any digit')
    return text


Number = Annotated[str, BeforeValidator(lambda n: str(n) if type(n) is int else n), AfterValidator(_dialable)]


def index_claims(claims: Mapping[str, Iterable[str]]) -> ClaimIndex:
    index: ClaimIndex = {}
    for owner, patterns in claims.items():
        for pattern in patterns:
            index.setdefault(len(pattern), {}).setdefault(_shape(pattern), {})[pattern] = owner
    return index


def closest(index: ClaimIndex, number: str) -> str | None:
    """Whose pattern matches with the fewest X. It takes one look-up for each shape, however many numbers there are."""
    found = []
    for shape, owners in index.get(len(number), {}).items():
        if owner := owners.get(_outline(number, shape)):
            found.append((len(shape), owner))
    return min(found)[1] if found else None


def check_claims(claims: Mapping[str, Iterable[str]]) -> None:
    """Raises ValueError if `closest` could meet a tie."""
    # Only patterns of one length and one count of X can tie.
    rivals: dict[tuple[int, int], dict[Shape, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    for owner, patterns in claims.items():
        for pattern in patterns:
            shape = _shape(pattern)
            rivals[len(pattern), len(shape)][shape].append((owner, pattern))
    for shapes in rivals.values():
        if len(shapes) > MOST_SHAPES:
            raise ValueError(f"patterns of one length place their X in more than the limit of {MOST_SHAPES} ways")
        for ours, theirs in combinations_with_replacement(shapes, 2):
            _check_pair(shapes[ours], shapes[theirs], ours | theirs)


def _check_pair(ours: list[tuple[str, str]], theirs: list[tuple[str, str]], wild: Shape) -> None:
    """Two patterns share a number if they are the same but for the digits where either has an X."""
    seen: dict[str, dict[str, str]] = defaultdict(dict)
    for owner, pattern in ours:
        seen[_outline(pattern, wild)][owner] = pattern
    for other, b in theirs:
        for one, a in seen[_outline(b, wild)].items():
            if one != other:
                number = "".join(y if x == "X" else x for x, y in zip(a, b, strict=True))
                raise ValueError(f"`{min(one, other)}` and `{max(one, other)}` both claim the number {number}")


def _shape(pattern: str) -> Shape:
    return frozenset(index for index, digit in enumerate(pattern) if digit == "X")


def _outline(number: str, wild: Shape) -> str:
    return "".join("X" if index in wild and digit in "0123456789" else digit for index, digit in enumerate(number))
