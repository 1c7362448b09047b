"""Speech engines behind a network API: OpenAI's, a server that copies it, or Deepgram's."""

from gateway.speech.hosted.deepgram import Deepgram, DeepgramStream
from gateway.speech.hosted.span import Span
from gateway.speech.hosted.streaming_clause import StreamingClause
from gateway.speech.hosted.synthesis import OpenAiSynthesizer
from gateway.speech.hosted.transcription import OpenAiRecognizer

__all__ = ["Deepgram", "DeepgramStream", "OpenAiRecognizer", "OpenAiSynthesizer", "Span", "StreamingClause"]
