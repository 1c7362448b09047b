"""The OpenAI Realtime protocol, with turn detection off and G.711 both ways."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

from gateway.audio.g711 import PCMU
from gateway.audio.sound import TELEPHONE_RATE, Audio, Samples, silence
from gateway.backends.realtime.history import LONGEST_TEXT, Entry
from gateway.backends.realtime.session import (
    Message,
    ReplyFailed,
    Session,
    SessionConfig,
    SessionEvents,
    decode,
    encode,
    explain,
    merged,
    text_of,
)
from gateway.bargein.turns import Turn
from gateway.config.language import primary
from gateway.config.realtime import OpenAiRealtime
from gateway.dialog.llm.stream import ToolCall
from gateway.link import LinkError, WebClient, base64_pieces
from gateway.speech.hints import openai_hints

SHORTEST_COMMIT = TELEPHONE_RATE // 10
REMEMBERED = 64  # responses, items of one, turns, and tool calls

_ROLES = {"caller": ("user", "input_text"), "bot": ("assistant", "output_text"), "system": ("system", "input_text")}
_SETUP, _COMMIT = "setup", "commit"  # event ids

T = TypeVar("T")


@dataclass(eq=False)
class _Response:
    reply_id: str
    request: Message | None = None
    id: str | None = None
    items: dict[str, int] = field(default_factory=dict)  # the samples that each has brought
    words: dict[str, str] = field(default_factory=dict)  # by item
    calls: dict[str, Message] = field(default_factory=dict)  # function_call items, by call id
    done: bool = False
    cut: bool = False


class OpenAiSession(Session):
    vendor = "OpenAI Realtime"
    rate = TELEPHONE_RATE

    def __init__(self, settings: OpenAiRealtime, web: WebClient, config: SessionConfig, events: SessionEvents) -> None:
        super().__init__(settings, web, config, events)
        self._transcription_model = settings.transcription_model
        self._buffered = 0
        # The server answers in order, and names an item or a response only then.
        self._commits: deque[Turn] = deque(maxlen=REMEMBERED)
        self._requests: deque[_Response] = deque(maxlen=REMEMBERED)
        self._turns: dict[str, Turn | None] = {}  # by item; None once transcribed
        self._responses: dict[str, _Response] = {}
        self._postponed: _Response | None = None  # until the cancelled one before it is done
        self._open_calls: deque[ToolCall] = deque(maxlen=REMEMBERED)

    async def close(self) -> None:
        self._commits.clear()
        self._turns.clear()
        await super().close()

    def send_audio(self, samples: Samples) -> None:
        self._buffered += len(samples)
        self._send({"type": "input_audio_buffer.append", "audio": encode(PCMU.encode(samples))})

    def end_turn(self, turn: Turn) -> None:
        if self._buffered < SHORTEST_COMMIT:
            self.send_audio(silence(SHORTEST_COMMIT - self._buffered))
        self._buffered = 0
        self._commits.append(turn)
        self._send({"type": "input_audio_buffer.commit", "event_id": _COMMIT})

    def send_text(self, entry: Entry) -> None:
        item: Message
        if entry.call and entry.call in self._open_calls:
            self._open_calls.remove(entry.call)
            item = {"type": "function_call_output", "call_id": entry.call.id, "output": entry.text}
        else:
            role, kind = _ROLES["caller" if entry.call else entry.role]  # a result must not pass for an instruction
            item = {"type": "message", "role": role, "content": [{"type": kind, "text": entry.prose}]}
        self._send({"type": "conversation.item.create", "item": item})

    def request_response(self, reply_id: str, *, tools: bool) -> None:
        request: Message = {"type": "response.create", "event_id": reply_id}
        self._request(_Response(reply_id, request if tools else request | {"response": {"tool_choice": "none"}}))

    def cancel_response(self, reply_id: str, heard_s: float, stale_s: float) -> bool:
        if self._postponed and self._postponed.reply_id == reply_id:
            self._postponed = None
            return True
        known = (*self._requests, *self._responses.values())
        if (response := next((each for each in known if each.reply_id == reply_id), None)) is None:
            return False
        response.cut = True
        if not response.done:
            self._cancel(response)
        heard = round(heard_s * self.rate)
        for item, length in response.items.items():
            if not (heard_ms := min(heard, length) * 1000 // self.rate):
                self._delete(item)
            elif heard < length or not response.done:
                truncate = {"item_id": item, "content_index": 0, "audio_end_ms": heard_ms}
                self._send({"type": "conversation.item.truncate", **truncate})
            heard = max(heard - length, 0)
        return True

    def _url(self) -> str:
        return self._endpoint("/realtime", urlencode({"model": self._settings.model}))

    def _login(self, key: str) -> str:
        return f"Bearer {key}"

    def _setup(self) -> Message:
        g711, voice = {"format": {"type": "audio/pcmu"}}, self._settings.voice
        session = {
            "type": "realtime",
            "instructions": self._config.instructions,
            "output_modalities": ["audio"],
            "tools": [{"type": "function", **tool} for tool in self._config.tools],
            "audio": {
                "input": {**g711, "turn_detection": None, "transcription": self._transcription()},
                "output": {**g711, "voice": voice} if voice else g711,
            },
        }
        return {"type": "session.update", "event_id": _SETUP, "session": merged(session, self._settings.extra_setup)}

    def _transcription(self) -> Message | None:
        if (model := self._transcription_model) is None:
            return None
        hints = openai_hints(model, self._config.vocabulary)
        if model.startswith(("gpt-transcribe", "gpt-live-transcribe")):
            return {"model": model, "languages": [primary(self._config.language)], **hints}
        return {"model": model, "language": primary(self._config.language), **hints}

    async def _dispatch(self, message: Message) -> None:
        match message["type"]:
            case "session.created":
                self._created = True
            case "session.updated":
                self._ready = True
            case "error":
                self._error(message["error"])
            case _ if not self._ready:
                pass
            case "input_audio_buffer.committed":
                self._name_turn(message["item_id"])
            case "conversation.item.input_audio_transcription.completed":
                if turn := self._take_turn(message["item_id"]):
                    self._events.turn_transcribed(turn, text_of(message["transcript"]))
            case "conversation.item.input_audio_transcription.failed":
                self._take_turn(message["item_id"])
                self._events.warn("words_failed", cause=str(self._failure(message["error"], LinkError)))
            case "response.created" if message["response"].get("id"):
                self._response(message["response"]["id"])
            case "response.output_item.added" if message["item"]["type"] in ("message", "function_call"):
                if item := message["item"].get("id"):
                    self._item(self._response(message["response_id"]), item)
            case "response.output_item.done":
                self._note_call(self._response(message["response_id"]), message["item"])
            case "response.output_audio.delta":
                for piece in base64_pieces(message["delta"]):
                    await self._link.pace(len(piece))
                    response, samples = self._response(message["response_id"]), PCMU.decode(decode(piece))
                    response.items[self._item(response, message["item_id"])] += len(samples)
                    self._events.response_audio(response.reply_id, Audio(samples, self.rate))
            case "response.output_audio_transcript.delta" | "response.output_audio_transcript.done":
                self._words(self._response(message["response_id"]), message)
            case "response.function_call_arguments.done":
                call = message | {"type": "function_call", "id": message["item_id"]}
                self._note_call(self._response(message["response_id"]), call)
            case "response.done":
                self._done(self._response(message["response"].get("id") or self._active_id()), message["response"])

    def _name_turn(self, item: str) -> None:
        if self._commits and item not in self._turns:
            turn = self._commits.popleft()
            _remember(self._turns, item, turn if self._transcription_model else None)

    def _take_turn(self, item: str) -> Turn | None:
        self._name_turn(item)  # the commit may not have been confirmed
        if turn := self._turns.get(item):
            self._turns[item] = None
        return turn

    def _active_id(self) -> str:
        """For a `response.done` that names none."""
        active = [id for id, response in self._responses.items() if not response.done]
        return active[0] if active else self._requests[0].reply_id

    def _note_call(self, response: _Response, item: Message) -> None:
        """Up to three events tell of one call, and each may leave fields out."""
        if item["type"] == "function_call":
            known = (key for key, call in response.calls.items() if item.get("id") and call.get("id") == item["id"])
            key = item.get("call_id") or next(known, "")
            given = {name: value for name, value in item.items() if value is not None}
            _remember(response.calls, key, response.calls.get(key, {}) | given)

    def _request(self, response: _Response) -> None:
        assert response.request
        self._requests.append(response)
        self._send(response.request)

    def _response(self, id: str) -> _Response:
        if (response := self._responses.get(id)) is None:
            response = self._requests.popleft() if self._requests else _Response(self._events.unrequested_response())
            response.id = id
            _remember(self._responses, id, response)
            if response.cut:  # the first cancellation may have found nothing to cancel
                self._cancel(response)
        return response

    def _item(self, response: _Response, item: str) -> str:
        if item not in response.items:
            _remember(response.items, item, 0)
            if response.cut:
                self._delete(item)
        return item

    def _words(self, response: _Response, message: Message) -> None:
        item = message["item_id"]
        text = text_of(message.get("transcript")) or response.words.get(item, "") + text_of(message.get("delta"))
        _remember(response.words, item, text[:LONGEST_TEXT])
        self._events.response_text(response.reply_id, " ".join(response.words.values()))

    def _done(self, response: _Response, body: Message) -> None:
        if response.done:
            return
        response.done = True
        if postponed := self._postponed:
            self._postponed = None
            self._request(postponed)
        for listed in body.get("output") or ():
            self._note_call(response, listed)
        status = body.get("status") or (body.get("status_details") or {}).get("type") or "completed"
        calls = []
        for call_id, call in response.calls.items():
            item = call.get("id", "")
            # Arguments are also delivered for a response that was cancelled or cut short.
            if status == "completed" and not response.cut:
                calls.append(ToolCall(text_of(call.get("name")), text_of(call.get("arguments")), text_of(call_id)))
            elif item and not (response.cut and item in response.items):  # else it has been deleted
                self._delete(item)
            response.items.pop(item, None)
        if status == "failed" and not response.cut:
            raise self._failure((body.get("status_details") or {}).get("error") or {}, ReplyFailed)
        self._open_calls += calls
        self._events.response_done(response.reply_id, calls)

    def _error(self, error: Message) -> None:
        code, about = error.get("code"), error.get("event_id")
        if code == "response_cancel_not_active":  # it was done before the cancellation arrived
            return
        busy = code == "conversation_already_has_active_response"
        overloaded = not about and re.search("rate_limit|server_error", f"{code} {error.get('type')}")
        if self._requests and (busy or overloaded or about == self._requests[0].reply_id):
            if (refused := self._requests.popleft()).cut:
                return
            if busy and any(not each.done for each in self._responses.values()):
                self._postponed = refused
                return
            raise self._failure(error, ReplyFailed, invalid=not busy)
        if self._commits and (about == _COMMIT or code == "input_audio_buffer_commit_empty"):
            self._commits.popleft()
        of_setup = not self._ready or about == _SETUP
        failure = self._failure(error, LinkError, invalid=of_setup)
        if of_setup or not failure.passing or code == "session_expired":
            raise failure
        self._events.warn("backend_error", cause=str(failure))  # the session stays open

    def _failure(self, error: Message, kind: type[LinkError], *, invalid: bool = False) -> LinkError:
        labels, text = [text_of(error.get(name)) for name in ("code", "type", "param")], text_of(error.get("message"))
        evidence = " ".join(labels if labels[0] or self._ready else [*labels, text])
        cause, passing = explain(evidence, invalid=invalid and labels[1] == "invalid_request_error")
        key = self._settings.api_key.get_secret_value() if self._settings.api_key else None
        shown = [
            label for label in labels if re.fullmatch(r"([a-z_.]|\[\d+\]){1,80}", label) and not (key and key in label)
        ]
        wait = re.search(r"try again in (\d+(?:\.\d+)?) ?(m?s)", text)
        return kind(
            f"{self._peer}: {cause or 'an error'}"
            + (f" ({', '.join(shown)})" if shown else "")
            + self._quote(text, cause),
            passing=passing,
            retry_after_s=float(wait[1]) / (1000 if wait[2] == "ms" else 1) if wait else 0,
        )

    def _cancel(self, response: _Response) -> None:
        self._send({"type": "response.cancel"} | ({"response_id": response.id} if response.id else {}))

    def _delete(self, item: str) -> None:
        self._send({"type": "conversation.item.delete", "item_id": item})


def _remember(table: dict[str, T], key: str, value: T) -> None:
    table[key] = value
    if len(table) > REMEMBERED:
        del table[next(iter(table))]
