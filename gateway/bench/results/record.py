"""The record of one call, as the bench writes it and as other tools do."""

import json
import math
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PrivateAttr, model_validator

VERSION = 1
RECORDED = "recorded"  # the kind of the cases that the console saves
_NOTHING = {"", "-", "n/a", "na", "nan", "none", "null"}


def _plain(value: object) -> object:
    """Spreadsheets and data frames have many ways to say null."""
    if isinstance(value, str):
        return None if value.strip().lower() in _NOTHING else value.strip()
    return None if isinstance(value, float) and math.isnan(value) else value


def _time(value: object) -> object:
    value = _plain(value)
    if isinstance(value, bool):
        raise ValueError("must be Unix seconds")
    if isinstance(value, str) and ":" in value:
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return value


def _in_seconds(value: float | None) -> float | None:
    if value is not None and abs(value) > 1e11:  # the year 5138, or 1973 in milliseconds
        raise ValueError("must be Unix seconds, not milliseconds")
    return value


def _label(value: object) -> str | None:
    """No figure depends on a label's type, so none is refused."""
    if value is None or isinstance(value, str):
        return (value or "").strip() or None
    return None if _plain(value) is None else json.dumps(value, ensure_ascii=False)


def _cause(value: object) -> str | None:
    return None if str(_plain(value) or 0).lower() in ("0", "false") else _label(value)


def _sentences(value: object) -> object:
    value = _plain(value)
    return [value] if isinstance(value, str) else value or []


Flag = Annotated[bool | None, BeforeValidator(_plain)]
Time = Annotated[float | None, BeforeValidator(_time), AfterValidator(_in_seconds)]
Label = Annotated[str | None, BeforeValidator(_label)]


class Origin(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}"


class Result(BaseModel):
    """One call. Times are Unix seconds, and None is "not known"."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    version: int | None = VERSION
    call_id: Label = None
    case_id: Label = None
    kind: Label = None
    variation: Annotated[dict[str, Any], BeforeValidator(lambda value: _plain(value) or {})] = {}
    should_interrupt: Annotated[bool, BeforeValidator(_plain)]
    tts_stopped: Flag = None
    tts_started_at: Time = None
    user_speech_started_at: Time = None
    user_speech_ended_at: Time = None
    vad_triggered_at: Time = None
    tts_stopped_at: Time = None
    asr_final_at: Time = None
    next_response_started_at: Time = None
    expected_action: Label = None
    actual_action: Label = None
    state_recovered: Flag = None
    resumed: Flag = None
    cut_off: Flag = None
    action_after_stop: Flag = None
    disagreement: Flag = None
    problems: Annotated[list[str], BeforeValidator(_sentences)] = []
    error: Annotated[str | None, BeforeValidator(_cause)] = None
    audio: Label = None
    audio_started_at: Time = None

    _origin: Origin | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if self.tts_stopped is None and self.error is None:
            raise ValueError("tts_stopped must be true or false, unless the call has an `error`")
        return self

    def stored_at(self, origin: Origin) -> Self:
        self._origin = origin
        return self

    @property
    def name(self) -> str:
        return self.case_id or self.call_id or str(self._origin or "call")

    @property
    def where(self) -> str:
        return str(self._origin or self.name)

    @property
    def audio_path(self) -> Path | None:
        if self.audio is None:
            return None
        return self._origin.path.parent / self.audio if self._origin else Path(self.audio)

    @property
    def correct_stop(self) -> bool:
        return bool(self.should_interrupt and self.tts_stopped and not self.error)

    @property
    def false_stop(self) -> bool:
        """A recorded case is about the gateway's verdict, and a pause that ends in a false alarm is a right one."""
        return bool(self.tts_stopped and not self.should_interrupt and not (self.kind == RECORDED and self.resumed))

    def after_speech_ms(self, moment: float | None) -> float | None:
        if moment is None or self.user_speech_started_at is None:
            return None
        # A float holds a Unix time to a quarter of a microsecond; the digits below that are noise.
        return round((moment - self.user_speech_started_at) * 1000, 3)

    @property
    def latencies_ms(self) -> dict[str, float | None]:
        return {
            "detection": self.after_speech_ms(self.vad_triggered_at),
            "stop": self.after_speech_ms(self.tts_stopped_at),
            "recovery": self.after_speech_ms(self.next_response_started_at),
        }

    @property
    def response_ms(self) -> float | None:
        """From the caller's last sound to the answer, where the bot had let them finish."""
        if self.cut_off is not False or self.user_speech_ended_at is None or self.next_response_started_at is None:
            return None
        return round((self.next_response_started_at - self.user_speech_ended_at) * 1000, 3)

    @property
    def faults(self) -> list[str]:
        """All that went wrong in this call, as sentences."""
        if self.error:
            return [self.error]
        found = {
            "The bot talked on, but should have stopped.": self.should_interrupt and not self.tts_stopped,
            "The bot stopped, but should have talked on.": self.false_stop,
            "The bot spoke before the caller had finished.": self.cut_off,
            "The state was not recovered.": self.correct_stop and self.state_recovered is False,
            "The action followed an explicit stop.": self.action_after_stop,
            "The dialog and the service disagree.": self.disagreement,
        }
        return [sentence for sentence, applies in found.items() if applies] + self.problems
