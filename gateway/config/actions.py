"""The settings of business actions, read-only queries and the webhook: HTTP calls with `{name}` placeholders."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    SecretStr,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from gateway.config.environment import FromEnvironment
from gateway.config.section import Section
from gateway.config.values import MASK, HeaderName, HeaderValue, MayBeBlank, public_url

PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
BUILT_IN = frozenset({"record_id", "request_id", "call_id", "caller"})

_LITERAL = re.compile(r'true|false|-?(0|[1-9][0-9]*)(\.[0-9]+)?|"[^"\\\x00-\x1f]*"')


def map_text(tree: Any, change: Callable[[str], Any]) -> Any:
    """A copy of a JSON value with every string in it changed, apart from the keys."""
    if isinstance(tree, dict):
        return {key: map_text(value, change) for key, value in tree.items()}
    if isinstance(tree, list):
        return [map_text(value, change) for value in tree]
    return change(tree) if isinstance(tree, str) else tree


def _typed(tree: Any) -> Any:
    """The file's reader leaves every scalar as text, but JSON needs its numbers and booleans back."""
    return map_text(
        tree, lambda text: json.loads(text) if _LITERAL.fullmatch(text) and type(text) is not FromEnvironment else text
    )


def _masked(tree: Any) -> Any:
    return map_text(tree, lambda text: MASK if isinstance(text, FromEnvironment) else text)


def _schema(value: object) -> object:
    if value is None or isinstance(value, str):
        return {"type": "string", "description": value} if value else {"type": "string"}
    if not isinstance(value, dict):
        raise ValueError("must be a description, or a JSON schema such as {type: integer}")
    texts = {"description", "title", "pattern"}
    if value.get("type", "string") == "string":
        texts |= {"enum", "const", "default", "examples"}
    return {key: map_text(item, str) if key in texts else _typed(item) for key, item in value.items()}


def _http_url(value: object, validate: ValidatorFunctionWrapHandler) -> SecretStr:
    url: SecretStr = SecretStr(value) if isinstance(value, FromEnvironment) else validate(value)
    text = url.get_secret_value()
    if PLACEHOLDER.search(re.split(r"[/?]", text.partition("//")[2])[0]):
        raise ValueError("may have placeholders in its path and query, but not in its host")
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s#]", text):
        raise ValueError("must be an http:// or https:// address, such as http://127.0.0.1:8090/bookings")
    if ":" in parts.netloc and "@" in parts.path:
        # A / may have cut a password short, and the rest of it would be shown.
        raise ValueError("has an @ after the host; write it as %40, and percent-encode a password")
    return url


def signing_key(secret: SecretStr) -> bytes:
    text = secret.get_secret_value()
    return base64.b64decode(text[6:], validate=True) if text.startswith("whsec_") else text.encode()


def _usable_secret(secret: SecretStr) -> SecretStr:
    try:
        key = signing_key(secret)
    except ValueError:
        raise ValueError("starts with whsec_, so the rest must be base64") from None
    if not key:
        raise ValueError("must not be empty")
    return secret


def _check_credentials(url: SecretStr, headers: dict[str, SecretStr]) -> None:
    if "@" in urlsplit(url.get_secret_value()).netloc and "authorization" in map(str.lower, headers):
        raise ValueError("may have credentials in `url` or an Authorization header, but not both")


Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
Url = Annotated[SecretStr, WrapValidator(_http_url), PlainSerializer(public_url, when_used="json")]
Headers = Annotated[dict[HeaderName, HeaderValue], MayBeBlank]
Body = Annotated[Any, BeforeValidator(_typed), PlainSerializer(_masked, when_used="json")]
Parameters = Annotated[dict[str, Annotated[dict[str, Any], BeforeValidator(_schema)]], MayBeBlank]
JsonPath = Annotated[str, Field(min_length=1)]


class HttpCall(Section):
    method: Method = "GET"
    url: Url = Field(description="An http:// or https:// address, with placeholders in its path or query.")
    headers: Headers = Field({}, description="Sent with the request.")
    body: Body = Field(None, repr=False, description="Sent as JSON.")

    @model_validator(mode="before")
    @classmethod
    def _from_url(cls, value: object) -> object:
        return {"url": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_login(self) -> Self:
        _check_credentials(self.url, self.headers)
        return self

    @property
    def placeholders(self) -> frozenset[str]:
        texts = [secret.get_secret_value() for secret in (self.url, *self.headers.values())]
        map_text(self.body, texts.append)
        return frozenset(name for text in texts for name in PLACEHOLDER.findall(text))


class Create(HttpCall):
    method: Method = "POST"


class Amend(HttpCall):
    method: Method = "PATCH"


class Cancel(HttpCall):
    method: Method = "DELETE"


class Lookup(HttpCall):
    record_id: JsonPath | None = Field(None, description="Where the id is in this answer; unset, as for `create`.")


class Tool(Section):
    """What a dialog may call with values of its own."""

    description: str = Field("", description="What it does or finds, for a language model.")
    parameters: Parameters = Field({}, description="Each value's description or JSON schema, for a language model.")

    @property
    def placeholders(self) -> frozenset[str]:
        raise NotImplementedError

    @property
    def value_names(self) -> frozenset[str]:
        """The placeholders that a dialog must supply."""
        return self.placeholders - BUILT_IN

    @property
    def tool_schema(self) -> dict[str, Any]:
        """The JSON schema of those values."""
        names = self.value_names
        properties = self.parameters | {name: {"type": "string"} for name in sorted(names - self.parameters.keys())}
        return {"type": "object", "properties": properties, "required": [name for name in properties if name in names]}


class ActionSettings(Tool):
    create: Create | None = Field(None, description="Makes the record; unset, the action is for existing records.")
    amend: Amend | None = Field(None, description="Changes it; unset, a correction replaces the record.")
    cancel: Cancel | None = Field(None, description="Removes it.")
    lookup: Lookup | None = Field(None, description="Finds the record by `{request_id}`, or answers 404.")
    record_id: JsonPath | None = Field(
        "id", description="Where the id is in the answer, such as `data.id`; null if it is the create's request id."
    )
    confirm: bool = Field(False, description="A model's values are read back, and submitted only on the caller's yes.")
    read_back: str | None = Field(None, description="Its wording, with `{name}` for a value; unset, all are listed.")
    safe_to_retry: bool = Field(False, description="The service acts once on each `Idempotency-Key`.")
    timeout_s: float = Field(5, gt=0, description="The longest wait for one answer.")
    wait_s: float = Field(10, gt=0, description="The longest that a caller waits before the outcome is called unknown.")
    attempts: int = Field(3, ge=1, description="Tries before a waiting caller is told that it failed.")
    retry_s: float = Field(0.25, gt=0, description="The first pause between tries; it doubles, up to a minute.")
    late_commit_s: float = Field(30, ge=0, description="How long after the time-out the service may still act.")
    lookup_lag_s: float = Field(2, ge=0, description="How long after a write the `lookup` may still miss it.")
    trust_202: bool = Field(False, description="A 202 counts as carried out, for a service that never says more.")
    max_age_s: float = Field(3600, gt=0, description="An older wish is flagged and no longer sent.")

    @model_validator(mode="after")
    def _placeholders_can_be_filled(self) -> Self:
        if not (self.create or self.amend or self.cancel):
            raise ValueError("needs `create`; or, for records that exist already, `amend` or `cancel`")
        for name, call in (("create", self.create), ("lookup", self.lookup)):
            if call and "record_id" in call.placeholders:
                raise ValueError(f"`{name}` cannot use {{record_id}}, which is not known yet")
        if self.lookup and "request_id" not in self.lookup.placeholders:
            raise ValueError("`lookup` must use {request_id}, or it could find some other record")
        return self

    @model_validator(mode="after")
    def _read_back_can_be_filled(self) -> Self:
        if self.read_back is None:
            return self
        if not self.confirm:
            raise ValueError("`read_back` needs `confirm: true`")
        known, named = self.tool_schema["properties"], PLACEHOLDER.findall(self.read_back)
        if {"{", "}"} & {*PLACEHOLDER.sub("", self.read_back)} or set(named) - known.keys() or (known and not named):
            choice = ", ".join(f"{{{name}}}" for name in known) or "nothing"
            raise ValueError(f"`read_back` must name the action's values, and may have in braces only {choice}")
        if not any(map(str.isalnum, self.read_back)) or self.read_back.rstrip().endswith(("?", "？")):
            raise ValueError("`read_back` must be a statement; the gateway adds the question")
        return self

    def _calls(self) -> Iterator[HttpCall]:
        return filter(None, (self.create, self.amend, self.cancel, self.lookup))

    @property
    def placeholders(self) -> frozenset[str]:
        return frozenset(name for call in self._calls() for name in call.placeholders)


class Query(HttpCall, Tool):
    method: Literal["GET", "POST"] = "GET"
    timeout_s: float = Field(5, gt=0, description="The longest wait for the answer.")

    @model_validator(mode="after")
    def _has_no_record(self) -> Self:
        if self.placeholders & {"record_id", "request_id"}:
            raise ValueError("only an action has {record_id} and {request_id}")
        return self


class Webhook(Section):
    url: Url = Field(description="Each call's result is POSTed here.")
    secret: Annotated[SecretStr, AfterValidator(_usable_secret)] = Field(description="The key of the signature.")
    headers: Headers = Field({}, description="Sent with each delivery.")
    timeout_s: float = Field(10, gt=0, description="The longest wait for one answer.")
    retry_s: float = Field(1, gt=0, description="The first pause between tries; it doubles, up to ten minutes.")
    give_up_s: float = Field(86400, gt=0, description="An older delivery is given up and listed for a person.")

    @model_validator(mode="after")
    def _can_be_called(self) -> Self:
        _check_credentials(self.url, self.headers)
        if PLACEHOLDER.search(self.url.get_secret_value()):
            raise ValueError("`url` takes no placeholders")
        return self
