"""The bot's side of a call: sorts the backend's audio into replies, and lets through what is not stale."""

import math
from collections.abc import Callable
from typing import Any

from gateway.audio.sound import FRAME_S, Audio, dbfs
from gateway.backends.base import Backend
from gateway.bargein.stale import StaleGate
from gateway.config.schema import Bot
from gateway.media.playout import Playout
from gateway.media.reply import Reply
from gateway.timeline import Timeline

REPLY_GAP_S = 0.5  # of empty playout, after which audio without an id is a new reply
IDLE_DBFS = -60
REMEMBERED_IDS = 100
MOST_REPLIES = 200  # queued at once


def heard_of(reply: Reply, *, cut: bool) -> dict[str, Any]:
    """For an event. `cut` says that the rest will not be played."""
    return {
        "reply": reply.id,
        "heard_ms": round(reply.heard_s * 1000),
        "heard_text": reply.heard_text or None,
        "unheard_text": (reply.unheard_text or None) if cut else None,
    }


class ReplyQueue:
    def __init__(self, bot: Bot, rate: int, backend: Backend, timeline: Timeline, clock: Callable[[], float]) -> None:
        self.latest: Reply | None = None  # to have been audible
        self.began_at = math.inf  # the first reply since the caller's last turn
        self.playout = Playout(rate, self)
        self.gate = StaleGate(bot.barge_in.stale_ms / 1000, timeline)
        self._rate, self._backend, self._timeline, self._clock = rate, backend, timeline, clock
        self._max_queued_s = bot.max_queued_s
        self._by_id: dict[str, Reply] = {}
        self._nameless: Reply | None = None
        self._emptied_at = -math.inf
        self._silent_since = math.inf
        self._overflowed: Reply | None = None
        self._drained: Reply | None = None  # it may yet go on

    @property
    def queued_s(self) -> float:
        return self.playout.queued_s

    def prompt(self, name: str, audio: Audio, *, interruptible: bool = True) -> None:
        """Queue one of the gateway's own prompts, which are never stale."""
        reply = Reply(name, self._rate, self._clock(), own=True)
        reply.interruptible = interruptible
        reply.append(audio.at_rate(self._rate))
        self.playout.enqueue(reply)

    def announce(self, reply_id: str, *, interruptible: bool = True) -> None:
        reply = self._reply(reply_id)
        reply.announced, reply.complete, reply.interruptible = True, False, interruptible
        self.playout.enqueue(reply)

    def play(self, audio: Audio, reply_id: str | None = None) -> bool:
        if reply_id is not None and reply_id not in self._by_id and not self.gate.is_dead(reply_id):
            self._reply(reply_id)
        if (
            not len(audio.samples)
            or self._is_idling(audio, reply_id)
            or not self.gate.admits(reply_id, audio.seconds, self._clock())
        ):
            return True
        reply = self._reply(reply_id)
        room_s = self._max_queued_s - self.queued_s if len(self.playout.replies) < MOST_REPLIES else 0
        if not (fits := audio.seconds <= room_s):
            if self._overflowed is not self.playout.current:
                self._timeline.warn("queue_full", reply=reply_id, max_queued_s=self._max_queued_s)
            self._overflowed = self.playout.current
            if room_s < FRAME_S:
                return False
            audio = Audio(audio.samples[: int(room_s * audio.rate)], audio.rate)
        reply.append(audio.at_rate(self._rate))
        self.playout.enqueue(reply)
        return fits

    def worded(self, reply_id: str) -> None:
        if (reply := self._by_id.get(reply_id)) and reply.worded_at is None:
            reply.worded_at = self._timeline.clock()

    def finish(self, reply_id: str) -> None:
        if reply := self._by_id.get(reply_id):
            reply.complete = True

    def caption(self, reply_id: str, text: str) -> None:
        if not self.gate.is_dead(reply_id):
            self._reply(reply_id).caption(text)

    def clear(self) -> None:
        if dropped := self.playout.flush(lambda reply: not reply.own):
            self._timeline.add("cleared", **heard_of(dropped[0], cut=True))
        self.boundary("clear")

    def restart(self) -> None:
        self.clear()
        self._by_id.clear()
        self.gate.forget_ids()

    def mark(self, name: str) -> None:
        self.playout.mark(name)

    def turn_ended(self) -> None:
        self.began_at = math.inf

    def boundary(self, kind: str) -> None:
        self.gate.boundary(kind, self._clock())
        if self._nameless not in self.playout.replies:
            self._nameless = None

    def interrupt(self, reply: Reply, onset: float) -> None:
        """Flush `reply` and all behind it, except a reply that the backend began after it noticed the caller."""
        moved_on = self.gate.last_boundary >= onset

        def is_old(queued: Reply) -> bool:
            is_answer = moved_on and queued.created_at >= onset and not queued.announced
            return queued is reply or (queued.interruptible and not is_answer)

        old = {reply, *self.playout.flush(is_old)}
        for each in old:
            each.interrupted = True
        for each in old - {reply}:
            self._backend.played(each)
        self._emptied_at = self._clock()
        self.gate.close((each.id for each in old if each.id is not None and not each.own), onset, self._clock())

    def expire(self) -> None:
        now = self._clock()
        self.gate.expire(now)
        if self._drained and not self.playout.replies and now - self._emptied_at >= REPLY_GAP_S:
            self._settle()

    def call_ended(self) -> None:
        if (reply := self.playout.current) and reply.heard_s:
            self._timeline.add("reply_cut_off", **heard_of(reply, cut=True))
        else:
            self._settle()

    def _settle(self) -> None:
        """Note the end of the reply that ran dry. A backend that sends in real time runs dry all the time."""
        if (reply := self._drained) and reply.started_at is not None and not reply.interrupted:
            self._timeline.add(
                "reply_ended", reply=reply.id, heard_ms=round(reply.heard_s * 1000), text=reply.text or None
            )
        self._drained = None

    def reply_started(self, reply: Reply) -> None:
        self._settle()
        self.latest, self.began_at = reply, min(self.began_at, self._clock())
        self._timeline.add("reply_started", reply=reply.id, worded_at=reply.worded_at)

    def reply_drained(self, reply: Reply) -> None:
        self._drained, self._emptied_at = reply, self._clock()
        if reply.own or reply.announced:
            self._settle()
        self._backend.played(reply)

    def mark_reached(self, name: str) -> None:
        self._backend.marked(name)

    def _is_idling(self, audio: Audio, reply_id: str | None) -> bool:
        """Some bots never stop sending. Their silence between replies is no reply."""
        if reply_id is not None or dbfs(audio.samples) > IDLE_DBFS:
            self._silent_since = math.inf
            return False
        self._silent_since = min(self._silent_since, self._clock())
        return self._clock() - self._silent_since >= REPLY_GAP_S

    def _reply(self, reply_id: str | None) -> Reply:
        now = self._clock()
        if reply_id is None:
            goes_on = self._nameless in self.playout.replies or now - self._emptied_at < REPLY_GAP_S
            if self._nameless is None or not goes_on:
                self._nameless = Reply(None, self._rate, now)
            return self._nameless
        if reply_id not in self._by_id:
            self.boundary("new_reply")
            self._by_id[reply_id] = Reply(reply_id, self._rate, now)
            if len(self._by_id) > REMEMBERED_IDS:
                del self._by_id[next(iter(self._by_id))]
        return self._by_id[reply_id]
