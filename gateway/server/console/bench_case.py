"""Turns one pause of a recorded call into a suite for `gateway bench`. Nothing of it stays on the gateway."""

from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
import soundfile

from gateway.audio.sound import Audio, dbfs, frame_size
from gateway.config.schema import Bot
from gateway.server.console.case_file import as_yaml, case_name, literal
from gateway.server.console.recording import Recording
from gateway.server.console.timeline_view import Entry
from gateway.server.refusal import Refused

MARGIN_S = 0.15  # around each clip; the bench trims what is silent
ACTIVE_DB = 25  # frames this close to the loudest make up a clip's level

HEADING = """\
# Saved from the console. Run it with: gateway bench {name}/case.yaml --config {config}
# In the call, the verdict was {verdict} ({reason}).
"""


def bench_case(
    record: Entry,
    view: dict[str, list[Entry]],
    pause: Entry,
    recording: Recording,
    bot: Bot | None,
    should_stop: bool,
    config: str = "gateway.yaml",
) -> tuple[str, bytes]:
    """A name, and a ZIP file with a folder of that name. `config` is for its heading. It blocks."""
    if pause["verdict"] is None or pause["reason"] == "key":
        raise Refused(409, "only a sound that had its verdict can become a case")
    turns, prompt = _lead_up([line for line in view["lines"] if line["at"] <= pause["onset"]], pause)
    said: Entry = next((line for line in view["lines"] if _holds_onset(line, pause)), {})
    cue = recording.caller(pause["onset"] - MARGIN_S, (said.get("until") or pause["decided_at"]) + MARGIN_S)
    clips = {f"turn-{number}.wav": recording.caller(*span) for number, span in enumerate(turns, 1)}
    if not all(clip.samples.any() for clip in (cue, *clips.values())):
        raise Refused(409, "the recording does not have the caller's sound at that time")
    name = case_name("case", record, pause["number"])
    case = {
        "case_id": name,
        "kind": "recorded",
        "turns": list(clips),
        "robot_utterance": literal(prompt[-1]["text"] or prompt[-1].get("unheard")),
        "interrupt_at_ms": sum(line.get("heard_ms", 0) for line in prompt[:-1]) + pause["reply_ms"],
        "user_audio": "cue.wav",
        "user_utterance": literal(said.get("text") or pause["evidence"].get("words")),
        "matrix": {"level_dbfs": _level(cue)},
        "expected": {"tts_should_stop": should_stop},
    }
    suite = {
        "bot": literal(record["bot"]),
        "language": bot.language if bot else "en",
        "cases": [_without_blanks(case)],
    }
    text = HEADING.format(name=name, config=config, verdict=pause["verdict"], reason=pause["reason"]) + as_yaml(suite)
    with ZipFile(archive := BytesIO(), "w") as folder:
        folder.writestr(f"{name}/case.yaml", text)
        for file, clip in {**clips, "cue.wav": cue}.items():
            soundfile.write(wav := BytesIO(), clip.samples, clip.rate, format="WAV", subtype="PCM_16")
            folder.writestr(f"{name}/{file}", wav.getvalue())
    return name, archive.getvalue()


def _lead_up(lines: list[Entry], pause: Entry) -> tuple[list[tuple[float, float]], list[Entry]]:
    """When the caller's turns were, and the replies since the last. The bench awaits an answer to each turn."""
    turns: list[tuple[float, float]] = []
    replies: list[Entry] = []
    unanswered: list[Entry] = []
    for line in lines:
        if line["speaker"] == "caller":
            unanswered += [line] if line["until"] is not None and not line.get("ignored") else []
        elif line.get("heard_ms") != 0:
            if any(turn.get("keys") for turn in unanswered):
                raise Refused(409, "the caller pressed keys to get to this prompt, and the bench cannot")
            if unanswered:
                turns.append((unanswered[0]["at"] - MARGIN_S, unanswered[-1]["until"] + MARGIN_S))
                replies, unanswered = [], []
            replies.append(line)
    if not replies or not pause["reply_ms"]:
        raise Refused(409, "the reply had not begun, so the bench would have nothing to interrupt")
    return turns, replies


def _holds_onset(line: Entry, pause: Entry) -> bool:
    is_turn = line["speaker"] == "caller" and line["until"] is not None and not line.get("keys")
    return is_turn and bool(line["at"] <= pause["decided_at"] and pause["onset"] < line["until"])


def _level(clip: Audio) -> int:
    """The bench brings every clip to a given level, and a soft sound must stay soft."""
    frames = np.array_split(clip.samples, max(len(clip.samples) // frame_size(clip.rate), 1))
    loudest = max(map(dbfs, frames))
    return min(round(dbfs(np.concatenate([frame for frame in frames if dbfs(frame) >= loudest - ACTIVE_DB]))), 0)


def _without_blanks(case: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in case.items() if value not in (None, "", [])}
