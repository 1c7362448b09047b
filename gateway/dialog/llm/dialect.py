"""How a model wants to be asked. Its refusals tell, for a name does not: at Azure or a proxy, anyone may choose it."""

from typing import Any, Literal, NamedTuple, Self

from gateway.config.llm import ChatModel
from gateway.dialog.llm.responses import ResponseStream, as_responses_request
from gateway.dialog.llm.stream import Completion, StreamedReply


class Dialect(NamedTuple):
    api: Literal["chat", "responses"]
    effort: str | None = None  # of reasoning, unless `extra_body` has one

    @classmethod
    def first(cls, settings: ChatModel) -> Self:
        return cls("responses" if settings.api == "responses" else "chat")

    @property
    def path(self) -> str:
        return "/responses" if self.api == "responses" else "/chat/completions"

    def body(self, request: dict[str, Any]) -> dict[str, Any]:
        request = {"reasoning_effort": self.effort, **request} if self.effort else request
        return as_responses_request(request) if self.api == "responses" else request

    def reply(self, *, begins_thinking: bool) -> StreamedReply:
        return (ResponseStream if self.api == "responses" else Completion)(begins_thinking=begins_thinking)

    def after(self, refusal: str, settings: ChatModel) -> "Dialect | None":
        """The one to try next. A caller is waiting, so the least reasoning comes first."""
        if self.api == "responses":
            return None
        about_effort = "reasoning_effort" in refusal
        if about_effort and not self.effort and "reasoning_effort" not in (settings.extra_body or {}):
            return Dialect("chat", "none")
        if settings.api == "auto" and ("v1/responses" in refusal or (about_effort and self.effort)):
            return Dialect("responses", "low" if about_effort else None)
        return None
