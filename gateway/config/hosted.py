"""The settings of the hosted speech engines."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ModelWrapValidatorHandler, SecretStr, model_validator

from gateway.config.actions import Body, Headers, Url
from gateway.config.lexicon import Lexicon
from gateway.config.section import Section
from gateway.config.vendor import ApiKey, check_login, fields_except
from gateway.config.vocabulary import TakesHints

OPENAI = SecretStr("https://api.openai.com/v1")
DEEPGRAM = SecretStr("https://api.deepgram.com/v1")
ELEVENLABS = SecretStr("https://api.elevenlabs.io/v1")
CARTESIA = SecretStr("https://api.cartesia.ai")
ENDPOINTING_MS = 300
FLUX_THRESHOLD = 0.7  # Deepgram's default

SPEECH_API_MODEL = "gpt-4o-mini-tts"
SPEECH_API_VOICES = ("fable", "nova", "onyx")  # which the Realtime API lacks
FASTEST_REALTIME = 1.5


def _as_http(url: object) -> object:
    """A WebSocket is opened by an HTTP request, so either scheme may be written."""
    is_socket = isinstance(url, str) and url.startswith(("ws://", "wss://"))
    return type(url)(f"http{url[2:]}") if isinstance(url, str) and is_socket else url


def _check_one_vocabulary(settings: TakesHints, section: str, fields: Body, *names: str) -> None:
    for name in names:
        if settings.vocabulary and name in (fields or {}):
            raise ValueError(f"`{section}.{name}` would replace `vocabulary`; move its terms there")


class Hosted(Section):
    vendor: ClassVar[SecretStr] = OPENAI
    key_header: ClassVar[str] = "Authorization"

    base_url: Url = Field(OPENAI, description="The API's address, up to and with /v1.")
    api_key: ApiKey = Field(None, description="A server of your own may need none.")
    headers: Headers = Field({}, description="Sent with each request.")
    timeout_s: float = Field(4, gt=0, description="The longest wait for an answer to begin, or to go on.")
    attempts: int = Field(3, ge=1, le=10, description="Tries for one request or connection.")

    @property
    def is_at_vendor(self) -> bool:
        ours, vendors = (urlsplit(url.get_secret_value()).hostname for url in (self.base_url, self.vendor))
        return ours == vendors

    @model_validator(mode="after")
    def _has_one_login(self) -> Self:
        if not check_login(self.base_url, self.api_key, self.headers, self.key_header) and self.is_at_vendor:
            raise ValueError("needs `api_key`, or the `base_url` of a server of your own")
        return self


class OpenAiAsr(TakesHints, Hosted):
    type: Literal["openai"]
    model: str = Field("gpt-transcribe", min_length=1)
    prompt: str | None = Field(None, description="Text that tells the model what the calls are about.")
    anticipate: bool = Field(True, description="Sends a turn at each pause, so that its words are there when it ends.")
    extra_body: Annotated[Body, fields_except("file", "model", "stream")] = Field(
        None, repr=False, description="Further fields of each request; null leaves one of the gateway's out."
    )

    @model_validator(mode="after")
    def _has_one_vocabulary(self) -> Self:
        _check_one_vocabulary(self, "extra_body", self.extra_body, "keywords")
        return self


class DeepgramAsr(TakesHints, Hosted):
    vendor = DEEPGRAM

    type: Literal["deepgram"]
    base_url: Annotated[Url, BeforeValidator(_as_http)] = Field(DEEPGRAM, description="The API's address.")
    model: str = Field("nova-3", min_length=1)
    language: str | None = Field(None, min_length=2, description="Such as en-GB or multi; unset, the bot's.")
    endpointing_ms: int = Field(ENDPOINTING_MS, ge=10, description="Silence after which the words so far are final.")
    eot_threshold: float | None = Field(None, ge=0.5, le=1, description="How sure Flux must be that a turn is over.")
    eager_eot_threshold: float | None = Field(None, ge=0.3, le=0.9, description="How sure, to start on the answer.")
    parameters: Annotated[
        Body, fields_except("model", "language", "encoding", "sample_rate", "channels", "endpointing", "callback")
    ] = Field(None, repr=False, description="Further query parameters, such as `numerals`.")

    @model_validator(mode="after")
    def _has_one_vocabulary(self) -> Self:
        _check_one_vocabulary(self, "parameters", self.parameters, "keyterm", "keywords")
        return self

    @model_validator(mode="after")
    def _suits_its_model(self) -> Self:
        if self.is_flux and self.endpointing_ms != ENDPOINTING_MS:
            raise ValueError("`endpointing_ms` does not apply to a Flux model, which has `eot_threshold`")
        if not self.is_flux and (self.eot_threshold or self.eager_eot_threshold):
            raise ValueError("`eot_threshold` and `eager_eot_threshold` need a Flux model, such as flux-general-en")
        if (self.eager_eot_threshold or 0) > (threshold := self.eot_threshold or FLUX_THRESHOLD):
            raise ValueError(f"`eager_eot_threshold` must not be above `eot_threshold`, which is {threshold:g}")
        return self

    @property
    def is_flux(self) -> bool:
        return self.model.startswith("flux")


class OpenAiTts(Hosted):
    type: Literal["openai"]
    model: str = Field("gpt-realtime-2.1-mini", min_length=1)
    voice: str = Field("marin", min_length=1)
    instructions: str | None = Field(None, description="How to speak.")
    speed: float = Field(1, ge=0.25, le=4, description="2 speaks twice as fast.")
    lexicon: Lexicon = Field({}, description="What to say for a written word or phrase.")
    format: Literal["pcm", "wav"] = Field("pcm", description="What the server is asked for.")
    sample_rate: int = Field(24000, ge=8000, le=96000, description="Of audio that comes without a WAV header.")
    prefetch: int = Field(2, ge=0, le=8, description="Clauses that are requested beyond the one being queued.")
    extra_body: Annotated[Body, fields_except("input", "model", "response_format", "stream_format")] = Field(
        None, repr=False, description="Further fields of each request; null leaves one of the gateway's out."
    )

    @property
    def is_realtime(self) -> bool:
        return "realtime" in self.model and self.model.startswith("gpt-")

    @model_validator(mode="wrap")
    @classmethod
    def _suits_its_model(cls, data: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Without a `model`, the Speech API stays in use wherever the Realtime API could not take over."""
        settings = validate(data)
        lack = f"has no voice {settings.voice}; use marin or cedar" if settings.voice in SPEECH_API_VOICES else None
        lack = "takes a `speed` of at most 1.5" if settings.speed > FASTEST_REALTIME else lack
        if isinstance(data, dict) and "model" not in data and (lack or not settings.is_at_vendor):
            return validate(data | {"model": SPEECH_API_MODEL})
        if lack and settings.is_realtime:
            raise ValueError(f"{settings.model} {lack}")
        return settings


def _voice_id(voice: str) -> str:
    if not re.fullmatch(r"[\w-]+", voice, re.ASCII):
        raise ValueError("must be the voice's ID from the vendor's library, not its name or address")
    return voice


def _with_section(name: str) -> AfterValidator:
    def check(fields: Any) -> Any:
        if not isinstance((fields or {}).get(name), dict | None):
            raise ValueError(f"`{name}` must be a section of `key: value` settings")
        return fields

    return AfterValidator(check)


class _LibraryVoice(Hosted):
    voice: Annotated[str, AfterValidator(_voice_id)] = Field(description="The ID of a voice in the vendor's library.")
    lexicon: Lexicon = Field({}, description="What to say for a written word or phrase.")
    prefetch: int = Field(1, ge=0, le=8, description="Clauses that are requested beyond the one being queued.")


class ElevenLabsTts(_LibraryVoice):
    vendor, key_header = ELEVENLABS, "xi-api-key"

    type: Literal["elevenlabs"]
    base_url: Url = Field(ELEVENLABS, description="The API's address.")
    model: str = Field("eleven_flash_v2_5", min_length=1)
    speed: float = Field(1, ge=0.7, le=1.2, description="1 is the voice's own.")
    parameters: Annotated[Body, fields_except("output_format")] = Field(
        None, repr=False, description="Further query parameters, such as `enable_logging`."
    )
    extra_body: Annotated[Body, fields_except("text", "model_id"), _with_section("voice_settings")] = Field(
        None, repr=False, description="Further fields of each request; null leaves one of the gateway's out."
    )

    @property
    def takes_language(self) -> bool:
        """The older models go by the text alone."""
        return not self.model.endswith(("_v1", "_v2"))


class CartesiaTts(_LibraryVoice):
    vendor = CARTESIA

    type: Literal["cartesia"]
    base_url: Url = Field(CARTESIA, description="The API's address.")
    model: str = Field("sonic-3.5", min_length=1)
    speed: float = Field(1, ge=0.6, le=1.5, description="1 is the voice's own.")
    extra_body: Annotated[
        Body, fields_except("transcript", "model_id", "voice", "output_format"), _with_section("generation_config")
    ] = Field(None, repr=False, description="Further fields of each request; null leaves one of the gateway's out.")


HostedTts = OpenAiTts | ElevenLabsTts | CartesiaTts
