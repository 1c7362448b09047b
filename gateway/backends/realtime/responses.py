"""The model's responses on their way to the caller, and what became of each."""

import itertools
from dataclasses import dataclass, field

from gateway.audio.sound import Audio
from gateway.backends.base import BackendError, Line
from gateway.backends.realtime.history import LONGEST_TEXT, Entry, History
from gateway.backends.realtime.resampling import StreamResampler
from gateway.bargein.turns import Turn
from gateway.dialog.llm.stream import ToolCall

REMEMBERED = 64

_numbers = itertools.count(1)  # a fallback backend must not reuse an id of its call's record


@dataclass(eq=False)
class Response:
    """Only the `ResponseTracker` changes it."""

    id: str  # also that of the call's reply
    entry: Entry
    resampler: StreamResampler
    only_to: Turn | None  # if nothing else called for it
    calls: list[ToolCall] = field(default_factory=list)
    audible: bool = False
    finished: bool = False
    interrupted: bool = False


class ResponseTracker:
    """A response is generated, then played to its end, then taken to be followed up. It may be cut at any point."""

    _line: Line

    def __init__(self, history: History) -> None:
        self._history = history
        self._recent: dict[str | None, Response] = {}
        self._under_way: list[Response] = []  # not yet played to their end
        self._played: list[Response] = []

    @property
    def generating(self) -> list[Response]:
        return [response for response in self._under_way if not response.finished]

    @property
    def any_under_way(self) -> bool:
        return bool(self._under_way)

    @property
    def calls_pending(self) -> bool:
        return any(response.calls for response in (*self._under_way, *self._played))

    def attach(self, line: Line) -> None:
        self._line = line

    def begin(self, only_to: Turn | None = None) -> str:
        """Returns its id."""
        if len(self._under_way) >= REMEMBERED:
            raise BackendError("the model does not stop talking")
        entry = self._history.add(Entry("bot", sent=True))
        response = Response(f"s{next(_numbers)}", entry, StreamResampler(self._line.rate), only_to)
        self._recent[response.id] = response
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]
        self._under_way.append(response)
        self._line.voice.announce(response.id)
        return response.id

    def play(self, reply_id: str, audio: Audio) -> None:
        if (response := self._recent.get(reply_id)) is None:
            return
        if response.interrupted:
            self._line.voice.play(audio, reply_id)  # to be dropped there, and counted
        elif not response.finished and len(audio.samples):
            response.audible = True
            self._line.voice.play(Audio(response.resampler.feed(audio), self._line.rate), reply_id)

    def caption(self, reply_id: str, text: str) -> None:
        if (response := self._recent.get(reply_id)) and not response.interrupted:
            response.entry.text = text[:LONGEST_TEXT].strip()
            self._line.voice.caption(reply_id, response.entry.text)

    def finish(self, reply_id: str, calls: list[ToolCall]) -> Response | None:
        """None if it was cut or abandoned before, and then its calls are not taken."""
        if (response := self._recent.get(reply_id)) is None or response.finished:
            return None
        response.calls = calls
        self._flush(response)
        return response

    def drop_calls(self, call_ids: list[str]) -> None:
        for response in (*self._under_way, *self._played):
            response.calls = [call for call in response.calls if call.id not in call_ids]

    def played(self, reply_id: str | None) -> None:
        if (response := self._recent.get(reply_id)) and self._retire(response):
            self._played.append(response)

    def take_played(self) -> list[Response]:
        """Nothing until the caller has heard all that the model has to say."""
        if self._under_way:
            return []
        played, self._played = self._played, []
        return played

    def cut(self, reply_id: str | None, heard_text: str) -> Response | None:
        """None if it is unknown, or was cut before."""
        if (response := self._recent.get(reply_id)) is None or response.interrupted:
            return None
        response.interrupted = response.finished = True
        response.entry.text = heard_text
        self._retire(response)
        calls, response.calls = response.calls, []
        self._history.void(calls)  # the caller objected to what announced them
        return response

    def abandon(self, response: Response) -> None:
        """What has arrived of it is still played, but nothing follows from that."""
        self._flush(response)
        self._retire(response)
        if not response.audible:
            response.entry.text = ""
            self._line.voice.caption(response.id, "")
            self._recent.pop(response.id, None)

    def forget_audio(self) -> None:
        for response in self._recent.values():
            response.only_to = None

    def _flush(self, response: Response) -> None:
        response.finished = True
        self._line.voice.play(Audio(response.resampler.flush(), self._line.rate), response.id)
        self._line.voice.finish(response.id)

    def _retire(self, response: Response) -> bool:
        """False if that was done before."""
        if known := response in self._under_way:
            self._under_way.remove(response)
        return known
