"""Splits text into words, and says how each is read aloud."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from num2words import num2words

from gateway.config.language import Language, with_rules
from gateway.speech.clause import MONTHS_DE
from gateway.speech.expressions import with_expressions_read, with_lexicon, with_links_read

# Chinese has no spaces, so each character counts as a word.
_WORD = re.compile(r"[“‘「『（《]*[一-鿿][^\w\s“‘「『（《$€£¥-]*|[^\s一-鿿]+")
_NUMBER = re.compile(r"(?P<minus>(?<![\w%])[-−])?(?P<before>[$€£¥])?(?P<digits>\d+(?:[.,:]\d+)*)(?P<after>[$€£¥%]?)")
_SYMBOL = re.compile(r"[$€£¥%]\W*")
_PHONE = re.compile(r"\+\d[\d-]*|(?<!\d)(?:\d{3}-)+\d{4}(?!\d)")
_TITLE = re.compile(r"\b(Mrs?|Ms|Dr|Prof|St|[A-Z])\.$")
_ENDINGS_DE = dict.fromkeys(["am", "im", "vom", "zum", "zur", "beim", "den", "dem", "des"], "n")
_ENDINGS_DE |= dict.fromkeys(["der", "die", "das"], "")
_DIGITS_ZH = "零一二三四五六七八九"
_POINT = {"en": " point ", "de": " Komma ", "zh": "点"}
_MINUS = {"en": "minus ", "de": "minus ", "zh": "负"}
_UNITS = {
    "en": {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "%": "percent"},
    "de": {"$": "Dollar", "€": "Euro", "£": "Pfund", "¥": "Yen", "%": "Prozent"},
    "zh": {"$": "美元", "€": "欧元", "£": "英镑", "¥": "元"},
}


class Spelling(NamedTuple):
    written: str
    spoken: str


def spell(text: str, language: str, lexicon: Mapping[str, str] | None = None) -> list[Spelling]:
    """Empty if there is nothing to pronounce."""
    if not any(map(str.isalnum, text)):
        return []
    words = _WORD.findall(text)
    spoken = with_lexicon("\n".join(words), lexicon or {})
    if not (rules := with_rules(language)):  # the voice's phonemiser reads the numbers
        return [Spelling(word, _plain(line)) for word, line in zip(words, spoken.split("\n"), strict=False)]
    lines = with_links_read(spoken, rules).split("\n")
    plain = ["", *with_expressions_read("\n".join(map(_plain, lines)), rules).split("\n"), ""]
    return [Spelling(word, _read(rules, *plain[index : index + 3])) for index, word in enumerate(words)]


def _plain(word: str) -> str:
    """Without markup and emoji, which would be read by name, and Piper's [[phoneme]] brackets."""
    kept = (char for char in word if char == "°" or unicodedata.category(char) not in ("So", "Sk", "Cc", "Cf", "Cs"))
    return re.sub(r"[*_\[\]]|^#+$", " ", "".join(kept)).strip()


def _read(language: Language, previous: str, word: str, following: str) -> str:
    word = _TITLE.sub(r"\1", word)  # its dot would be read as a full stop
    if word[-1:].isdecimal() and _SYMBOL.fullmatch(following):  # "12,50 €" is said as one
        word += following[0]
    elif previous[-1:].isdecimal() and _SYMBOL.fullmatch(word):
        word = word[1:]
    if language == "en":
        word = re.sub(r"(?<![\d,])(\d{1,6})(?:st|nd|rd|th)\b", lambda m: num2words(int(m[1]), to="ordinal"), word)
    elif language == "de":
        word = _german(previous, word, following)
    elif following.startswith("年") and re.search(r"(?<!\d)\d{4}$", word):
        word = word[:-4] + _one_by_one(word[-4:], language)
    word = _PHONE.sub(lambda m: re.sub(r"(\d)", r" \1 ", m[0]), word)
    word = _NUMBER.sub(lambda number: f" {_quantity(number, language)} ", word)
    return re.sub(r" (?=[.,;:!?])", "", " ".join(word.split()))


def _german(previous: str, word: str, following: str) -> str:
    """Dates and hours, whose reading depends on their neighbours."""
    ending = _ENDINGS_DE.get(previous.lower())
    date = re.match(r"(\d\d?)\.(0?[1-9]|1[0-2])\.(?=\d{4}| |\W*$)", word)
    is_ordinal = re.fullmatch(r"\d\d?\.", word) and following and (ending is not None or re.match(MONTHS_DE, following))
    if date or is_ordinal:
        day = num2words(int(word.partition(".")[0]), lang="de", to="ordinal") + ("r" if ending is None else ending)
        return f"{day} {MONTHS_DE.split('|')[int(date[2]) - 1]} {word[date.end() :]}" if date else str(day)
    if word == "1" and following.startswith(("Uhr", "Euro")):
        return "ein"
    if re.fullmatch(r"Uhr\W*", word) and _clock(previous.rpartition(" ")[2], "de"):
        return word.removeprefix("Uhr")  # it was said between the hours and the minutes
    return word


def _quantity(number: re.Match[str], language: Language) -> str:
    digits, symbol = number["digits"], number["before"] or number["after"]
    sign = _MINUS[language] if number["minus"] else ""
    if not symbol:
        if language == "en" and re.fullmatch(r"(19|20)\d\d", digits):
            return f"{sign}{num2words(int(digits), to='year')}"
        return sign + (_clock(digits, language) or _number(digits, language, amount=False))
    if language == "zh":
        said = _number(digits, language, amount=True)
        return sign + (f"百分之{said}" if symbol == "%" else said + _UNITS[language][symbol])
    cents = ""
    if symbol != "%" and (price := re.fullmatch(r"(.+)[.,](\d\d)", digits)):
        digits, cents = price[1], _cardinal(int(price[2]), language) if int(price[2]) else ""
    said = "ein" if (digits, language) == ("1", "de") else _number(digits, language, amount=True)
    plural = "s" if language == "en" and digits != "1" and symbol in "$€£" else ""
    return f"{sign}{said} {_UNITS[language][symbol]}{plural} {cents}".strip()


def _clock(digits: str, language: Language) -> str | None:
    if not (time := re.fullmatch(r"([01]?\d|2[0-4]):([0-5]\d)", digits)):
        return None
    hour, minute = int(time[1]), int(time[2])
    hours, minutes = _cardinal(hour, language), _cardinal(minute, language) if minute else ""
    if language == "de":
        return f"{'ein' if hour == 1 else hours} Uhr {minutes}".strip()
    if language == "zh":
        return f"{'两' if hour == 2 else hours}点{'零' * (0 < minute < 10)}{minutes}{'分' * (minute > 0)}"
    return f"{hours} {'oh ' * (0 < minute < 10)}{minutes or ('hundred' if hour > 12 else 'o’clock')}"


def _number(digits: str, language: Language, *, amount: bool) -> str:
    group, point = (r"\.", ",") if language == "de" else (",", r"\.")
    if not (parts := re.fullmatch(rf"(\d{{1,3}}(?:{group}\d{{3}})+|\d+)(?:{point}(\d+))?", digits)):
        return " ".join(_number(part, language, amount=False) for part in re.split(r"\D", digits))
    whole = re.sub(r"\D", "", parts[1])
    # Telephone numbers, postcodes and the like are not quantities.
    is_code = whole.startswith("0") or len(whole) > 12 or (len(whole) > 4 and digits.isdigit() and not amount)
    is_round = re.fullmatch(r"[1-9]\d{1,2}0{3,9}", whole)
    said = _one_by_one(whole, language) if is_code and not is_round else _cardinal(int(whole), language)
    return said + _POINT[language] + _one_by_one(parts[2], language) if parts[2] else said


def _one_by_one(digits: str, language: Language) -> str:
    return ("" if language == "zh" else " ").join(_cardinal(int(digit), language) for digit in digits)


def _cardinal(value: int, language: Language) -> str:
    if language == "zh":
        return re.sub("^一十", "十", _chinese(value))
    return str(num2words(value, lang=language)).replace(",", "")


def _chinese(value: int) -> str:
    for size, unit in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if value >= size:
            high, low = divmod(value, size)
            return _chinese(high) + unit + "零" * (0 < low < size // 10) + (_chinese(low) if low else "")
    return _DIGITS_ZH[value]
