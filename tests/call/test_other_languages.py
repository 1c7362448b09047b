"""Barge-in and turns in languages without rules. The detectors are real; the recogniser's words are scripted."""

import pytest

from gateway.audio import Word
from gateway.bargein.completion import completion_of, expectation_after
from gateway.bargein.phrases import Phrases, agreement
from gateway.bargein.torn import join_halves
from gateway.config import BargeIn
from gateway.config.phrases import OwnPhrases, phrasebook
from gateway.media.reply import join_words
from tests.support.sounds import caller_says, tone
from tests.support.virtual import VirtualCall


def verdict_on(words, **bot):
    call = VirtualCall(tone(400, 10), words=[words], **bot)
    call.run(1)
    call.say(caller_says("Okay."))
    call.run(2)
    return call.reasons("interrupted"), call.reasons("false_alarm")


@pytest.mark.parametrize(
    ("language", "stop", "listening"),
    [
        ("fr", "Attendez.", "D'accord."),
        ("fr-CA", "Pas d’accord !", "Oui, d’accord, très bien."),
        ("es", "Espere.", "Sí, claro."),
        ("it", "Aspetti.", "Va bene."),
        ("pt-BR", "Espera.", "Tá bom."),
        ("nl", "Wacht even.", "Ja, dat klopt."),
    ],
)
def test_a_wish_to_stop_interrupts_and_an_acknowledgement_does_not(language, stop, listening):
    assert verdict_on(stop, language=language) == (["words"], [])
    assert verdict_on(listening, language=language) == ([], ["acknowledgement"])


def test_a_language_has_only_its_own_acknowledgements_or_those_that_the_bot_supplies():
    assert verdict_on("D'accord.", language="en") == verdict_on("Precis.", language="sv") == (["words"], [])
    assert verdict_on("Precis.", language="sv", phrases={"acknowledgements": ["precis"]}) == ([], ["acknowledgement"])


def test_words_that_differ_only_in_their_vowel_signs_are_told_apart():
    phrases = Phrases(phrasebook("hi", OwnPhrases(acknowledgements=("हाँ",))), BargeIn())
    assert (phrases.only_acknowledges("हाँ।"), phrases.only_acknowledges("हो")) == (True, False)


def test_korean_keeps_its_spaces_and_japanese_has_none():
    assert (join_words([Word("네", 0, 1), Word("좋아요", 1, 2)]), join_halves("네", "좋아요")) == ("네 좋아요",) * 2
    assert (join_words([Word("はい", 0, 1), Word("そう", 1, 2)]), join_halves("はい", "そう")) == ("はいそう",) * 2


@pytest.mark.parametrize(
    ("text", "agrees"),
    [("Oui, c'est ça.", True), ("Non merci", False), ("Pas d'accord", False), ("Oui, mais mardi", None), ("", None)],
)
def test_only_a_whole_answer_is_a_yes_or_a_no(text, agrees):
    assert agreement(text, phrasebook("fr")) is agrees


@pytest.mark.parametrize(
    ("language", "question", "answer", "reason"),
    [
        ("fr", "Est-ce correct ?", "Oui.", "complete_answer"),
        ("fr", "Que puis-je faire pour vous ?", "Je voudrais un rendez-vous pour.", "unfinished_phrase"),
        ("fr", "Que puis-je faire pour vous ?", "Annulez-le.", "finished_sentence"),
        ("fr-BE", "Quel jour ?", "Alors, euh", "filler"),
        ("fr", "Quel jour ?", "Le vingt.", "may_go_on"),
        ("es", "¿Es correcto?", "Sí, gracias.", "complete_answer"),
        ("es", "¿Qué desea?", "Quiero una cita con.", "unfinished_phrase"),
        ("es", "¿Qué desea?", "Una cita para mañana.", "finished_sentence"),
        ("it", "Che cosa desidera?", "Vorrei parlare con", "unfinished_phrase"),
        ("pt", "Está correto?", "Não.", "complete_answer"),
        ("nl", "Wat wilt u?", "Doe dinsdag maar.", "finished_sentence"),
        ("nl", "Wat wilt u?", "Ik wil graag.", "unfinished_phrase"),
        ("sv", "Stämmer det?", "Ja.", "finished_sentence"),
        ("sv", "Vad gäller det?", "Jag vill boka...", "unfinished_phrase"),
        ("en-GB", "Is that right?", "Yes.", "complete_answer"),
    ],
)
def test_a_turn_ends_by_the_cues_of_its_language(language, question, answer, reason):
    assert completion_of(answer, language, expectation_after(question, language)) == reason
