"""Every setting and its default. The descriptions are the reference that users see."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, Field, IPvAnyAddress, ValidationInfo, field_validator, model_validator

from gateway.config.actions import ActionSettings, Query, Webhook
from gateway.config.country import Country, country_of
from gateway.config.engine_languages import check_language
from gateway.config.flow import FlowDialog, check_handoff
from gateway.config.hosted import DeepgramAsr, HostedTts, OpenAiAsr
from gateway.config.hours import Hours
from gateway.config.language import LanguageTag, code_among, name_of, with_rules
from gateway.config.lexicon import Lexicon
from gateway.config.llm import LlmDialog
from gateway.config.network import Http, Media, Outbound, Sip, Trunk, is_loopback
from gateway.config.numbers import ClaimIndex, Number, check_claims, closest, index_claims
from gateway.config.phrases import OwnPhrases, Phrasebook, phrasebook
from gateway.config.plugin import Plugin
from gateway.config.realtime import GeminiLive, OpenAiRealtime, Realtime
from gateway.config.retired import retired_models
from gateway.config.section import Section
from gateway.config.transfer import Transfer
from gateway.config.values import (
    HeaderName,
    HeaderValue,
    Host,
    HostPort,
    Location,
    MayBeBlank,
    MayBeOne,
    NameOrPath,
    Parameter,
    TimeZone,
    WavFile,
    WebSocketUrl,
    public_url,
)
from gateway.config.vocabulary import MOST_TERMS, TakesHints, usable_terms
from gateway.net import Address


class Prompt(Section):
    text: str | None = Field(None, description="Synthesised, unless there is `audio`; then it is that file's wording.")
    audio: WavFile | None = Field(None, description="A WAV file of any usual rate, depth and channel count.")
    interruptible: bool = Field(True, description="False plays it whole; what the caller says meanwhile is kept.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        # Nobody means these to be read out to a caller.
        if value.lower() in ("true", "false", "on", "off", "no", "none"):
            raise ValueError("must be the words to say, or null for none")
        if value.lower().endswith((".wav", ".mp3")):
            raise ValueError("to play a file, write {audio: FILE}")
        return {"text": value}

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not self.audio and not (self.text or "").strip():
            raise ValueError("needs `text` or `audio`; write null for none")
        return self


class Voicemail(Section):
    detect: bool = Field(True, description="False treats whatever answers an outbound call as a person.")
    message: Prompt | None = Field(None, description="Left after the beep; unset, the gateway hangs up on a mailbox.")

    @model_validator(mode="after")
    def _can_be_left(self) -> Self:
        if self.message and not self.detect:
            raise ValueError("a `message` needs `detect: true`")
        return self


Phrase = Annotated[str, Field(pattern=r"\w")]


class BargeIn(Section):
    mode: Literal["adaptive", "classic", "off"] = Field(
        "adaptive", description="`off` lets every reply play to its end."
    )
    sensitivity: float = Field(0.5, ge=0, le=1, description="More stops sooner, and for quieter speech.")
    on_speech: Literal["pause", "duck"] = Field("pause", description="What the bot does until the verdict.")
    verdict: Literal["auto", "local_asr", "acoustic"] = Field(
        "auto", description="`auto` uses words if the backend has a recogniser, and else the speech's length."
    )
    acknowledgements: tuple[Phrase, ...] = Field((), description="More phrases that do not interrupt a statement.")
    interruptions: tuple[Phrase, ...] = Field((), description="Phrases that interrupt although they are on that list.")
    min_speech_ms: int | None = Field(None, ge=20, description="Speech that triggers; unset, `sensitivity` decides.")
    floor_dbfs: float | None = Field(None, le=0, description="Quietest speech; unset, `sensitivity` decides.")
    vad_aggressiveness: int = Field(2, ge=0, le=3, description="WebRTC VAD's mode; 3 calls the least sound voiced.")
    reset_ms: int = Field(100, ge=20, description="Silence that ends a run of speech.")
    guard_ms: int = Field(400, ge=0, description="After a reply's first audio, triggers count as echo for this long.")
    cooldown_ms: int = Field(2000, ge=0, description="The least time between two interruptions.")
    once_per_reply: bool = Field(True, description="A reply is interrupted once at most.")
    on_transcript: bool = Field(True, description="A final transcript interrupts, despite guard and cooldown.")
    stale_ms: int = Field(5000, ge=0, description="The longest that old audio is dropped after an interruption.")

    @property
    def trigger_ms(self) -> float:
        """The speech that interrupts when its words are not known."""
        dullest, keenest = (800, 200) if self.mode == "adaptive" else (400, 80)
        return self.min_speech_ms or dullest + (keenest - dullest) * self.sensitivity

    @property
    def trigger_dbfs(self) -> float:
        dullest, keenest = (-27, -44) if self.mode == "adaptive" else (-30, -46)
        return dullest + (keenest - dullest) * self.sensitivity if self.floor_dbfs is None else self.floor_dbfs


class Turns(Section):
    mode: Literal["fixed", "adaptive"] = Field(
        "fixed", description="`adaptive` ends a turn by what was said and asked, and `fixed` by silence alone."
    )
    end_silence_ms: int = Field(600, ge=100, description="Silence that ends the caller's turn.")
    min_silence_ms: int = Field(250, ge=100, description="In `adaptive` mode, the silence after a complete answer.")
    max_silence_ms: int = Field(2500, ge=100, description="The silence after an unfinished phrase or too few digits.")
    max_utterance_s: float = Field(20, ge=1, le=28, description="A longer turn is cut here and goes on as a new one.")
    max_talk_s: float = Field(50, ge=1, description="After this much talk without a pause, the bot speaks up at a cut.")


class WhisperAsr(TakesHints):
    type: Literal["whisper"] = "whisper"
    model: NameOrPath | None = Field(None, description="A hub name or a folder; unset, it suits the language.")


class ParakeetAsr(TakesHints):
    type: Literal["parakeet"] = "parakeet"
    model: NameOrPath = Field("nvidia/parakeet-tdt-0.6b-v3", description="A hub name or a folder.")


LocalAsr = WhisperAsr | ParakeetAsr


class PiperTts(Section):
    type: Literal["piper"] = "piper"
    voice: NameOrPath | None = Field(
        None, description="A Piper voice's name or .onnx file; unset, it suits the language."
    )
    speed: float = Field(1, ge=0.5, le=2, description="2 speaks twice as fast.")
    lexicon: Lexicon = Field({}, description="What to say for a written word or phrase.")


class ParrotDialog(Section):
    type: Literal["parrot"] = "parrot"


def _unless_typed(usual: str) -> BeforeValidator:
    """A section without a type has the usual one, and a bare word is short for {type: word}."""

    def typed(value: object) -> object:
        if isinstance(value, str):
            return {"type": value}
        return {"type": usual, **(value or {})} if isinstance(value, dict | None) else value

    return BeforeValidator(typed)


Asr = Annotated[LocalAsr | OpenAiAsr | DeepgramAsr | Plugin, Field(discriminator="type"), _unless_typed("whisper")]
Tts = Annotated[PiperTts | HostedTts | Plugin, Field(discriminator="type"), _unless_typed("piper")]
DialogSettings = Annotated[
    ParrotDialog | FlowDialog | LlmDialog | Plugin, Field(discriminator="type"), _unless_typed("parrot")
]


class PipelineBackend(Section):
    type: Literal["pipeline"] = "pipeline"
    dialog: DialogSettings = ParrotDialog()


class StreamBackend(Section):
    type: Literal["stream"]
    url: WebSocketUrl = Field(description="The bot's ws:// or wss:// address.")
    headers: Annotated[dict[HeaderName, HeaderValue], MayBeBlank] = Field(
        {}, description="Sent with the WebSocket handshake."
    )
    parameters: Annotated[dict[str, Parameter], MayBeBlank] = Field(
        {}, description="Added to the start message's `customParameters`."
    )
    timeout_s: float = Field(5, gt=0, description="The longest wait to connect, or for the answer to a ping.")
    attempts: int = Field(2, ge=1, le=10, description="Tries to connect.")

    @property
    def public_url(self) -> str:
        """Safe to log: no credentials, no query, and no path that may have come from the environment."""
        return public_url(self.url)


def _pipeline_unless_typed(value: object) -> object:
    return {"type": "pipeline", **(value or {})} if isinstance(value, dict | None) else value


Backend = Annotated[
    PipelineBackend | StreamBackend | OpenAiRealtime | GeminiLive,
    Field(discriminator="type"),
    BeforeValidator(_pipeline_unless_typed),
]


class Bot(Section):
    numbers: Annotated[tuple[Number, ...], MayBeOne] = Field(
        (), description="Dialled numbers that it answers besides its name; X is any digit."
    )
    language: LanguageTag = Field("en", description="A BCP 47 tag, such as fr or pt-BR.")
    phrases: OwnPhrases | None = Field(None, description="Replaces built-in phrases, or supplies a language's.")
    timezone: TimeZone | None = Field(None, description="Decides what day it is; unset, the host's.")
    country: Country | None = Field(None, description="For phone numbers, dates and holidays; unset, the `timezone`'s.")
    hours: Hours | None = Field(None, description="When the business is open; unset, always.")
    greeting: Prompt | None = Field(None, description="Played when the call is answered.")
    apology: Prompt | None = Field(None, description="Played before the hang-up when the backend fails.")
    hello_wait_s: float = Field(1.5, ge=0, le=10, description="How long an outbound call waits for a hello.")
    voicemail: Voicemail = Voicemail()
    barge_in: BargeIn = BargeIn()
    turns: Turns = Turns()
    asr: Asr = WhisperAsr()
    tts: Tts = PiperTts()
    backend: Backend = PipelineBackend()
    fallback_backend: Backend | None = Field(None, description="Takes over a call whose backend has failed.")
    takeover: Prompt | None = Field(None, description="Played when the fallback takes over in mid-call.")
    sip_headers: Annotated[tuple[HeaderName, ...], MayBeOne] = Field(
        (), description="Headers of the INVITE that are passed to the backend."
    )
    ring_s: float = Field(3, ge=0, le=60, description="The longest that a call rings while its backend connects.")
    max_calls: int | None = Field(None, ge=1, description="Further calls to this bot are answered 503.")
    record_audio: bool = Field(False, description="Keeps each call as a stereo WAV file.")
    actions: Annotated[dict[str, ActionSettings], MayBeBlank] = Field({}, description="What a dialog can commit.")
    queries: Annotated[dict[str, Query], MayBeBlank] = Field({}, description="What a dialog can look up.")
    webhook: Webhook | None = Field(None, description="Receives the result of each call.")
    transfer: Transfer = Transfer()
    response_timeout_s: float | None = Field(15, gt=0, description="A backend that owes an answer this long has hung.")
    max_queued_s: float = Field(120, ge=1, description="The bot's audio beyond this much is dropped.")

    _folder: Path | None = None

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        self._folder = info.context or self._folder
        return self

    @model_validator(mode="after")
    def _engines_know_language(self) -> Self:
        asr, tts = self.asr, self.tts
        has_own_language = isinstance(asr, DeepgramAsr) and asr.language
        if not (isinstance(asr, Plugin) or has_own_language) and (asr != WhisperAsr() or self._may_recognize):
            check_language("asr", asr.type, asr.model, self.language)
        if not isinstance(tts, Plugin | PiperTts):
            check_language("tts", tts.type, tts.model, self.language)
        return self

    @model_validator(mode="after")
    def _flows_can_understand(self) -> Self:
        if not with_rules(self.language) and not all(flow.understand for flow in self.flows):
            raise ValueError(
                f"a flow's rules know only en, de and zh; in {name_of(self.language)} (`language: {self.language}`) "
                "it needs a language model under `dialog.understand`, or use `dialog: llm`"
            )
        return self

    @model_validator(mode="after")
    def _desks_have_hours(self) -> Self:
        if not self.hours and (self.transfer.desks or self.transfer.after_hours):
            raise ValueError(f"transfer.{'desks' if self.transfer.desks else 'after_hours'} needs the bot's `hours`")
        return self

    @model_validator(mode="after")
    def _dialog_fits_actions(self) -> Self:
        for key, backend in self.backends.items():
            match backend:
                case PipelineBackend(dialog=LlmDialog() as model) | (Realtime() as model):
                    model.check(self.actions, self.queries)
                case PipelineBackend(dialog=FlowDialog() as flow):
                    try:
                        flow.check(self.actions, self.queries)
                    except ValueError as error:
                        raise ValueError(f"{key}.dialog.{error}") from None
        return self

    @model_validator(mode="after")
    def _handoff_fits_flows(self) -> Self:
        check_handoff(self.transfer, self.flows, has_other_fields=len(self.flows) < len(self.backends))
        return self

    @property
    def flows(self) -> list[FlowDialog]:
        pipelines = (backend for backend in self.backends.values() if isinstance(backend, PipelineBackend))
        return [backend.dialog for backend in pipelines if isinstance(backend.dialog, FlowDialog)]

    @property
    def backends(self) -> dict[str, Backend]:
        """By their keys, in the order in which they are tried."""
        fallback = {"fallback_backend": self.fallback_backend} if self.fallback_backend else {}
        return {"backend": self.backend, **fallback}

    @property
    def phrasebook(self) -> Phrasebook:
        return phrasebook(self.language, self.phrases)

    @property
    def _may_recognize(self) -> bool:
        kinds = (PipelineBackend, Realtime) if self.turns.mode == "adaptive" or self.reads_back else PipelineBackend
        return self.barge_in.verdict == "local_asr" or any(isinstance(each, kinds) for each in self.backends.values())

    def warnings(self) -> Iterator[str]:
        for key, backend in self.backends.items():
            if self.reads_back and isinstance(backend, PipelineBackend) and isinstance(backend.dialog, Plugin):
                yield f"{key}.dialog is a Python class, so an action's `confirm` has no effect on it"
        unused = () if self.flows else ("flow.", "words.")
        if missing := [key for key in self.phrasebook.missing if not key.startswith(unused)]:
            some = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
            yield f"phrases lacks {some} in {name_of(self.language)}; the bot says such a phrase in English"
        voice = (
            re.match(r"([a-z]{2,3})_[A-Z]{2}-", Path(self.tts.voice or "").name) if self.tts.type == "piper" else None
        )
        if voice and not code_among(self.language, [voice[1]]):
            yield f"tts.voice speaks {name_of(voice[1])}, but the bot's language is {name_of(self.language)}"

    @property
    def reads_back(self) -> bool:
        return any(action.confirm for action in self.actions.values())

    @property
    def starts_early(self) -> bool:
        """Its language model is asked while the caller's turn is still ending."""
        dialog = self.backend.dialog if isinstance(self.backend, PipelineBackend) else None
        return isinstance(dialog, LlmDialog) and dialog.starts_early(self.turns.mode)

    def now(self) -> datetime:
        return self.local_time(datetime.now(UTC))

    def local_time(self, moment: datetime) -> datetime:
        """In the bot's time zone, which a moment without one is taken to be in."""
        zone = ZoneInfo(self.timezone) if self.timezone else None
        return moment.replace(tzinfo=zone) if zone and not moment.tzinfo else moment.astimezone(zone)

    def is_open(self, now: datetime | None = None) -> bool:
        return not self.hours or self.hours.is_open(self.local_time(now) if now else self.now())

    def is_unattended(self, target: str | None, now: datetime | None = None) -> bool:
        """Whether a transfer would ring a closed desk that has no stand-in. None is the fallback."""
        target = target or self.transfer.fallback
        return target is not None and self.transfer.route(target, is_open=self.is_open(now)) is None

    @property
    def home_country(self) -> str | None:
        return self.country or country_of(self.timezone)

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """What the recogniser is told to expect: `asr.vocabulary`, and then the options of the flows."""
        if not isinstance(self.asr, TakesHints):
            return ()
        terms = list(self.asr.vocabulary)
        for flow in self.flows if self.asr.flow_options else ():
            terms += usable_terms(flow.option_words)
        return tuple(dict.fromkeys(terms))[:MOST_TERMS]

    @property
    def fingerprint(self) -> str:
        """Tells which calls ran with the same settings. Neither secrets nor the file's location enter it."""
        return hashlib.sha256(self.model_dump_json(context=self._folder).encode()).hexdigest()[:12]


class Log(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"
    format: Literal["auto", "text", "json"] = Field("auto", description="`auto` is text on a terminal, else JSON.")
    transcripts: bool = Field(True, description="False keeps what is said and typed in calls out of the log.")


# How much of the host the local speech engines may use.
class Speech(Section):
    asr_workers: int | None = Field(None, ge=1, le=64, description="Recognising processes; unset, the CPUs decide.")
    tts_workers: int | None = Field(None, ge=1, le=64, description="Speaking processes; unset, the CPUs decide.")
    max_wait_s: float = Field(10, gt=0, description="A turn that waits this long for a worker is not recognised.")
    max_calls: int | Literal["auto", "off"] = Field(
        "auto", description="Calls that may use the local engines; `auto` goes by their measured load."
    )

    @field_validator("max_calls", mode="before")
    @classmethod
    def _count_or_word(cls, value: object) -> object:
        if value in ("auto", "off"):
            return value
        if str(value).isdecimal() and int(str(value)) > 0:
            return int(str(value))
        raise ValueError("must be auto, off or a number of calls from 1")


Days = Annotated[int, Field(ge=1, le=36_500)]


# What is kept of a call, and for how long.
class Records(Section):
    keep_days: Days | None = Field(None, description="Older calls and settled actions are deleted; unset, none are.")
    keep_recordings_days: Days | None = Field(None, description="A shorter time for the audio; unset, `keep_days`.")

    @model_validator(mode="after")
    def _no_recording_outlives_its_record(self) -> Self:
        if self.keep_days and (self.keep_recordings_days or 0) > self.keep_days:
            raise ValueError("`keep_recordings_days` must not be more than `keep_days`")
        return self


class Console(Section):
    enabled: bool = Field(True, description="False serves neither the page nor its API.")
    hosts: Annotated[tuple[Host, ...], MayBeOne] = Field(
        (), description="More names under which the console may be opened. They need `http.token`."
    )
    media_address: IPvAnyAddress | None = Field(
        None, description="Our address for a test call's audio; unset, the one that the page was fetched from."
    )
    stun_server: HostPort | None = Field(None, description="For a gateway behind NAT; unset, none is contacted.")

    @field_validator("media_address")
    @classmethod
    def _can_be_reached(cls, address: IPvAnyAddress | None) -> IPvAnyAddress | None:
        if str(address) in ("0.0.0.0", "::"):
            raise ValueError("must be one address of this machine, which the browser can reach")
        return address

    @field_validator("stun_server")
    @classmethod
    def _is_a_stun_server(cls, server: Address | None) -> Address | None:
        if server and (":" in server.host or not server.port):
            raise ValueError("must be a name or an IPv4 address with a port, such as stun.example.com:3478")
        return server


class Config(Section):
    trunk: Trunk | None = Field(None, description="The PBX or provider that we register at and dial through.")
    sip: Sip = Sip()
    http: Http = Http()
    log: Log = Log()
    max_calls: int = Field(200, ge=1, description="Further calls are answered 503.")
    max_call_s: float | None = Field(3600, gt=0, description="A call is hung up after this long.")
    drain_s: float = Field(30, ge=0, description="After SIGTERM, calls may go on for this long.")
    media: Media = Media()
    speech: Speech = Speech()
    records: Records = Records()
    console: Console = Console()
    outbound: Outbound = Outbound()
    data_dir: Location = Field(
        Path("data"), validate_default=True, description="Where call records and the action ledger go."
    )
    bots: Annotated[dict[Annotated[str, Field(min_length=1)], Bot], MayBeBlank] = Field(min_length=1)
    default_bot: str | None = Field(None, description="Answers what no other bot does; unset, such calls get 404.")
    _claims: ClaimIndex

    @field_validator("bots")
    @classmethod
    def _numbers_are_unambiguous(cls, bots: dict[str, Bot]) -> dict[str, Bot]:
        check_claims({name: bot.numbers for name, bot in bots.items()})
        return bots

    # A check across sections belongs to the later key, which gives its error a place in the file.

    @field_validator("sip")
    @classmethod
    def _is_closed(cls, sip: Sip, info: ValidationInfo) -> Sip:
        registers = "trunk" not in info.data or (info.data["trunk"] and info.data["trunk"].registers)
        if sip.exposed and not ("allow" in sip.model_fields_set or sip.users or registers):
            raise ValueError(
                f"listening on {sip.exposed}, beyond loopback, needs `allow` (the addresses that may call), "
                "`users` or `trunk.register`"
            )
        return sip

    @field_validator("media")
    @classmethod
    def _has_ports_enough(cls, media: Media, info: ValidationInfo) -> Media:
        if media.capacity is not None and media.capacity < (calls := info.data.get("max_calls", 0)):
            raise ValueError(
                f"`ports` has room for {media.capacity} calls at two ports each, but `max_calls` is {calls}"
            )
        return media

    @field_validator("default_bot")
    @classmethod
    def _is_a_bot(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name is not None and "bots" in info.data and name not in info.data["bots"]:
            raise ValueError(f"must be one of the bots: {', '.join(info.data['bots'])}")
        return name

    def model_post_init(self, _: Any, /) -> None:
        self._claims = index_claims({name: bot.numbers for name, bot in self.bots.items()})

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        copy.model_post_init(None)  # it may have other bots
        return copy

    def bot_for(self, *numbers: str) -> str | None:
        """The name of the bot for the first of these that has one."""
        found = (number if number in self.bots else closest(self._claims, number) for number in numbers)
        return next(filter(None, found), self.default_bot)

    def warnings(self) -> Iterator[str]:
        """What is valid, but hardly meant."""
        yield from (f"bots.{name}.{warning}" for name, bot in self.bots.items() for warning in bot.warnings())
        sip, trunk = self.sip, self.trunk
        if self.media.srtp == "required" and not (sip.tls.listen or (trunk and trunk.transport == "tls")):
            yield "media.srtp is required, but SIP does not use TLS, so the keys travel in the clear"
        if sip.exposed and any(network.prefixlen == 0 for network in sip.allow):
            yield "sip.allow admits every address"
        if trunk and trunk.transport == "udp" and not is_loopback(trunk.host) and is_loopback(sip.listen.host):
            yield "the trunk seems to be on another machine, which cannot reach sip.listen on loopback"
        for name, bot in self.bots.items():
            yield from retired_models(bot, f"bots.{name}")
