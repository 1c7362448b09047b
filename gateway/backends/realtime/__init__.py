"""Speech-to-speech models. `Realtime` runs the call; a `Session` for each vendor knows only its messages."""
