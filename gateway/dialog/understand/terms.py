"""Finds the bot's own words in normalised text, in whatever form the caller's sentence has given them."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from gateway.config.language import Language
from gateway.dialog.understand.english import IRREGULAR, UNABLE
from gateway.dialog.understand.spelling import normalise

_ARTICLE = {"en": "my|our|his|her", "de": "(?:mein|unser|sein|ihr)(?:e[mnrs]?)?|de[mnr]|die|das"}
# May stand between the words of a phrase: "knocked it out", "Termin leider absagen".
_INSERTED = {
    "en": r"me|us|it|him|her|his|my|the(?! back)|a|an|next|upcoming|please|really|very|so|(?:my|our|his|her) \w+",
    "de": r"mich|mir|uns|sie|ich|bitte|leider|gerne?|doch|mal|noch|denn|heute|nächsten?|sehr|so|ganz|total|mehr|richtig"
    r"|(?:zu[mr]|(?:zu )?meine[mnr]?) \w+",
}
_ENDINGS_DE = "(?:e[mnrs]?|s|e?s?t|e?te[mnrs]?|ung(?:en|s)?|ende?[mnrs]?|haft\\w{0,2})?"
_PARTICLE_DE = "zurück|ab|an|auf|aus|ein|um|vor|weg"
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 4, 6  # of a compound; shorter stems turn up in other words by chance

# Only little words may come between, so "it won't stop bleeding" and "I can't stand the pain" deny nothing.
_DENIED_BEFORE = {
    "en": r"\b(?:(?<!why )not|wouldnt(?= say| call)|hardly(?= an? )"
    r"|isnt|arent|wasnt|dont|doesnt|didnt|havent|hasnt"
    r"|nothing|non|without|(?:its|has|have) stopped|no longer|no need|neither"
    r"|(?:have|has|had|got|ive|is|its|theres|in|with) no{no})"
    r"(?: (?:an?|any|anything|in|to|for|be|been|really|actually|exactly|particularly|that|thats|is|very|too|so|at all"
    r"|much|more|real|big|huge|major|such|want|need|like|ha(?:ve|d|ving)|got|feel(?:ing)?|experiencing"
    r"|causing|giving me|signs? of|\w+ (?:or|nor)|dental|medical|(?:calling|ringing) (?:about|with)"
    r"|(?:think|say|call|like) (?:its|it is|it|this is|thats|im)))* $",
    "de": r"\b(?:kein\w*|nichts?|ohne|weder)(?: (?:so|sehr|mehr|wirklich|direkt|unbedingt|besonders|um|wegen|einen?"
    r"|(?:akut|gross|stark|echt|richtig)\w*))* $",
    "zh": "(?:不是|没有?|不要|不用|不算|不太|不怎么|不想|不)$",
}
_ENDS = r"(?= ?[,.;!]|$| (?:i|but|so|and|just|ich|aber|und|nur)\b)"
_DENIED_AFTER = {
    "en": rf" (?:free\b|(?:has|is|have) (?:gone|stopped)(?: now| away)?{_ENDS})",
    "de": rf"(?:frei|los)| (?:(?:habe? ich|ist es|ist das|es|aber|gar|auch) )*(?:nicht|keine?[nr]?)(?: mehr)?{_ENDS}",
    "zh": "(?!)",
}
# Such a negation states nothing: "if it wasn't so painful", "not without pain", "ich kann vor Schmerzen nicht mehr".
_NO_DENIAL = {
    "en": r"\b(?:(?:if|wish|whether)(?: (?:i|im|it|its|this|there|is|was))+ (?:not|\w+nt)(?: \w+){0,3}"
    r"|(?:not|never)(?: been)? without(?: \w+)?|want to (?:be in|have|feel)(?: \w+)?|(?:had|felt) such(?: an?)?) $",
    "de": r"\b(?:vor|halte(?: \w+){0,3}|(?:nicht|nie) ohne|(?:wenn|ob)(?: \w+){1,2} nicht(?: so)?) $",
    "zh": "(?!)",
}
_LISTED = re.compile(r",? (?:or|nor|oder|noch)(?: an?| any)? ")
_LIST_GOES_ON = re.compile(r"(?:, \w+)*,? (?:or|nor|oder) ")  # "no pain, swelling or bleeding"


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
            or re.compile(_DENIED_AFTER[language]).match(text, found.end())
            or (denied and (start == end or _LISTED.fullmatch(text, end, start)))
            or (denied and text[end:start] == ", " and _LIST_GOES_ON.match(text, found.end()))
        ) and not re.search(_NO_DENIAL[language], lead)
        end = found.end()
        yield denied


def is_stated(text: str, language: Language, phrases: Iterable[str], lookalikes: Collection[str] = ()) -> bool:
    """Whether a transcript, however long, has one of the phrases, neither denied nor as part of a lookalike."""
    found = find(normalise(text, language), language, [*lookalikes, *phrases])
    return not all(denials((match for phrase, match in found if phrase not in lookalikes), language, by_no=True))


def _english_forms(word: str, inflected: bool) -> str:
    if not inflected or len(word) < 3 or not word.isalpha():
        return f"{re.escape(word)}(?:e?s)?"
    if word in ("cant", "cannot"):
        return f"(?:{UNABLE}|hardly|barely|(?:hard|difficult|difficulty|trouble|struggl(?:e|es|ing))(?: to)?)"
    # "break" matches "broke"; but "broke" does not match "break", which may be a lunch break.
    bases = {word, *(form for forms in IRREGULAR if word in forms for form in forms[1:])}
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
    if inflected and word.startswith("ge"):  # "angeschwollen"
        patterns.append(rf"(?<!\w)(?:{_PARTICLE_DE}){forms}(?!\w)")
    if inflected and (split := re.fullmatch(rf"({_PARTICLE_DE})(\w{{3,}})en", word)):
        particle, verb = split.groups()
        patterns.append(rf"(?<!\w){particle}(?:ge|zu){verb}(?:en|e?t)(?!\w)")
        patterns.append(rf"(?<!\w){verb}(?:en?|e?t)?(?=(?: (?!nicht)[\w.]+){{0,8}} {particle}(?: ?[,.;!?]|$))")
    return "|".join(patterns)
