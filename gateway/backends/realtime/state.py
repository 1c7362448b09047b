"""Where a call with a model stands. The call and the session report here, and nothing here waits."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from gateway.audio.sound import Audio
from gateway.backends.base import Line
from gateway.backends.realtime import notes
from gateway.backends.realtime.connection import Connection
from gateway.backends.realtime.history import LONGEST_TEXT, Entry, History
from gateway.backends.realtime.responses import ResponseTracker
from gateway.backends.realtime.session import Session, SessionEvents
from gateway.backends.realtime.upload import Uploader
from gateway.bargein.turns import Turn
from gateway.config.realtime import Realtime
from gateway.dialog.caller_input import CallerInput, HeldActions
from gateway.dialog.llm import prompting
from gateway.dialog.llm.stream import ToolCall
from gateway.media.reply import Reply

REPORTED_WARNINGS = 5  # of each kind


class SessionState:
    """Implements `SessionEvents`. It owns the reasons for the next response; each of its parts owns the rest."""

    def __init__(
        self,
        settings: Realtime,
        stale_s: float,
        actions: HeldActions,
        make: Callable[[str | None, SessionEvents], Session],
    ) -> None:
        self.input: CallerInput[Entry] = CallerInput(actions)
        self.changes = self.input.changes
        self.history = History()
        self.responses = ResponseTracker(self.history)
        self.connection = Connection(settings, lambda handle: make(handle, self))
        self._uploader = Uploader(self.history)
        self._stale_s, self._actions = stale_s, actions
        self._line: Line | None = None  # while the call is served
        self._due: list[Turn | None] = []  # what calls for a response; None is anything but a turn
        self._last_finished: Entry | None = None
        self._warnings: Counter[str] = Counter()

    # From the scheduler

    @property
    def response_due(self) -> bool:
        return bool(self._due)

    @property
    def caller_has_spoken(self) -> bool:
        """A turn has ended, or has got as far as its first pause."""
        return self.input.has_waiting or self._uploader.has_open_turn

    def want_response(self, note: str | None = None) -> None:
        if note:
            self.history.note(note)
        self._due.append(None)

    def send_updates(self, take_news: Callable[[], str | None]) -> None:
        """Brings the model up to date. News of actions goes only with a request for a response."""
        entries = self.input.take_all()
        self._due += [entry.turn for entry in entries]
        if self._due and (news := take_news()):
            self.history.note(news)
        for entry in entries:
            self.history.add(entry)
        self._uploader.send(self.connection.session)

    def request_response(self, *, tools: bool) -> None:
        reply_id = self.responses.begin(self._due[0] if len(self._due) == 1 else None)
        self._due.clear()
        self.connection.session.request_response(reply_id, tools=tools)

    # From the call

    def attach(self, line: Line) -> None:
        self._line = line
        self.responses.attach(line)

    def detach(self) -> None:
        self._line = None

    def turn_may_end(self, turn: Turn) -> None:
        self._uploader.turn_paused(turn)
        self.changes.notify()

    def turn_ended(self, turn: Turn) -> None:
        self._uploader.turn_ended()
        self.input.put(Entry("caller", turn=turn))

    def keys_entered(self, keys: str, *, unreached: bool) -> None:
        self.input.keys_entered(Entry("caller", prompting.UNREACHED if unreached else prompting.pressed(keys)))

    def reply_ended(self, reply: Reply) -> None:
        if reply.own:
            if reply.interrupted:
                self.history.note(notes.cut_short(reply))
        elif not reply.interrupted:
            self.responses.played(reply.id)
        elif response := self.responses.cut(reply.id, reply.heard_text):
            truncated = self.connection.session.cancel_response(response.id, reply.heard_s, self._stale_s)
            if not truncated:
                self.history.note(notes.cut_short(reply))
        self.changes.notify()

    def forget_audio(self) -> None:
        """At the end. The parts refer to each other, and would hold it until a full garbage collection."""
        self.input.take_all()  # nobody will judge them, so a hold stays
        self.history.forget_audio()
        self._uploader.forget_audio()
        self.responses.forget_audio()
        self._due.clear()

    # From the connection

    def connection_lost(self) -> None:
        for response in self.responses.generating:
            self.responses.abandon(response)
            self.want_response(notes.BROKE_OFF if response.audible else None)
        self.changes.notify()

    def connection_restored(self, resumed: bool | None) -> None:
        if resumed is not None:
            self.history.rewind(resumed=resumed)
            if not resumed:
                actions = self._actions.all()
                self.history.note(f"{notes.RECONNECTED} {prompting.records(actions) if actions else ''}".strip())
        self.changes.notify()

    # From the session

    def unrequested_response(self) -> str:
        self.changes.notify()
        return self.responses.begin()

    def response_audio(self, reply_id: str, audio: Audio) -> None:
        self.responses.play(reply_id, audio)

    def response_text(self, reply_id: str, text: str) -> None:
        self.responses.caption(reply_id, text)

    def response_done(self, reply_id: str, calls: list[ToolCall]) -> None:
        if response := self.responses.finish(reply_id, calls):
            self._last_finished = response.entry
            self.connection.worked()
        else:
            self.history.void(calls)
        self.changes.notify()

    def calls_cancelled(self, call_ids: list[str]) -> None:
        """A call that has been carried out stays so."""
        self.responses.drop_calls(call_ids)

    def turn_transcribed(self, turn: Turn, text: str) -> None:
        if self._line is None:
            return
        text = text[:LONGEST_TEXT].strip()
        if self._line.transcript(text, turn) or turn.interrupted_bot:
            self.history.add_transcript(turn, text)
        else:
            self._ignore(turn)
        self.changes.notify()

    def handle_updated(self) -> None:
        if self._last_finished:
            self.history.save(up_to=self._last_finished)

    def closing_soon(self) -> None:
        self.connection.request_renewal()
        self.changes.notify()

    def warn(self, event: str, **details: Any) -> None:
        self._warnings[event] += 1
        if self._line and self._warnings[event] <= REPORTED_WARNINGS:
            self._line.timeline.warn(event, **details)

    def _ignore(self, turn: Turn) -> None:
        """The words have shown that it was no turn."""
        self._due = [cause for cause in self._due if cause is not turn]
        for response in self.responses.generating:
            if response.only_to is turn and not response.audible:
                self.responses.abandon(response)
                self.connection.session.cancel_response(response.id, 0, self._stale_s)
        self.history.note(notes.ECHO)
