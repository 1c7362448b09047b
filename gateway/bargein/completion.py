"""Whether a caller's words are finished, by their grammar and by what was asked. `turns.py` has the waits."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from gateway.bargein.expectation import Expect
from gateway.bargein.grammar import Grammar, grammar_of
from gateway.config.language import primary

LAST_CHARACTERS = 300  # this runs on the media clock, and only the end matters
GUESS = 0.55  # a recogniser is less sure of a phrase that breaks off, and invents an ending for it

_NUMBER_WORDS = ("de", "en", "es", "fr", "it", "nl", "pt")  # that text2num reads
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\b[ap])[.?!](?= )|。")
_TRAILING_MARKS = " .,…-–—。，、?？!！"


class Completion(StrEnum):
    """The values are reasons of the timeline's `turn_ended`."""

    ANSWER = "complete_answer"
    SENTENCE = "finished_sentence"
    MAY_GO_ON = "may_go_on"
    INTRODUCTION = "introduction"
    UNFINISHED = "unfinished_phrase"
    FILLER = "filler"
    TOO_FEW_DIGITS = "too_few_digits"


@lru_cache(1024)  # it is asked on each frame of a pause
def completion_of(text: str, language: str, expect: Expect, confidence: float = 1) -> Completion:
    grammar, text = grammar_of(language), _end_of(text)
    if _is_whole_answer(_plain(text), grammar, expect) and not text.endswith((",", "...")):
        return Completion.ANSWER
    if (by_number := _of_final_number(text, language, expect)) is not None:
        return by_number
    if (by_ending := _of_ending(text, grammar)) is not None:
        return by_ending
    return _of_open_answer(text, grammar, confidence) if expect.kind == "anything" else Completion.SENTENCE


def is_unfinished(text: str, language: str) -> bool:
    return completion_of(text, language, Expect.text()) in (Completion.UNFINISHED, Completion.FILLER)


def as_first_half(text: str, language: str) -> str:
    """Without the full stop that a recogniser has put in mid-phrase."""
    return text.rstrip(_TRAILING_MARKS) if is_unfinished(text, language) else text


@lru_cache(1024)
def expectation_after(reply: str | None, language: str) -> Expect:
    """What the bot's own last words ask for, where no dialog says so."""
    if reply is None:  # before the bot has spoken, "Hello?" is a whole turn
        return Expect.text()
    grammar, reply = grammar_of(language), _end_of(reply)
    question = _last_sentence(reply)
    if reply.endswith("?") and not grammar.asks_openly.search(question):
        return Expect.yes_no()
    if grammar.asks_for_name.search(question):
        return Expect.text()
    if grammar.asks_for_digits.search(question):
        return Expect.digits()
    return Expect.number() if grammar.asks_for_number.search(question) else Expect()


def _is_whole_answer(words: str, grammar: Grammar, expect: Expect) -> bool:
    if expect.kind == "yes_no":
        return bool(grammar.yes_or_no.fullmatch(words))
    if expect.kind != "choice":
        return False
    said, options = _bare(words, grammar), {_bare(_plain(option), grammar) for option in expect.options}
    return [option for option in options if option.startswith(said)] == [said]  # "fibre" may become "fibre plus"


def _of_ending(text: str, grammar: Grammar) -> Completion | None:
    """None if the last sentence is finished. Its last word says more than its punctuation, which is a guess."""
    sentence = _last_sentence(text)
    if grammar.filler.search(sentence):
        return Completion.FILLER
    is_closed = grammar.closed.search(sentence)
    if text.endswith(("...", "-", "–", "—")) or (grammar.unfinished.search(sentence) and not is_closed):
        return Completion.UNFINISHED
    # Capitals show that the recogniser punctuates. It may still leave a single word bare.
    lacks_full_stop = text[-1:].isalpha() and " " in text and text != text.lower()
    if text.endswith((",", "、")) or (not is_closed and (lacks_full_stop or grammar.doubtful.search(sentence))):
        return Completion.MAY_GO_ON
    return None


def _of_open_answer(text: str, grammar: Grammar, confidence: float) -> Completion:
    """A caller who may say anything leads up to it, and hands the turn over with a courtesy."""
    sentences = _sentences(text) or [""]
    if grammar.opening.fullmatch(" . ".join(sentences)):
        return Completion.INTRODUCTION if any(map(grammar.introduction.search, sentences)) else Completion.MAY_GO_ON
    last = sentences[-1]
    introduces = grammar.opening.fullmatch(last) and grammar.introduction.search(last)
    is_guess = confidence < GUESS and not grammar.closing.search(last)
    return Completion.MAY_GO_ON if introduces or is_guess else Completion.SENTENCE


def _of_final_number(text: str, language: str, expect: Expect) -> Completion | None:
    """None unless the words end in a bare number. People read digits in groups, and say "ten ... thirty"."""
    numerals = _with_numerals(text, language).rstrip(_TRAILING_MARKS)
    if not numerals[-1:].isdecimal():
        return None
    if expect.kind == "digits":
        count = sum(map(str.isdecimal, numerals))
        if count == expect.at_most:
            return Completion.ANSWER
        return Completion.TOO_FEW_DIGITS if count < expect.at_least else Completion.MAY_GO_ON
    if re.search(r"(?:[$€£][\d,.]+|(?<![\d.:])\d\d?[:.]\d\d)$", numerals):  # an amount or a time
        return None
    if expect.kind == "number" and not re.search(r"[2-9]0$|00$", numerals):  # "twenty" may become "twenty-five"
        return None
    return Completion.MAY_GO_ON


def _with_numerals(text: str, language: str) -> str:
    text = text.casefold()
    for pattern, replacement in grammar_of(language).numerals:
        text = re.sub(pattern, replacement, text)
    return str(alpha2digit(text, primary(language), 0)) if primary(language) in _NUMBER_WORDS else text


def _end_of(text: str) -> str:
    """With ASCII for Chinese commas and question marks, and without what a plug-in's text may have that is no UTF-8."""
    return unicodedata.normalize("NFKC", text[-LAST_CHARACTERS:].encode(errors="ignore").decode()).strip()


def _sentences(text: str) -> list[str]:
    return [words for sentence in _SENTENCE_END.split(text.casefold()) if (words := _plain(sentence))]


def _last_sentence(text: str) -> str:
    return "".join(_sentences(text)[-1:])


def _plain(text: str) -> str:
    """Lower-case words with one space between them; Chinese has none."""
    words = " ".join(re.findall(r"\w+(?:'\w+)?", text.casefold().replace("’", "'")))
    return re.sub(r"(?<=[一-鿿]) | (?=[一-鿿])", "", words)


def _bare(words: str, grammar: Grammar) -> str:
    return " ".join(grammar.politeness.sub("", words).split())
