"""E-mail addresses: "john dot smith at gmail dot com", "J-O-H-N underscore 85 at web punkt de"."""

import re
from collections.abc import Mapping

from gateway.config.language import Language
from gateway.dialog.dictation.letters import spelled_out, tokens
from gateway.dialog.dictation.numerals import attempts, with_numerals
from gateway.dialog.dictation.result import Dictated

_ADDRESS = re.compile(r"[a-z0-9_%+'-]+(?:\.[a-z0-9_%+'-]+)*@(?:[a-z0-9äöü]+(?:-+[a-z0-9äöü]+)*\.)+[a-z]{2,24}")
_SIGNS = {
    "@": r"at sign|at symbol|at the rate(?: of)?|at-?zeichen|klammeraffe|at|ät|ätt|et|ett|艾特",
    ".": r"dot|full stop|period|point|punkt|点",
    "_": r"under ?score|unterstrich|下划线",
    "-": r"dash|hyphen|minus|bindestrich|strich|横杠|减号",
    "+": r"plus|加号",
}
_SIGN_NAMES = {"@": "at", ".": "dot", "_": "underscore", "-": "dash", "+": "plus", "'": "apostrophe", "%": "percent"}
_LEAD_IN = re.compile(
    r"""^.*\b(?:(?:e-?mail|mail|address|adresse)(?:'s|\ is|\ ist|\ lautet|\ would\ be|\ wäre)|
    (?:me|it)\ (?:at|on|to)|it's|it\ is|that's|that\ is|should\ be|
    das\ ist|das\ wäre|die\ ist|die\ lautet|unter(?!\W*strich))\b[ ,:]+
    |^(?:\W*\b(?:yes|yeah|sure|ok|okay|so|well|um|uh|erm|its|use|ja|also|gerne?|ähm?)[ ,]+)+|^.*(?:邮箱|地址)是?""",
    re.I | re.X,
)
_ASIDE = re.compile(
    r"""\b(?:(?:that's\ |and\ )?(?:all\ )?(?:in\ )?(?:one\ word|lower[ -]?case|small\ letters)|no\ spaces?|
    all\ together|(?:alles\ )?(?:klein|zusammen)(?:\ ?geschrieben)?(?=\ *[,.]?$|,)|in\ einem\ wort|
    the\ (?:number|digit|letter)s?|die\ (?:zahl|ziffer)|please|thanks|thank\ you|bitte|danke|u[hm]m?|erm|ähm?)\b""",
    re.I | re.X,
)
# Said as words in a read-back.
_WELL_KNOWN = """gmail googlemail hotmail outlook yahoo icloud live web mail online freenet posteo proton protonmail
    example com net org co gov edu info"""
# Few callers spell these, so what recognisers make of them is mended.
_MISHEARD = {
    r"@(?:gee?mail|gmale|[djz]mail)(?=\.com$)": "@gmail",
    r"@h[aou][bdpt]ma(?:il|le)(?=\.)": "@hotmail",
    r"@(?:y|i)[ae]h(?:u|o|oo)(?=\.)": "@yahoo",
    r"^([^@]+)at(?=(?:gmail|hotmail|outlook|yahoo|icloud)\.[^@]+$)": r"\1@",
    r"@eyecloud(?=\.)": "@icloud",
    r"\.(?:calm|[ck]omm|kom|con)$": ".com",
    r"\.(?:com|company|code|go)\.uk$": ".co.uk",
}


def read(text: str, language: Language, *, asked: bool = True, beginning: str = "") -> Dictated | None:
    written = _ADDRESS.findall(text.lower()) if "@" in text else []
    said = _ASIDE.sub(" ", _LEAD_IN.sub("", "".join(attempts(_ASIDE.sub(" ", text), language)[:1]).replace("’", "'")))
    address, is_dictated = _address(said, language)
    if beginning and ("@" in beginning) != ("@" in address) and not address.startswith(beginning[:3]):
        address, is_dictated = beginning + address, True
    if "@" not in address and not beginning:  # an "at" before a domain is often heard as another small word
        address = _address(re.sub(r"\b(?:as|ad|add|and|is a)(?= \w+(?: dot |\.)\w)", "at", said), language)[0]
    if written and not is_dictated and not re.fullmatch(r"\W*[a-z]+ \d+@\S+", said.strip(), re.I):  # "Bill 42@" is one
        address = written[-1]
    if is_valid(address := _mended(address)):
        return (
            Dictated((address,))
            if asked or written or re.search(r"\.(?:com|org|net|uk|de|at|ch|cn)$", address)
            else None
        )
    if not (asked and is_dictated):
        return None
    return Dictated(beginning=address if re.fullmatch(r"[a-z0-9_.+'-]+(?:@[a-z0-9.-]*)?", address) else "")


def is_valid(value: str) -> bool:
    return len(value) <= 254 and _ADDRESS.fullmatch(value) is not None


def read_back(value: str, words: Mapping[str, str]) -> str:
    """`words` are those of the bot's phrasebook."""
    signs = {sign: words[name] for sign, name in _SIGN_NAMES.items()}
    local, _, domain = value.partition("@")
    parts = [_said(part, signs) for part in re.findall(r"[^\W\d_]+|\d+|.", local)]
    parts += (
        part if part in _WELL_KNOWN.split() else _said(part, signs)
        for part in re.findall(r"[^\W\d_]+|\d+|.", f"@{domain}")
    )
    return re.sub(rf" (?=(?:{'|'.join(map(re.escape, signs.values()))}) )", ", ", " ".join(parts))


def _said(part: str, signs: Mapping[str, str]) -> str:
    return " ".join(part) if part.isdecimal() else signs.get(part) or spelled_out(part)


def _address(text: str, language: Language) -> tuple[str, bool]:
    """The characters, and whether any of them was named or spelled."""
    text = re.sub("([一-鿿]+)", r" \1 ", text)
    text = re.sub(r"\.(?=\s|$)|[,;:!?，。]", " ", text)  # the recogniser's punctuation
    text = re.sub(r"(?<![^\W\d_])(\w)((?:-\w)+)(?![^\W\d_])", lambda run: run[0].replace("-", " "), text)
    text = re.sub(r"(?<=\w)-(?=(?:at|dot|punkt)\b)|(?:(?<=\bat)|(?<=\bdot)|(?<=\bpunkt))-", " ", text, flags=re.I)
    text = re.sub(r"(?<=ty)-(?=one|two|three|four|five|six|seven|eight|nine)", " ", text)
    named = 0
    for sign, names in _SIGNS.items():
        if sign == "@" and "@" in text:
            continue
        pattern = rf"(?<![a-zäöü.])(?<!dot )(?<!punkt )(?:{names})(?![a-zäöü])"
        text, count = re.subn(pattern, f" ({sign}) ", text, flags=re.I)
        named += count
    pieces = [_piece(piece, language) for piece in re.split(r"\((.)\)|([@._+-])", text) if piece]
    return "".join(piece for piece, _ in pieces), bool(named) or any(spelled for _, spelled in pieces)


def _piece(text: str, language: Language) -> tuple[str, bool]:
    """What stands between two signs. In "Smith, S M I T H" the spelling replaces the word."""
    words: list[str] = []
    found = tokens(text, language)
    for token in found:
        if token.spelled and words and words[-1] in ("that's", "spelled", "spelt", "also", "geschrieben"):
            del words[-2:]
        elif token.spelled and words and words[-1][0] == token.text[0] and abs(len(words[-1]) - len(token.text)) < 3:
            words.pop()
        words.append(token.lower)
    said = " ".join(words)
    if len(said) > 1 and not any(token.spelled for token in found[-1:]):
        said = with_numerals(said, language)
    return said.replace(" ", ""), any(token.spelled for token in found)


def _mended(address: str) -> str:
    for misheard, meant in _MISHEARD.items():
        address = re.sub(misheard, meant, address)
    local, at, domain = address.partition("@")
    return local.translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})) + at + domain
