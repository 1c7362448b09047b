"""A bot's country, which decides how telephone numbers and dates are read, and which days are public holidays."""

from functools import cache
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator


@cache
def _countries_by_zone() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {zone: country for country, _, zone, *_ in rows}


def country_of(zone: str | None) -> str | None:
    return _countries_by_zone().get(zone) if zone else None


def _country(code: str) -> str:
    if code.upper() not in _countries_by_zone().values():
        raise ValueError("must be a country's two letters from ISO 3166, such as US, GB or DE")
    return code.upper()


Country = Annotated[str, AfterValidator(_country)]
