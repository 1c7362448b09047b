"""JSON and audio in base64, of which one message may hold far more than can be decoded between two ticks."""

from collections.abc import Iterator

PIECE = 256 << 10  # characters: 25 s of mu-law
MOST_VALUES = 20_000  # in one message. Millions of them would take a JSON parser seconds, and long strings do not


def count_values(json: str | bytes | bytearray) -> int:
    """At most so many, by the signs that come before one. Those within strings count too, and base64 has none."""
    return sum(map((json.encode() if isinstance(json, str) else json).count, b",[{"))


def has_too_many_values(json: str | bytes | bytearray) -> bool:
    return len(json) > MOST_VALUES and count_values(json) > MOST_VALUES


def base64_pieces(text: str) -> Iterator[str]:
    """At least one. They have no white space, and each can be decoded alone."""
    at, rest = 0, ""
    while len(text) - at > PIECE:
        piece = rest + "".join(text[at : (at := at + PIECE)].split())
        whole = len(piece) - len(piece) % 4
        yield piece[:whole]
        rest = piece[whole:]
    yield rest + "".join(text[at:].split())
