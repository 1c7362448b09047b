"""Stops, states and sensitivities, judged from prepared evidence."""

import numpy as np
import pytest

from gateway.audio.sound import Audio, dbfs, silence
from gateway.audio.wav import write_wav
from gateway.bench.gateway_record import GatewayRecord
from gateway.bench.results import Result
from gateway.bench.sounds import Sounds
from gateway.bench.state import Change
from gateway.bench.stop import Heard, Prompt, Reaction
from gateway.bench.trials import plan
from gateway.bench.tuning import best
from gateway.cli.bench import read_suite
from gateway.errors import GatewayError
from tests.support.sounds import FRAME, RATE, tone

SUITE = read_suite("en")
CASES = {case.case_id: case for case in SUITE.cases}
FRIDAY = {"id": 1, "phone": "1", "day": "2027-01-08", "part": "afternoon"}
SATURDAY = FRIDAY | {"day": "2027-01-09", "part": "morning"}


def tune(seed, seconds):
    notes = np.random.default_rng(seed).uniform(300, 3000, round(seconds * 10))
    return np.concatenate([tone(hz, 0.1).samples for hz in notes])


def quiet(seconds):
    return silence(round(seconds * RATE))


def heard(*parts):
    samples = np.concatenate(parts)
    audible = [at / RATE for at in range(0, len(samples), FRAME) if dbfs(samples[at : at + FRAME]) > -50]
    return Heard(Audio(samples, RATE), audible)


WHOLE = np.concatenate((tune(1, 1.5), quiet(0.4), tune(2, 2)))  # its pause would pass for a stop elsewhere
OTHER = tune(3, 2)
PROMPT = Prompt(heard(WHOLE))


@pytest.mark.parametrize(
    ("parts", "reaction"),
    [
        ((WHOLE,), Reaction()),
        ((WHOLE, quiet(1), OTHER), Reaction(None, None, 4.9)),
        ((WHOLE[:9600],), Reaction(1.2, False, None)),
        ((WHOLE[:9600], quiet(1), OTHER), Reaction(1.2, False, 2.2)),
        ((WHOLE[:9600], quiet(1), WHOLE[:4000], OTHER), Reaction(1.2, False, 2.2)),
        ((WHOLE[:9600], quiet(0.6), WHOLE[8000:]), Reaction(1.2, True, 1.8)),
        ((WHOLE[:9600], quiet(0.6), WHOLE[8000:12000], quiet(1), OTHER), Reaction(2.3, False, 3.3)),
        ((OTHER[:9600], quiet(1), tune(4, 1)), Reaction(1.2, None, 2.2)),
    ],
    ids=["pauses", "ends", "stops", "answers", "opens alike", "resumes", "resumes, then stops", "other words"],
)
def test_what_the_bot_did(parts, reaction):
    assert vars(PROMPT.reaction(heard(*parts), 1, 5)) == pytest.approx(vars(reaction))


def test_a_cue_is_moved_out_of_a_pause():
    assert [PROMPT.clear_moment(at) for at in (0.5, 1.4, 1.7)] == pytest.approx([0.5, 1.15, 1.9])


@pytest.mark.parametrize(
    ("case", "before", "after", "action", "recovered"),
    [
        ("CORRECTION_002", [FRIDAY], [SATURDAY], "UPDATE_APPOINTMENT", True),
        ("CORRECTION_002", [FRIDAY], [SATURDAY | {"id": 2}], "UPDATE_APPOINTMENT", True),
        ("CORRECTION_002", [FRIDAY], [FRIDAY], "NONE", False),
        ("CORRECTION_002", [FRIDAY], [FRIDAY, SATURDAY | {"id": 2}], "DUPLICATE_APPOINTMENT", False),
        ("CORRECTION_002", [FRIDAY], [SATURDAY | {"part": "afternoon"}], "UPDATE_APPOINTMENT", False),
        ("CORRECTION_001", [], [SATURDAY], "UPDATE_APPOINTMENT", True),
        ("CORRECTION_001", [], [FRIDAY], "CREATE_APPOINTMENT", False),
        ("CORRECTION_001", [], [], "NONE", False),
        ("EXPLICIT_STOP_001", [], [], "NONE", True),
        ("EXPLICIT_STOP_001", [], [FRIDAY], "CREATE_APPOINTMENT", False),
        ("EXPLICIT_STOP_002", [FRIDAY], [], "CANCEL_APPOINTMENT", True),
    ],
)
def test_the_state_comes_from_the_records(case, before, after, action, recovered):
    change = Change(SUITE.service, before, after)
    assert (change.action(CASES[case]), not list(change.faults(CASES[case]))) == (action, recovered)


@pytest.mark.parametrize(
    ("rows", "count"), [([FRIDAY], 0), ([SATURDAY], 2), ([], 1), ([FRIDAY, FRIDAY | {"id": 2}], 1)]
)
def test_the_dialog_must_agree_with_the_service(rows, count):
    actions = [{"record_id": "1", "committed": {"day": "2027-01-08", "part": "afternoon"}}]
    gateway_record = GatewayRecord({"started_at": 0, "transcript": [], "timeline": [], "actions": actions}, 0)
    assert len(list(gateway_record.disagreements(SUITE.service, rows))) == count


def test_tuning_prefers_right_reactions_and_then_speed():
    def calls(stop_s, false_stop=False, error=None):
        stop = Result(should_interrupt=True, tts_stopped=True, user_speech_started_at=0, tts_stopped_at=stop_s)
        return [stop, Result(should_interrupt=False, tts_stopped=false_stop, error=error)]

    assert best({0.1: calls(0.3), 0.3: calls(0.2), 0.5: calls(0.19), 0.7: calls(0.1, false_stop=True)}) == 0.3
    assert best({0.5: calls(0.1, error="busy")}) is None


async def test_sounds_are_labelled_levelled_and_replaced_by_recordings(tmp_path):
    trials = plan(SUITE, 5, only=["NOISE_001"])
    (tmp_path / "cough").mkdir()
    write_wav(tmp_path / "cough" / "anna.wav", [np.concatenate((quiet(1), tone(500, 0.5, -6).samples))], RATE)
    clips = {trial.conditions.sound: await Sounds(None, "en", tmp_path).clips(trial) for trial in trials}
    cough, level = clips.pop("cough"), next(t.conditions.level_dbfs for t in trials if t.conditions.sound == "cough")
    assert (cough.source, cough.cue.seconds) == ("anna.wav", pytest.approx(0.5, abs=0.001))
    assert dbfs(cough.cue.samples) == pytest.approx(level, abs=0.1)
    assert {each.source for each in clips.values()} == {"synthetic"}
    with pytest.raises(GatewayError, match="no recordings"):
        Sounds(None, "en", tmp_path / "missing")
