"""`log.transcripts: false`: a log line keeps only what is known not to come from a conversation.

These are allow-lists, so a new detail stays out of the log until somebody names it here.
"""

import re
import traceback
from collections.abc import Iterator

from structlog.typing import EventDict, ExcInfo, WrappedLogger

ALWAYS = frozenset({"event", "level", "timestamp", "call_id", "bot", "_record", "_from_structlog"})
# In any line: a measure if it is a number, and a code if it is a name.
MEASURE = re.compile(r"at|onset|count|calls|sensitivity|probability|.*_(at|s|ms|db|dbfs|hz|pct)")
CODE = re.compile(r"reason|until|outcome")
NAME = re.compile(r"[a-z][a-z0-9_]*")
EVERYTHING = ".*"
# By event. A `cause` is here only where it cannot quote a bot, a service or a caller.
DETAILS = {
    re.compile(events): re.compile(details)
    for events, details in {
        "ready|draining|doubtful_setting|reload.*|call_refused|call_not_placed|records_.*|recording_gap": EVERYTHING,
        "speech worker .*|voice unavailable.*|webhook_.*|ledger_incomplete|attempt_not_saved": EVERYTHING,
        "sip_(refused|malformed|bad_answer)": "source|method|status",  # the message may have carried a key press
        "sip_(?!refused|malformed|bad_answer).*": EVERYTHING,
        "record_not_saved|result_not_queued|action_not_saved": "cause|will_retry",
        "action_(?!not_saved).*": "action|status|kind|verdict|request_id|held",
        "action_(answered|looked_up)": "cause",
        "query_.*": "query|status|cause",
        "understood|asked|task_done": "by|missed|task|question",
        "answered": "caller",
        "backend_connected": "url",
        "backend_replaced": "by",
        "turn_dropped|prompts_in_local_voice": "cause",
        "asking the language model again": "",
        "stale_limit_reached": "hint",
        "reply_.*|cleared|queue_full|speech_.*|false_alarm|interrupt.*|words_requested|duck_became_pause": "reply",
    }.items()
}


class _Outline(str):
    """A traceback without messages."""


def withhold(_logger: WrappedLogger, _method: str, line: EventDict) -> EventDict:
    """Names under `withheld` the details that it has removed."""
    event, ours = str(line.get("event")), line.get("_from_structlog")
    allowed = [details for events, details in DETAILS.items() if ours and events.fullmatch(event)]
    kept = {
        key: value
        for key, value in line.items()
        if _is_harmless(key, value) or (key != "exception" and any(details.fullmatch(key) for details in allowed))
    }
    if not ours:
        record = line["_record"]
        kept.update(event="message_withheld", logger=record.name, where=f"{record.filename}:{record.lineno}")
    elif not (allowed or NAME.fullmatch(event)):
        kept.update(event="message_withheld")
    if withheld := [key for key in line if key not in kept]:
        kept["withheld"] = withheld
    return kept


def traceback_without_messages(exc_info: ExcInfo) -> str:
    """Where it was raised, and its type. An exception's message may quote anything."""
    return _Outline("".join(_outline(exc_info[1], set())).rstrip())


def _outline(error: BaseException | None, seen: set[int]) -> Iterator[str]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield from _outline(error.__cause__ or error.__context__, seen)
    yield from traceback.format_tb(error.__traceback__)
    yield f"{type(error).__qualname__}\n"
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _outline(member, seen)


def _is_harmless(key: str, value: object) -> bool:
    match value:
        case _Outline():
            return True
        case int() | float() if MEASURE.fullmatch(key):
            return True
        case str() if CODE.fullmatch(key):
            return NAME.fullmatch(value) is not None
    return key in ALWAYS
