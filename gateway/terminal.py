"""Text from a caller, a peer or a file must not drive the terminal that shows it."""


def printable(text: str) -> str:
    """One line, with control characters written out as in `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
