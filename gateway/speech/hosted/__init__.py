"""Speech engines behind a network API: OpenAI's or a server that copies it, Deepgram, ElevenLabs and Cartesia."""

from gateway.speech.hosted.cartesia import CartesiaSynthesizer
from gateway.speech.hosted.deepgram import Deepgram
from gateway.speech.hosted.elevenlabs import ElevenLabsSynthesizer
from gateway.speech.hosted.flux import Flux
from gateway.speech.hosted.realtime_voice import OpenAiRealtimeVoice
from gateway.speech.hosted.span import Span
from gateway.speech.hosted.stream import StreamingRecognizer
from gateway.speech.hosted.streaming_clause import StreamingClause
from gateway.speech.hosted.synthesis import OpenAiSynthesizer
from gateway.speech.hosted.synthesizer import HostedSynthesizer
from gateway.speech.hosted.transcription import OpenAiRecognizer

__all__ = [
    "CartesiaSynthesizer",
    "Deepgram",
    "ElevenLabsSynthesizer",
    "Flux",
    "HostedSynthesizer",
    "OpenAiRealtimeVoice",
    "OpenAiRecognizer",
    "OpenAiSynthesizer",
    "Span",
    "StreamingClause",
    "StreamingRecognizer",
]
