import re

import pytest

from gateway.config import Config
from gateway.config.retired import retirement

KEY = {"api_key": "key"}
LLM = {"type": "llm", "base_url": "https://api.openai.com/v1"}


@pytest.mark.parametrize(
    ("bot", "warning"),
    [
        (
            {"tts": {"type": "openai", "model": "tts-1"} | KEY},
            "tts.model: tts-1 .* 2027-01-06; use gpt-realtime-2.1-mini",
        ),
        ({"asr": {"type": "openai", "model": "whisper-1"} | KEY}, "asr.model: .*; use gpt-transcribe"),
        ({"backend": {"dialog": LLM | {"model": "gpt-4o-mini-2024-07-18"}}}, "backend.dialog.model: .* 2027-01-14; .*"),
        (
            {"backend": {"dialog": LLM | {"model": "gpt-4o-2024-05-13"}}},
            "backend.dialog.model: .* was .* 2026-10-23; .*",
        ),
        (
            {"fallback_backend": {"type": "openai_realtime", "transcription_model": "whisper-1"} | KEY},
            "fallback_backend.transcription_model: whisper-1 .*",
        ),
    ],
)
def test_a_retired_model_gets_a_warning_that_names_its_successor(bot, warning):
    (given,) = Config.model_validate({"bots": {"a": bot}}).warnings()
    assert re.fullmatch(f"bots.a.{warning}", given)
    assert retirement(given.split()[-1]) is None


def test_the_defaults_and_a_server_of_ones_own_get_none():
    bots = {
        "a": {
            "tts": {"type": "openai"} | KEY,
            "asr": {"type": "openai"} | KEY,
            "backend": {"type": "gemini_live"} | KEY,
        },
        "b": {"backend": {"type": "openai_realtime"} | KEY},
        "c": {"tts": {"type": "openai", "model": "tts-1", "base_url": "http://127.0.0.1:8880/v1"}},
    }
    assert not list(Config.model_validate({"bots": bots}).warnings())
