"""People's names, said or spelled: "It's Smythe, S-M-Y-T-H-E", "Mrs Nguyen", "Meier mit E I"."""

import re
from difflib import SequenceMatcher
from typing import Literal

from gateway.config.language import Language
from gateway.dialog.dictation.letters import Token, spelled_out, tokens
from gateway.dialog.dictation.numerals import attempts
from gateway.dialog.dictation.result import Dictated

Part = Literal["full", "first_name", "surname"]

MOST_WORDS = 5
_ALIKE = 0.5  # a spelling this close to a word that was said is that word's
_INTRODUCTION = {
    "en": r"\b(?:(?:my|the|her|his) )?(?:sur|last |family |first |full )?name(?:'s| is| was)\b"
    r"|\b(?:this is|it's|it is|i'm|i am)(?= (?:mr|mrs|ms|miss)\b)",
    "de": r"\b(?:(?:mein|der) )?(?:nach|familien|vor)?name (?:ist|lautet|war)\b|\bich hei(?:ß|ss)e\b"
    r"|\bhier (?:ist|spricht)(?= (?:herr|frau)\b)",
    "zh": "我叫|我?姓(?!名)|名字[是叫]|姓名是",
}
# Around a name, and no part of it.
_PADDING = {
    "en": """yes yeah yep ok okay sure well so oh um uh er erm hi hello it's its it is that's thats that this i'm im
        am my the name surname last family first spelled spelt spell spelling please thanks thank you
        of course certainly speaking here actually just and should be under mr mrs ms miss mister missus dr
        doctor prof professor""",
    "de": """ja gern gerne also okay ok äh ähm hallo das ist es ich bin hier spricht mein name nachname vorname bitte
        danke natürlich klar geschrieben buchstabiert buchstabiere schreibt man sich und herr frau dr doktor prof
        professor""",
    "zh": "",
}
# With one of these the words are a sentence. Words that are also names, such as Will, May and Price, are left out.
_NO_NAME = {
    "en": """a about again an any anything appointment are at back because bye call can't cancel cannot could did didn't
        does doesn't don't for from get go goodbye got hang has have help hold how i'd i'll i've if isn't know let me
        mind moment much need never nope not nothing on or pardon rather repeat right say second skip someone stop
        there to today tomorrow wait want was we what what's when where which who why won't would wrong your correct
        monday tuesday wednesday thursday friday saturday sunday morning afternoon""",
    "de": """aber abbrechen auf brauche doch ein eine einen egal falsch für habe haben hat heute ihnen kann kein keine
        können mal mich mir möchte moment morgen nicht nichts noch nochmal oder richtig sie stimmt stopp termin tschüss
        um wann warte warten warum was wer wie wieso wiederholen wiederhören wir wo montag dienstag mittwoch
        donnerstag freitag samstag sonntag""",
    "zh": "",
}
_NO_NAME_ZH = re.compile("[不没吗呢什么怎等再取消预约]")
_GOES_ON = re.compile(
    r"(?:[,.]| and| und) (?=(?:and |und )?"
    r"(?:I\b(?![ ,.-]+\w\b)|(?:ich|can|could|do you|shall|my|mein\w*|first name|vorname)\b))"
)
_SPELLING = r"\b[A-Z][ ,.-]+[A-Z]\b"
_HINT = re.compile(
    r"\b(?:with(?:out)?|mit|ohne|like|as in|wie|(?:spel[tl]\w* )?the (?:usual|normal))\b.*?(?=[,.;]|$)", re.I
)
_PARTICLES = {
    "van",
    "von",
    "der",
    "den",
    "de",
    "del",
    "della",
    "di",
    "da",
    "du",
    "la",
    "le",
    "ten",
    "ter",
    "zu",
    "al",
    "bin",
}
_MARKS = {"apostrophe": "'", "apostroph": "'", "hyphen": "-", "dash": "-", "bindestrich": "-", "strich": "-"}


def read(text: str, language: Language, part: Part = "full", *, asked: bool = True, known: str = "") -> Dictated | None:
    """`known` is the name so far, of which the caller may spell one word anew."""
    if not (parts := attempts(text, language)):
        return None
    words_said = re.sub(r"^\W*(?:that|it)(?: would|'d| will|'ll) be\b", "", parts[0].replace("’", "'"), flags=re.I)
    if part == "surname":
        words_said = re.sub(r"(?<=\w),? (?:and )?(?:my )?first name(?:'s| is)? \w+\W*$", "", words_said, flags=re.I)
    introduced = re.split(_INTRODUCTION[language], words_said, flags=re.I)
    if language == "zh" and re.search("[一-鿿]", text):
        return _chinese(introduced[-1], part) if asked or len(introduced) > 1 else None
    said = _without_hints(introduced[-1], language)
    if asked or len(introduced) > 1:  # "My name is Miller, and I'd like to book" goes on with something else
        said = _before_the_rest(said, language)
    found = tokens(said, language)
    respells = any(token.spelled and _likeness(token.text, word) >= _ALIKE for token in found for word in known.split())
    if not (asked or len(introduced) > 1 or respells):
        return None
    words = _words(found, language, known.split() if part == "full" else [])
    name = " ".join(_part_of(words, part))
    return Dictated((name,)) if len(words) <= MOST_WORDS and len(name) > 1 and is_valid(name) else None


def is_valid(value: str) -> bool:
    return len(value) <= 100 and re.fullmatch(r"[^\W\d_]+(?:(?:[ '’-]|\. ?)[^\W\d_]+)*", value) is not None


def read_back(value: str) -> str:
    if re.search("[一-鿿]", value):
        return value
    return ", ".join([value, *(spelled_out(word) for word in re.findall(r"[^\s-]+", re.sub("['’.]", "", value)))])


def _before_the_rest(text: str, language: Language) -> str:
    """All of it if no name comes first, as in "Yes, I am Miller", or if the rest may be a spelling."""
    first = _GOES_ON.split(text)[0]
    return (
        first
        if _words(tokens(first, language), language, []) and not re.search(_SPELLING, text[len(first) :])
        else text
    )


def _without_hints(text: str, language: Language) -> str:
    """Without "with a Y", which says too little to act on; the read-back shows whether it was needed."""
    if any(token.spelled and len(token.text) > 2 for token in tokens(text, language)):
        return re.sub(r"\b(?:with(?:out)?|mit|ohne) (?:an? |two |einem |zwei )?(?:[A-Z]|\w\b)(?:'s)?", ",", text)
    return _HINT.sub("", text)


def _words(found: list[Token], language: Language, known: list[str]) -> list[str]:
    """Empty if they are no name. What is spelled replaces the word that it spells."""
    padding, no_name = _PADDING[language].split(), _NO_NAME[language].split()
    said, spelled = list[str](), list[str]()
    for token in _joined(found):
        if token.spelled:
            spelled.append(token.text)
        elif token.lower in no_name or token.text.isdecimal() or token.text == "@":
            return []
        elif token.text[0].isalpha() and token.lower not in padding:
            said.append(token.text)
    if max(len(said), len(spelled)) > MOST_WORDS + 1:  # and comparing them all would hold up the event loop
        return []
    words = said or (list(known) if spelled else [])
    for letters in spelled:
        words = _respelled(words, letters)
    words = [word for index, word in enumerate(words, 1) if word.lower() not in map(str.lower, words[index:])]
    return [word if word in _PARTICLES and word != words[-1] else _capitalised(word) for word in words]


def _joined(found: list[Token]) -> list[Token]:
    """Makes one word of "Smith-Jones" and of "O apostrophe B R I E N"."""
    joined: list[Token] = []
    for token in found:
        if token.text in ",." and joined and joined[-1].lower in _MARKS:
            continue
        if token.lower in _MARKS and joined and joined[-1].text in ",.":
            joined.pop()
        match joined[-2:]:
            case [first, mark] if token.text[0].isalpha() and (
                mark.lower in _MARKS or (mark.text == "-" and token.attached)
            ):
                joined[-2:] = [
                    Token(
                        (first.text + _MARKS.get(mark.lower, "-") + token.text).lower(), first.spelled or token.spelled
                    )
                ]
            case _:
                joined.append(token)
    return joined


def _respelled(words: list[str], letters: str) -> list[str]:
    """With `letters` in place of the word, or the words in a row, that they are most like."""
    spans = [(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]

    def likeness(span: tuple[int, int]) -> float:
        return _likeness(letters, "".join(words[slice(*span)]))

    best = max(spans, key=likeness, default=None)
    if best and _spells(letters, "".join(words[slice(*best)])):
        return words  # as they were said, they have their spaces, capitals and apostrophes
    if best and likeness(best) >= _ALIKE:
        return [*words[: best[0]], letters, *words[best[1] :]]
    return [*words[:-1], letters]  # a rare name is often misheard beyond recognition


def _likeness(letters: str, word: str) -> float:
    return SequenceMatcher(None, _bare(word), _bare(letters)).ratio()


def _spells(letters: str, word: str) -> bool:
    """Allowing for what recognisers make of letters: a W of "double", and a rhyming consonant of an E."""
    doubled = re.sub(r"w(\w)", r"\1\1", _bare(letters))
    pattern = _bare(word).replace("e", "[ebdgptv]")
    return any(re.fullmatch(pattern, each) for each in (_bare(letters), doubled))


def _bare(word: str) -> str:
    return "".join(filter(str.isalpha, word.lower()))


def _capitalised(word: str) -> str:
    if not (word.islower() or word.isupper()):
        return word
    return re.sub(r"^Mc(\w)(?=\w\w)", lambda found: f"Mc{found[1].upper()}", word.title())


def _part_of(words: list[str], part: Part) -> list[str]:
    if part == "surname":
        return words[next((index for index, word in enumerate(words) if word.lower() in _PARTICLES), -1) :]
    return words[:1] if part == "first_name" else words


def _chinese(text: str, part: Part) -> Dictated | None:
    name = re.sub(r"^\W*(?:嗯|好的|你好|您好|我是|是)*\W*|(?:先生|女士|小姐)?(?:\W.*)?$", "", text)
    if not re.fullmatch("[一-鿿]{1,4}", name) or _NO_NAME_ZH.search(name):
        return None
    length = 2 if name[:2] in ("欧阳", "司马", "上官", "诸葛", "东方", "皇甫", "司徒", "令狐", "夏侯") else 1
    return Dictated((name[:length] if part == "surname" else name,))
