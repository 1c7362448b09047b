"""Whether two ways of writing a caller mean the same one. Trunks and people each have their own."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

SHORTEST = 7  # digits; less is an extension, which has only one spelling
# Country codes (ITU-T E.164) have three digits, except these.
_COUNTRY = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")


@dataclass(frozen=True)
class CallerId:
    plain: str  # without its URI and its punctuation
    country: str | None = None
    national: str | None = None  # without the country code and the trunk prefix

    @property
    def is_bare(self) -> bool:
        """Digits without a prefix, which may or may not begin with a country code."""
        return self.national is not None and self.plain[0] not in "+0"

    @property
    def certain_country(self) -> str | None:
        return None if self.is_bare else self.country

    def is_same(self, other: "CallerId") -> bool:
        if self.national is None or other.national is None:
            return self.plain == other.plain
        if self.national == other.national and (self.country == other.country or not (self.country and other.country)):
            return True
        return self._lacks_the_country_of(other) or other._lacks_the_country_of(self)

    def _lacks_the_country_of(self, other: "CallerId") -> bool:
        """As 212 555 0100 does of +1 212 555 0100, and of 1 212 555 0100."""
        return self.is_bare and self.plain == other.national and (not other.is_bare or other.country == "1")


@lru_cache(4096)
def read_caller(text: str) -> CallerId:
    # A number that was copied from an address book comes with invisible direction marks.
    text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf").strip()
    if address := re.search(r"<([^>]*)>", text):
        text = address[1]
    user = unquote(re.split(r"[@;]", re.sub(r"(?i)^(sips?|tel):", "", text))[0])
    number = re.sub(r"[\s()./\u2010-\u2015\u2212-]", "", user)
    if not re.fullmatch(r"\+?[0-9]+", number):
        return CallerId(user.casefold())
    if len(number.lstrip("+0")) < SHORTEST:
        return CallerId(number)
    # 011 leads abroad from North America, but a shorter number that begins so is a national one elsewhere.
    prefix = re.match(r"\+0*|00+|011(?=[1-9]\d{9})|", number)
    assert prefix
    digits = number[prefix.end() :]
    if not (country := _COUNTRY.match(digits)) or digits.startswith("0"):
        return CallerId(number, None, digits.lstrip("0"))
    return CallerId(number, country[0], digits[country.end() :].lstrip("0"))
