"""Rewrites what is not read word by word: links, dates, sums, telephone numbers, ranges and Roman numerals.

The text has a line for each written word, and keeps as many lines, so that a voice can still time each word.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache

import phonenumbers
from num2words import num2words
from phonenumbers import PhoneNumberFormat

from gateway.config.language import Language
from gateway.speech.clause import MONTHS_DE

Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b(?:\.(?=\n\d))?)"
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = "|".join(f"{name}|{name[:3]}" for name in _WEEKDAYS)
_FRACTIONS = {"1/2": "a half", "1/3": "a third", "2/3": "two thirds", "1/4": "a quarter", "3/4": "three quarters"}
_DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_SIGNS = {
    "en": {".": "dot", "/": "slash", "@": "at", "-": "dash", "_": "underscore", "+": "plus"},
    "de": {".": "Punkt", "/": "Schrägstrich", "@": "ätt", "-": "Minus", "_": "Unterstrich", "+": "Plus"},
    "zh": {".": "点", "/": "斜杠", "@": "艾特", "-": "横杠", "_": "下划线", "+": "加"},
}
_TO = {"en": "to", "de": "bis", "zh": "到"}
_LINK = re.compile(
    r"<?(?:https?://|(?<![\w.+@-])(?=www\.|[\w.+-]+@[\w-]+\.\w|"
    r"[\w.-]+\.(?:com|org|net|gov|edu|info|io|uk|de|at|ch|cn)\b))"
    r"(?P<address>[\w.+@:/%~-]*\w)/?(?:[?#][^\s>)]*[\w=])?>?",
    re.A,
)
_CODES = {"USD": "$", "EUR": "€", "GBP": "£"}
_AMOUNT = r"\d+(?:[.,]\d+)*"
_SCALES = {
    "en": {
        "thousand": "thousand|[kK]",
        "million": "million|mn|[mM]",
        "billion": "billion|bn|B",
        "trillion": "trillion",
    },
    "de": {"Tausend": r"Tausend|Tsd\.?", "Millionen": r"Million(?:en)?|Mio\.?", "Milliarden": r"Milliarden?|Mrd\.?"},
    "zh": {"万": "万", "亿": "亿"},
}
_CURRENCIES = {
    "en": {"$": "dollars", "€": "euros", "£": "pounds", "¥": "yen"},
    "de": {"$": "Dollar", "€": "Euro", "£": "Pfund", "¥": "Yen"},
    "zh": {"$": "美元", "€": "欧元", "£": "英镑", "¥": "元"},
}
_GAP = r"(?:\n?[/-]\n?|\n)"
# With a country code or a trunk prefix, or in the North American or Chinese shape.
_PHONE = (
    rf"(?<![\d,.:$€£¥/-])(?:(?:\+\d+(?:\n?\(0\)\d*)?|\(?0\d+\)?)(?:{_GAP}\(?\d+\)?)*"
    rf"|(?:1[\n.-])?(?:\(\d{{3}}\)\n?|\d{{3}}[\n.-])\d{{3,4}}[\n.-]\d{{4}})(?<!\))(?![\d%]|[.,:]\d)"
)
_FEWEST_PHONE_DIGITS = 7
_ROMAN = {
    "X" * tens + units: 10 * tens + value
    for tens in range(4)
    for value, units in enumerate(["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"])
    if tens or units
}
_NUMERAL = r"(?P<numeral>[IVX]{1,7})(?![\w'’-])"
_COUNTED = (
    "[Cc]hapter|[Pp]art|[Pp]hase|[Ss]tage|[Tt]ype|[Cc]lass|[Gg]rade|[Ll]evel|[Ss]ection|[Vv]olume|Act|Article|Title|War|"
    "Kapitel|Teil|Stufe|Typ|Klasse|Grad|Band|Abschnitt|Artikel|Akt"
)
_RULERS = (
    "Henry|Edward|George|Charles|Elizabeth|Richard|James|William|Louis|Paul|Pius|Benedict|Leo|Napoleon|"
    "Heinrich|Ludwig|Karl|Friedrich|Wilhelm|Otto|Elisabeth|Benedikt"
)


def with_lexicon(text: str, lexicon: Mapping[str, str]) -> str:
    """An entry with a capital letter matches only as it is written, so that US is not "us". The longest wins."""
    if not lexicon:
        return text
    entries = sorted(lexicon, key=len, reverse=True)
    pattern = "|".join(f"({_entry_pattern(entry)})" for entry in entries)
    text = unicodedata.normalize("NFC", text)
    return _rewrite(text, (pattern, lambda found: lexicon[entries[(found.lastindex or 1) - 1]]))


def with_links_read(text: str, language: Language) -> str:
    """Of a Markdown link only its words; of an address not the scheme or the query, which nobody says."""

    def read(link: re.Match[str]) -> str:
        address = re.sub(r"^www\b", "W W W", link["address"])
        address = re.sub(r"(?<=\.)[a-z]{2}\b(?<!co)", lambda code: " ".join(code[0].upper()), address)
        return re.sub(r"[./@_+-]", lambda sign: f" {_SIGNS[language][sign[0]]} ", address)

    return _LINK.sub(read, _rewrite(text, (r"\]\(\n?(?:[^()\s]|\([^()\s]*\))*\)", "]")))


def with_expressions_read(text: str, language: Language) -> str:
    for rule in _rules(language):
        text = _rewrite(text, rule)
    return text


def _rewrite(text: str, rule: Rule) -> str:
    """An expression is said in the place of its first word, so it counts as heard only once all of it was."""
    pattern, reading = rule

    def read(found: re.Match[str]) -> str:
        said = found.expand(reading) if isinstance(reading, str) else reading(found)
        return said + "\n" * (found[0].count("\n") - said.count("\n"))

    return re.sub(pattern, read, text)


def _entry_pattern(entry: str) -> str:
    letters = r"\s*".join(
        r"\s?".join(map(re.escape, word)) if word >= "\u2e80" else re.escape(word) for word in entry.split()
    )
    edge = r"[^\W_一-鿿]"
    before, after = (
        f"(?{side}!{edge})" if re.match(edge, char) else "" for side, char in (("<", entry[0]), ("", entry[-1]))
    )
    return f"{before}(?{'i' if entry == entry.lower() else ''}:{letters}){after}"


@cache
def _rules(language: Language) -> list[Rule]:
    scales = "|".join(_SCALES[language].values())
    after_word = r"(?![^\W一-鿿])"
    clock = r"\d\d?(?::\d\d(?:\n?[AaPp][Mm])?|\n?[AaPp][Mm])"
    shared: list[Rule] = [
        (
            r"(?<![\d-])(\d{4})-(\d\d)-(\d\d)(?:T(\d\d:\d\d)(?::[\d.]+(?<!\.))?(?:Z|[+-]\d\d:?\d\d)?)?(?![\d-])",
            lambda found: _iso_date(found, language),
        ),
        (r"(?<![\d:])(\d\d?:\d\d):00(?![\d:])", r"\1"),
        (rf"({clock})\n?[-–]\n?(?={clock})", rf"\1 {_TO[language]} "),
        (_PHONE, lambda found: _phone_number(found[0], language)),
        (r"(?<![\d.,]\n)(?<![\d.,])[1-9]\d{0,2}(?:\n\d{3})*\n000(?!\n?\d)", lambda found: found[0].replace("\n", "")),
        (rf"\b({'|'.join(_CODES)})\n?({_AMOUNT})", lambda found: _CODES[found[1]] + found[2]),
        (rf"(?<=[\d.n])(\n?)({'|'.join(_CODES)})\b", lambda found: found[1] + _CODES[found[2]]),
        (rf"(?<![\d\n])\n([$€£¥])\n({_AMOUNT})", r"\n\1\2"),
        (rf"([$€£¥]{_AMOUNT})[-–](?=[$€£¥]\d)", rf"\1 {_TO[language]} "),
        (r"(?<![\w/.,:–-])([1-9]\d?)[-–]([1-9]\d?)(?![\d/–-]|[.,:]\d)", lambda found: _range(found, language)),
        (
            rf"(?P<sign>[$€£¥])(?P<amount>{_AMOUNT})\n?(?P<scale>{scales}){after_word}",
            lambda found: _sum(found, language),
        ),
        (
            rf"(?<![\d.,])(?P<amount>{_AMOUNT})\n(?P<scale>{scales})\n(?P<sign>[$€£¥]|Euro\b)",
            lambda found: _sum(found, language),
        ),
        # Without commas the voice says the A as an article, and runs the letters together.
        (r"(?<![\w-])[^\W\d](?:-[^\W\d])+(?![\w-])", lambda found: found[0].replace("-", ", ")),
        (
            rf"\b({_COUNTED})\n(?!I\n(?!and|was\n)(?<!War\nI\n)[a-z]){_NUMERAL}",
            lambda found: f"{found[1]}\n{_roman(found)}",
        ),
        (rf"\b({_RULERS})\n(?!I\n){_NUMERAL}(?P<dot>\.(?=\n))?", lambda found: _ruler(found, language)),
        (rf"(?<![\w-])(?!IV\b|X+\b)(?=[IVX]{{2}}){_NUMERAL}", _roman),
    ]
    return [*shared, *_OWN_RULES[language]]


def _iso_date(found: re.Match[str], language: Language) -> str:
    try:
        day = date(*map(int, found.groups()[:3]))
    except ValueError:
        return found[0]
    if language == "zh":
        return f"{' '.join(found[1])}年{day.month}月{day.day}日 {found[4] or ''}"
    if language == "de":
        return f"{day.day}.{day.month}.{day.year}" + (f" um {found[4]}" if found[4] else "")
    return f"{_MONTHS[day.month - 1]} {day.day}th, {day.year}" + (f" at {found[4]}" if found[4] else "")


def _phone_number(written: str, language: Language) -> str:
    if re.fullmatch(r"\+\d+", written):  # as a service stores it
        with suppress(phonenumbers.NumberParseException):
            written = phonenumbers.format_number(phonenumbers.parse(written), PhoneNumberFormat.INTERNATIONAL)
    groups = re.findall(r"\d+", written.replace("(0)", ""))
    if len("".join(groups)) < _FEWEST_PHONE_DIGITS or re.fullmatch(r"0\d[/-]\d\d?[/-]\d{4}", written):
        return written
    parts = [part for group in groups for part in re.findall(r"\d{1,5}$|\d{3}", group)]
    said = ", ".join(" ".join(part) for part in parts)
    said = said.replace("1", "幺") if language == "zh" else said
    return f"{_SIGNS[language]['+']} {said}" if written.startswith("+") else said


def _range(found: re.Match[str], language: Language) -> str:
    return found[0] if found[1] == found[2] or found[0] == "24-7" else f"{found[1]} {_TO[language]} {found[2]}"


def _sum(found: re.Match[str], language: Language) -> str:
    scale = next(name for name, forms in _SCALES[language].items() if re.fullmatch(forms, found["scale"]))
    currency = _CURRENCIES[language].get(found["sign"], found["sign"])
    if (language, found["amount"]) == ("de", "1") and scale != "Tausend":
        return f"eine {'Million' if scale == 'Millionen' else 'Milliarde'} {currency}"
    return f"{found['amount']} {scale} {currency}"


def _roman(found: re.Match[str]) -> str:
    return str(_ROMAN.get(found["numeral"], found["numeral"]))


def _ruler(found: re.Match[str], language: Language) -> str:
    if language == "zh" or found["numeral"] not in _ROMAN:
        return found[0]
    ordinal = num2words(_ROMAN[found["numeral"]], lang=language, to="ordinal")
    if language == "de":
        return f"{found[1]}\n{'die' if found[1].startswith('Eli') else 'der'} {ordinal}"
    return f"{found[1]}\nthe {ordinal}{found['dot'] or ''}"


def _weekday(short: str) -> str:
    return next(name for name in _WEEKDAYS if name.startswith(short))


def _month(found: re.Match[str]) -> str:
    return next(month for month in _MONTHS if month.startswith(found["month"].rstrip(".")))


_OWN_RULES: dict[Language, list[Rule]] = {
    "en": [
        (
            rf"(?P<the>\b[Tt]he\n)?(?<![\w$€£:.,]){_DAY}\n(?:of\n)?{_MONTH}(?!\w)(?!\n\d\d?\b(?!:))",
            lambda found: f"{found['the'] or 'the '}{int(found['day'])}th of {_month(found)}",
        ),
        (rf"\b{_MONTH}\n{_DAY}(?![\w%]|[.,:]\d)", lambda found: f"{_month(found)}\n{int(found['day'])}th"),
        (
            r"(?<![\d/])(\d\d?)/(\d\d?)/(\d{4}|\d\d)(?![\d/])",
            lambda found: f"{int(found[1])}, {int(found[2])}, {found[3]}",
        ),
        (r"\b24/7\b", "24 7"),
        (r"(?<![\d/])(?:1/2|1/3|2/3|1/4|3/4)(?![\d/])", lambda found: _FRACTIONS[found[0]]),
        (rf"\b({_WEEKDAY})\n?[-–]\n?({_WEEKDAY})\b", lambda found: f"{_weekday(found[1])} to {_weekday(found[2])}"),
        (r"(?<=\d)(\n?)([ap])m\b", lambda found: f"{found[1]}{found[2].upper()}M"),
        (r"(?<![\d:])(\d\d?):00(?=\n?[AaPp]\.?[Mm]\b)", r"\1"),
        (r"([$€£])0\.(\d\d)(?!\d)", lambda found: _small_change(int(found[2]), found[1])),
        (r"(?<![\w.])(\d\d?)p\b(?!\.m)", lambda found: _small_change(int(found[1]), "£")),
        (r"\b((?i:call|dial|ring)\n)(911|999|112|111)\b", lambda found: found[1] + " ".join(found[2])),
        (r"\b((?i:extension)\n)(\d{3,5})\b", lambda found: found[1] + " ".join(found[2])),
        (r"\bIV\b", "I, V"),
        (r"\bA(?=, [A-Z]\b)|(?<=\b[A-Z], )A\b", "eigh"),  # a spelled A, which the voice would say as the article
    ],
    "de": [
        (r"(?<=\d),[-–]+", ""),
        (
            r"(?<![\d.,])0,(\d\d)\n?(?:€|Euro\b)",
            lambda found: f"{'ein' if found[1] == '01' else int(found[1])} Cent",
        ),
        (r"(?<=\d,\d\d)\nEuro\b", "€"),
        (r"(?<![\d.])(\d\d?)\.([0-5]\d)(?=\nUhr)", r"\1:\2"),
        (r"\bMio\b\.?", "Millionen"),
        (r"\bMrd\b\.?", "Milliarden"),
        (
            rf"((?:{MONTHS_DE}|Jahre?|[Ss]eit)\n|\d\.\d\d?\.)(1[1-9]\d\d)(?![\d]|[.,]\d)",
            lambda found: found[1] + " " * found[1].endswith(".") + num2words(int(found[2]), lang="de", to="year"),
        ),
        (
            r"\b((?:Durchwahl|Notruf|die)\n)(11[02]|116\n?117)\b(?!\n[A-ZÄÖÜ])",
            lambda found: found[1] + " ".join(found[2].replace("\n", "")),
        ),
    ],
    "zh": [
        (
            r"(?<![\d.,$€£¥])1[3-9]\d{9}(?!\d)",
            lambda found: _phone_number(f"{found[0][:3]} {found[0][3:7]} {found[0][7:]}", "zh"),
        )
    ],
}


def _small_change(cents: int, sign: str) -> str:
    one, many = ("penny", "pence") if sign == "£" else ("cent", "cents")
    return f"{cents} {one if cents == 1 else many}"
