"""What pressed keys mean as the answer to a question."""

import re
from datetime import date
from typing import Any

from gateway.config.flow import FlowField
from gateway.dialog.flow.agenda import CONSENT, Prompt, Run
from gateway.dialog.flow.answers import Answer, options, problem_with
from gateway.dialog.flow.commands import Acknowledge, Command, Confirm, Deny, Goodbye, Pick, Revise

_YES_NO = {"1": True, "2": False}
_OPEN_QUESTIONS = ("how_can_i_help", "menu", "what_to_change", "take_your_time")


def as_commands(keys: str, question: Prompt) -> list[Command]:
    """For a question that is about no field."""
    if question.phrase == "which_record":
        return [Pick(position=int(keys) - 1)] if re.fullmatch("[1-9]", keys) else []
    if keys not in _YES_NO or question.phrase in _OPEN_QUESTIONS:
        return []
    if question.phrase in CONSENT:
        return [Confirm() if _YES_NO[keys] else Deny()]
    if not question.begun:
        return [Acknowledge() if _YES_NO[keys] else Revise()]
    return [Confirm()] if _YES_NO[keys] else [] if question.run else [Deny(), Goodbye()]


def as_answer(keys: str, run: Run, name: str, question: Prompt, today: date) -> Answer:
    field = run.task.fields[name]
    # A 1 that comes before a yes-no question was meant for something else.
    if (value := _value(keys, field, run)) is None or (field.type == "yes_no" and not question.begun):
        return Answer()
    goes_on = field.type == "digits" and not keys.startswith(run.digits)
    if joined := goes_on and problem_with(value, field, today) is not None:  # a pause has split the entry
        value = run.digits + keys
    if problem := problem_with(value, field, today):
        too_few = field.type == "digits" and len(value) < (field.min or 0)
        return Answer(forget={name}, problem=(name, problem), digits=value if too_few else "", used=True)
    return Answer({name: value}, used=True, unsure=joined)


def _value(keys: str, field: FlowField, run: Run) -> Any:
    if field.keys:
        return next((option for option, key in field.keys.items() if key == keys), None)
    if field.type == "digits":
        return keys if keys.isdecimal() else None
    if field.type == "number":
        if re.fullmatch(r"\d+\*\d+", keys):
            return float(keys.replace("*", "."))
        return int(keys) if keys.isdecimal() else None
    if field.type == "yes_no":
        return _YES_NO.get(keys)
    choices = run.which[1] if run.which else options(field)
    return {str(position): choice for position, choice in enumerate(choices, 1)}.get(keys)
