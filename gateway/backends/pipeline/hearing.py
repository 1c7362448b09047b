"""The former name of `SpeechInput`, which tests/call still imports."""

from gateway.backends.pipeline.speech_input import SpeechInput

Hearing = SpeechInput
