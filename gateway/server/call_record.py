"""From an ended call to its record, which `gateway.records` keeps."""

from typing import Any

from gateway import __version__
from gateway.backends.base import CallInfo
from gateway.call.call import Call
from gateway.call.transcript import plain, transcript
from gateway.config.schema import Bot
from gateway.records.journal import UNFINISHED
from gateway.records.recorder import recorder_of
from gateway.sip import CallFailed

RECORD_VERSION = 1


def describe(call: Call, outcome: str, media: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    events = list(call.timeline)
    ended = next(event for event in reversed(events) if event.name == "ended")
    recorder = recorder_of(call)
    return {
        **_heading(call.info, call.bot, call.started_at),
        "duration_s": ended.at,
        "outcome": outcome,
        **({"transfers": call.transfers} if call.transfers else {}),
        "media": media,
        **({"recording": recorder.name} if recorder else {}),
        **plain(result),
        "transcript": transcript(call.timeline.spoken),
        **({"transcript_left_out": count} if (count := call.timeline.spoken_left_out) else {}),
        "responses": call.response_timer.responses,
        "timeline": [{"at": event.at, "event": event.name, **event.details} for event in events],
        "events_left_out": call.timeline.left_out,
    }


def describe_attempt(info: CallInfo, bot: Bot, started_at: float) -> dict[str, Any]:
    """Of an outbound call of which nothing more is known. It has every key that a reader of records may count on."""
    return {
        **_heading(info, bot, started_at),
        "duration_s": 0,
        "outcome": UNFINISHED,
        "media": {},
        "dialog_outcome": None,
        "fields": {},
        "actions": [],
        "transcript": [],
        "responses": [],
        "timeline": [],
        "events_left_out": 0,
    }


def describe_failure(attempt: dict[str, Any], error: CallFailed) -> dict[str, Any]:
    outcome = "cancelled" if error.reason == "ended" else error.reason
    return attempt | {"outcome": outcome, "sip_status": error.status, "cause": str(error)}


def summarize(record: dict[str, Any]) -> dict[str, Any]:
    """What a webhook gets."""
    return {
        key: value for key, value in record.items() if key not in ("media", "responses", "timeline", "events_left_out")
    }


def _heading(info: CallInfo, bot: Bot, started_at: float) -> dict[str, Any]:
    is_outbound = info.direction == "outbound"
    return {
        "version": RECORD_VERSION,
        "gateway_version": __version__,
        "call_id": info.id,
        "bot": info.bot,
        "settings_hash": bot.fingerprint,
        "caller": info.caller,
        "dialled": info.dialled,
        "direction": info.direction,
        **({"parameters": dict(info.parameters), "answered_by": info.answered_by} if is_outbound else {}),
        "started_at": round(started_at, 3),
    }
