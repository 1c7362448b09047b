"""The settings of `dialog: llm`, and of a flow's `understand`."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gateway.config.actions import ActionSettings, Body, Headers, Query, Url
from gateway.config.section import Section
from gateway.config.vendor import ApiKey, check_login, fields_except


class ChatModel(Section):
    """A model behind an OpenAI-compatible API."""

    type: Literal["llm"]
    base_url: Url = Field(description="The API's address, up to /chat/completions.")
    model: str = Field(min_length=1)
    api_key: ApiKey = Field(None, description="Sent as a bearer token.")
    headers: Headers = Field({}, description="Sent with each request.")
    extra_body: Annotated[Body, fields_except("model", "messages", "stream", "tools", "tool_choice", "n")] = Field(
        None, repr=False, description="Further fields of each request, such as `temperature`."
    )
    timeout_s: float = Field(6, gt=0, description="The longest wait for a reply to begin, or to go on.")
    attempts: int = Field(2, ge=1, description="Tries for one reply.")
    api: Literal["auto", "chat", "responses"] = Field("auto", description="`auto` is chat, until that is refused.")
    keep_loaded_s: int | None = Field(86400, gt=0, description="How long Ollama keeps the idle model in memory.")

    @model_validator(mode="after")
    def _has_one_login(self) -> Self:
        check_login(self.base_url, self.api_key, self.headers, "Authorization")
        return self


class LlmUnderstanding(ChatModel):
    prompt: str = Field("", description="What the model should know of the business and its callers.")
    timeout_s: float = Field(2, gt=0, description="The longest wait for the whole answer; then the rules decide.")
    attempts: int = Field(1, ge=1, description="Tries within that time.")


class LlmDialog(ChatModel):
    prompt: str = Field("", description="Who the bot is and what it should do.")
    slow_s: float = Field(1.5, gt=0, description="A model or tool that takes longer gets a 'one moment'.")
    early_start: bool | None = Field(
        None, description="Asks the model while the turn is still ending; unset, with `turns.mode: adaptive`."
    )
    silence_s: float = Field(8, gt=0, description="How long the caller may take to begin an answer.")
    max_misses: int = Field(3, ge=1, description="Silent or unintelligible turns in a row that end the call.")
    min_confidence: float = Field(0.2, ge=0, le=1, description="A transcript below this counts as not understood.")
    max_tool_rounds: int = Field(5, ge=1, description="After this many in one turn, the model has to speak.")
    max_turns: int = Field(100, ge=1, description="The caller's turns in one call.")
    max_history_chars: int = Field(24000, ge=100, description="Beyond this, the oldest turns are forgotten.")

    def starts_early(self, turns_mode: str) -> bool:
        return turns_mode == "adaptive" if self.early_start is None else self.early_start

    def check(self, actions: Mapping[str, ActionSettings], queries: Mapping[str, Query]) -> None:
        check_tools(actions, queries)


def check_tools(actions: Mapping[str, ActionSettings], queries: Mapping[str, Query]) -> None:
    """Raises ValueError for one that cannot be offered to a model."""
    from jsonschema import Draft202012Validator, SchemaError  # slow, and most bots have no use for it

    for name, action in actions.items():
        if not action.create:
            raise ValueError(f"actions.{name} has no `create`, which a language model's tool needs")
    for kind, tools in (("actions", actions), ("queries", queries)):
        for name, tool in tools.items():
            if not re.fullmatch(r"[\w-]{1,57}", name, re.ASCII):
                raise ValueError(f"{kind}.{name} cannot name a tool; use up to 57 ASCII letters, digits, _ and -")
            try:
                Draft202012Validator.check_schema(tool.tool_schema)
            except SchemaError as error:
                where = ".".join(map(str, list(error.path)[1:]))
                raise ValueError(f"`parameters.{where}` of {name} is no JSON schema: {error.message}") from None
