"""Every kind of backend: how it is made, and what the rest of the gateway must know about it.

A new kind needs its settings class in `config.schema.Backend`, and a factory in `FACTORIES` here.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from gateway.actions.call_actions import CallActions
from gateway.backends.base import Backend, CallInfo
from gateway.backends.pipeline import Pipeline
from gateway.backends.realtime.backend import Realtime
from gateway.backends.realtime.gemini import GeminiSession
from gateway.backends.realtime.openai import OpenAiSession
from gateway.backends.realtime.session import SessionMaker
from gateway.backends.stream import Stream
from gateway.backends.transcriber import Transcriber
from gateway.config import schema
from gateway.config.flow import FlowDialog
from gateway.config.llm import ChatModel, LlmDialog
from gateway.config.realtime import GeminiLive, OpenAiRealtime
from gateway.config.schema import Bot, PipelineBackend, StreamBackend
from gateway.dialog.factory import dialog_factory, read_back_for
from gateway.link import WebClient
from gateway.speech import Synthesizer

S = TypeVar("S")
R = TypeVar("R", bound=OpenAiRealtime | GeminiLive)


@dataclass(frozen=True)
class CallParts:
    """What one call's backend is made from. One that `needs_speech` is sure to get both speech engines."""

    info: CallInfo
    web: WebClient
    actions: CallActions
    transcriber: Transcriber | None = None
    synthesizer: Synthesizer | None = None


class BackendFactory(ABC, Generic[S]):
    """One for each backend of a bot. The constructor may load, block and raise a GatewayError; `make` is quick."""

    wideband: ClassVar[bool] = False  # it may run a call at 16 kHz, so the prompts are needed at that rate too
    has_dialog: ClassVar[bool] = False  # it runs in the gateway, on the bot's `asr` and `tts`, and connects to nothing
    answers_turns: ClassVar[bool] = True  # it leaves turn-taking to the gateway

    def __init__(self, settings: S, bot: Bot) -> None:
        self.settings, self.bot = settings, bot

    @property
    def needs_speech(self) -> bool:
        """The bot's `asr` and `tts`, all through the call."""
        return self.has_dialog

    @property
    def language_model(self) -> ChatModel | None:
        """The one that its dialog asks."""
        return None

    @abstractmethod
    def make(self, call: CallParts) -> Backend: ...


class _PipelineFactory(BackendFactory[PipelineBackend]):
    wideband = True
    has_dialog = True

    def __init__(self, settings: PipelineBackend, bot: Bot) -> None:
        super().__init__(settings, bot)
        self._make_dialog = dialog_factory(bot, settings)

    @property
    def language_model(self) -> ChatModel | None:
        dialog = self.settings.dialog
        if isinstance(dialog, FlowDialog):
            return dialog.understand
        return dialog if isinstance(dialog, LlmDialog) else None

    def make(self, call: CallParts) -> Backend:
        assert call.transcriber and call.synthesizer
        dialog = self._make_dialog(call.web.session)
        return Pipeline(call.info, self.bot, call.transcriber, dialog, call.synthesizer, call.actions)


class _StreamFactory(BackendFactory[StreamBackend]):
    answers_turns = False

    def make(self, call: CallParts) -> Backend:
        return Stream(self.settings, call.info, call.web)


class RealtimeFactory(BackendFactory[R]):
    def __init__(self, settings: R, bot: Bot) -> None:
        super().__init__(settings, bot)
        self._read_back = read_back_for(bot)

    @property
    def needs_speech(self) -> bool:
        return self.bot.reads_back

    @abstractmethod
    def sessions(self, web: WebClient) -> SessionMaker: ...

    def make(self, call: CallParts) -> Backend:
        speech = call.transcriber, call.synthesizer, self._read_back
        return Realtime(self.settings, self.bot, call.info, call.actions, self.sessions(call.web), *speech)


class _OpenAiFactory(RealtimeFactory[OpenAiRealtime]):
    def sessions(self, web: WebClient) -> SessionMaker:
        return partial(OpenAiSession, self.settings, web)


class _GeminiFactory(RealtimeFactory[GeminiLive]):
    wideband = True

    def sessions(self, web: WebClient) -> SessionMaker:
        return partial(GeminiSession, self.settings, web)


FACTORIES: dict[type, type[BackendFactory[Any]]] = {
    PipelineBackend: _PipelineFactory,
    StreamBackend: _StreamFactory,
    OpenAiRealtime: _OpenAiFactory,
    GeminiLive: _GeminiFactory,
}


def backend_factory(settings: schema.Backend, bot: Bot) -> BackendFactory[Any]:
    return FACTORIES[type(settings)](settings, bot)
