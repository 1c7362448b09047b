"""The former name of `SpeechOutput`, which tests/call still imports."""

from gateway.backends.pipeline.speech_output import SpeechOutput

Speaking = SpeechOutput
