"""Hosted models that their vendors have shut down or will, and what to use instead.

OpenAI's dates are from its SDK 3.76, and Google's from LiteLLM 1.115. The SDK names the speech models' successor. For
the others it is our choice of a current model of the same kind.
"""

import re
from collections.abc import Iterator
from datetime import date
from urllib.parse import urlsplit

from gateway.config.section import Section

VENDORS = ("api.openai.com", "generativelanguage.googleapis.com")  # other servers borrow the names, and keep them

_RETIRED = {
    "gpt-realtime-2.1-mini": {
        "2026-05-07": "gpt-4o-mini-realtime-preview",
        "2026-07-23": "gpt-realtime-mini-2025-10-06",
        "2027-01-06": "gpt-4o-mini-tts tts-1 tts-1-hd",
        "2027-01-20": "gpt-realtime-mini",
    },
    "gpt-realtime-2.1": {
        "2025-10-10": "gpt-4o-realtime-preview-2024-10-01",
        "2026-05-07": "gpt-4o-realtime-preview",
        "2027-01-20": "gpt-realtime",
        "2027-06-01": "gpt-realtime-2",
    },
    "gpt-transcribe": {"2027-02-26": "whisper-1 gpt-4o-transcribe gpt-4o-mini-transcribe gpt-4o-transcribe-diarize"},
    "gpt-6-luna": {
        "2024-09-13": "gpt-3.5-turbo-16k gpt-3.5-turbo-0301 gpt-3.5-turbo-0613",
        "2025-10-27": "o1-mini",
        "2026-09-28": "gpt-3.5-turbo-1106",
        "2026-10-23": "gpt-4.1-nano o4-mini o3-mini gpt-3.5-turbo gpt-3.5-turbo-0125",
        "2026-12-11": "gpt-5-mini gpt-5-nano",
        "2027-01-14": "gpt-4.1-mini gpt-4o-mini",
        "2027-04-01": "gpt-5.4-nano",
    },
    "gpt-6-sol": {
        "2025-06-06": "gpt-4-32k",
        "2025-07-28": "o1-preview",
        "2026-02-17": "chatgpt-4o-latest",
        "2026-03-26": "gpt-4-0125-preview gpt-4-turbo-preview gpt-4-0314",
        "2026-07-23": "gpt-5-chat-latest gpt-5.1-chat-latest",
        "2026-08-10": "gpt-5.2-chat-latest gpt-5.3-chat-latest",
        "2026-10-23": "o1 gpt-4 gpt-4-0613 gpt-4-1106-preview gpt-4-turbo gpt-4o-2024-05-13",
        "2026-12-11": "gpt-5 o3",
        "2027-01-14": "gpt-4.1 gpt-4o",
        "2027-04-01": "gpt-5.1",
    },
    "gemini-3.8-live": {"2027-03-31": "gemini-2.5-flash-native-audio-preview-12-2025"},
}
_BY_MODEL = {
    model: (date.fromisoformat(day), successor)
    for successor, days in _RETIRED.items()
    for day, models in days.items()
    for model in models.split()
}


def retirement(model: str) -> str | None:
    """A sentence about it. A dated snapshot ends with its model, unless it is listed."""
    name = model.removeprefix("models/")
    if not (found := _BY_MODEL.get(name) or _BY_MODEL.get(re.sub(r"-\d{4}-\d\d-\d\d$", "", name))):
        return None
    day, successor = found
    return f"{name} {'was' if day <= date.today() else 'will be'} shut down on {day}; use {successor}"


def retired_models(section: Section, path: str) -> Iterator[str]:
    """A warning for each that this section, or one inside it, asks its vendor for."""
    url = getattr(section, "base_url", None)
    at_vendor = url and urlsplit(url.get_secret_value()).hostname in VENDORS
    for key, value in section:
        if isinstance(value, Section):
            yield from retired_models(value, f"{path}.{key}")
        elif at_vendor and key.endswith("model") and value and (advice := retirement(value)):
            yield f"{path}.{key}: {advice}"
