"""What to search for. The options of `gateway calls` and the API's parameters have these names."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from gateway.errors import GatewayError
from gateway.records.callers import read_caller
from gateway.records.result import Name

Flag = Literal["needs_person", "not_understood", "cut_off", "false_alarm", "interrupted", "echo", "error", "recorded"]
Text = Annotated[str, Field(max_length=500)]
Milliseconds = Annotated[int, Field(ge=0, le=10**9)]

_UNITS_S = {"m": 60, "h": 3600, "d": 86_400}


class BadQuery(GatewayError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.name, self.cause = name, cause


class Period(BaseModel):
    """The calls that statistics are about."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    bot: Text | None = None
    time_zone: tzinfo = UTC  # of days, and of times without an offset
    since: float | None = None
    until: float | None = None

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        """An empty value is none, as a form sends it. Raises BadQuery."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value not in (None, "")})
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it must")
            if fault["type"] == "extra_forbidden":
                cause = f"it is none of {', '.join(cls.model_fields)}"
            raise BadQuery(str(fault["loc"][0]), cause) from None

    @field_validator("time_zone", mode="before")
    @classmethod
    def _zone(cls, name: str) -> tzinfo:
        try:
            return ZoneInfo(name)
        except (KeyError, OSError, ValueError):
            raise ValueError("write a name such as Europe/Berlin") from None

    @field_validator("since", "until", mode="before")
    @classmethod
    def _moment(cls, text: str, info: ValidationInfo) -> float:
        is_end = info.field_name == "until"
        moment = _read_moment(text.strip(), info.data.get("time_zone", UTC), is_end=is_end)
        if is_end and info.data.get("since") is not None and moment <= info.data["since"]:
            raise ValueError("it must be later than the beginning")
        return moment


class Query(Period):
    caller: Text | None = None
    exact: bool = False  # the caller, as the record has it
    call_id: Text | None = None
    words: Text | None = None
    speaker: Literal["caller", "bot"] | None = None  # of the words
    result: Name | None = None
    outcome: Text | None = None
    flag: tuple[Flag, ...] = ()
    gave_up_at: Text | None = None
    not_understood_at: Text | None = None
    min_response_ms: Milliseconds | None = None
    min_stop_ms: Milliseconds | None = None

    @field_validator("caller")
    @classmethod
    def _names_somebody(cls, caller: str) -> str:
        if not read_caller(caller).plain:
            raise ValueError("it names nobody")
        return caller

    @field_validator("words")
    @classmethod
    def _has_a_word(cls, words: str) -> str:
        if not any(map(str.isalnum, words)):
            raise ValueError("it has no letter or digit")
        return words


def _read_moment(text: str, zone: tzinfo, *, is_end: bool) -> float:
    if ago := re.fullmatch(r"(\d{1,5})([mhd])", text):
        return time.time() - int(ago[1]) * _UNITS_S[ago[2]]
    try:
        given = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("write 2027-01-05, 2027-01-05T09:30, or an age such as 2h or 7d") from None
    with suppress(ValueError, OverflowError):
        if is_end and date.fromisoformat(text):
            given += timedelta(days=1)
    return given.replace(tzinfo=given.tzinfo or zone).timestamp()
