"""The search and its vocabulary, on a scripted model that has one slot of alternatives for each frame."""

import numpy as np
import pytest

from gateway.speech.biasing import Match, Terms
from gateway.speech.transducer import BeamSearch

BLANK = ""


def decode(*slots, vocabulary=(), forbidden=(), duration=1):
    pieces = [*sorted({piece for slot in slots for piece in slot} - {BLANK} | {"unused"}), BLANK]

    def step(frame, transcripts):
        row = [slots[frame].get(piece, 1e-12) for piece in pieces] + [1e-12, 1e-12]
        row[len(pieces) + duration] = 1
        return np.log(np.array([row] * len(transcripts), np.float32))

    allowed = [None if piece in forbidden else piece for piece in pieces[:-1]]
    best = BeamSearch(allowed, [0, 1], Terms(vocabulary))(step, len(slots))
    return "".join(pieces[token] for token in best.tokens).strip(), best.confidence


NAME = ({" Oak": 0.9, " Ok": 0.1}, {"a": 1}, {"fer": 0.8, "for": 0.2})


def test_the_likeliest_words_win_and_blanks_do_not_count_for_the_confidence():
    assert decode({BLANK: 1}, *NAME, {BLANK: 1}) == ("Oakafer", pytest.approx((0.9 * 0.8) ** (1 / 3)))


def test_a_term_wins_where_it_sounds_alike_and_keeps_the_models_confidence():
    assert decode(*NAME, vocabulary=["OKAFOR"]) == ("Okafor", pytest.approx((0.1 * 0.2) ** (1 / 3)))


def test_a_term_loses_where_it_was_clearly_not_said():
    assert decode({" Oak": 0.999, " Ok": 0.001}, *NAME[1:], vocabulary=["Okafor"])[0] == "Oakafer"


@pytest.mark.parametrize("term", ["Okaforson", "Okafo", "Doctor Okafor", "kafor"])
def test_only_a_whole_term_counts(term):
    assert decode(*NAME, vocabulary=[term])[0] == "Oakafer"


def test_terms_that_only_begin_cannot_crowd_out_the_right_word():
    starts = {f" abcdefg{letter}": 0.05 for letter in "hijklmnopq"}
    assert decode({" yes": 0.5, **starts}, {".": 1}, vocabulary=[f"{start}z" for start in starts])[0] == "yes."


def test_a_forbidden_token_gives_way_to_the_next_best():
    assert decode({" да": 0.7, " yes": 0.29, BLANK: 0.01}, forbidden=[" да"])[0] == "yes"


@pytest.mark.parametrize(("silence", "text"), [(0.6, "stop"), (0.95, "")])
def test_a_doubtful_word_beats_silence_but_an_unlikely_one_does_not(silence, text):
    assert decode({BLANK: silence, " stop": 0.6 * (1 - silence), " top": 0.4 * (1 - silence)})[0] == text


def test_a_doubtful_phrase_is_kept_but_an_unlikely_word_is_not_added():
    assert decode({" no": 1}, {BLANK: 0.5, " thanks": 0.4, " tanks": 0.1}, {BLANK: 0.7, " yes": 0.3})[0] == "no thanks"


def test_a_model_that_never_moves_on_is_stopped():
    assert len(decode({" la": 1}, {" la": 1}, duration=0)[0].split()) == 4


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Harper.", 6),
        ("Harper Valley.", 12),
        ("Harper van.", 6),
        ("Sharper valley.", 0),
        ("Dr Dr. Müller's.", 8),
        ("Harper, Dr. Müller.", 14),
    ],
)
def test_each_letter_of_a_term_is_earned_once(text, letters):
    assert Terms(["Harper", "Harper Valley", "Dr. Müller"]).advance(Match(), text).earned == letters
