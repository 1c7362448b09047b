"""`asr.vocabulary`, from the settings to what Deepgram is sent. The other engines have tests of their own."""

from urllib.parse import parse_qs, urlsplit

import pytest
from structlog.testing import capture_logs

from gateway.config import ConfigError, load
from gateway.link import WebClient
from gateway.speech.engines import recognizer_for
from gateway.speech.wording import respells

FLOW = """
    backend:
      dialog:
        type: flow
        tasks:
          order:
            say: {done: Thanks.}
            fields:
              plan: {type: choice, options: {magenta_max: null, dsl: [Fritzbox, Okafor, "100"]}}
              when: {type: part_of_day, options: [morning]}
"""


@pytest.fixture
def bot(tmp_path):
    def bot(asr, more=""):
        (tmp_path / "bot.yaml").write_text(f"bots:\n  a:\n    asr: {asr}\n{more}", encoding="utf-8")
        return load(tmp_path / "bot.yaml").bots["a"]

    return bot


def deepgram_query(bot, settings):
    engine = recognizer_for(bot(f"{{type: deepgram, api_key: k, {settings}}}"), None, WebClient())
    return parse_qs(urlsplit(engine.url(8000)).query)


def test_a_flow_adds_its_choices_after_the_bots_own_terms(bot):
    assert bot("{vocabulary: Okafor}", FLOW).vocabulary == ("Okafor", "magenta max", "Fritzbox")
    assert bot("{vocabulary: Okafor, flow_options: false}", FLOW).vocabulary == ("Okafor",)


def test_terms_are_taken_as_people_type_them(bot):
    asr = '{type: parakeet, vocabulary: ["  Dr.\u00a0 Mu\u0308ller ", Dr. Müller, No, O2]}'
    assert bot(asr).vocabulary == ("Dr. Müller", "No", "O2")


@pytest.mark.parametrize(
    ("asr", "problem"),
    [
        ('{vocabulary: "Okafor, Nguyen"}', "has a comma"),
        ('{vocabulary: [" "]}', "must have a letter"),
        ('{vocabulary: ["<|endoftext|>"]}', "neither < nor >"),
        (f"{{vocabulary: [{'a' * 61}]}}", "60 characters at most"),
        (f"{{vocabulary: [{'a, ' * 501}]}}", "500"),
        ("{type: deepgram, api_key: k, vocabulary: a, parameters: {keyterm: b}}", "would replace `vocabulary`"),
        ("{type: openai, api_key: k, vocabulary: a, extra_body: {keywords: [b]}}", "would replace `vocabulary`"),
        ("parakeet\n    language: zh", "does not know Mandarin .* use `asr: whisper`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(bot, asr, problem):
    with pytest.raises(ConfigError, match=problem):
        bot(asr)


@pytest.mark.parametrize(
    ("model", "hints"),
    [
        ("nova-3-medical", {"keyterm": ["Magenta Max", "A&O"]}),
        ("nova-2-phonecall", {"keywords": ["Magenta", "Max", "A&O"]}),
        ("whisper-large", {}),
    ],
)
def test_each_deepgram_model_gets_the_parameter_that_it_knows(bot, model, hints):
    query = deepgram_query(bot, f"model: {model}, vocabulary: [Magenta Max, A&O]")
    assert {name: value for name, value in query.items() if name.startswith("key")} == hints


def test_what_does_not_fit_an_engine_is_named_in_the_log(bot):
    terms = [f"n{number}" for number in range(103)]
    with capture_logs() as logs:
        assert deepgram_query(bot, f"vocabulary: {terms}")["keyterm"] == terms[:100]
    assert [(log["event"], log["left_out"], log["first_left_out"]) for log in logs] == [("vocabulary_cut", 3, "n100")]


@pytest.mark.parametrize(
    ("plain", "hinted", "taken"),
    [
        ("It is oak a four.", "It is Okafor.", True),
        ("我找张威", "我找张伟", True),
        ("No.", "Nguyen,", False),
        ("That was too!", "Okafor, Nguyen.", False),
        ("It is four.", "It is for.", False),
    ],
)
def test_whispers_second_look_counts_only_if_it_respells_the_first_with_a_term(plain, hinted, taken):
    assert respells(plain, hinted, ("Okafor", "Nguyen", "张伟")) is taken
