"""From a transcript to its tokens. Words that carry no meaning are left out."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import islice
from typing import NamedTuple

from gateway.config.language import Language
from gateway.dialog.understand import days, english, german, mandarin, numbers, relative, terms, times
from gateway.dialog.understand.spelling import normalise
from gateway.dialog.understand.tokens import Act, Marker, Mention, Rule, Term, Token, Trigger

# More is no answer to a question, and would hold up the event loop. Reading only a part could miss a "not".
LONGEST_TEXT = 600
MOST_TOKENS = 120

_LEXICONS = {"en": english, "de": german, "zh": mandarin}
_WORD = re.compile(r"[一-鿿]|[^\W一-鿿]+")
# These keep their meaning inside a trigger: "cancel my visit" cancels, and "can't come" turns a day down.
_SHOWS_THROUGH = (Act.CANCEL, Act.CHANGE, Act.REJECT, Marker.CANNOT, Marker.MINE, Marker.QUESTION, Marker.PAST)
_HIDES = (Act.PROCEED, Act.BYE, Act.APPROVE, Act.ATTEND, Act.ASK_OPTIONS, Marker.IDIOM, Marker.HAVE, Marker.PAST)
_Compiled = tuple[re.Pattern[str], Callable[[re.Match[str], date], Token]]


class _Placed(NamedTuple):
    start: int
    end: int
    token: Token


def scan(text: str, language: Language, today: date, own: Sequence[tuple[str, Term]], *, numeric: bool) -> list[Token]:
    if len(text) > LONGEST_TEXT:
        return [Marker.UNKNOWN] * MOST_TOKENS
    text, lexicon = normalise(text, language), _LEXICONS[language]
    rules = [
        *(_own_rule(words, term, language) for words, term in own if term.kind != "task"),
        *_rules(language, numeric),
    ]
    placed = list(islice(_matches(text, rules, language, today), MOST_TOKENS + 1))
    if len(placed) > MOST_TOKENS:
        return [Marker.UNKNOWN] * MOST_TOKENS
    for start, _, token in placed:
        if isinstance(token, Mention):
            token.goal = re.search(f"(?:{lexicon.GOAL})$", text[:start]) is not None
    tasks = {words: term.name for words, term in reversed(own) if term.kind == "task"}
    placed = _with_triggers(placed, text, language, dict(reversed(tasks.items())))
    openings = [
        _Placed(found.start(), found.start(), Marker.OPENING)
        for found in terms.whole(lexicon.OPENING, language).finditer(text)
        if not any(start < found.start() < end for start, end, _ in placed)
    ]
    tokens = [each.token for each in sorted([*openings, *placed], key=lambda each: each.start)]
    return relative.bind(days.reconcile([token for token in tokens if token is not Marker.IDIOM], today))


def _matches(text: str, rules: list[_Compiled], language: Language, today: date) -> Iterator[_Placed]:
    """At each step the match that starts first; of those the longest, and then the first rule's."""
    position = 0
    matches = [(found, read) for pattern, read in rules if (found := pattern.search(text))]
    while matches:
        found, read = min(matches, key=lambda match: (match[0].start(), -match[0].end()))
        yield from _unknown(text, position, found.start(), language)
        yield _Placed(*found.span(), read(found, today))
        position = found.end()
        renewed = ((old if old.start() >= position else old.re.search(text, position), read) for old, read in matches)
        matches = [(found, read) for found, read in renewed if found]
    yield from _unknown(text, position, len(text), language)


def _unknown(text: str, start: int, end: int, language: Language) -> Iterator[_Placed]:
    rest = _filler(language).sub(lambda found: " " * len(found[0]), text[start:end])
    return (_Placed(start + word.start(), start + word.end(), Marker.UNKNOWN) for word in _WORD.finditer(rest))


def _with_triggers(placed: list[_Placed], text: str, language: Language, tasks: dict[str, str]) -> list[_Placed]:
    """Triggers lie over the other tokens, since "check-up" can both ask for a booking and say of what.

    Words whose task is empty only look like a trigger, and cover the one that they have in them.
    """
    found = terms.find(text, language, tasks)
    for (words, match), denied in zip(found, terms.denials((match for _, match in found), language), strict=True):
        start, end = match.span()
        under = [each for each in placed if each.start < end and start < each.end]
        around = [each for each in under if each.start <= start and end <= each.end and each[:2] != (start, end)]
        if not tasks[words] or any(_hides_trigger(each.token) for each in around):
            continue
        kept = [
            each for each in under if each.token in _SHOWS_THROUGH or _is_own(each.token) or _reaches_beyond(each, end)
        ]
        inside = [each.token for each in kept if each not in around]
        verb = next((token for token in inside if token is Act.CANCEL or token is Act.CHANGE), None)
        definite = re.search(f"(?:{_LEXICONS[language].DEFINITE})$", text[:start]) is not None
        trigger = _Placed(start, end, Trigger(tasks[words], verb, denied, definite))
        placed = [
            *(each for each in placed if each in kept or each not in under or isinstance(each.token, Trigger)),
            trigger,
        ]
    return placed


def _hides_trigger(token: Token) -> bool:
    """As "half an hour later" hides `hour`, and "book it" hides `book`."""
    return (isinstance(token, Mention) and not _is_own(token)) or token in _HIDES


def _reaches_beyond(placed: _Placed, end: int) -> bool:
    """In "push it back an hour", the last word of the trigger is the first of the value."""
    return isinstance(placed.token, Mention) and placed.end > end


def _is_own(token: Token) -> bool:
    return isinstance(token, Term) or (isinstance(token, Mention) and token.kind == "option")


def _always(token: Token) -> Callable[[re.Match[str], date], Token]:
    return lambda *_: token


def _own_rule(words: str, term: Term, language: Language) -> _Compiled:
    pattern = terms.pattern_of(words, language, inflected=False)
    return pattern, (lambda *_: Mention("option", term.name)) if term.kind == "option" else _always(term)


@cache
def _filler(language: Language) -> re.Pattern[str]:
    return terms.whole("".join(_LEXICONS[language].FILLER.split()), language)


@cache
def _rules(language: Language, numeric: bool) -> list[_Compiled]:
    words = [
        Rule(" ".join(pattern.split()), _always(token))
        for token, patterns in _LEXICONS[language].WORDS.items()
        for pattern in patterns.split(",")
    ]
    calendar = [*days.RULES[language], *times.PARTS[language]]
    clock = [] if numeric else [*times.RULES[language], *relative.RULES[language]]
    values = [*numbers.RULES[language], *calendar] if numeric else [*calendar, *clock, *numbers.RULES[language]]
    compiled = [(terms.whole(pattern, language), read) for pattern, read in [*words, *values]]
    return [*compiled, (re.compile(r"[,.;:!?…–—]+(?: [,.;:!?…–—]+)*"), _always(Marker.PAUSE))]
