"""Bots and calls, as the page lists them."""

from typing import Any

from gateway.call.call import Call
from gateway.config.schema import BargeIn, Bot

SLIDER_STEPS = 20
LISTED = ("call_id", "bot", "caller", "direction", "started_at", "duration_s", "outcome")


def describe_bot(name: str, bot: Bot) -> dict[str, Any]:
    settings = bot.barge_in
    steps = [settings.model_copy(update={"sensitivity": step / SLIDER_STEPS}) for step in range(SLIDER_STEPS + 1)]
    return {
        "name": name,
        "language": bot.language,
        "backend": bot.backend.type,
        "always_recorded": bot.record_audio,
        "mode": settings.mode,
        "sensitivity": settings.sensitivity,
        "sensitivity_caveat": _caveat(settings),
        "scale": [
            {"sensitivity": at.sensitivity, "floor_dbfs": round(at.trigger_dbfs, 1), "speech_ms": round(at.trigger_ms)}
            for at in steps
        ],
    }


def describe_call(call: Call) -> dict[str, Any]:
    info = call.info
    values = (info.id, info.bot, info.caller, info.direction, round(call.started_at, 3), call.timeline.clock(), None)
    return dict(zip(LISTED, values, strict=True))


def describe_record(record: dict[str, Any]) -> dict[str, Any]:
    return {key: record.get(key) for key in (*LISTED, "result", "question", "cause")}


def _caveat(settings: BargeIn) -> str | None:
    """What keeps `sensitivity` from having its full effect."""
    fixed_floor, fixed_length = settings.floor_dbfs is not None, settings.min_speech_ms is not None
    if settings.mode == "off":
        return "No effect: this bot's barge_in.mode is off."
    if fixed_floor and fixed_length:
        effect = "No effect" if settings.mode == "classic" else "It only changes how surely a sound must be speech"
        return f"{effect}: this bot sets floor_dbfs and min_speech_ms."
    if fixed_floor:
        return "It does not move the floor: this bot sets floor_dbfs."
    return "It does not change the speech needed: this bot sets min_speech_ms." if fixed_length else None
