"""What the gateway itself says, rendered before any call so that it cannot fail."""

from dataclasses import dataclass

from gateway.audio.sound import Audio


@dataclass(frozen=True)
class Prompts:
    greeting: Audio | None
    apology: Audio
    hand_over: Audio | None = None  # before a failed backend's call goes to a person
    voicemail: Audio | None = None
