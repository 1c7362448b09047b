"""From a timeline to what the page shows, and to a bench case."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import gateway
from gateway.audio.wav import read_wav, write_wav
from gateway.bench.loading import load_suite
from gateway.server.console.bench_case import bench_case
from gateway.server.console.recording import MOST_ROWS, Recording
from gateway.server.console.timeline_view import REASONS, timeline_view
from gateway.server.refusal import Refused
from tests.support.sounds import RATE, tone, tone_seconds


def at(seconds, event, **details):
    return {"at": seconds, "event": event, **details}


BOOKING = [
    at(0, "reply_started", reply="greeting"),
    at(1, "reply_ended", reply="greeting", heard_ms=1000, text="Which day?"),
    at(2.6, "turn_ended", began_at=1.5, last_speech_at=2),
    at(2.8, "transcript", text="Friday."),
    at(2.9, "action_wanted", action="book", values={"day": "Friday"}),
    at(2.9, "action_sent", action="book", kind="create"),
    at(2.95, "action_answered", action="book", kind="create", verdict="done"),
    at(2.95, "action_status", action="book", status="succeeded", record_id=7),
    at(3, "reply_started", reply="a"),
    at(4, "reply_ended", reply="a", heard_ms=1000, text="Good."),
    at(4, "reply_started", reply="b"),
    at(4.3, "speech_suspected", reply="b", reason="duck", onset=4.2, heard_ms=300, level_dbfs=-40),
    at(4.7, "false_alarm", reply="b", reason="no_words", onset=4.2, heard_ms=300, level_dbfs=-35),
    at(5.6, "speech_suspected", reply="b", reason="pause", onset=5.5, heard_ms=1200),
    at(6.1, "interrupted", reply="b", reason="words", onset=5.5, heard_ms=1200, heard_text="It is", unheard_text="$5."),
    at(6.6, "transcript", text="No: ${HOME}"),
    at(7.1, "turn_ended", began_at=5.5, last_speech_at=6.5),
]


def test_lines_pauses_and_actions_are_put_together():
    view = timeline_view(BOOKING)
    assert [(line["at"], line["speaker"], line["text"], line.get("unheard")) for line in view["lines"]] == [
        (0, "bot", "Which day?", None),
        (1.5, "caller", "Friday.", None),
        (3, "bot", "Good.", None),
        (4, "bot", "It is", "$5."),
        (5.5, "caller", "No: ${HOME}", None),
    ]
    keys = ("reaction", "reaction_ms", "verdict", "verdict_ms", "evidence")
    assert [tuple(pause[key] for key in keys) for pause in view["pauses"]] == [
        ("ducked", 100, "false_alarm", 500, {"level_dbfs": -35}),
        ("paused", 100, "interrupted", 600, {}),
    ]
    [action] = view["actions"]
    assert (action["status"], action["record_id"], action["requests"][0]["verdict"]) == ("succeeded", 7, "done")


def test_a_stream_bot_in_classic_mode_has_neither_ids_nor_words_nor_suspicions():
    view = timeline_view(
        [
            at(0, "reply_started"),
            at(0.3, "interruption_discarded", reason="echo_guard", onset=0.06, heard_ms=300),
            at(1, "interrupted", reason="speech", onset=0.76, heard_ms=1000),
            at(1.1, "cleared", heard_ms=0),
            at(2, "echo_found", echo_delay_ms=120, echo_loss_db=20),
            at(3, "reply_started"),
            at(4, "echo_gone"),
        ]
    )
    assert [(line["until"], line.get("cut")) for line in view["lines"]] == [(1, "interrupted"), (None, None)]
    assert [(pause["reaction"], pause["reaction_ms"]) for pause in view["pauses"]] == [(None, None), ("stopped", 240)]
    assert view["echoes"] == [{"at": 2, "until": 4, "delay_ms": 120, "loss_db": 20}]


def test_every_documented_reason_has_plain_words():
    page = (Path(gateway.__file__).parents[1] / "docs/barge-in.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?:`(?:interrupted|false_alarm|speech_kept)` )?\| (`.+?`) \|", page, flags=re.M)
    documented = set(re.findall(r"`(\w+)`", " ".join(rows)))
    assert {"words", "background"} <= documented <= REASONS.keys()


@pytest.fixture
def recording(tmp_path):
    caller = np.zeros(8 * RATE, np.float32)
    for hz, start, seconds, level in ((500, 1.5, 0.5, -20), (700, 4.2, 0.2, -35), (900, 5.5, 1, -20)):
        caller[round(start * RATE) :][: round(seconds * RATE)] = tone(hz, seconds, level).samples
    write_wav(path := tmp_path / "call.wav", [caller, tone(300, 8, -10).samples], RATE)
    return Recording(path)


def saved(folder, events, number, recording):
    view = timeline_view(events)
    name, archive = bench_case({"bot": "100", "started_at": 0}, view, view["pauses"][number], recording, None, True)
    ZipFile(BytesIO(archive)).extractall(folder)
    return load_suite(folder / name / "case.yaml")


def test_a_case_has_the_turns_the_prompt_the_moment_and_the_callers_clip(tmp_path, recording):
    suite = saved(tmp_path, BOOKING, 1, recording)
    [case], [turn] = suite.cases, suite.cases[0].turns
    assert (suite.bot, case.robot_utterance, case.user_utterance) == ("100", "It is", "No: ${HOME}")
    assert case.interrupt_at_ms == 1000 + 1100  # the earlier pause does not count
    assert tone_seconds(read_wav(turn.audio).samples, 500) == pytest.approx(0.5, abs=0.05)
    assert tone_seconds(read_wav(case.user_audio).samples, 900) == pytest.approx(1, abs=0.05)


def test_a_soft_sound_stays_soft(tmp_path, recording):
    [case] = saved(tmp_path, BOOKING, 0, recording).cases
    assert case.matrix.level_dbfs == (-35,)


def test_what_the_bench_cannot_replay_is_refused(tmp_path, recording):
    with pytest.raises(Refused, match="pressed keys"):
        saved(tmp_path, [*BOOKING[:2], at(2, "keys_entered", keys="1#"), *BOOKING[8:]], 1, recording)
    with pytest.raises(Refused, match="had its verdict"):
        saved(tmp_path, BOOKING[:-3], 1, recording)
    write_wav(recording.path, [tone(500, 1).samples] * 2, RATE)
    with pytest.raises(Refused, match="does not have the caller's sound"):
        saved(tmp_path, BOOKING, 1, recording)
    recording.path.write_bytes(b"RIFF")
    with pytest.raises(Refused, match="cannot be read"):
        saved(tmp_path, BOOKING, 1, recording)


def test_levels_come_from_the_recording_and_stay_few(recording):
    assert recording.levels()["rows"][80] == [1.6, -20, -10]
    write_wav(recording.path, [np.zeros(700 * RATE, np.float32)] * 2, RATE)
    levels = recording.levels()
    assert len(levels["rows"]) <= MOST_ROWS
    assert levels["rows"][-1][0] == pytest.approx(700, abs=2 * levels["step_s"])
