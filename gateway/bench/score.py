"""From what happened in a call to its record."""

from gateway.bench.gateway_record import DETECTIONS
from gateway.bench.play import Played
from gateway.bench.results import Result
from gateway.bench.suite import Case
from gateway.bench.trials import Trial
from gateway.errors import GatewayError


def score(trial: Trial, played: Played, source: str | None) -> Result:
    case = trial.case
    variation = {"repeat": trial.repeat + 1, **trial.conditions.describe()} | ({"source": source} if source else {})
    fields: dict[str, object] = {
        "call_id": played.caller and played.caller.phone.session.call_id,
        "case_id": case.case_id,
        "kind": case.category,
        "variation": variation,
        "should_interrupt": case.expected.tts_should_stop,
        "expected_action": case.expected.backend_action,
        "calling_number": played.number,
        "caller_stalled_ms": played.caller and round(played.caller.line.longest_stall_s * 1000),
        "error": played.error,
    }
    if not played.error:
        try:
            fields |= _times(played) | _state(case, played)
        except GatewayError as error:  # the service's records are not as the suite declares them
            fields["error"] = str(error)
    result = Result.model_validate(fields)
    if not played.gateway_record:
        return result
    evidence = {"transcript": played.gateway_record.transcript} | (
        {"timeline": played.gateway_record.timeline} if result.faults else {}
    )
    return result.model_copy(update=evidence)


def _times(played: Played) -> dict[str, object]:
    def unix(at: float | None, since: float = 0) -> float | None:
        return None if at is None else round(played.answered_at + since + at, 4)

    def inner(*names: str) -> float | None:
        since = played.answered_at + (played.prompt_at if played.cue_at is None else played.cue_at)
        at = (
            played.gateway_record.first(names, since, played.answered_at + played.then_at)
            if played.gateway_record
            else None
        )
        return at and round(at, 4)

    return {
        "tts_stopped": played.reaction.stopped_at is not None,
        "resumed": played.reaction.resumed,
        "tts_started_at": unix(played.prompt_at),
        "user_speech_started_at": unix(played.cue_at),
        "user_speech_ended_at": unix(played.cue_over_at),
        "cut_off": played.cut_off,
        "vad_triggered_at": inner(*DETECTIONS),
        "tts_stopped_at": unix(played.reaction.stopped_at, played.prompt_at),
        "asr_final_at": inner("transcript"),
        "next_response_started_at": unix(played.answer_at) or unix(played.reaction.next_at, played.prompt_at),
    }


def _state(case: Case, played: Played) -> dict[str, object]:
    expected, change = case.expected, played.change
    problems = []
    if expected.tts_should_stop and played.reaction.resumed:
        problems.append("the bot only paused, and went on with its prompt")
    if expected.task_should_continue and not played.continued:
        problems.append("the bot hung up or fell silent before the task was done")
    fields: dict[str, object] = {}
    if change:
        problems += (faults := list(change.faults(case)))
        fields = {"actual_action": change.action(case), "state_recovered": not faults}
        if case.category == "explicit_stop" and expected.verb in ("NONE", "CANCEL"):
            fields["action_after_stop"] = bool(change.after) and change.verb(case) != expected.verb
        if played.gateway_record and played.gateway_record.has_ledger:
            problems += (disagreements := list(played.gateway_record.disagreements(change.service, change.after)))
            fields["disagreement"] = bool(disagreements)
    return fields | {"problems": [f"{problem[0].upper()}{problem[1:]}." for problem in problems]}
