"""Keeps callers' text from running as a formula in the spreadsheet that opens a CSV file."""

import re

# Also after a delimiter within the cell, as a spreadsheet in another locale splits the line there.
_FORMULA = re.compile(r"""(?:^|(?<=[,;\t\r\n]))(?= *+"*+[=+\-@＝＋－＠])|^(?=[\t\r\n])""")


def as_text(cell: str) -> str:
    return _FORMULA.sub("'", cell)
