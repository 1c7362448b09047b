"""Finds the bot's own words in normalised text, in whatever form the caller's sentence has given them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from gateway.config.language import Language
from gateway.dialog.understand.spelling import normalise

_ARTICLE = {"en": "my|our|his|her", "de": "(?:mein|unser|sein|ihr)(?:e[mnrs]?)?|de[mnr]|die|das"}
# May stand between the words of a phrase: "knocked it out", "Termin leider absagen".
_INSERTED = {
    "en": "me|us|it|him|her|his|my|the(?! back)|a|an|next|upcoming|please|really|very|so",
    "de": "mich|mir|uns|sie|ich|bitte|leider|gerne?|doch|mal|noch|denn|heute|nächsten?|sehr|so|ganz|total",
}
_ENDINGS_DE = "(?:e[mnrs]?|s|e?s?t|e?te[mnrs]?|ung(?:en|s)?|ende?[mnrs]?|haft\\w{0,2})?"
_PARTICLE_DE = "zurück|ab|an|auf|aus|ein|um|vor|weg"
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 4, 6  # of a compound; shorter stems turn up in other words by chance

# Only little words may come between, so "it won't stop bleeding" and "I can't stand the pain" deny nothing.
_DENIED_BEFORE = {
    "en": r"\b(?:(?<!if )(?<!if its )(?<!why )not|wouldnt(?= say| call)|isnt|arent|wasnt|dont|doesnt|didnt"
    r"|havent|hasnt|nothing|non|without|no longer|no need|neither|(?:have|has|got|ive|is|its|theres|in) no{no})"
    r"(?: (?:an?|any|in|to|for|be|been|really|actually|exactly|that|very|too|so|at all|much|more|real|such|want|need"
    r"|like|have|had|got|feel|(?:think|say|call) (?:its|it is|it|this is|thats)))* $",
    "de": r"\b(?:kein\w*|nichts?|ohne|weder)(?: (?:so|sehr|mehr|wirklich|direkt|unbedingt|um|einen?|(?:akut|gross|stark"
    r"|echt|richtig)\w*))* $",
    "zh": "(?:不是|没有?|不要|不用|不算|不太|不怎么|不想|不)$",
}
_ENDS = r"(?= ?[,.;!]|$| (?:i|but|so|and|just|ich|aber|und|nur)\b)"
_DENIED_AFTER = {
    "en": rf" (?:free\b|(?:has|is|have) (?:gone|stopped)(?: now| away)?{_ENDS})",
    "de": rf"(?:frei|los)| (?:(?:habe? ich|ist es|ist das|es|aber|gar|auch) )*(?:nicht|keine?[nr]?)(?: mehr)?{_ENDS}",
    "zh": "(?!)",
}
_CANNOT_DE = re.compile(r"\b(?:kann|halte)\b[^,.;]*$")  # "Ich kann vor Schmerzen nicht mehr"
_LISTED = re.compile(r",? (?:or|nor|oder|noch)(?: an?| any)? ")


def whole(pattern: str, language: Language) -> re.Pattern[str]:
    return re.compile(pattern if language == "zh" else rf"(?<!\w)(?:{pattern})(?!\w)")


@lru_cache(4096)
def pattern_of(words: str, language: Language, *, inflected: bool = True) -> re.Pattern[str]:
    """Unless `inflected`, only a plural or a case ending may be added; but a German word may be part of a compound."""
    parts = re.findall(r"\w+", normalise(words, language)) or [words]
    if language == "zh":
        return re.compile(r"\W{0,2}".join(map(re.escape, parts)))
    if language == "de" and len(parts) == 1:
        return re.compile(_german_word(parts[0], inflected))
    forms = _english_forms if language == "en" else _german_forms
    gap = rf"(?: (?:{_INSERTED[language]})){{0,3}}\W{{0,2}}" if inflected else r"\W{0,2}"
    each = [
        f"(?:{_ARTICLE[language]})" if re.fullmatch(_ARTICLE[language], part) else forms(part, inflected)
        for part in parts
    ]
    return whole(gap.join(each), language)


def find(text: str, language: Language, phrases: Iterable[str]) -> list[tuple[str, re.Match[str]]]:
    """In the order of the text. Of phrases that overlap the longest counts, and of those the first."""
    matches = [(phrase, found) for phrase in phrases for found in pattern_of(phrase, language).finditer(text)]
    kept: list[tuple[str, re.Match[str]]] = []
    free = [True] * len(text)
    for phrase, found in sorted(matches, key=lambda each: (-len(each[1][0]), each[1][0] != each[0].casefold())):
        if all(free[found.start() : found.end()]):
            free[found.start() : found.end()] = [False] * len(found[0])
            kept.append((phrase, found))
    return sorted(kept, key=lambda each: each[1].start())


def denials(matches: Iterable[re.Match[str]], language: Language, *, by_no: bool = False) -> Iterator[bool]:
    """Whether each is plainly denied. `by_no` suits nouns: "no pain" is a denial, but "no cancel it" lacks a comma."""
    before = re.compile(_DENIED_BEFORE[language].replace("{no}", "|no" if by_no else ""))
    denied, end = False, 0
    for found in matches:
        text, start = found.string, found.start()
        while language == "de" and start > end and text[start - 1].isalpha():  # to the start of the compound
            start -= 1
        lead = text[max(0, start - 80) : start]
        denied = bool(
            before.search(lead)
            or (re.compile(_DENIED_AFTER[language]).match(text, found.end()) and not _CANNOT_DE.search(lead))
            or (denied and (start == end or _LISTED.fullmatch(text, end, start)))
        )
        end = found.end()
        yield denied


def is_stated(text: str, language: Language, phrases: Iterable[str]) -> bool:
    """Whether a transcript, however long, has one of the phrases without denying it."""
    matches = [found for _, found in find(normalise(text, language), language, phrases)]
    return not all(denials(matches, language, by_no=True))


def _english_forms(word: str, inflected: bool) -> str:
    if not inflected or len(word) < 3 or not word.isalpha():
        return f"{re.escape(word)}(?:e?s)?"
    bases = {word}
    if (stem := re.sub("(?:ing|ed)$", "", word)) != word and len(stem) > 2:
        bases |= {stem, f"{stem}e", re.sub(r"(\w)\1$", r"\1", stem)}
    forms = []
    for base in sorted(bases):
        before_vowel = base[:-1] if base.endswith("e") else f"{base}{base[-1]}?"
        forms += [f"{base}(?:s|ly|ful|fully|ments?)?", f"{before_vowel}(?:es|ed|ings?|ations?)"]
        forms += [f"{base[:-1]}ie[sd]"] if base.endswith("y") else []
    return f"(?:{'|'.join(forms)})"


def _german_stem(word: str, inflected: bool) -> str:
    stem = re.sub("(?:ung|en|et|e)$" if inflected else "e$", "", word)
    return re.escape(stem if len(stem) >= _SHORTEST_HEAD else word)


def _german_forms(word: str, inflected: bool) -> str:
    return _german_stem(word, inflected) + (_ENDINGS_DE if inflected else "(?:e?[nrsm]?)")


def _german_word(word: str, inflected: bool) -> str:
    """Alone, at either end of a compound, as a participle, or as a verb whose particle has gone to the end."""
    stem, forms = _german_stem(word, inflected), _german_forms(word, inflected)
    patterns = [rf"(?<!\w){forms}(?!\w)"]
    if len(stem) >= _SHORTEST_HEAD:
        patterns.append(rf"(?<=\w{{3}})(?<!\bge\w)(?<!\bge\w\w){forms}(?!\w)")
    if len(stem) >= _SHORTEST_MODIFIER:
        patterns.append(rf"(?<!\w){stem}(?:ungs|en|s)?(?=\w{{3}})")
    if inflected:
        patterns.append(rf"(?<!\w)ge{stem}e?t(?!\w)")
    if inflected and (split := re.fullmatch(rf"({_PARTICLE_DE})(\w{{3,}})en", word)):
        particle, verb = split.groups()
        patterns.append(rf"(?<!\w){particle}(?:ge|zu){verb}(?:en|e?t)(?!\w)")
        patterns.append(rf"(?<!\w){verb}(?:en?|e?t)?(?=(?: (?!nicht)[\w.]+){{0,8}} {particle}(?: ?[,.;!?]|$))")
    return "|".join(patterns)
