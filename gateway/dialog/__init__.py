"""All that a dialog of your own needs to import; see docs/python.md."""

from gateway.actions.interface import Action, Actions, QueryFailed, Status
from gateway.bargein.expectation import Expect
from gateway.dialog.base import Dialog, DialogCall, Handoff, Said, Utterance
from gateway.dialog.text import TextCall

__all__ = [
    "Action",
    "Actions",
    "Dialog",
    "DialogCall",
    "Expect",
    "Handoff",
    "QueryFailed",
    "Said",
    "Status",
    "TextCall",
    "Utterance",
]
