from pathlib import Path

from gateway.bench.results import Result

VERSION_1 = Path(__file__).with_name("results_v1.jsonl")
SPOKE_AT = 1790000001.0


def stop(ms=200, **fields):
    times = {"user_speech_started_at": SPOKE_AT, "tts_stopped_at": SPOKE_AT + ms / 1000}
    return Result(**{"should_interrupt": True, "tts_stopped": True} | times | fields)


def turn(response_ms=600, cut_off=False):
    times = {"user_speech_ended_at": SPOKE_AT + 2, "next_response_started_at": SPOKE_AT + 2 + response_ms / 1000}
    return Result(kind="hesitation", should_interrupt=False, tts_stopped=False, cut_off=cut_off, **times)


def miss(**fields):
    return Result(should_interrupt=True, tts_stopped=False, **fields)


def misses(count, total, **fields):
    return [miss(**fields)] * count + [stop(**fields)] * (total - count)
