"""Fits a vocabulary into the room that an engine has for it."""

from itertools import accumulate

import structlog

# The engines count tokens, and a rare name takes about one for every two bytes.
PROMPT_BYTES = 400  # Whisper reads 223 tokens
KEYTERM_BYTES = 1000  # Deepgram refuses more than 500
MOST_KEYTERMS = 100

log = structlog.get_logger()


def fitting(vocabulary: tuple[str, ...], room: int, most: int | None = None) -> tuple[str, ...]:
    """The first terms, in `room` bytes with their separators."""
    sizes = accumulate(len(term.encode()) + 2 for term in vocabulary[:most])
    count = sum(size <= room for size in sizes)
    if left_out := vocabulary[count:]:
        log.warning("vocabulary_cut", kept=count, left_out=len(left_out), first_left_out=left_out[0])
    return vocabulary[:count]


def openai_hints(model: str, vocabulary: tuple[str, ...], prompt: str | None = None) -> dict[str, object]:
    """The fields of a transcription, by request or in a realtime session."""
    if not vocabulary or "diarize" in model or model.startswith("gpt-realtime-whisper"):  # these take no hints
        return {"prompt": prompt} if prompt else {}
    if model.startswith(("gpt-transcribe", "gpt-live-transcribe")):
        return {**openai_hints(model, (), prompt), "keywords": list(vocabulary)}
    terms = fitting(vocabulary, PROMPT_BYTES) if "whisper" in model.lower() else vocabulary
    return {"prompt": f"{', '.join(terms)}. {prompt or ''}".strip()}
