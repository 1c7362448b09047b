"""Where a bot may hand a call to, and when it does so by itself."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gateway.config.section import Section
from gateway.config.values import MayBeOne

Target = Annotated[str, Field(pattern=r"^[\w+*#.:@;=\[\]-]+$", max_length=200)]
Sentence = Annotated[str, Field(min_length=1, max_length=500)]
DESK_CLOSED = "the desk is closed"
Cause = Literal["request", "key_0", "not_understood", "backend_failure"]


class Transfer(Section):
    fallback: Target | None = Field(None, description="The extension or SIP URI of a person.")
    when: tuple[Cause, ...] = Field(
        ("request", "key_0", "not_understood", "backend_failure"), description="What sends a call to `fallback`."
    )
    allow: tuple[Target, ...] = Field((), description="Further extensions or SIP URIs, as written; X is any digit.")
    desks: tuple[Target, ...] = Field((), description="Targets besides `fallback` that keep the bot's `hours`.")
    after_hours: Target | None = Field(None, description="Rings instead of a closed desk; unset, nothing does.")
    timeout_s: float = Field(30, gt=0, description="The bot takes the call back after this long.")
    mode: Literal["blind", "attended"] = Field("blind", description="`attended` first asks the person to accept.")
    briefing: Annotated[tuple[Sentence, ...], MayBeOne] = Field(
        (), max_length=20, description="Sentences for that person; unset, the caller, the task and the reason."
    )
    lookups: Annotated[tuple[str, ...], MayBeOne] = Field(
        (), max_length=100, description="Values of a flow's look-ups for the handoff, such as customer.name."
    )

    @model_validator(mode="after")
    def _briefing_is_heard(self) -> Self:
        if self.briefing and self.mode == "blind":
            raise ValueError("a `briefing` needs `mode: attended`")
        return self

    def falls_back_on(self, cause: Cause) -> bool:
        return self.fallback is not None and cause in self.when

    def allows(self, target: str) -> bool:
        return target in (self.fallback, self.after_hours) or _is_among(target, self.allow)

    def route(self, target: str, *, is_open: bool) -> str | None:
        """What rings for this target; None for a closed desk that has no stand-in."""
        is_desk = target == self.fallback or _is_among(target, self.desks)
        return self.after_hours if is_desk and not is_open else target


def _is_among(target: str, entries: tuple[str, ...]) -> bool:
    return any(fnmatchcase(target, _as_glob(entry)) for entry in entries)


def _as_glob(entry: str) -> str:
    return entry.translate({ord("X"): "[0-9]", ord("["): "[[]", ord("*"): "[*]"})
