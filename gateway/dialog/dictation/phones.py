"""Telephone numbers, in E.164."""

import re

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType

from gateway.config.language import Language
from gateway.dialog.dictation.numerals import attempts, with_numerals
from gateway.dialog.dictation.result import Dictated

_OWN_NUMBER = {
    "en": r"(?:calling|ringing|phoning|called|rang)(?: you)? (?:from|on|with)|\b(?:this|same|current) (?:numbers?|"
    r"phone|mobile|cell|line|thing|1)\b|\bim (?:on|using)\b|caller id|(?:your|the) (?:screen|display)|"
    r"(?:come|came|comes) up|\byou (?:can )?see\b|\bshowing\b|^\W*(?:the )?same\W*$",
    "de": r"\b(?:von|mit|unter) der ich\b|\b(?:diese[rs]?|(?:die|der)?selben?|gleichen?) (?:ruf|handy|telefon)?"
    r"(?:nummer|handy|telefon|hier)|\bangezeigt|\bdisplay\b|\bsie (?:\w+ ){0,3}sehen\b|\bsehen sie\b|"
    r"^\W*(?:unter )?(?:diese[r]?|(?:die|der) ?(?:selben?|gleichen?))\W*$",
    "zh": "这个(?:号|电话|手机)|本机|来电|现在(?:打|用)的",
}
_NOT = {"en": r"\b(?:not|dont|different|another|other)\b", "de": r"\b(?:nicht|andere[rn]?)\b", "zh": "不|别|另"}
# "Nine hundred, one two three" is not 901 2 3.
_ROUND = [(r"\bhundred\b(?! and\b)", "zero zero"), (r"\bthousand\b(?! and\b)", "zero zero zero")]
_DIGITS_ZH = str.maketrans("零〇幺一二两三四五六七八九加", "0011223456789+")
_RUN = re.compile(
    r"(?:\+|\bplus\b)?[ (]*[0-9](?:(?:[ ,./()–-]|\b(?:and|then|und|dann|die|u[hm]m?|erm?|ähm?)\b)*[0-9])*"
)
_FEWEST_UNASKED = 9  # digits; fewer may be a date, a time or a sum


def read(
    text: str, language: Language, country: str | None, caller: str, *, asked: bool = True, beginning: str = ""
) -> Dictated | None:
    """Without a `country`, a number with no country code is taken to be from the caller's own."""
    own = _parse(caller, country)
    country = country or (_country_of(own) if own else None)
    said = _digits(text, language)
    if asked and len(said) < _FEWEST_UNASKED and _means_own_number(text, language):
        return Dictated((_e164(own),) if own and phonenumbers.is_possible_number(own) else ())
    if len(said) < (1 if asked else _FEWEST_UNASKED):
        return None
    starts_again = beginning and said.startswith((beginning[:3], "+"))
    candidates = [said] if starts_again or not beginning else [beginning + said, said]
    for digits in candidates:
        if (number := _parse(digits, country)) and _is_whole(number):
            return Dictated((_e164(number),))
    if not asked:
        return None
    return Dictated(beginning=candidates[0] if _may_go_on(candidates[0], country) else "")


def is_valid(value: str) -> bool:
    number = _parse(value, None)
    return number is not None and _is_whole(number) and value == _e164(number)


def read_back(value: str, country: str | None) -> str:
    """Digit by digit, in the groups that are usual there, and without the country code of the bot's own country."""
    if not (number := _parse(value, country)):
        return value
    at_home = country and number.country_code == phonenumbers.country_code_for_region(country)
    written = phonenumbers.format_number(
        number, PhoneNumberFormat.NATIONAL if at_home else PhoneNumberFormat.INTERNATIONAL
    )
    groups = [part for group in re.findall(r"\+?\d+", written) for part in re.findall(r"\+?\d{1,5}$|\+?\d{3}", group)]
    return ", ".join(" ".join(group) for group in groups)


def _means_own_number(text: str, language: Language) -> bool:
    words = with_numerals(text, language)
    return bool(re.search(_OWN_NUMBER[language], words)) and not re.search(_NOT[language], words)


def _digits(text: str, language: Language) -> str:
    """Of the last attempt that has any, the longest run."""
    for part in attempts(text, language):
        for pattern, replacement in _ROUND:
            part = re.sub(pattern, replacement, part, flags=re.I)
        words = with_numerals(part, language)
        words = words.translate(_DIGITS_ZH) if language == "zh" else re.sub(r"(?<![a-z])oh?(?=[ ,.-]*\d)", "0", words)
        words = re.sub(r"\bthe 1\b|\b1 (?:im|i|you|that)\b|\(0\)", "", words)
        if runs := [re.sub(r"[^+0-9]", "", run.replace("plus", "+")) for run in _RUN.findall(words)]:
            return max(runs, key=len)
    return ""


def _parse(digits: str, country: str | None) -> PhoneNumber | None:
    if not re.fullmatch(r"\+?[0-9]{2,20}", digits):
        return None
    try:
        return phonenumbers.parse(digits if country else re.sub("^00", "+", digits), country)
    except phonenumbers.NumberParseException:
        return None


def _is_whole(number: PhoneNumber) -> bool:
    """A range that the library does not know, being new or kept for fiction, counts if it has the usual length."""
    return phonenumbers.is_valid_number(number) or _length(number) == _usual_length(number)


def _may_go_on(digits: str, country: str | None) -> bool:
    if not (number := _parse(digits, country)):
        return len(digits) < 6
    return _length(number) < _usual_length(number)


def _country_of(number: PhoneNumber) -> str:
    return phonenumbers.region_code_for_country_code(number.country_code or 0)


def _usual_length(number: PhoneNumber) -> int:
    mobile = phonenumbers.example_number_for_type(_country_of(number), PhoneNumberType.MOBILE)
    return _length(mobile) if mobile else 0


def _length(number: PhoneNumber) -> int:
    return len(phonenumbers.national_significant_number(number))


def _e164(number: PhoneNumber) -> str:
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)
