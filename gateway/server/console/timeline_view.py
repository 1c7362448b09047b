"""Reads a timeline as a person would: who said what, each pause with its verdict, echo, and the actions."""

from collections.abc import Iterable, Sequence
from typing import Any

from gateway.call.response_time import ResponseTimer
from gateway.records.questions import follow_questions
from gateway.timeline import Event

Entry = dict[str, Any]

VERDICTS = ("interrupted", "false_alarm", "speech_kept", "interruption_discarded")
EVIDENCE = ("words", "confidence", "speech_ms", "level_dbfs", "floor_dbfs", "probability", "echo_delay_ms")
SETTLED_FIELDS = ("id", "status", "committed", "record_id", "flag", "dealt_with", "open")
TRANSCRIPT_LAG_S = 10  # later words belong to another turn


REASONS = {  # why the bot stopped or went on, in plain words
    "words": "The caller said more than an acknowledgement.",
    "interim_words": "The first words were already more than an acknowledgement.",
    "answer": "A short word at the end of a question counts as its answer.",
    "sustained_speech": "The caller spoke for longer than an acknowledgement takes.",
    "unrecognised_speech": "The speech was long enough, though no words came of it.",
    "during_goodbye": "Even a short word counts while the bot is about to leave.",
    "before_reply": "Even a short word counts while the reply is still being prepared.",
    "transcript": "The backend's transcript showed that the caller had spoken over the reply.",
    "speech": "Loud, voiced sound lasted long enough.",
    "superseded": "The caller spoke on before the reply had begun.",
    "key": "The caller pressed a key.",
    "acknowledgement": "The caller only acknowledged a statement.",
    "no_words": "The sound had no words in it.",
    "too_short": "The sound was too short, and no recogniser said what it was.",
    "echo": "It was the bot's own echo.",
    "background": "It never rose clear of the people talking nearby.",
    "not_interruptible": "This prompt may not be interrupted.",
    "reply_was_over": "The reply had no more to say.",
    "echo_guard": "The reply had only just begun (guard_ms).",
    "cooldown": "The last interruption was too recent (cooldown_ms).",
    "once_per_reply": "This reply had been interrupted before (once_per_reply).",
    "speech_before_reply": "The words were spoken before this reply began.",
    "mode_off": "Barge-in is off for this bot.",
}
TURN_ENDS = {
    "complete_answer": "it was a whole answer to the question",
    "finished_sentence": "the sentence was finished",
    "may_go_on": "the caller might have gone on",
    "unfinished_phrase": "the phrase broke off, and no more came",
    "filler": "it ended in a filler, and no more came",
    "introduction": "it was only an introduction, and no more came",
    "too_few_digits": "digits were missing, and no more came",
    "silence": "the wait is fixed, or there were no words",
    "words_late": "the recogniser had not answered in time",
    "max_utterance": "it was too long for one turn",
    "max_talk": "the caller never paused",
}


def timeline_view(events: Sequence[Entry], recorded_actions: Iterable[Entry] = ()) -> dict[str, list[Entry]]:
    """`recorded_actions` know what came of each action after the timeline had ended."""
    lines = _Lines({miss.at for miss in follow_questions(events).misses})
    pauses, actions, echoes = _Pauses(), _Actions(), _Echoes()
    for event in events:
        for reader in (lines, pauses, actions, echoes):
            reader.read(event)
    for action in recorded_actions:
        actions.settle(action)
    return {
        "lines": [line | {"number": n} for n, line in enumerate(sorted(lines.found, key=lambda line: line["at"]), 1)],
        "pauses": pauses.found,
        "actions": list(actions.found.values()),
        "echoes": echoes.found,
    }


class _Lines:
    def __init__(self, missed_at: set[float]) -> None:
        self.found: list[Entry] = []
        self._missed_at, self._timer = missed_at, ResponseTimer()
        self._turn: Entry = {}  # the line that the bot has been given last
        self._replies: dict[str | None, Entry] = {}
        self._caller: Entry = {}  # the latest line, until it has both its turn and its words

    def read(self, event: Entry) -> None:
        at, reply = event["at"], event.get("reply")
        match event["event"]:
            case "reply_started":
                self._replies[reply] = self._add("bot", at)
            case "reply_ended":
                self._end_reply(event, text=event.get("text"))
            case "interrupted" | "cleared" | "reply_cut_off" as cause:
                self._end_reply(event, text=event.get("heard_text"), unheard=event.get("unheard_text"), cut=cause)
            case "turn_ended":
                self._turn = self._end_turn(event["began_at"], event["last_speech_at"])
                if reason := event.get("reason"):
                    why = {"reason": reason, "explanation": TURN_ENDS.get(reason)}
                    self._turn["turn_end"] = why | {"silence_ms": event.get("silence_ms")}
            case "transcript" | "transcript_ignored" if event.get("text"):
                awaited = self._caller.get("until") is not None and at - self._caller["until"] < TRANSCRIPT_LAG_S
                line = self._caller if awaited else self._add("caller", at)
                line.update(text=event["text"], ignored=event.get("reason"))
                line.update({"continues": True} if event.get("continues") else {})
                self._turn, self._caller = line, {} if awaited else line
            case "keys_entered":
                self._turn = self._add("caller", at)
                self._turn.update(until=at, text=event.get("keys"), keys=True)
            case "understood":
                self._turn["understood"] = {"commands": event.get("commands", []), "by": event.get("by")}
        if at in self._missed_at and event["event"] in ("turn_ended", "transcript", "keys_entered", "understood"):
            self._turn["not_understood"] = True
        if (response := self._timer.read(Event(at, event["event"], event))) and response["reply"] in self._replies:
            self._replies[response["reply"]]["response"] = {key: response[key] for key in ("total_ms", "stages_ms")}

    def _add(self, speaker: str, at: float) -> Entry:
        self.found.append(line := {"speaker": speaker, "at": at, "until": None, "text": None})
        return line

    def _end_reply(self, event: Entry, **outcome: str | None) -> None:
        reply, heard_ms = event.get("reply"), event.get("heard_ms", 0)
        line = self._replies.get(reply) if heard_ms else None
        if line is None:
            if not (outcome["text"] or outcome.get("unheard")):  # dropped before it had a sound or a word
                return
            line = self._replies[reply] = self._add("bot", event.get("onset") or event["at"])
        line.update(outcome, until=event["at"], heard_ms=heard_ms)

    def _end_turn(self, began_at: float, until: float) -> Entry:
        """A streaming recogniser's words can come before the end of their turn."""
        has_words = self._caller.get("text") and self._caller["at"] >= began_at
        line = self._caller if has_words else self._add("caller", began_at)
        line.update(at=began_at, until=until)
        self._caller = {} if has_words else line
        return line


class _Pauses:
    def __init__(self) -> None:
        self.found: list[Entry] = []
        self._open: Entry | None = None

    def read(self, event: Entry) -> None:
        name = event["event"]
        if name == "speech_suspected":
            self._open = self._add(event, "ducked" if event.get("reason") == "duck" else "paused")
        elif name == "interruption_discarded":  # a verdict on a transcript, which leaves a suspicion open
            self._decide(self._add(event, None), event)
        elif name in VERDICTS:
            self._decide(self._open or self._add(event, "stopped" if name == "interrupted" else None), event)
            self._open = None

    def _add(self, event: Entry, reaction: str | None) -> Entry:
        onset: float = event["onset"]
        pause = {
            "number": len(self.found) + 1,
            "onset": onset,
            "reaction": reaction,
            "reacted_at": event["at"] if reaction else None,
            "reaction_ms": _ms(onset, event["at"]) if reaction else None,
            "reply_ms": max(event.get("heard_ms", 0) - _ms(onset, event["at"]), 0),
            **dict.fromkeys(("verdict", "decided_at", "verdict_ms", "reason", "explanation")),
            "evidence": _evidence(event),
        }
        self.found.append(pause)
        return pause

    def _decide(self, pause: Entry, event: Entry) -> None:
        reason = event.get("reason", "")
        pause.update(verdict=event["event"], decided_at=event["at"], verdict_ms=_ms(pause["onset"], event["at"]))
        pause.update(reason=reason, explanation=REASONS.get(reason), evidence=pause["evidence"] | _evidence(event))


class _Actions:
    def __init__(self) -> None:
        self.found: dict[tuple[str, str | None], Entry] = {}

    def read(self, event: Entry) -> None:
        if not event["event"].startswith("action_") or "action" not in event:
            return
        action = self._action(event["action"], event.get("key"))
        match event["event"]:
            case "action_wanted":
                action.update(values=event.get("values"), held=event.get("held", False))
            case "action_held" | "action_released" as change:
                action["held"] = change == "action_held"
            case "action_sent":
                action["requests"].append({"at": event["at"], "kind": event["kind"], "values": action["values"]})
            case "action_answered" | "action_looked_up" if action["requests"]:
                request = action["requests"][-1]
                request.update(verdict=event["verdict"], cause=event.get("cause"))
                if request["verdict"] == "done" and request["kind"] != "cancel":
                    action["committed"] = request["values"]
            case "action_status":
                action.update({field: event.get(field) for field in ("status", "record_id", "flag")})
                if action["status"] in ("succeeded", "cancelled"):
                    action["committed"] = action["values"]

    def settle(self, recorded: Entry) -> None:
        known = {field: recorded[field] for field in SETTLED_FIELDS if field in recorded}
        self._action(recorded["name"], recorded.get("key")).update(known, values=recorded.get("wanted"))

    def _action(self, name: str, key: str | None) -> Entry:
        blank: Entry = {"status": "not_sent", "values": None, "committed": None, "held": False, "requests": []}
        return self.found.setdefault((name, key or None), {"name": name, "key": key, **blank})


class _Echoes:
    def __init__(self) -> None:
        self.found: list[Entry] = []

    def read(self, event: Entry) -> None:
        if event["event"] in ("echo_found", "echo_gone") and self.found and self.found[-1]["until"] is None:
            self.found[-1]["until"] = event["at"]
        if event["event"] == "echo_found":
            path = {"delay_ms": event.get("echo_delay_ms"), "loss_db": event.get("echo_loss_db")}
            self.found.append({"at": event["at"], "until": None, **path})


def _ms(since: float, until: float) -> int:
    return max(round((until - since) * 1000), 0)


def _evidence(event: Entry) -> Entry:
    return {key: event[key] for key in EVIDENCE if key in event}
