import math

import pytest
from pydantic import ValidationError

from gateway.config.schema import Speech
from gateway.speech import LocalSpeech
from gateway.speech.cores import cpu_quota, worker_sizes
from gateway.speech.load import LoadMeter, objection

V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 1.5),
        ("0::/", {"cpu.max": "max 100000\n"}, math.inf),
        ("0::/a.slice/b.service", {"a.slice/cpu.max": "2000 1000", "a.slice/b.service/cpu.max": "3000 1000"}, 2),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n0::/", V1 | {"cpu/cpu.cfs_quota_us": "50000\n"}, 0.5),
        ("1:cpu:/", V1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, math.inf),
        ("nonsense", {}, math.inf),
    ],
)
def test_the_quota_is_read_from_either_cgroup_version(tmp_path, groups, files, quota):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == quota


@pytest.mark.parametrize(
    ("settings", "cores", "quota", "sizes"),
    [
        ({}, 2, math.inf, (2, 1, 3)),
        ({}, 2, 2, (2, 1, 3)),
        ({}, 64, math.inf, (8, 4, 12)),
        ({}, 64, 4.5, (4, 2, 4)),
        ({}, 64, 0.5, (1, 1, 1)),
        ({"asr_workers": 3}, 64, 2, (3, 1, 4)),
    ],
)
def test_workers_leave_some_of_a_quota_to_the_media(settings, cores, quota, sizes):
    assert worker_sizes(Speech(**settings), cores, quota) == sizes


def objection_after(jobs, calls, *, waited_s=0, job_s=0.5, waiting=0, now=10):
    meter = LoadMeter(2)
    for number in range(jobs):
        meter.note((number + 1) * 10 / jobs, waited_s, job_s, job_s)
    return objection(meter.load(now, [], waiting), calls, 2, 10)


def test_a_dozen_busy_calls_and_any_number_of_silent_ones_are_admitted():
    assert objection_after(40, 12, waited_s=2.5, waiting=11) is None
    assert objection_after(10, 13, waited_s=9, job_s=0.7) is None
    assert objection_after(0, 200) is None
    assert objection_after(20, 200, waited_s=0.5) is None


def test_a_call_is_refused_before_jobs_wait_long_and_admitted_once_that_is_over():
    assert "busy" in objection_after(34, 16)
    assert "busy" in objection_after(10, 11, job_s=2)
    assert objection_after(10, 16, waiting=10) == "jobs wait 2.5 s"
    assert objection_after(10, 6, waited_s=6, job_s=2) == "jobs wait 6.0 s"
    assert objection_after(40, 16, waited_s=6, now=21) is None


def test_a_set_limit_replaces_the_measured_one():
    assert LocalSpeech(Speech(max_calls=3)).refusal(2) is None
    assert "speech.max_calls" in LocalSpeech(Speech(max_calls="3")).refusal(3)
    assert LocalSpeech(Speech(max_calls="off")).refusal(1000) is None


@pytest.mark.parametrize("value", [0, -1, 2.5, True, None, "many"])
def test_a_bad_limit_is_explained(value):
    with pytest.raises(ValidationError, match="auto, off or a number"):
        Speech(max_calls=value)
