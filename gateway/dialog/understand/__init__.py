"""Reads what a caller said by rules: `scanner` finds the tokens, and `clauses` what each clause does with them."""

from gateway.dialog.understand.clauses import Clause, understand
from gateway.dialog.understand.tokens import Act, Marker, Mention, Term, Trigger

__all__ = ["Act", "Clause", "Marker", "Mention", "Term", "Trigger", "understand"]
