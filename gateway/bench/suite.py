"""What a suite file may hold. docs/bench.md explains the keys."""

import re
from string import Formatter
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from gateway.bench.results import Thresholds
from gateway.config.language import LanguageTag
from gateway.config.section import Section
from gateway.config.values import HeaderName, HeaderValue, NameOrPath, WavFile

T = TypeVar("T")

PAUSE = re.compile(r"\[\s*(\d+(?:[.,]\d+)?)\s*s\s*\]")  # as in "I lost my [1.2 s] card"
LONGEST_PAUSE_S = 30


def _check_pauses(text: str) -> str:
    parts = PAUSE.split(text)
    if any(re.search(r"\[\s*+[\d.,]++\s*+[a-z]*+\s*+\]", part) for part in parts[::2]):
        raise ValueError("write a pause in seconds, as in [1.2 s]")
    if any(float(seconds.replace(",", ".")) > LONGEST_PAUSE_S for seconds in parts[1::2]):
        raise ValueError(f"a pause lasts {LONGEST_PAUSE_S} s at most")
    if parts[1:] and not all(re.search(r"\w", part) for part in parts[::2]):
        raise ValueError("a pause needs words before and after it")
    return text


Text = Annotated[str, Field(min_length=1)]
Words = Annotated[Text, AfterValidator(_check_pauses)]
Several = Annotated[tuple[T, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]
Choices = Annotated[Several[T], Field(min_length=1)]
Decibels = Annotated[float, Field(le=0)]

VERBS = ("NONE", "CREATE", "UPDATE", "CANCEL")


class Matrix(Section):
    combine: Literal["sample", "all"] = "sample"
    shift_ms: Choices[int] = (0,)
    wording: Choices[Words | None] = (None,)
    sound: Choices[Text | None] = (None,)
    voice: Choices[NameOrPath | None] = (None,)
    rate: Choices[Annotated[float, Field(ge=0.5, le=2)]] = (1,)
    level_dbfs: Choices[Decibels] = (-22,)
    sound_dbfs: Choices[Decibels | None] = (None,)
    echo_db: Choices[Decibels | None] = (None,)
    background_dbfs: Choices[Decibels | None] = (None,)
    loss: Choices[Annotated[float, Field(ge=0, le=1)]] = (0,)
    jitter_ms: Choices[Annotated[float, Field(ge=0, le=1000)]] = (0,)


class Turn(Section):
    text: Words | None = None
    audio: WavFile | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if isinstance(value, str):
            return {"audio" if value.lower().endswith(".wav") else "text": value}
        return value

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not self.text and not self.audio:
            raise ValueError("needs `text` or `audio`")
        return self


class Expected(Section):
    """Further keys name the suite's `service.values`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str]

    tts_should_stop: bool
    backend_action: Text | None = None
    old_value_should_be_replaced: bool = False
    task_should_continue: bool | None = None

    @property
    def values(self) -> dict[str, str]:
        return self.__pydantic_extra__

    @property
    def verb(self) -> str | None:
        return self.backend_action and self.backend_action.upper().partition("_")[0]

    @model_validator(mode="after")
    def _known_action(self) -> Self:
        if self.verb and self.verb not in VERBS:
            raise ValueError(f"`backend_action` must begin with one of {', '.join(VERBS)}, as in UPDATE_APPOINTMENT")
        return self


class Scenario(Section):
    turns: Several[Turn] = ()
    then: Several[Turn] = ()


class Case(Scenario):
    case_id: Annotated[Text, Field(max_length=200)]
    kind: Text | None = None
    scenario: Text | None = None
    robot_utterance: Text | None = None
    interrupt_at_ms: int = Field(0, ge=0)
    after_prompt: bool = False
    user_utterance: Words | None = None
    user_audio: WavFile | None = None
    sound: Text | None = None
    matrix: Matrix = Matrix()
    expected: Expected

    @property
    def category(self) -> str:
        """CORRECTION_002 is a correction."""
        return self.kind or re.sub(r"[\W_]*\d+$", "", self.case_id).lower() or "other"

    @property
    def has_cue(self) -> bool:
        return any((self.user_utterance, self.user_audio, self.sound, *self.matrix.wording, *self.matrix.sound))

    @property
    def cue_is_speech(self) -> bool:
        return any((self.user_utterance, self.user_audio, *self.matrix.wording))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.expected.tts_should_stop and not self.has_cue:
            raise ValueError("needs `user_utterance`, `user_audio` or `sound` for the bot to stop at")
        if self.expected.tts_should_stop and self.after_prompt:
            raise ValueError("with `after_prompt` there is nothing left to stop; set `tts_should_stop: false`")
        if any((self.sound, *self.matrix.sound)) and self.cue_is_speech:
            raise ValueError("takes a `sound` or the caller's words, not both")
        return self


class Service(Section):
    """How to list the business service's records."""

    url: Text | None = None
    path: str = ""
    headers: dict[HeaderName, HeaderValue] = Field({})
    items: Text | None = None
    caller: Text = "phone"
    id: Text = "id"
    noun: Text = "RECORD"
    values: dict[str, Text] = Field({})
    words: dict[str, str] = Field({})
    settle_s: float = Field(0.5, ge=0)

    @model_validator(mode="after")
    def _templates_are_readable(self) -> Self:
        for name, template in self.values.items():
            if any(spec not in (None, "", "weekday") for _, _, spec, _ in Formatter().parse(template)):
                raise ValueError(f"values.{name} may hold only {{field}} and {{field:weekday}}")
        return self


class Suite(Section):
    language: LanguageTag = "en"
    bot: Text | None = None
    repeats: int = Field(1, ge=1)
    turn_gap_ms: int = Field(700, ge=100)
    answer_timeout_s: float = Field(10, gt=0)
    number_prefix: str = Field("555", pattern=r"^\+?\d*$")
    service: Service | None = None
    thresholds: Thresholds = Thresholds()
    matrix: Matrix = Matrix()
    scenarios: dict[str, Scenario] = Field({})
    cases: tuple[Case, ...] = ()
    include: Several[Text] = ()

    def script(self, case: Case) -> Scenario:
        """The case's own turns go before its scenario's."""
        return _overlaid(self.scenarios.get(case.scenario or "", Scenario()), case)

    def matrix_of(self, case: Case) -> Matrix:
        return _overlaid(self.matrix, case.matrix)


S = TypeVar("S", bound=Section)


def _overlaid(base: S, own: Section) -> S:
    given: dict[str, Any] = {key: getattr(own, key) for key in own.model_fields_set & type(base).model_fields.keys()}
    return base.model_copy(update=given)
