import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from pydantic import TypeAdapter
from ruamel.yaml import YAML

from gateway.config import Bot, Config, LlmDialog, PipelineBackend, Plugin, Prompt, StreamBackend
from gateway.config.hosted import CartesiaTts, DeepgramAsr, ElevenLabsTts, OpenAiAsr, OpenAiTts
from gateway.config.hours import Hours
from gateway.config.network import Trunk
from gateway.config.phrases import OwnPhrases
from gateway.config.realtime import GeminiLive, OpenAiRealtime
from gateway.config.schema import Section

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "configuration.md").read_text(encoding="utf-8")
TOPICS = ("languages", "llm", "python", "realtime", "hosted", "speech", "records", "console", "hours")
PAGES = PAGE + "".join(path.read_text(encoding="utf-8") for path in DOCS.glob("*.md") if path.stem in TOPICS)


def fields(section, prefix=""):
    for name, field in section.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from fields(field.annotation, f"{prefix}{name}.")
        elif name in ("asr", "tts", "dialog"):  # the other types have pages of their own
            yield from fields(type(field.default), f"{prefix}{name}.")
        elif name != "backend":
            yield prefix + (field.alias or name), field


def rows(*headings):
    for part in re.split(r"^#+ ", PAGES, flags=re.M):
        if part.partition("\n")[0] in headings:
            yield from re.findall(r"^\| `(\S+)` \| (.+?) \| (.+) \|$", part, flags=re.M)


@pytest.mark.parametrize(
    ("section", "prefix", "headings"),
    [
        (
            Config,
            "",
            ["Gateway", "SIP", "SIP limits", "Media", "Worker settings", "Record settings", "Console settings"],
        ),
        (Trunk, "trunk.", ["Trunk"]),
        (Bot, "", ["Bots", "Transfer", "Barge-in"]),
        (Hours, "hours.", ["Hours settings"]),
        (OwnPhrases, "phrases.", ["Phrase settings"]),
        (Prompt, "", ["Prompts"]),
        (LlmDialog, "", ["Settings"]),
        (Plugin, "", ["Naming a class"]),
        (PipelineBackend, "backend.", ["Pipeline backend"]),
        (StreamBackend, "backend.", ["Stream backend"]),
        (OpenAiRealtime, "backend.", ["Settings of both", "OpenAI Realtime settings"]),
        (GeminiLive, "backend.", ["Settings of both", "Gemini Live settings"]),
        (OpenAiAsr, "asr.", ["Settings of every engine", "OpenAI transcription settings"]),
        (DeepgramAsr, "asr.", ["Settings of every engine", "Deepgram settings"]),
        (OpenAiTts, "tts.", ["Settings of every engine", "OpenAI speech settings"]),
        (ElevenLabsTts, "tts.", ["Settings of both voices", "ElevenLabs settings"]),
        (CartesiaTts, "tts.", ["Settings of both voices", "Cartesia settings"]),
    ],
)
def test_the_reference_has_every_key_with_its_default_and_choices(section, prefix, headings):
    documented = {key: (default, meaning) for key, default, meaning in rows(*headings)}
    schema = dict(fields(section, prefix))
    assert documented.keys() == schema.keys()
    for key, field in schema.items():
        default, meaning = documented[key]
        if field.is_required():
            assert default == "required", key
        else:
            actual = TypeAdapter(field.rebuild_annotation()).dump_python(field.default, mode="json")
            assert YAML(typ="safe").load(default.strip("`")) == actual, key
        if get_origin(field.annotation) is Literal:
            assert all(f"`{choice}`" in default + meaning for choice in get_args(field.annotation)), key


@pytest.mark.parametrize(
    ("section", "name", "key"),
    [(Bot, "asr", "asr"), (Bot, "tts", "tts"), (PipelineBackend, "dialog", "backend.dialog")],
)
def test_the_reference_names_every_type(section, name, key):
    [row] = [" ".join(row) for row in rows("Bots", "Pipeline backend") if row[0] == f"{key}.type"]
    for member in get_args(section.model_fields[name].annotation):
        assert f"`{get_args(member.model_fields['type'].annotation)[0]}`" in row


def test_the_examples_in_the_reference_load(configure):
    first, routed, second = (configure(block).bots for block in re.findall(r"```yaml\n(.*?)```", PAGE, flags=re.S))
    assert [type(bot.backend) for bot in first.values()] == [PipelineBackend, StreamBackend]
    assert routed["sales"].numbers == ("+4930123450", "1XX")
    assert (second["workshop"].barge_in.cooldown_ms, second["workshop"].greeting) == (1500, None)
