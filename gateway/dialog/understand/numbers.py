"""Quantities and strings of digits."""

import re

from cn2an import cn2an  # type: ignore[import-untyped]

from gateway.config.language import Language
from gateway.dialog.understand.tokens import Marker, Mention, Rule, Token

# In 周五十点 the five belongs to the weekday.
NUMERAL_ZH = r"(?<![周期拜])(?:\d{1,4}|[零〇一二两三四五六七八九十]{1,4})"
_DIGITS_ZH = str.maketrans("零〇幺一二两三四五六七八九", "0011223456789")


def integer(numeral: str) -> int:
    """-1, which is no hour or day, if the characters make no number."""
    return int(digits) if (digits := _arabic(numeral)).isdecimal() else -1


def _arabic(numeral: str) -> str:
    if not re.search("[十百千万]", numeral):
        return numeral.translate(_DIGITS_ZH).replace("点", ".")
    try:
        return f"{cn2an(numeral, 'smart'):.15g}"
    except (ValueError, KeyError, IndexError):
        return "?"


def quantities(spoken: str, language: Language) -> list[int | float]:
    group, point = (r"\.", ",") if language == "de" else (",", r"\.")
    found = re.findall(rf"((?:^-)?(?:\d{{1,3}}(?:{group}\d{{3}})+|\d+))(?:{point}(\d+))?", spoken)
    whole = [(re.sub(group, "", digits), fraction) for digits, fraction in found]
    return [float(f"{digits}.{fraction}") if fraction else int(digits) for digits, fraction in whole]


def join(tokens: list[Token]) -> list[Token]:
    """Makes one of "0176, 555", which is one number with a pause in it."""
    joined: list[Token] = []
    negated = Marker.NOT in tokens or Marker.CANNOT in tokens  # "not two, three"
    for token in tokens:
        match [*joined[-2:], token]:
            case [Mention("number") as first, Marker.PAUSE, Mention("number") as second] if not negated:
                first.value, first.problem = f"{first.value}, {second.value}", first.problem or second.problem
                joined.pop()
            case _:
                joined.append(token)
    return joined


def _chinese(found: re.Match[str]) -> Mention:
    spoken = re.sub(r"[^-负 ,.]+", lambda numeral: _arabic(numeral[0]), found[0]).replace("负", "-")
    return Mention("number", spoken, problem="vague" if "?" in spoken else None)


_RUN = Rule(
    r"(?:minus |-)?\d+(?:(?:[ ,./-]| - )\d+)*", lambda found, _: Mention("number", found[0].replace("minus ", "-"))
)
_ZH = r"[\d零〇幺一二两三四五六七八九十][\d零〇幺一二两三四五六七八九十百千万]*"
RULES: dict[Language, list[Rule]] = {
    "en": [_RUN],
    "de": [_RUN, Rule(r"^(?:nur )?eine[nrs]?(?=(?: \w+)?\W*$)", lambda *_: Mention("number", "1", unsure=True))],
    "zh": [Rule(rf"负?{_ZH}(?:(?:[ .点-]|,(?=\d{{3}})){_ZH})*", lambda found, _: _chinese(found))],
}
