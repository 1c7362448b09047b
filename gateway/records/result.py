"""What a call came to, in a business's terms. docs/results.md gives the rules in the same order."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from gateway.records.journal import UNFINISHED, Record
from gateway.records.questions import Question, follow_questions, last_transfer_event

Name = Literal["done", "transferred", "abandoned", "voicemail", "unanswered", "failed"]
RESULTS: tuple[Name, ...] = get_args(Name)

_BY_OUTCOME: dict[str, Name] = {
    UNFINISHED: "failed",
    "transferred": "transferred",
    **dict.fromkeys(("voicemail_left", "voicemail_reached"), "voicemail"),
    **dict.fromkeys(("busy", "no_answer", "rejected"), "unanswered"),
}
_HUNG_UP = ("remote_bye", "bot_hung_up")
_BOT_GAVE_UP = ("not_understood", "too_many_turns")
_CALLER_FELL_SILENT = ("no_answer", "no_input")


class Result(NamedTuple):
    name: Name
    question: Question | None = None  # at which the caller or the bot gave up


def result_of(record: Record) -> Result:
    outcome, ending = record.get("outcome"), record.get("dialog_outcome")
    actions, events = record.get("actions") or (), record.get("timeline") or ()
    if outcome in _BY_OUTCOME:
        return Result(_BY_OUTCOME[outcome])
    if record.get("answered_by") == "machine":
        return Result("voicemail")
    if any(action.get("flag") for action in actions):
        return Result("failed")
    if _was_carried_out(actions, events):
        return Result("done")
    if outcome not in _HUNG_UP:
        return Result("failed")
    questions = follow_questions(events)
    question = questions.last if questions.is_open else None
    if ending in _BOT_GAVE_UP and (question or not questions.are_named):
        return Result("failed", question)
    if last_transfer_event(events) == "transfer_failed":
        return Result("failed")
    is_bots_decision = outcome == "bot_hung_up" and ending not in _CALLER_FELL_SILENT
    if question is None or (is_bots_decision and not questions.are_named):
        return Result("done")
    return Result("abandoned", question)


def with_result(record: Record) -> Record:
    name, question = result_of(record)
    return record | {"result": name, "question": question and question.name}


def _was_carried_out(actions: Sequence[Record], events: Sequence[Record]) -> bool:
    statuses = {action.get("status") for action in actions}
    # A wish that was withdrawn before it had made a record is `cancelled` too.
    sent_cancel = any(event["event"] == "action_sent" and event.get("kind") == "cancel" for event in events)
    return "succeeded" in statuses or ("cancelled" in statuses and sent_cancel)
