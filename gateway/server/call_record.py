"""From an ended call to its record, which `gateway.records` keeps."""

from typing import Any

from gateway import __version__
from gateway.call.call import Call
from gateway.call.transcript import plain, transcript
from gateway.records.recorder import recorder_of

RECORD_VERSION = 1


def describe(call: Call, outcome: str, media: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    events = list(call.timeline)
    ended = next(event for event in reversed(events) if event.name == "ended")
    recorder, outbound = recorder_of(call), call.info.direction == "outbound"
    return {
        "version": RECORD_VERSION,
        "gateway_version": __version__,
        "call_id": call.info.id,
        "bot": call.info.bot,
        "settings_hash": call.bot.fingerprint,
        "caller": call.info.caller,
        "dialled": call.info.dialled,
        "direction": call.info.direction,
        **({"parameters": dict(call.info.parameters), "answered_by": call.info.answered_by} if outbound else {}),
        "started_at": round(call.started_at, 3),
        "duration_s": ended.at,
        "outcome": outcome,
        "media": media,
        **({"recording": recorder.name} if recorder else {}),
        **plain(result),
        "transcript": transcript(call.timeline.spoken),
        **({"transcript_left_out": count} if (count := call.timeline.spoken_left_out) else {}),
        "timeline": [{"at": event.at, "event": event.name, **event.details} for event in events],
        "events_left_out": call.timeline.left_out,
    }


def summarize(record: dict[str, Any]) -> dict[str, Any]:
    """What a webhook gets."""
    return {key: value for key, value in record.items() if key not in ("media", "timeline", "events_left_out")}
