"""A load run: one call to warm up, then all of them, spread over one of the bot's cycles and held."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from gateway.audio.g711 import PCMU
from gateway.audio.sound import TELEPHONE_RATE
from gateway.audio.wav import write_wav
from gateway.bench.load.bot import TalkingBot
from gateway.bench.load.caller import LoadCaller
from gateway.bench.load.generator import CallGenerator, call_generator
from gateway.bench.load.profile import Profile, Trait, Traits, noise_dbfs_of
from gateway.bench.load.report import Figures, Measured, Outcome, percent
from gateway.bench.load.script import REPLY_S, CallerAudio, Script
from gateway.bench.served import Served, Usage, served
from gateway.errors import GatewayError
from gateway.net import Address
from gateway.sip import CallFailed, Uri

PROBE_EVERY = 5
ECHO_EVERY = 10
BACKGROUND_STEP_FRAMES = 37  # so that two lines of one level do not carry the same noise at the same time
SLOWEST_S, FASTEST_S = 0.4, 0.02  # between two new calls
WARM_UP_S = 2
SETTLE_S = 1
LOOPBACK = Address("127.0.0.1", 0)
BOT, RECORDED_BOT = "load", "load-recorded"
NEGOTIATED = frozenset({Trait.SRTP, Trait.G722})
LEAST_RECORDING_BYTES = TELEPHONE_RATE * 4  # a second of 16-bit stereo


@dataclass(frozen=True)
class Plan:
    """Raises ValueError if the profile names a trait that cannot be had."""

    calls: int
    seconds: float
    target: Uri | None = None
    bot_listen: Address | None = None  # with a target: where that expects our bot
    profile: Profile = field(default_factory=lambda: Profile.parse("mixed"))

    def __post_init__(self) -> None:
        for trait, reason in self.unavailable().items():
            if trait in self.profile.required:
                raise ValueError(f"{trait} cannot be had with --target: {reason}")

    def unavailable(self) -> dict[Trait, str]:
        """The profile's traits that are not the tester's to set, and why."""
        reasons = {}
        if self.target:
            reasons[Trait.RECORDING] = "only the target's own record_audio setting turns it on"
            if not self.bot_listen:
                reasons[Trait.PACED] = "it needs the built-in bot, which --bot-listen serves"
        return {trait: reason for trait, reason in reasons.items() if trait in self.profile.traits}


class _Reading(NamedTuple):
    at: float
    own_cpu_s: float
    ticks: int
    late_ticks: int
    gateway: Usage | None


async def measure(plan: Plan, script: Script, tell: Callable[[str], None]) -> Measured:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        async with AsyncExitStack() as stack:
            bot = gateway = None
            if listen := plan.bot_listen if plan.target else LOOPBACK:
                bot = await stack.enter_async_context(TalkingBot(script, listen))
            if (target := plan.target) is None:
                assert bot
                tell("Starting the gateway...")
                gateway = await stack.enter_async_context(served(_settings(plan, bot.url, script, folder), folder))
                target = gateway.uri(BOT)
            run = _Run(plan, script, target, await stack.enter_async_context(call_generator(target)), bot, gateway)
            left_out = plan.unavailable() | dict.fromkeys(await run.warm_up(), "the target refused a call with it")
            if bot and not bot.streams:
                raise GatewayError(f"{target} answered, but did not connect to the bot at {bot.url}")
            tell(f"Placing {plan.calls} calls, and holding them for {plan.seconds:g} s...")
            measured = await run.hold(plan.profile.without(left_out))
        if gateway:  # it has stopped, so its records and recordings are complete
            confirm_from_records(measured.outcomes, folder / "data")
    measured.verifiable = NEGOTIATED | {Trait.PACED} | ({Trait.RECORDING, Trait.LOSS} if gateway else set())
    measured.left_out = frozenset(left_out)
    if not bot:
        measured.warnings.append("The bot is not the built-in one: a reply that ends by itself may pass for a stop.")
    measured.warnings += [f"The trait {trait} was left out: {reason}." for trait, reason in left_out.items()]
    return measured


def confirm_from_records(outcomes: Sequence[Outcome], data_dir: Path) -> None:
    """Notes the calls on which the gateway itself counted lost packets, and those whose recording holds audio."""
    lines = (line for path in data_dir.glob("calls/*.jsonl") for line in path.read_bytes().split(b"\n")[:-1])
    by_caller = {_calling_number(number): outcome for number, outcome in enumerate(outcomes)}
    for record in map(json.loads, lines):
        if not (outcome := by_caller.get(record["caller"])):
            continue
        if record["media"].get("lost"):
            outcome.confirmed.add(Trait.LOSS)
        recording = data_dir / (record.get("recording") or "")
        if recording.is_file() and recording.stat().st_size >= LEAST_RECORDING_BYTES:
            outcome.confirmed.add(Trait.RECORDING)


def stream_bot(url: str, script: Script, folder: Path) -> dict[str, Any]:
    """All defaults, but for a recorded apology: to speak one, the gateway would keep a worker that no call uses."""
    write_wav(apology := folder / "apology.wav", [PCMU.decode(b"".join(script.reply[:25]))], TELEPHONE_RATE)
    return {"apology": {"audio": str(apology)}, "backend": {"type": "stream", "url": url}}


def _settings(plan: Plan, bot_url: str, script: Script, folder: Path) -> dict[str, Any]:
    bot = stream_bot(bot_url, script, folder)
    return {
        "max_calls": plan.calls + 1,
        "media": {"srtp": "optional"} if Trait.SRTP in plan.profile.traits else {},
        "bots": {BOT: bot, RECORDED_BOT: bot | {"record_audio": True}},
    }


def _calling_number(call: int) -> str:
    return f"load{call + 1}"


class _Run:
    def __init__(
        self,
        plan: Plan,
        script: Script,
        target: Uri,
        generator: CallGenerator,
        bot: TalkingBot | None,
        gateway: Served | None,
    ) -> None:
        self._plan, self._script, self._target, self._generator = plan, script, target, generator
        self._bot, self._gateway = bot, gateway
        self._over: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def warm_up(self) -> Traits:
        """What the gateway loads on first use is no call's cost, and a wrong address shows at once.

        Returns the traits that a target refuses and the profile can do without.
        """
        profile = self._plan.profile
        optional = (profile.traits & NEGOTIATED) - profile.required if self._plan.target else frozenset()
        for left_out in dict.fromkeys([frozenset(), *(frozenset({trait}) for trait in sorted(optional)), optional]):
            traits = profile.traits - left_out
            caller = LoadCaller(self._audio(0, traits), probe=True)
            try:
                async with self._generator.call(self._uri(traits), caller, srtp=Trait.SRTP in traits):
                    await asyncio.sleep(WARM_UP_S)
                break
            except CallFailed as error:
                if left_out != optional and (error.status or error.reason == "not_acceptable"):
                    continue
                if error.reason == "not_acceptable":
                    offer = f"{caller.codec} {'with' if Trait.SRTP in traits else 'without'} SRTP"
                    advice = "compare --profile with its media.codecs and media.srtp"
                    raise GatewayError(f"{self._target} does not accept {offer}; {advice}") from error
                raise
        await asyncio.sleep(SETTLE_S)
        return left_out

    async def hold(self, profile: Profile) -> Measured:
        plan, idle = self._plan, self._read()
        outcomes = [self._prepare(number, profile.traits_of(number)) for number in range(plan.calls)]
        spacing_s = min(max(2 * REPLY_S / plan.calls, FASTEST_S), SLOWEST_S)
        dialled = [asyncio.Event() for _ in outcomes]
        calls = [
            asyncio.create_task(self._call(number, number * spacing_s, outcome, dialled[number]))
            for number, outcome in enumerate(outcomes)
        ]
        try:
            for each in dialled:
                await each.wait()
            await asyncio.sleep(SETTLE_S)
            first = self._read()
            await asyncio.sleep(plan.seconds)
            last = self._read()
            self._over.set_result("over")
            await asyncio.gather(*calls)
        finally:
            for call in calls:
                call.cancel()
            await asyncio.wait(calls)
        for number, outcome in enumerate(outcomes):
            if self._bot and _calling_number(number) in self._bot.paced_callers:
                outcome.confirmed.add(Trait.PACED)
        held = sum(outcome.failure is None for outcome in outcomes)
        return Measured(first.at, last.at, outcomes, _costs(idle, first, last, held))

    def _prepare(self, number: int, traits: Traits) -> Outcome:
        """Encoding takes time, so it is done before any call is up."""
        if self._bot and Trait.PACED in traits:
            self._bot.callers_to_pace.add(_calling_number(number))
        probe, echo = number % PROBE_EVERY == 0, number % ECHO_EVERY == 1
        audio, first_frame = self._audio(number, traits), number * BACKGROUND_STEP_FRAMES
        return Outcome(LoadCaller(audio, probe=probe, echo=echo, first_frame=first_frame), traits)

    def _audio(self, number: int, traits: Traits) -> CallerAudio:
        noise_dbfs = noise_dbfs_of(number) if Trait.NOISE in traits else None
        return self._script.caller_audio("G722" if Trait.G722 in traits else "PCMU", noise_dbfs)

    def _uri(self, traits: Traits) -> Uri:
        return self._gateway.uri(RECORDED_BOT) if self._gateway and Trait.RECORDING in traits else self._target

    async def _call(self, number: int, delay_s: float, outcome: Outcome, dialled: asyncio.Event) -> None:
        traits = outcome.traits
        try:
            await asyncio.sleep(delay_s)
            async with self._generator.call(
                self._uri(traits),
                outcome.caller,
                user=_calling_number(number),
                srtp=Trait.SRTP in traits,
                lossy=Trait.LOSS in traits,
            ) as session:
                outcome.admitted = True
                dialled.set()
                await asyncio.wait([ended := session.ended, self._over], return_when=asyncio.FIRST_COMPLETED)
                if session.media and session.media.srtp:
                    outcome.confirmed.add(Trait.SRTP)
                if session.media and session.media.codec == "G722":
                    outcome.confirmed.add(Trait.G722)
                if ended.done():
                    outcome.failure = f"it ended early ({ended.result()})"
        except CallFailed as error:
            outcome.failure = f"refused with {error.status}" if error.status else f"not answered ({error.reason})"
        except GatewayError as error:
            outcome.failure = f"the tester failed: {error}"
        finally:
            dialled.set()

    def _read(self) -> _Reading:
        usage = self._gateway.usage() if self._gateway else None
        return _Reading(time.time(), time.process_time(), self._generator.ticks, self._generator.late_ticks, usage)


def _costs(idle: _Reading, first: _Reading, last: _Reading, calls: int) -> Figures:
    seconds = last.at - first.at
    costs = {
        "tester_cpu_pct": percent(last.own_cpu_s - first.own_cpu_s, seconds),
        "tester_late_pct": percent(last.late_ticks - first.late_ticks, last.ticks - first.ticks),
    }
    if idle.gateway and first.gateway and last.gateway and calls:
        costs["cpu_ms_per_call_s"] = 1000 * (last.gateway.cpu_s - first.gateway.cpu_s) / calls / seconds
        costs["mb_per_call"] = (max(first.gateway.memory_mb, last.gateway.memory_mb) - idle.gateway.memory_mb) / calls
        costs["idle_mb"] = idle.gateway.memory_mb
    return costs
