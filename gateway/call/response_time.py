"""How long the caller waited for each answer, and for what. It reads the timeline."""

import math
from typing import Any

from gateway.timeline import Event


class ResponseTimer:
    """A stage counts only the time that it added to the wait, so the stages sum to the total."""

    def __init__(self) -> None:
        self.responses: list[dict[str, Any]] = []
        self._last_speech_at: float | None = None  # of a turn that is still to be answered
        self._turn_ended_at = self._transcribed_at = -math.inf
        self._reply: Event | None = None

    def read(self, event: Event) -> dict[str, Any] | None:
        """Returns the response that this event completes."""
        match event.name, event.details:
            case "turn_ended", {"last_speech_at": last_speech_at}:
                self._last_speech_at, self._turn_ended_at = last_speech_at, event.at
                return self._answered()  # a backend that takes its own turns may have been quicker than we are
            case "reply_started", details if details.get("reply") != "greeting":
                self._reply = event
                return self._answered()
            case ("held" | "transfer_started" | "transcript_ignored", _) | ("transcript", {"text": ""}):
                self._last_speech_at = None
            case "transcript", _:
                self._transcribed_at = event.at
        return None

    def _answered(self) -> dict[str, Any] | None:
        began_at, reply = self._last_speech_at, self._reply
        if began_at is None or reply is None or reply.at <= began_at:
            return None
        self._last_speech_at = None
        if (worded_at := reply.details.get("worded_at")) is not None:
            ends = {
                "turn_end": self._turn_ended_at,
                "recognition": self._transcribed_at,
                "dialog": worded_at,
                "synthesis": reply.at,
            }
        elif self._turn_ended_at <= reply.at:
            ends = {"turn_end": self._turn_ended_at, "backend": reply.at}
        else:
            ends = {"backend": reply.at}
        stages: dict[str, int] = {}
        for stage, ended_at in ends.items():
            waited_ms = round((min(max(ended_at, began_at), reply.at) - began_at) * 1000)
            stages[stage] = max(waited_ms - sum(stages.values()), 0)
        total_ms = sum(stages.values())
        self.responses.append(
            {"at": reply.at, "reply": reply.details.get("reply"), "total_ms": total_ms, "stages_ms": stages}
        )
        return self.responses[-1]
