"""What kind of answer the bot is waiting for."""

from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True)
class Expect:
    """It decides how long the caller may pause, and never what they may say. `Expect()` is an open question."""

    kind: Literal["anything", "yes_no", "choice", "digits", "number", "text"] = "anything"
    options: tuple[str, ...] = ()
    at_least: int = 0  # digits
    at_most: int | None = None

    @classmethod
    def yes_no(cls) -> Self:
        return cls("yes_no")

    @classmethod
    def choice(cls, *options: str) -> Self:
        """Each option as a caller would say it."""
        if not options or not all(isinstance(option, str) for option in options):
            raise ValueError('Expect.choice takes one string for each option, as in Expect.choice("tea", "coffee")')
        return cls("choice", options)

    @classmethod
    def digits(cls, count: int | None = None, *, at_least: int = 0, at_most: int | None = None) -> Self:
        """Spoken or pressed: exactly `count` of them, or a number within the limits."""
        if count is not None:
            at_least = at_most = count
        if at_most is not None and at_most < max(at_least, 1):
            raise ValueError(f"Expect.digits cannot wait for at least {max(at_least, 1)} and at most {at_most} digits")
        return cls("digits", (), at_least, at_most)

    @classmethod
    def number(cls) -> Self:
        """A quantity."""
        return cls("number")

    @classmethod
    def text(cls) -> Self:
        """A name, an address or a description."""
        return cls("text")
