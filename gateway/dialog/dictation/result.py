"""What a reader makes of a transcript."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dictated:
    """With neither values nor a beginning, the caller gave a value that cannot be, such as February 30th."""

    values: tuple[str, ...] = ()  # several if the words leave it open
    beginning: str = ""  # the caller has yet to say the rest; it goes in front of their next words
