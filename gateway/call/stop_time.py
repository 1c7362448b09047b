"""How long the bot talked on over a caller who interrupted it. It reads the timeline."""

from gateway.audio.sound import FRAME_S
from gateway.timeline import Event


class StopTimer:
    def __init__(self) -> None:
        self._paused_at: float | None = None

    def read(self, event: Event) -> float | None:
        """Returns the seconds from the caller's onset to the bot's silence, if this event confirms a stop."""
        match event.name, event.details:
            case ("speech_suspected", {"reason": "pause"}) | ("duck_became_pause", _):
                self._paused_at = event.at
            case "false_alarm" | "speech_kept", _:
                self._paused_at = None
            case "interrupted", {"reason": reason, "onset": onset}:
                stop_s: float = (event.at if self._paused_at is None else self._paused_at) - onset
                self._paused_at = None
                # Only where the bot was audible and speech stopped it. A key or a bare transcript has no onset.
                has_onset = reason != "key" and not (reason == "transcript" and stop_s < 2 * FRAME_S)
                return max(stop_s, 0) if has_onset and event.details.get("heard_ms") else None
        return None
