import re
import shutil
import subprocess
from pathlib import Path

import pytest
from prometheus_client import CollectorRegistry

from gateway.server.metrics.calls import CallMetrics
from gateway.timeline import Timeline
from tests.operation.rig import comes_to, eventually, from_file, get, metric, stream, talking
from tests.support.servers import ANY_PORT, call, stream_bot
from tests.support.sounds import caller_says, tone

ROOT = Path(__file__).parents[2]
RULES = ROOT / "deploy/prometheus/alerts.yml"
TOKEN = "a-token-of-sufficient-length"

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")


async def test_a_call_shows_in_the_metrics(tmp_path):
    async def script(bot):
        await bot.play(tone(400, 60), replyId="first")
        await bot.until("interrupted")
        await bot.play(tone(400, 1), replyId="first")
        await eventually(lambda: said)
        await bot.play(tone(600, 60), replyId="second")

    said, speech = False, caller_says("Please make it Saturday morning.")
    async with (
        stream_bot(script) as (url, _),
        from_file(tmp_path, {"bot": stream(tmp_path, url, barge_in={"mode": "classic", "guard_ms": 0})}) as gateway,
    ):
        async with talking(gateway) as phone:
            assert await metric(gateway, "gateway_calls_active", bot="bot") == 1
            await phone.say(speech)
            await phone.wait(1)
            said = True
            await eventually(lambda: metric(gateway, "gateway_response_seconds_count"))
        await gateway.board.idle()
        media = gateway.records.recent(phone.session.call_id)["media"]
        assert await metric(gateway, "gateway_calls_active") == 0
        assert await metric(gateway, "gateway_calls_total", bot="bot", outcome="remote_bye") == 1
        assert await metric(gateway, "gateway_verdicts_total", verdict="interrupted", reason="speech") >= 1
        assert await metric(gateway, "gateway_stop_seconds_sum") > 0
        assert await metric(gateway, "gateway_stale_audio_dropped_seconds_total") == 1
        assert await metric(gateway, "gateway_rtp_packets_total", kind="received") == media["received"] > 0
        assert await metric(gateway, "gateway_clock_lateness_seconds_count") > 0
        assert await metric(gateway, "gateway_tasks") > 0


async def test_a_failed_backend_and_an_undelivered_result_are_counted(tmp_path, server):
    server.usual = (500, {})
    webhook = {"url": server.url, "secret": "s", "retry_s": 0.01, "give_up_s": 0.02}
    bot = stream(tmp_path, server.url.replace("http", "ws"), webhook=webhook)
    async with from_file(tmp_path, {"bot": bot}) as gateway:
        async with call(gateway) as phone:
            await phone.session.ended
        assert await metric(gateway, "gateway_backend_errors_total", bot="bot", kind="backend_failed") == 1
        await eventually(lambda: comes_to(metric(gateway, "gateway_actions_needing_person"), 1))


def interruption(reason="words", onset=1.0, heard_ms=500):
    return "interrupted", {"reason": reason, "onset": onset, "heard_ms": heard_ms}


PAUSE, DUCK = (("speech_suspected", {"reason": reason}) for reason in ("pause", "duck"))
TURN = "turn_ended", {"last_speech_at": 2.0}
REPLY = "reply_started", {}


@pytest.mark.parametrize(
    ("name", "happenings", "expected"),
    [
        ("stop_seconds_sum", {1.1: PAUSE, 1.8: interruption()}, 0.1),
        ("stop_seconds_sum", {1.1: DUCK, 1.8: interruption()}, 0.8),
        ("stop_seconds_sum", {1.1: DUCK, 1.5: ("duck_became_pause", {}), 1.8: interruption()}, 0.5),
        ("stop_seconds_sum", {0.1: PAUSE, 0.5: ("false_alarm", {"reason": "echo"}), 1.3: interruption()}, 0.3),
        ("stop_seconds_count", {1.0: interruption("key")}, 0),
        ("stop_seconds_count", {1.01: interruption("transcript")}, 0),
        ("stop_seconds_count", {1.2: interruption("superseded", heard_ms=0)}, 0),
        ("response_seconds_sum", {0.0: REPLY, 2.6: TURN, 3.0: REPLY, 9.0: REPLY}, 1),
        ("response_seconds_sum", {2.4: REPLY, 2.6: TURN, 9.0: REPLY}, 0.4),
        ("response_seconds_count", {2.6: TURN, 2.9: ("transcript", {"text": ""}), 9.0: REPLY}, 0),
        ("echo_calls_total", {1: ("echo_found", {}), 2: ("echo_gone", {}), 3: ("echo_found", {})}, 1),
    ],
)
def test_what_a_timeline_counts_for(name, happenings, expected):
    metrics, timeline = CallMetrics(registry := CollectorRegistry()), Timeline()
    metrics.expect(["bot"])
    metrics.watch("bot", timeline)
    for at, (event, details) in happenings.items():
        timeline.clock = lambda at=at: at
        timeline.add(event, **details)
    assert registry.get_sample_value(f"gateway_{name}", {"bot": "bot"}) == pytest.approx(expected)


def test_a_backend_that_was_replaced_while_the_call_rang_is_counted():
    metrics, timeline = CallMetrics(registry := CollectorRegistry()), Timeline()
    timeline.warn("backend_replaced")
    metrics.watch("bot", timeline)
    assert registry.get_sample_value("gateway_backend_errors_total", {"bot": "bot", "kind": "backend_replaced"}) == 1


async def test_metrics_need_the_token_and_probes_do_not(tmp_path, bot):
    async with from_file(tmp_path, {"bot": bot}, http=ANY_PORT | {"token": TOKEN}) as gateway:
        assert [(await get(gateway, path))[0] for path in ("/metrics", "/healthz", "/readyz")] == [401, 200, 200]
        assert (await get(gateway, "/metrics", headers={"Authorization": f"Bearer {TOKEN}"}))[0] == 200


@pytest.fixture
async def exposition(tmp_path, bot, pbx):
    trunk = {"server": f"sip:{pbx.address}", "username": "account", "register": True}
    async with from_file(tmp_path, {"bot": bot}, trunk=trunk) as gateway:
        return (await get(gateway, "/metrics"))[1]


def test_every_series_that_a_rule_names_is_there_from_the_start(exposition):
    prefix = "gateway|process" if Path("/proc/self/fd").exists() else "gateway"
    selectors = re.findall(rf"\b((?:{prefix})_\w+)(?:\{{(?!job)(\w+)\W+([\w|]+)\"\}})?", RULES.read_text())
    assert len(selectors) > 15
    for name, label, values in selectors:
        for value in values.split("|"):
            series = rf'{name}\{{.*{label}="{value}"' if label else rf"{name}[ {{]"
            assert re.search(f"^{series}", exposition, re.M), series


def test_every_metric_is_documented(exposition):
    page = (ROOT / "docs/operation.md").read_text()
    assert [name for name in re.findall(r"# TYPE (gateway_\w+)", exposition) if f"`{name}`" not in page] == []


def promtool(*arguments, text=None):
    done = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_promtool
def test_prometheus_takes_the_metrics(exposition):
    promtool("check", "metrics", text=exposition)


@needs_promtool
def test_each_rule_fires_for_a_sick_node_and_none_for_a_well_one():
    cases = Path(__file__).with_name("alert_cases.yml")
    assert f"value: {RULES.read_text().count('- alert:')}}}" in cases.read_text()
    promtool("check", "rules", RULES)
    promtool("test", "rules", cases)
