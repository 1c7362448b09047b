"""Reads the values that callers dictate: dates, names, e-mail addresses and telephone numbers.

Each module's `read` takes a transcript and gives a `Dictated`, or None if the words hold no such value. With
`asked=False` the words answer another question, so the value has to be unmistakable.
"""

from gateway.dialog.dictation import emails, names, phones
from gateway.dialog.dictation.result import Dictated

IS_VALID = {"name": names.is_valid, "email": emails.is_valid, "phone": phones.is_valid}

__all__ = ["IS_VALID", "Dictated"]
