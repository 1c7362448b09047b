import re
from pathlib import Path

import pytest

from gateway.config import ConfigError, load
from gateway.link import WebClient
from gateway.speech.hosted import Deepgram
from tests.hosted.vendor import KEY


@pytest.fixture
def configure(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "DEEPGRAM_API_KEY", "ELEVENLABS_API_KEY"):
        monkeypatch.setenv(name, KEY)

    def read(text):
        (path := tmp_path / "gateway.yaml").write_text(text, encoding="utf-8")
        return load(path)

    return read


def test_the_manuals_example_loads_and_shows_no_key(configure):
    page = (Path(__file__).parents[2] / "docs" / "hosted.md").read_text(encoding="utf-8")
    config = configure(re.search(r"```yaml\n(.*?)```", page, flags=re.S)[1])
    assert [bot.asr.type for bot in config.bots.values()] == ["deepgram", "openai", "deepgram"]
    assert KEY not in f"{config.model_dump_json()} {config!r}"


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("asr: deepgram", "needs `api_key`"),
        ("tts: {type: openai, api_key: ''}", "needs `api_key`"),
        ("tts: {type: openai, api_key: k, headers: {Authorization: k}}", "only one of"),
        ("tts: {type: openai, api_key: k, format: mp3}", "pcm"),
        ("tts: {type: openai, api_key: k, extra_body: {input: x}}", "cannot set `input`"),
        ('tts: {type: openai, api_key: "k\\x01"}', "api_key"),
        ("tts: {type: elevenlabs, voice: v}", "needs `api_key`"),
        ("tts: {type: elevenlabs, api_key: k, voice: v, headers: {XI-API-KEY: k}}", "only one of"),
        ("tts: {type: elevenlabs, api_key: k, voice: Warm Narrator}", "the voice's ID"),
        ("tts: {type: elevenlabs, api_key: k, voice: v, extra_body: {voice_settings: 1}}", "must be a section"),
        ("tts: {type: cartesia, api_key: k}", "voice"),
        ("tts: {type: cartesia, api_key: k, voice: v, speed: 2}", "1.5"),
        ("asr: {type: openai, base_url: localhost:8000}", "http://"),
        ("asr: {type: openai, base_url: 'http://[local]/v1'}", "http://"),
        ("asr: {type: deepgram, api_key: k, model: flux-general-en, endpointing_ms: 500}", "does not apply"),
        ("asr: {type: deepgram, api_key: k, model: flux-general-en, eager_eot_threshold: 0.8}", "must not be above"),
        ("asr: {type: deepgram, api_key: k, eot_threshold: 0.8}", "need a Flux model"),
        ("asr: {type: deepgram, api_key: k, parameters: {encoding: opus}}", "cannot set `encoding`"),
        ("asr: {type: deepgram, api_key: k, parameters: [keyterm]}", "must be a section"),
    ],
)
def test_a_mistake_is_named(configure, line, problem):
    with pytest.raises(ConfigError, match=problem):
        configure(f"bots:\n  a:\n    {line}\n")


@pytest.mark.parametrize("written", ["wss://stt.example", "https://stt.example/v1/", "wss://stt.example/v1/listen"])
def test_deepgrams_address_may_be_written_in_several_ways(configure, written):
    asr = (
        f"{{type: deepgram, base_url: '{written}', parameters: {{keyterm: [A b, 5], punctuate: null, numerals: true}}}}"
    )
    url = Deepgram(configure(f"bots: {{a: {{asr: {asr}}}}}").bots["a"].asr, "en", WebClient()).url(8000)
    assert url.startswith("https://stt.example/v1/listen?")
    assert "interim_results=true&keyterm=A+b&keyterm=5&numerals=true&encoding" in url


@pytest.mark.parametrize(
    ("tag", "code"), [("fr-CA", "fr-CA"), ("fr-BE", "fr"), ("nb-NO", "no"), ("zh-Hant-TW", "zh-TW")]
)
def test_deepgram_gets_a_region_only_where_it_has_one(configure, tag, code):
    bot = configure(f"bots: {{a: {{language: {tag}, asr: {{type: deepgram, api_key: k}}}}}}").bots["a"]
    assert f"&language={code}&" in Deepgram(bot.asr, bot.language, WebClient()).url(8000)
