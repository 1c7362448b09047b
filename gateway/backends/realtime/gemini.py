"""The Gemini Live protocol, with automatic activity detection off.

Its replies have no ids, and there is no cancel or truncate: the start of an activity stops the model, and its end asks
for a reply. An activity without audio costs the session, so text joins one that has audio, or is a turn by itself.
(`clientContent` is refused by some models in mid-session.)
"""

import asyncio
import json
import math
import re
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic.alias_generators import to_camel

from gateway.audio.sound import WIDEBAND_RATE, Audio, Samples, silence, to_pcm16
from gateway.backends.realtime import notes
from gateway.backends.realtime.history import LONGEST_TEXT, VOID, Entry
from gateway.backends.realtime.session import (
    Message,
    Session,
    SessionConfig,
    SessionEvents,
    decode,
    encode,
    merged,
    text_of,
)
from gateway.bargein.stale import NEAR_LIMIT_S
from gateway.bargein.turns import Turn
from gateway.config.realtime import GeminiLive
from gateway.dialog.llm.stream import ToolCall
from gateway.link import WebClient, base64_pieces

PATH = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent"
OUTPUT_RATE = 24000
EMPTY_TURN_S = 2.5  # the end of a turn that had no content may be the previous turn's
REMEMBERED_CALLS = 64
LEAST_AUDIO = WIDEBAND_RATE // 10  # samples of silence, for an activity that only stopped the model
TRANSCRIPT_PAUSE_S = 0.5  # without a new piece


class TranscriptAssembler:
    """Joins the pieces of the caller's transcript, which name no turn and often have no end."""

    def __init__(self, deliver: Callable[[Turn, str], None]) -> None:
        self._deliver = deliver
        self._turn: Turn | None = None  # None while the caller speaks
        self._text = ""
        self._timer: asyncio.TimerHandle | None = None

    def turn_begins(self) -> None:
        self.flush()
        self._turn = None

    def turn_ended(self, turn: Turn) -> None:
        self._turn = turn
        self.add("", finished=False)

    def add(self, piece: str, *, finished: bool) -> None:
        self._text = (self._text + piece)[:LONGEST_TEXT]
        self._stop_timer()
        if finished:
            self.flush()
        elif self._turn and self._text:
            self._timer = asyncio.get_running_loop().call_later(TRANSCRIPT_PAUSE_S, self.flush)

    def flush(self) -> None:
        self._stop_timer()
        if self._turn and self._text:
            text, self._text = self._text, ""
            self._deliver(self._turn, text)

    def close(self) -> None:
        self._stop_timer()
        self._turn = None

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()


class GeminiSession(Session):
    vendor = "Gemini Live"
    rate = WIDEBAND_RATE

    def __init__(self, settings: GeminiLive, web: WebClient, config: SessionConfig, events: SessionEvents) -> None:
        super().__init__(settings, web, config, events)
        self._transcript = TranscriptAssembler(events.turn_transcribed)
        self._active = self._in_turn = False  # between activityStart and activityEnd; within a turn's audio
        self._has_audio = False  # in this activity
        # From 3.8 on, such a model needs a thinking level, and talks on while its tools run.
        self._thinks = "thinking" in settings.model and "gemini-2." not in settings.model
        self._untold: list[Entry] = []
        self._results: list[tuple[ToolCall, str]] = []
        self._open_calls: deque[ToolCall] = deque(maxlen=REMEMBERED_CALLS)
        self._reply = ""  # the latest
        self._generating = self._has_content = self._more_to_come = False
        self._end_is_due = False  # the next turnComplete is of a turn that is known to be over
        self._empty_turn: asyncio.TimerHandle | None = None
        self._words, self._half_sample = "", b""
        self._stale: str | None = None  # the interrupted reply, until the server has moved on
        self._stale_until = self._last_stale_at = -math.inf
        self._may_have_lost = False  # content that was taken for stale may have been the latest reply's

    async def close(self) -> None:
        self._expect_more()
        if not self._generating:  # else the words may be incomplete, and the next session had better hear the turn
            self._transcript.flush()
        self._transcript.close()
        await super().close()

    def send_audio(self, samples: Samples) -> None:
        if not self._in_turn:
            self._in_turn = True
            self._transcript.turn_begins()
        self._begin_activity()
        self._input_audio(samples)

    def end_turn(self, turn: Turn) -> None:
        self._in_turn = False
        self._transcript.turn_ended(turn)

    def send_text(self, entry: Entry) -> None:
        # An activity makes the server drop the calls that it was waiting for, so their results may have to go as text.
        self._untold.append(entry)
        if entry.call:
            self._results.append((entry.call, entry.text))

    def request_response(self, reply_id: str, *, tools: bool) -> None:
        awaited = [(call, text) for call, text in self._results if call in self._open_calls]
        if self._untold and not (self._active or self._open_calls):
            self._tell()
        elif self._active or not awaited or any(entry.call not in self._open_calls for entry in self._untold):
            self._begin_activity()
        self._respond(awaited)
        self._untold, self._results = [], []
        if self._active:
            self._end_activity()
        self._begin_reply(reply_id)

    def cancel_response(self, reply_id: str, heard_s: float, stale_s: float) -> bool:
        if reply_id == self._reply:
            if self._generating:
                self._expect_more()
                self._generating, self._stale, self._stale_until = False, reply_id, time.monotonic() + stale_s
            self._begin_activity()
        return False

    def _url(self) -> str:
        return self._endpoint(PATH)

    def _setup(self) -> Message:
        model, voice = self._settings.model, self._settings.voice
        speech = {"speechConfig": {"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}}} if voice else {}
        thinking = {"thinkingConfig": {"thinkingLevel": "LOW"}} if self._thinks else {}  # the lowest that it takes
        behavior = "NON_BLOCKING" if self._thinks else "BLOCKING"  # left to themselves, newer models do not wait
        terms = list(self._config.vocabulary)
        setup = {
            "model": model if "/" in model else f"models/{model}",
            "generationConfig": {"responseModalities": ["AUDIO"], **speech, **thinking},
            "systemInstruction": {"parts": [{"text": self._config.instructions}]},
            "tools": [{"functionDeclarations": [_declaration(tool, behavior) for tool in self._config.tools]}],
            "realtimeInputConfig": {"automaticActivityDetection": {"disabled": True}},
            "inputAudioTranscription": {"customVocabulary": terms} if terms else {},
            "outputAudioTranscription": {},
            "sessionResumption": {"handle": self.handle} if self.handle else {},
            "contextWindowCompression": {"slidingWindow": {}},  # without it, a session ends after 15 minutes
        }
        return {"setup": merged(setup, self._settings.extra_setup)}

    def _input(self, **body: object) -> None:
        self._send({"realtimeInput": body})

    def _input_audio(self, samples: Samples) -> None:
        if len(samples):
            self._has_audio = True
            data = encode(to_pcm16(samples).astype("<i2").tobytes())
            self._input(audio={"data": data, "mimeType": f"audio/pcm;rate={self.rate}"})

    def _begin_activity(self) -> None:
        if not self._active:
            self._active, self._has_audio = True, False
            self._input(activityStart={})
        self._tell()

    def _end_activity(self) -> None:
        if not self._has_audio:
            self._input_audio(silence(LEAST_AUDIO))
        self._active = False
        self._input(activityEnd={})

    def _tell(self) -> None:
        if self._untold:
            self._input(text="\n".join(map(notes.in_band, self._untold)))
            self._untold = []

    def _respond(self, results: list[tuple[ToolCall, str]]) -> None:
        if results:
            responses = [{"id": call.id, "name": call.name, "response": _as_object(text)} for call, text in results]
            if self._thinks:  # the end of an activity asks for the reply already
                responses = [each | {"scheduling": "SILENT" if self._active else "WHEN_IDLE"} for each in responses]
            self._send({"toolResponse": {"functionResponses": responses}})
            self._forget_calls([call.id for call, _ in results])

    def _forget_calls(self, ids: list[str]) -> None:
        for call in [each for each in self._open_calls if each.id in ids]:
            self._open_calls.remove(call)

    async def _dispatch(self, message: Message) -> None:
        message = _canonical(message)
        self._ready |= "setupComplete" in message
        if (update := message.get("sessionResumptionUpdate")) and update.get("resumable") and update.get("newHandle"):
            self.handle = text_of(update["newHandle"])
            self._events.handle_updated()
        if "goAway" in message:
            self._events.closing_soon()
        if not self._ready:
            return
        if content := message.get("serverContent"):
            await self._content(content)
        if calls := message.get("toolCall", {}).get("functionCalls"):
            self._calls(list(map(_tool_call, calls)))
        if cancellation := message.get("toolCallCancellation"):
            self._forget_calls(ids := list(cancellation["ids"]))
            self._events.calls_cancelled(ids)

    async def _content(self, content: Message) -> None:
        if heard := content.get("inputTranscription"):
            self._transcript.add(text_of(heard.get("text")), finished=bool(heard.get("finished")))
            if not self._active and heard.get("finished") is not False:  # many models never say that it is finished
                self._stale = None
        for part in content.get("modelTurn", {}).get("parts", ()):
            if (blob := part.get("inlineData")) and blob.get("mimeType", "audio/pcm").startswith("audio/pcm"):
                for piece in base64_pieces(blob.get("data", "")):
                    await self._link.pace(len(piece))
                    reply = self._stale_reply() or self._current_reply()
                    self._events.response_audio(reply, self._audio(piece, blob.get("mimeType", "")))
        if (said := content.get("outputTranscription")) and not (self._active or self._is_stale):
            if self._more_to_come:
                self._current_reply()
            self._words = (self._words + text_of(said.get("text")))[:LONGEST_TEXT]
            self._events.response_text(self._reply, self._words)
        if content.get("interrupted") and (self._stale or not self._generating):
            self._stale, self._end_is_due = None, True
        if content.get("generationComplete"):
            self._end_reply()
            self._end_is_due = True
        if content.get("turnComplete"):
            self._more_to_come = content.get("interactionStatus") == "IN_PROGRESS"
            is_known = self._end_is_due or (self._more_to_come and not self._has_content)
            self._end_is_due = False
            if not is_known:
                self._end_reply()

    def _audio(self, piece: str, mime_type: str) -> Audio:
        named = re.search(r"rate=(\d+)", mime_type)
        if not 8000 <= (rate := int(named[1]) if named else OUTPUT_RATE) <= 48000:
            raise ValueError(rate)
        data = self._half_sample + decode(piece)
        whole = len(data) // 2
        self._half_sample = data[2 * whole :]
        return Audio((np.frombuffer(data, "<i2", whole) / 32768).astype(np.float32), rate)

    def _calls(self, calls: list[ToolCall]) -> None:
        self._open_calls += calls
        if self._stale_reply() is None:
            reply_id = self._current_reply()
            self._generating = False
            self._events.response_done(reply_id, calls)
        elif self._active:
            self._results = [(call, VOID) for call in calls] + self._results[-REMEMBERED_CALLS:]
        else:
            self._respond([(call, VOID) for call in calls])
        if not self._thinks:
            self._stale = None  # nothing follows a call until it has its result

    @property
    def _is_stale(self) -> bool:
        return self._stale is not None and time.monotonic() < self._stale_until

    def _stale_reply(self) -> str | None:
        """The reply that content belongs to, if that cannot be the one which we are waiting for."""
        if self._active or self._is_stale:
            self._last_stale_at, self._may_have_lost = time.monotonic(), True
            return self._stale or self._reply
        if self._stale and time.monotonic() - self._last_stale_at <= NEAR_LIMIT_S:
            self._events.warn("stale_limit_reached", hint="the model did not mark the end of the interrupted reply")
        self._stale = None
        return None

    def _current_reply(self) -> str:
        if not self._generating:
            self._begin_reply(self._events.unrequested_response())
        self._expect_more()
        self._has_content, self._end_is_due = True, False
        return self._reply

    def _begin_reply(self, reply_id: str) -> None:
        self._reply, self._generating, self._has_content = reply_id, True, False
        self._more_to_come = self._may_have_lost = False
        self._words, self._half_sample = "", b""

    def _end_reply(self) -> None:
        ends_stale_turn, self._stale = self._stale is not None and not self._may_have_lost, None
        self._expect_more()
        if self._generating and self._has_content:
            self._finish()
        elif self._generating and not ends_stale_turn:
            self._empty_turn = asyncio.get_running_loop().call_later(EMPTY_TURN_S, self._finish)

    def _expect_more(self) -> None:
        if self._empty_turn:
            self._empty_turn.cancel()

    def _finish(self) -> None:
        self._generating = False
        self._events.response_done(self._reply, [])


def _canonical(tree: Any) -> Any:
    """Protobuf's JSON may spell a field in snake case, and may give null for one that is not set."""
    if isinstance(tree, list):
        return list(map(_canonical, tree))
    if not isinstance(tree, dict):
        return tree
    return {
        to_camel(key) if "_" in key else key: value if key == "args" else _canonical(value)
        for key, value in tree.items()
        if value is not None
    }


def _declaration(tool: Message, behavior: str) -> Message:
    schema = {"parametersJsonSchema": tool["parameters"]} if tool["parameters"].get("properties") else {}
    return {"name": tool["name"], "description": tool["description"], "behavior": behavior, **schema}


def _tool_call(call: Message) -> ToolCall:
    name, arguments = text_of(call.get("name")), json.dumps(call.get("args") or {}, ensure_ascii=False)
    return ToolCall(name, arguments, text_of(call["id"])) if call.get("id") else ToolCall(name, arguments)


def _as_object(result: str) -> Message:
    try:
        parsed: Message = json.loads(result)
    except ValueError:  # it was cut short
        return {"output": result}
    return parsed
