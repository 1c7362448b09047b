"""Audio in base64, of which one message may hold far more than can be decoded between two ticks."""

from collections.abc import Iterator

PIECE = 256 << 10  # characters: 25 s of mu-law


def base64_pieces(text: str) -> Iterator[str]:
    """At least one. They have no white space, and each can be decoded alone."""
    at, rest = 0, ""
    while len(text) - at > PIECE:
        piece = rest + "".join(text[at : (at := at + PIECE)].split())
        whole = len(piece) - len(piece) % 4
        yield piece[:whole]
        rest = piece[whole:]
    yield rest + "".join(text[at:].split())
