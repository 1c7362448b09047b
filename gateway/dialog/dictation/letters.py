"""Spelling aloud: "S-M-I-T-H", "double L", "F for Freddie", "Sierra Mike", "M wie Martha", "ess em"."""

import re
import unicodedata
from dataclasses import dataclass

from gateway.config.language import Language


def _by_initial(words: str) -> dict[str, str]:
    return {word: word[0] for word in words.split()}


def _table(entries: str) -> dict[str, str]:
    return {word: letter for letter, *words in map(str.split, entries.split(",")) for word in words}


_NATO = _by_initial(
    """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa
    quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"""
)
_DIN_5009 = _by_initial(
    """anton ärger berta bertha cäsar caesar dora emil friedrich gustav heinrich ida julius kaufmann konrad ludwig
    martha marta nordpol otto ökonom paula quelle richard samuel siegfried theodor ulrich übermut viktor wilhelm
    xanthippe xaver ypsilon zacharias zeppelin aachen berlin chemnitz düsseldorf essen frankfurt goslar hamburg
    ingelheim jena köln leipzig münchen nürnberg offenbach potsdam quickborn rostock salzwedel tübingen unna völklingen
    wuppertal xanten zwickau"""
) | {"schule": "sch", "charlotte": "ch"}
_ALPHABETS = {"en": _NATO, "de": _NATO | _DIN_5009, "zh": _NATO}
_LETTER_NAMES = {
    "en": _table(
        """a ay, b be bee, c see sea cee, d dee, e ee, f ef eff, g gee, h aitch haitch, i eye, j jay, k kay, l el ell,
        m em, n en, o oh, p pee pea, q cue queue, r are ar ah, s es ess, t tea tee, u you, v vee,
        x ex, y why, z zed zee"""
    ),
    "de": _table(
        """a ah, b be, c ce zeh, d de, e eh, f ef eff, g ge geh, h ha, j jot jott, k ka, l el ell, m em, n en, o oh,
        p pe, q ku kuh, r er, s es, t te tee, u uh, v vau, w we weh, x ix, y ypsilon, z zet zett, ß eszett"""
    ),
    "zh": {},
}
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "doppel": 2, "doppeltes": 2, "zweimal": 2}
_RESPELL = [
    (r"\bdouble[ -](?:u|you)\b", "W"),
    (r"(?<=\b[a-z], )and(?= [a-z], [a-z]\b)", "N"),  # "S, I, and G, H"
    (r"\bx[ -]ray\b", "xray"),
    (r"\b(?:scharfes s|sz|es-?zett?)\b", "ß"),
    (r"\b([aou])[ -]umlaut\b|\bumlaut[ -]([aou])\b", lambda found: "äöü"["aou".index((found[1] or found[2]).lower())]),
    (r"\b(?:capital|small|lower[ -]?case|upper[ -]?case|großes|kleines) (?=\w\b)", ""),
    (r"\b([a-z])4 (?=[a-z]{3})", r"\1 for "),
    (
        r"\b(\w) (?:(?:for|four|4|wie|vi|as in|is in|like|like in|from),? )(\w{2,})",
        lambda found: _initial(found[1], found[2]),
    ),
    (r"(?<!')\b(\w{2,6}) (?:for|wie|as in) (\w{2,})", lambda found: _named_initial(found)),
]
_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*|\d+|[^\w\s]|_")


@dataclass(frozen=True)
class Token:
    text: str
    spelled: bool = False  # `text` is letters that were named one by one, in lower case
    attached: bool = False  # no space comes before it

    @property
    def lower(self) -> str:
        return self.text.lower()


def tokens(text: str, language: Language) -> list[Token]:
    """Words, numbers and marks, with each run of spelled letters as one."""
    text = unicodedata.normalize("NFKC", re.sub("[’`´]", "'", text))
    if not text.isupper():  # recognisers run letters together in capitals
        text = re.sub(r"\b(?!OK\b)[A-ZÄÖÜ]{2,}\b", lambda letters: " ".join(letters[0]), text)
    for pattern, replacement in _RESPELL:
        text = re.sub(pattern, replacement, text, flags=re.I)  # type: ignore[call-overload]
    plain = [
        Token(found[0], attached=text[found.start() - 1 : found.start()].strip() != "")
        for found in _TOKEN.finditer(text)
    ]
    result, position = [], 0
    while position < len(plain):
        letters, end = _run(plain, position, language)
        result.append(Token(letters, True, plain[position].attached) if letters else plain[position])
        position = end if letters else position + 1
    return result


def spelled_out(word: str) -> str:
    """As a voice reads it letter by letter."""
    return "-".join(char if char == "ß" else char.upper() for char in word)


def _initial(letter: str, word: str) -> str:
    """Recognisers mistake a letter far more often than the word that stands for it."""
    return _DIN_5009.get(word.lower(), "x" if word.lower() == "xray" else word[0]).replace("", " ").upper()


def _named_initial(found: re.Match[str]) -> str:
    """ "Em for Mary", and "and as in Nancy", which is how an N is often heard."""
    is_letter = len(found[1]) <= 3 and " as in " in found[0].lower()
    is_letter |= any(names.get(found[1].lower()) == found[2][0].lower() for names in _LETTER_NAMES.values())
    return found[2][0].upper() if is_letter else found[0]


def _run(plain: list[Token], start: int, language: Language) -> tuple[str, int]:
    """The letters from `start` on, and where they end. Words such as "you" and "Mike" count only among others."""
    letters, sure, count, repeat, end = "", 0, 0, 1, start
    for position, token in enumerate(plain[start:], start):
        word = token.lower
        if word in _REPEATS:
            repeat = _REPEATS[word]
        elif word in ",.-" and position > start:
            continue
        elif letter := _letter(word, language):
            letters += "w" if (repeat, word) == (2, "you") else letter * repeat
            sure += len(word) == 1 or repeat > 1
            count, repeat, end = count + 1, 1, position + 1
        else:
            break
    return (letters if count >= 3 or (count == 2 and sure == 2) or len(letters) > count == sure else ""), end


def _letter(word: str, language: Language) -> str | None:
    if len(word) == 1:
        return word if word.isalpha() and word < "\u2e80" else None
    return _LETTER_NAMES[language].get(word) or _ALPHABETS[language].get(word)
