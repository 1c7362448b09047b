"""What the index keeps of a record."""

import json
import re
from collections import Counter
from typing import Any

from gateway.call.response_time import ResponseTimer
from gateway.call.stop_time import StopTimer
from gateway.records.callers import read_caller
from gateway.records.journal import Record
from gateway.records.questions import follow_questions
from gateway.records.result import result_of
from gateway.timeline import Event

Row = dict[str, Any]

ERRORS = ("backend_failed", "backend_replaced", "transfer_failed", "query_failed", "words_failed", "bad_message")
# Chinese has no spaces, so each character is indexed as a word. The tokenizer takes this for a gap.
WORD_GAP = "\u200b"

_HAN = re.compile("[\u3400-\u9fff]")
_HEADING = ("call_id", "bot", "caller", "dialled", "direction", "outcome", "recording")
_LATEST = 2**35  # Unix seconds; a later time has no date


def row_of(record: Record) -> Row | None:
    """A record that has been edited out of shape is still found by its heading."""
    if not 0 <= record["started_at"] < _LATEST:
        return None
    try:
        return _row(record)
    except (AttributeError, KeyError, TypeError, ValueError):
        return _row(
            {key: storable(record[key]) for key in _HEADING if key in record} | {"started_at": record["started_at"]}
        )


def storable(value: object) -> str:
    """A peer can send half of a surrogate pair, which SQLite does not take."""
    return str(value).encode(errors="replace").decode()


def as_words(text: str) -> str:
    return _HAN.sub(rf"{WORD_GAP}\g<0>{WORD_GAP}", storable(text))


def _row(record: Record) -> Row:
    events, caller = record.get("timeline") or (), read_caller(storable(record.get("caller") or ""))
    result, question = result_of(record)
    counts = Counter(event["event"] for event in events)
    row: Row = {key: None if record.get(key) is None else storable(record[key]) for key in _HEADING}
    row |= {
        "started_at": float(record["started_at"]),
        "duration_s": float(record.get("duration_s", 0)),
        "caller_plain": caller.plain,
        "caller_national": caller.national,
        "result": result,
        "question": question and storable(question.name),
        "wording": question and storable(question.wording),
        "interruptions": counts["interrupted"],
        "false_alarms": counts["false_alarm"],
        "cut_offs": sum(event["event"] == "transcript" and bool(event.get("continues")) for event in events),
        "echoes": counts["echo_found"],
        "errors": sum(counts[name] for name in ERRORS),
        "misses": json.dumps([list(map(storable, miss.question)) for miss in follow_questions(events).misses]),
        "unsettled": any(map(_may_change, record.get("actions") or ())),
    }
    for kind, times in _times_ms(record).items():
        row |= {f"{kind}_ms": json.dumps(times), f"slowest_{kind}_ms": max(times, default=None)}
    for speaker in ("caller", "bot"):
        said = (str(line["text"]) for line in record.get("transcript") or () if line["speaker"] == speaker)
        row[f"{speaker}_said"] = as_words("\n".join(said))
    return row


def _times_ms(record: Record) -> dict[str, list[int]]:
    """Older records have no `responses`, but their timelines tell."""
    responses, stops, stops_ms = ResponseTimer(), StopTimer(), []
    for event in (Event(each["at"], each["event"], each) for each in record.get("timeline") or ()):
        responses.read(event)
        if (stop_s := stops.read(event)) is not None:
            stops_ms.append(round(stop_s * 1000))
    return {"response": [each["total_ms"] for each in record.get("responses", responses.responses)], "stop": stops_ms}


def _may_change(action: Record) -> bool:
    """A record does not say whether an action was still open, but the ledger does."""
    return bool(action.get("open", action.get("flag") or action.get("status") not in ("succeeded", "cancelled")))
