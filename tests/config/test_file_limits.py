"""Each refusal comes from the real command, in a process whose memory and processor time are capped."""

import json
import random
import re
import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest
import soundfile

from gateway.bench.loading import load_suite
from gateway.bench.trials import plan
from gateway.config.numbers import check_claims
from gateway.errors import GatewayError

CAPPED = """
import contextlib, io, json, resource, sys, time
import psutil
from gateway.cli import main

def cap(kind, most):
    resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))

cap(resource.RLIMIT_AS, psutil.Process().memory_info().vms + (400 << 20))
for name, arguments in json.load(sys.stdin).items():
    cap(resource.RLIMIT_CPU, int(time.process_time()) + 20)
    sys.argv[1:], output, status = arguments, io.TextIOWrapper(io.BytesIO(), write_through=True), None
    with contextlib.redirect_stderr(output), contextlib.redirect_stdout(output):
        try:
            main()
        except SystemExit as end:
            status = end.code
    print(json.dumps([name, [status, output.buffer.getvalue().decode()[-500:]]]), flush=True)
"""
CASE = "{case_id: a, expected: {tts_should_stop: false}}"


def doubling(first, levels, form="[{}]"):
    lines = (f"x-{n + 1}: &a{n + 1} {form.format(', '.join([f'*a{n}'] * 9))}" for n in range(levels))
    return "\n".join([f"x-0: &a0 {first}", *lines])


def text(content):
    return lambda path: path.write_text(content)


def sparse(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def greeting(write):
    def configure(path):
        write(path.with_suffix(".wav"))
        path.write_text(f"bots: {{a: {{greeting: {{audio: {path.stem}.wav}}}}}}")

    return configure


def at_rate(rate):
    return lambda path: soundfile.write(path, np.zeros(100_000), rate)


def flac_claiming(frames, rate):
    def write(path):
        soundfile.write(path, np.zeros(100), rate, format="FLAC")
        content = bytearray(path.read_bytes())
        content[22:26] = frames.to_bytes(4)
        path.write_bytes(content)

    return write


YAML = {
    "aliases": (
        text(doubling("[x]", 12)),
        "aliases written out, the file holds more than the limit of 1,000,000 values",
    ),
    "merges": (text(doubling("{k: v}", 12, "{{<<: [{}]}}")), "limit of 1,000,000 values"),
    "long text": (text(doubling("x" * 20_000, 4)), "limit of 64,000,000 characters"),
    "brackets": (text("x: " + "[" * 100_000), "nested more than the limit of 64 levels"),
    "indents": (text("".join(" " * n + "a:\n" for n in range(1000))), "nested more than the limit of 64 levels"),
    "deep aliases": (
        text("x-0: &a0 x\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(1000))),
        ":64: is nested more than the limit of 64 levels",
    ),
    "dense": (text("x: [" + "1," * 2_000_000 + "]"), "limit of 500,000 lines and commas"),
    "huge": (sparse(1 << 32), "larger than the limit of 8 MiB"),
    "endless": (lambda path: path.symlink_to("/dev/zero"), "larger than the limit of 8 MiB"),
}
COMMANDS = {
    "config": ["check", "--config"],
    "suite": ["bench"],
    "thresholds": ["report", "good.jsonl", "--suite"],
    "results": ["report"],
}
REFUSED = {
    f"{command} {name}.yaml": case for command in ("config", "suite", "thresholds") for name, case in YAML.items()
}
REFUSED |= {
    "config defaults.yaml": (
        text(doubling("[x]", 5) + "\ndefaults: {x: *a5}\nbots:\n" + "".join(f"  b{n}:\n" for n in range(500))),
        "with `defaults` written out for every bot",
    ),
    "config 1 Hz.yaml": (greeting(at_rate(1)), "1 Hz.wav has a sample rate of 1 Hz"),
    "config 2 GHz.yaml": (greeting(at_rate(10**9)), "sample rate of 1000000000 Hz"),
    "config huge audio.yaml": (greeting(sparse(1 << 32)), "larger than the limit of 256 MiB"),
    "config long audio.yaml": (greeting(flac_claiming(10**9, 8000)), "longer than the limit of 2 hours"),
    "config packed audio.yaml": (greeting(flac_claiming(10**9, 192_000)), "limit of 128,000,000 samples"),
    "suite deep.jsonl": (text("[" * 100_000), ":1: is nested more than the limit of 64 levels"),
    "suite repeats.yaml": (text(f"repeats: 1000000000\ncases: [{CASE}]"), "limit of 100,000 calls"),
    "results huge.jsonl": (sparse(1 << 32), "larger than the limit of 256 MiB"),
    "results deep.jsonl": (text('{"x": ' + "[" * 100_000), "line 1: is nested more than the limit of 200 levels"),
    "results other.jsonl": (text("x\n" * 10_000_000), "and at least 9981 more"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.slow
def test_a_file_past_a_limit_is_refused_by_name(tmp_path):
    (tmp_path / "good.jsonl").write_text('{"should_interrupt": true, "tts_stopped": true}')
    for name, (write, _) in REFUSED.items():
        write(tmp_path / name)
    orders = json.dumps({name: [*COMMANDS[name.split()[0]], name] for name in REFUSED})
    line = [sys.executable, "-c", CAPPED]
    run = subprocess.run(line, input=orders, cwd=tmp_path, text=True, capture_output=True, check=False)
    said = dict(map(json.loads, run.stdout.splitlines()))
    assert list(said) == list(REFUSED), run.stderr
    assert {name: end for name, end in said.items() if end[0] != 1 or REFUSED[name][1] not in end[1]} == {}


def test_a_matrix_is_counted_before_it_is_spread(tmp_path):
    lists = "".join(f"  {name}: {list(range(-99, 0))}\n" for name in ("shift_ms", "level_dbfs", "echo_db"))
    (tmp_path / "suite.yaml").write_text(f"cases: [{CASE}]\nmatrix:\n  combine: all\n{lists}")
    with pytest.raises(GatewayError, match="limit of 100,000 calls"):
        plan(load_suite(tmp_path / "suite.yaml"))


def test_nesting_up_to_the_limit_is_read(configure, errors):
    assert configure(f"x-a: {'[' * 63}{']' * 63}\nbots: {{a: }}").bots
    assert errors(f"x-a: {'[' * 64}{']' * 64}\nbots: {{a: }}") == ["1: is nested more than the limit of 64 levels deep"]


def test_a_task_with_too_many_fields_is_refused(errors):
    task = {"fields": {f"f{number}": {"type": "text", "ask": "Yes?"} for number in range(501)}}
    [error] = errors(json.dumps({"bots": {"a": {"backend": {"dialog": {"type": "flow", "tasks": {"t": task}}}}}}))
    assert error.endswith("tasks.t.fields: has more than the limit of 500 entries")


def test_a_clash_among_many_numbers_is_found():
    """Pair by pair this would take an hour, so the suite's time-out would end it."""
    claims = {f"bot{bot}": [f"+49{bot:05}{number}X" for number in range(10)] for bot in range(5000)}
    with pytest.raises(ValueError, match=r"`bot4999` and `late` both claim the number \+490499991"):
        check_claims(claims | {"late": ["+4904999X1"], "bot4999": ["+49049999X"]})


def test_a_clash_is_reported_exactly_when_some_number_would_tie():
    dice, numbers = random.Random(1), ["".join(digits) for digits in product("12*", repeat=3)]

    def covered(pattern):
        return {number for number in numbers if re.fullmatch(re.escape(pattern).replace("X", "[0-9]"), number)}

    for _ in range(300):
        claims = {name: ["".join(dice.choices("12*XX", k=3)) for _ in range(2)] for name in "abc"}
        rivals = (pair for ours, theirs in combinations(claims.values(), 2) for pair in product(ours, theirs))
        if any(a.count("X") == b.count("X") and covered(a) & covered(b) for a, b in rivals):
            with pytest.raises(ValueError, match="both claim"):
                check_claims(claims)
        else:
            check_claims(claims)


def test_too_many_shapes_of_pattern_are_refused():
    patterns = ["".join("X" if n in wild else "1" for n in range(10)) for wild in combinations(range(10), 3)]
    with pytest.raises(ValueError, match="limit of 100 ways"):
        check_claims({"a": patterns})
