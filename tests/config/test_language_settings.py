import re
from pathlib import Path

import pytest

from gateway.config import ConfigError
from gateway.config.document import parse
from gateway.config.phrases import FOLDER, OwnPhrases, phrasebook

SHIPPED = ["de", "en", "es", "fr", "it", "nl", "pt", "zh"]
FLOW = "{type: flow, tasks: {a: {triggers: [prix], say: {done: Voilà}}}%s}"


def bot(*lines):
    return "bots:\n  a:\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("language", SHIPPED)
def test_a_shipped_file_is_whole_valid_and_labelled(language):
    content = (FOLDER / f"{language}.yaml").read_bytes()
    OwnPhrases.model_validate(parse(content, pytest.fail))
    assert phrasebook(language).missing == ()
    assert b"model-written" in content.splitlines()[0].lower()
    assert sorted(file.stem for file in FOLDER.iterdir()) == SHIPPED


@pytest.mark.parametrize(
    ("written", "tag"),
    [("FR", "fr"), ("pt_br", "pt-BR"), ("deu", "de"), ("es-419", "es-419"), ("zh-hant-tw", "zh-Hant-TW"), ("no", "no")],
)
def test_a_tag_may_be_written_in_several_ways(configure, written, tag):
    assert configure(bot(f"language: {written}")).bots["a"].language == tag


@pytest.mark.parametrize("written", ["French", "jp", "und", "''", "fr,en", "../en", "x-klingon", "fr-" + "a" * 5000])
def test_what_is_no_tag_is_refused(errors, written):
    assert errors(bot(f"language: {written}")) == [
        "3: bots.a.language: must be a BCP 47 language tag, such as en, fr or pt-BR"
    ]


@pytest.mark.parametrize(
    ("language", "line", "problem"),
    [
        ("zu", "greeting: Sawubona", "`asr: whisper` does not know Zulu"),
        ("fr", "asr: {model: base.en}", "base.en does not know French .* only en"),
        ("ja", "asr: parakeet", "does not know Japanese .* use `asr: whisper`"),
        ("fr", "asr: {type: deepgram, api_key: k, model: flux-general-en}", "does not know French"),
        ("sv", "asr: {type: deepgram, api_key: k, model: flux-general-multi}", "does not know Swedish .* only de, en"),
        ("he", "tts: {type: elevenlabs, api_key: k, voice: v}", "eleven_flash_v2_5 does not know Hebrew"),
        ("is", "tts: {type: cartesia, api_key: k, voice: v}", "does not know Icelandic"),
        ("fr-CA", f"backend: {{dialog: {FLOW % ''}}}", r"in French \(Canada\) .* needs a language model"),
    ],
)
def test_what_cannot_work_in_the_language_is_refused(errors, language, line, problem):
    (error,) = errors(bot(f"language: {language}", line))
    assert re.search(problem, error)


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("nb", "tts: {type: cartesia, api_key: k, voice: v}"),
        ("he", "tts: {type: elevenlabs, api_key: k, voice: v, model: eleven_v3}"),
        ("zu", "backend: {type: stream, url: 'ws://127.0.0.1:1/'}"),
        ("en-GB", f"backend: {{dialog: {FLOW % ''}}}"),
        (
            "fr",
            "backend: {dialog: %s}" % (FLOW % ", understand: {type: llm, base_url: 'http://127.0.0.1:1', model: m}"),
        ),
    ],
)
def test_what_can_work_is_taken(configure, language, line):
    assert configure(bot(f"language: {language}", line)).bots["a"].language == language


def test_a_bot_overrides_single_phrases_and_whole_lists(configure):
    own = "phrases: {say: {goodbye: Salut !}, acknowledgements: [ouais]}"
    config = configure("defaults: {phrases: {say: {done: Fini.}}}\n" + bot("language: fr-CA", own))
    book = config.bots["a"].phrasebook
    assert (book.say.goodbye, book.say.done, book.say.star) == ("Salut !", "Fini.", "étoile")
    assert (book.acknowledgements, book.interruptions) == (("ouais",), phrasebook("fr").interruptions)
    assert not list(config.warnings())


def test_a_language_is_supplied_by_a_file_and_what_it_lacks_is_named(configure, tmp_path):
    english, settings = (FOLDER / "en.yaml").read_text(encoding="utf-8"), bot("language: sv", "phrases: sv.yaml")
    (tmp_path / "sv.yaml").write_text(english.replace("goodbye: Goodbye.", "goodbye: Hej då."), encoding="utf-8")
    whole = configure(settings)
    assert (whole.bots["a"].phrasebook.say.goodbye, list(whole.warnings())) == ("Hej då.", [])
    (tmp_path / "sv.yaml").write_text(re.sub(r"  still_there: .*\n", "", english), encoding="utf-8")
    lacking = configure(settings)
    assert list(lacking.warnings()) == [
        "bots.a.phrases lacks say.still_there in Swedish; the bot says such a phrase in English"
    ]
    assert lacking.bots["a"].fingerprint != whole.bots["a"].fingerprint


def test_a_voice_of_another_language_draws_a_warning(configure):
    (warning,) = configure(bot("language: fr", "tts: {voice: en_GB-cori-high}")).warnings()
    assert warning == "bots.a.tts.voice speaks English, but the bot's language is French"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (
            "say:\n  done: Klart\n  godbye: Hej",
            r"sv.yaml:3: .*say.godbye is no built-in phrase; did you mean `goodbye`",
        ),
        ("say:\n  you_said: Du sa {txt}", r"sv.yaml:2: .*must have \{text\} in braces"),
        ("say:\n  you_said: Du sa {text} {", r"must have \{text\} in braces"),
        ("flow:\n  confirm: Stämmer det?", r"must have \{values\} in braces"),
        ("say:\n  done: ' '", "must not be empty"),
        ("say:\n  you_said: {text}", "put it in quotes"),
        ("acknowledgements: ja, just det", "must be a list"),
        ("acknowledgements: [ja, '?']", "without a word"),
        ("acknowledgements: [" + "ja, " * 301 + "]", "limit of 300"),
        ("acknowledgments: [ja]", "did you mean `acknowledgements`"),
        ("version: 2", "must be at most 1"),
        ("", "sv.yaml:1: expected settings"),
        (None, "gateway.yaml:4: bots.a.phrases: .*sv.yaml cannot be read"),
    ],
)
def test_a_mistake_in_a_file_is_named(configure, tmp_path, content, problem):
    if content is not None:
        (tmp_path / "sv.yaml").write_text(content, encoding="utf-8")
    with pytest.raises(ConfigError, match=problem):
        configure(bot("language: sv", "phrases: sv.yaml"))


def test_the_manuals_examples_load(configure, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "languages.md").read_text(encoding="utf-8")
    (tmp_path / "sv.yaml").write_bytes((FOLDER / "en.yaml").read_bytes())
    for block in re.findall(r"```yaml\n(.*?)```", page, flags=re.S):
        assert not list(configure(block).warnings())
