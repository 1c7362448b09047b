"""Whether a caller's words are finished, by their grammar and by what was asked. `turns.py` has the waits."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache

from text_to_num import alpha2digit  # type: ignore[import-untyped]

from gateway.bargein.expectation import Expect
from gateway.bargein.grammar import GRAMMARS, Grammar
from gateway.config.schema import Language

LAST_CHARACTERS = 300  # this runs on the media clock, and only the end matters
SENTENCE_WORDS = 3  # recognisers often leave the full stop off fewer

_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\b[ap])[.?!](?= )|。")
_TRAILING_MARKS = " .,…-–—。，、?？!！"


class Completion(StrEnum):
    """The values are reasons of the timeline's `turn_ended`."""

    ANSWER = "complete_answer"
    SENTENCE = "finished_sentence"
    MAY_GO_ON = "may_go_on"
    OPENING = "opening_only"
    UNFINISHED = "unfinished_phrase"
    FILLER = "filler"
    TOO_FEW_DIGITS = "too_few_digits"


@lru_cache(1024)  # it is asked on each frame of a pause
def completion_of(text: str, language: Language, expect: Expect) -> Completion:
    grammar, text = GRAMMARS[language], unicodedata.normalize("NFKC", text[-LAST_CHARACTERS:]).strip()
    words, sentence = _plain(text), _last_sentence(text)
    if _is_whole_answer(words, grammar, expect) and not text.endswith((",", "...")):
        return Completion.ANSWER
    if (by_number := _of_final_number(text, language, expect)) is not None:
        return by_number
    if grammar.filler.search(sentence):
        return Completion.FILLER
    if not grammar.closed.search(sentence):
        if grammar.unfinished.search(sentence):
            return Completion.UNFINISHED
        if grammar.doubtful.search(sentence):
            return Completion.MAY_GO_ON
    if expect.kind == "anything" and grammar.opening.fullmatch(" . ".join(_sentences(text))):
        return Completion.OPENING
    if text.endswith(("...", "-", "–", "—")):
        return Completion.UNFINISHED
    return Completion.MAY_GO_ON if _lacks_full_stop(text, sentence) else Completion.SENTENCE


def is_unfinished(text: str, language: Language) -> bool:
    return completion_of(text, language, Expect.text()) in (Completion.UNFINISHED, Completion.FILLER)


def as_first_half(text: str, language: Language) -> str:
    """Without the full stop that a recogniser has put in mid-phrase."""
    return text.rstrip(_TRAILING_MARKS) if is_unfinished(text, language) else text


@lru_cache(1024)
def expectation_after(reply: str, language: Language) -> Expect:
    """What the bot's own last words ask for, where no dialog says so."""
    grammar, reply = GRAMMARS[language], unicodedata.normalize("NFKC", reply[-LAST_CHARACTERS:]).strip()
    question = _last_sentence(reply)
    if not question or grammar.asks_for_name.search(question):  # before the bot has spoken, "Hello?" is a whole turn
        return Expect.text()
    if grammar.asks_for_digits.search(question):
        return Expect.digits()
    if grammar.asks_for_number.search(question):
        return Expect.number()
    last_clause = _plain(reply.rpartition(",")[2])
    is_closed = any(map(grammar.asks_yes_or_no.search, (question, last_clause))) and reply.endswith("?")
    return Expect.yes_no() if is_closed else Expect()


def _is_whole_answer(words: str, grammar: Grammar, expect: Expect) -> bool:
    if expect.kind == "yes_no":
        return bool(grammar.yes_or_no.fullmatch(words))
    if expect.kind != "choice":
        return False
    said, options = _bare(words, grammar), {_bare(_plain(option), grammar) for option in expect.options}
    return [option for option in options if option.startswith(said)] == [said]  # "fibre" may become "fibre plus"


def _of_final_number(text: str, language: Language, expect: Expect) -> Completion | None:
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


def _with_numerals(text: str, language: Language) -> str:
    text = text.casefold()
    for pattern, replacement in GRAMMARS[language].numerals:
        text = re.sub(pattern, replacement, text)
    return text if language == "zh" else str(alpha2digit(text, language, 0))


def _lacks_full_stop(text: str, sentence: str) -> bool:
    """Only of a recogniser that punctuates, which shows in its capitals."""
    is_long = len(sentence.split()) >= SENTENCE_WORDS
    return text.endswith((",", "、")) or (text[-1:].isalpha() and is_long and text != text.lower())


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
