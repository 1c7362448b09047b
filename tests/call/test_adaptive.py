"""React first, then decide. The detectors are real; the recogniser's answers are scripted."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Audio, dbfs
from gateway.bargein.phrases import Phrases
from gateway.config import BargeIn
from gateway.config.phrases import phrasebook
from tests.support.sounds import RATE, bot_says, caller_says, noise_burst, tone, tone_seconds, tone_times
from tests.support.virtual import VirtualCall

STATEMENT = "Our technician comes on the day that you have chosen and brings everything that the installation needs."
QUESTION = "Shall I book the visit of our technician for Friday afternoon?"
SPEECH = "Please make it Saturday morning."
OLD, NEW = 400, 900


def cut_in(sound, at_s=1, greeting=None, then_s=3, **options):
    call = VirtualCall(greeting or tone(OLD, 10), **options)
    call.run(at_s)
    call.say(caller_says(sound) if isinstance(sound, str) else sound)
    call.run(then_s)
    return call


@pytest.mark.parametrize("at_s", [0.1, 1])
def test_the_bot_pauses_at_once_and_the_verdict_follows_with_its_evidence(at_s):
    call = cut_in(SPEECH, at_s, bot_says(STATEMENT))
    assert not call.heard[round((at_s + 0.25) * RATE) :].any()
    (verdict,) = call.events("interrupted")
    assert verdict.details["onset"] == pytest.approx(at_s, abs=0.1)
    assert verdict.details.keys() >= {"reason", "level_dbfs", "probability", "floor_dbfs", "speech_ms"}


def test_a_second_interruption_right_after_the_first_counts_too():
    call = cut_in("Stop.", words=["Stop.", "No."], then_s=1.2)
    call.line.transcript("Stop.")
    call.voice.play(tone(NEW, 10))
    call.run(0.1)
    call.say(caller_says("No."))
    call.run(1.2)
    assert call.reasons("interrupted") == ["words", "words"]


def test_a_false_alarm_resumes_from_the_start_of_the_cut_word_and_skips_nothing():
    greeting = bot_says(STATEMENT)
    word = next(word for word in greeting.words if word.text == "technician")
    call = cut_in("Okay.", word.start_s + 0.1, greeting, then_s=9, words=["Okay."])
    (verdict,) = call.events("false_alarm")
    rest = greeting.samples[round(word.start_s * RATE) :]
    resumed = call.heard[round(verdict.at * RATE) :][: len(rest)]
    assert np.array_equal(resumed[40:], rest[40:])
    assert (verdict.details["words"], call.backend.turns, call.backend.interruptions) == ("Okay.", [], [])


def test_three_fillers_do_not_add_up():
    call = VirtualCall(tone(OLD, 6), words=["Mm-hmm.", "Yeah.", "Right."])
    for filler in ("Mm-hmm.", "Yeah.", "Right."):
        call.run(2)
        call.say(caller_says(filler))
    call.run(6)
    assert len(call.events("false_alarm")) >= 2
    assert (call.events("interrupted"), len(call.events("reply_ended"))) == ([], 1)


@pytest.mark.parametrize(("before_end_s", "is_answer"), [(2.4, False), (0.3, True), (-0.05, True), (-0.4, True)])
def test_yes_is_the_answer_at_the_end_of_a_question_only(before_end_s, is_answer):
    question = bot_says(QUESTION)
    call = cut_in("Yes.", question.words[-1].end_s - before_end_s, question, words=["Yes."])
    assert len(call.backend.turns) == is_answer


def test_yes_in_the_last_word_of_a_statement_is_no_turn():
    statement = bot_says(STATEMENT)
    assert not cut_in("Yes.", statement.words[-1].start_s, statement, words=["Yes."]).backend.turns


def test_a_recorded_question_is_known_by_its_text():
    recording = Audio(bot_says(QUESTION).samples, RATE).worded(QUESTION)
    assert cut_in("Yes.", recording.seconds - 0.6, recording, words=["Yes."]).reasons("interrupted") == ["answer"]


def test_a_short_word_in_the_trailing_silence_of_audio_without_text_is_a_turn():
    call = cut_in("No.", 1.2, Audio(np.pad(tone(OLD, 1).samples, (0, RATE)), RATE))
    assert len(call.backend.turns) == 1


@pytest.mark.parametrize(("speech", "reasons"), [("No.", []), ("Blubber jabber.", ["unrecognised_speech"])])
@pytest.mark.parametrize("words", [[""], [None], []], ids=["no words", "recogniser fails", "recogniser hangs"])
def test_without_words_the_length_decides(speech, reasons, words):
    call = cut_in(speech, words=list(words), then_s=4.5, barge_in={"sensitivity": 0.45})
    assert call.reasons("interrupted") == reasons
    assert not call.voice.playout.paused


def test_noise_does_not_stop_the_bot():
    call = cut_in(noise_burst(0.5))
    assert (tone_seconds(call.heard, OLD), call.backend.turns) == (4, [])


def syllable():
    speech = caller_says("Ah, well.")
    return speech.samples[round(speech.words[0].start_s * RATE) :][: RATE // 8]


def test_a_moment_of_voice_in_a_long_noise_does_not_stop_the_bot():
    assert cut_in(Audio(syllable(), RATE)).events("speech_suspected")
    sneeze = np.concatenate((noise_burst(0.8, -12).samples, syllable()))
    assert not cut_in(Audio(sneeze, RATE)).events("speech_suspected")


def test_a_caller_who_coughs_first_still_stops_the_bot():
    call = cut_in(Audio(np.concatenate((noise_burst(0.8, -12).samples, caller_says(SPEECH).samples)), RATE))
    assert call.events("speech_suspected")[0].at < 1.8 + 0.4


@pytest.mark.parametrize(("confidence", "interruptions"), [(0.5, 0), (0.9, 1)])
def test_words_in_what_is_mostly_noise_must_be_certain(confidence, interruptions):
    call = cut_in(Audio(np.concatenate((syllable(), noise_burst(1, -12).samples)), RATE), then_s=0.9, words=[])
    call.line.recognized("You're home!", confidence)
    assert len(call.events("interrupted")) == interruptions


def test_nearby_talk_neither_stops_the_bot_nor_keeps_the_callers_turn_open():
    talk = Audio(np.tile(caller_says("We should order more paper for the office.", -44).samples, 5), RATE)
    call = cut_in(talk, 0, then_s=4)
    assert not call.events("speech_suspected")
    call.say(caller_says(SPEECH))
    call.run(3)
    (turn,) = call.backend.turns
    assert turn.began_at == pytest.approx(4, abs=0.45)
    assert turn.audio.seconds < 3


@pytest.mark.parametrize(("sensitivity", "stops"), [(0, 0), (1, 1)])
def test_a_caller_at_minus_40_dbfs(sensitivity, stops):
    call = cut_in(caller_says(SPEECH, -40), barge_in={"sensitivity": sensitivity})
    assert len(call.events("interrupted")) == stops


def test_a_soft_caller_is_heard_in_their_turn_and_can_interrupt_from_then_on():
    call, soft = VirtualCall(), caller_says(SPEECH, -45)
    assert not cut_in(soft).events("interrupted")
    call.say(soft)
    call.run(3)
    call.voice.play(tone(OLD, 10))
    call.run(1)
    call.say(soft)
    call.run(3)
    assert (len(call.backend.turns), len(call.events("interrupted"))) == (2, 1)


@settings(max_examples=12)
@given(st.sampled_from([SPEECH, "No thank you very much."]), st.integers(-34, -16), st.floats(0, 1), st.floats(0, 1))
@pytest.mark.slow
def test_more_sensitivity_is_never_slower(text, level, one, other):
    calls = [cut_in(caller_says(text, level), barge_in={"sensitivity": s}, then_s=2) for s in sorted((one, other))]
    for name in ("speech_suspected", "interrupted"):
        dull, keen = (call.events(name) for call in calls)
        assert not dull or keen[0].at <= dull[0].at


def test_a_backend_hears_silence_until_the_verdict_and_then_all_from_the_onset():
    call = cut_in(SPEECH, then_s=0.4)
    assert call.voice.playout.paused
    assert not call.backend_heard().any()
    call.run(2)
    assert PCMU.decode(PCMU.encode(caller_says(SPEECH).samples[:12000])).tobytes() in call.backend_heard().tobytes()


def test_a_backend_never_hears_a_false_alarm():
    call = cut_in("No.")
    assert (call.reasons("false_alarm"), call.backend_heard().any()) == (["too_short"], False)


def test_duck_turns_the_bot_down_by_12_db_until_the_verdict():
    call = cut_in("No.", barge_in={"on_speech": "duck"}, words=["Okay."])
    assert dbfs(call.heard[round(1.3 * RATE) : round(1.5 * RATE)]) == pytest.approx(-32, abs=0.2)
    assert (dbfs(call.heard[-RATE:]), tone_seconds(call.heard, OLD)) == (pytest.approx(-20, abs=0.2), 4)


def test_a_ducked_bot_does_not_talk_over_a_whole_sentence():
    assert tone_times(cut_in(SPEECH, barge_in={"on_speech": "duck"}, words=[]).heard, OLD)[-1] < 1.8


def test_a_notice_plays_whole_and_what_the_caller_says_meanwhile_is_kept():
    call = VirtualCall()
    call.voice.prompt("notice", tone(OLD, 5), interruptible=False)
    call.run(1)
    call.say(caller_says(SPEECH))
    call.run(3)
    call.line.transcript(SPEECH)
    call.run(2)
    assert (tone_seconds(call.heard, OLD), len(call.backend.turns)) == (5, 1)
    assert dbfs(call.backend_heard()) > -35


def test_a_reply_that_was_requested_but_not_yet_audible_never_plays():
    call = VirtualCall()
    call.voice.announce("a")
    call.say(caller_says(SPEECH))
    call.run(0.12)
    call.voice.play(tone(OLD, 1), "a")
    call.run(4)
    assert not call.heard.any()


def test_a_clear_before_the_verdict_lets_the_new_reply_through():
    call = VirtualCall()
    call.voice.play(tone(OLD, 10))
    call.run(1)
    call.say(caller_says("Make it Saturday."))
    call.run(0.3)
    call.voice.clear()
    call.run(2)
    call.voice.play(tone(NEW, 1))
    call.run(1.1)
    assert (len(call.backend.interruptions), tone_seconds(call.heard, NEW)) == (1, 1)


def test_a_transcript_without_any_speech_on_the_line_does_not_interrupt():
    call = VirtualCall(tone(OLD, 3))
    call.run(1)
    call.line.transcript("Thanks for watching")
    call.run(2)
    assert (tone_seconds(call.heard, OLD), call.reasons("transcript_ignored")) == (3, ["no_speech"])


@pytest.mark.parametrize(
    ("language", "acknowledging", "interrupting"),
    [
        (
            "en",
            ["Mm-hmm.", "Mmmm", "Yeah, yeah.", "All right, OK!", "That’s right"],
            ["Yes, but", "7", "Uh-uh.", "..."],
        ),
        ("de", ["Ja.", "Moin!", "ja, genau", "Alles klar"], ["Moment!", "Ja, nein", "Samstag"]),
        ("zh", ["嗯", "嗯嗯，好的。", "對對對"], ["等等", "不对", "好，改成周六"]),
    ],
)
def test_phrases(language, acknowledging, interrupting):
    phrases = Phrases(phrasebook(language), BargeIn())
    assert [text for text in acknowledging + interrupting if phrases.only_acknowledges(text)] == acknowledging


def test_a_bot_can_change_the_lists():
    own = BargeIn(acknowledgements=["no worries"], interruptions=["thanks"])
    phrases = Phrases(phrasebook("en"), own)
    assert [phrases.only_acknowledges(text) for text in ("No worries!", "No", "Thanks", "Yes")] == [1, 0, 0, 1]


@pytest.mark.parametrize(("sound", "reasons"), [("Wait.", ["before_reply"]), (noise_burst(0.3), [])])
def test_without_a_recogniser_a_short_word_replaces_a_reply_that_has_not_begun(sound, reasons):
    call = VirtualCall()
    call.voice.announce("a")
    call.run(1)
    call.say(caller_says(sound) if isinstance(sound, str) else sound)
    call.run(2)
    assert call.reasons("interrupted") == reasons
