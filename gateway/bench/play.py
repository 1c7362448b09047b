"""Places the calls of a suite, and notes what happens in them."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from gateway.audio.sound import Audio
from gateway.bench.caller import LATE_STOP_S, ScriptedCaller
from gateway.bench.clients import GatewayClient, ServiceClient
from gateway.bench.gateway_record import GatewayRecord
from gateway.bench.line import Line
from gateway.bench.network import Impairment
from gateway.bench.phone import DialOptions, dial
from gateway.bench.sounds import Clips
from gateway.bench.state import Change, Row, plain
from gateway.bench.stop import END_S, Prompt, Reaction
from gateway.bench.suite import Suite
from gateway.bench.trials import Conditions, Trial
from gateway.errors import GatewayError
from gateway.sip import Uri

LEFT_TO_STOP_S = END_S + 0.5  # of the prompt, after the cue


@dataclass(frozen=True)
class ReferenceCall:
    prompt: Prompt
    text: str | None  # if the gateway tells it


@dataclass
class Played:
    """Filled in as the call goes on. Times are in seconds since the answer."""

    number: str
    caller: ScriptedCaller | None = None
    answered_at: float = 0  # Unix seconds
    prompt_at: float = 0
    cue_at: float | None = None
    cue_over_at: float | None = None  # if it was speech
    cut_off: bool | None = None  # these two are of speech after the prompt
    answer_at: float | None = None
    then_at: float = 0  # when the caller went on, or hung up
    reaction: Reaction = Reaction()  # noqa: RUF009 - frozen
    continued: bool = False
    change: Change | None = None
    gateway_record: GatewayRecord | None = None
    error: str | None = None


class Player:
    def __init__(
        self,
        suite: Suite,
        api: GatewayClient | None = None,
        records: ServiceClient | None = None,
        trunk: DialOptions | None = None,
    ) -> None:
        """Each call comes from a number of its own, unless `trunk` names a user."""
        self._trunk = trunk or DialOptions(user="")
        self._suite, self._api, self._records = suite, api, records
        # Not from the seed: a service may still hold an earlier run's records.
        self._numbers = (f"{suite.number_prefix}{number}" for number in count(10**7 + secrets.randbelow(8 * 10**7)))

    async def call_reference(self, target: Uri, turns: list[Audio]) -> ReferenceCall:
        """Hears the prompt out, on a clean line."""
        async with self._call(target, played := Played(next(self._numbers)), Conditions(), None, "") as caller:
            began = await caller.lead_up(turns)
            await caller.hear_out()
        gateway_record = await self._ask_gateway(played, caller)
        text = " ".join(gateway_record.said(played.answered_at + began)) if gateway_record else None
        return ReferenceCall(Prompt(caller.heard.between(began, caller.phone.now)), text or None)

    async def play(self, target: Uri, trial: Trial, clips: Clips, reference: ReferenceCall | GatewayError) -> Played:
        played = Played(next(self._numbers))
        try:
            if isinstance(reference, GatewayError):
                raise GatewayError(f"the reference call failed: {reference}")
            moment = _moment(trial, reference)
            async with self._call(target, played, trial.conditions, clips.background, trial.seed) as caller:
                before = await self._act(caller, played, trial, clips, reference.prompt, moment)
            played.gateway_record = await self._ask_gateway(played, caller)
            _check_prompt(trial, reference, played)
            if self._records:
                await asyncio.sleep(self._records.service.settle_s)
                played.change = Change(self._records.service, before, await self._list(played.number))
        except GatewayError as error:
            played.error = str(error)
        return played

    async def _act(
        self, caller: ScriptedCaller, played: Played, trial: Trial, clips: Clips, prompt: Prompt, moment: float
    ) -> list[Row]:
        """Returns the caller's records as they were when the prompt began."""
        phone, case, should_stop = caller.phone, trial.case, trial.case.expected.tts_should_stop
        began = played.prompt_at = await caller.lead_up(clips.turns)
        before = asyncio.create_task(self._list(played.number))  # a slow service must not delay the cue
        try:
            with caller.line.timing():
                if clips.cue:
                    played.cue_at = await caller.cut_in(clips.cue, began + moment, over_speech=should_stop)
                cue_over_at = phone.now if clips.cue else began + prompt.seconds
                await phone.until(lambda: phone.now - phone.bot_last_heard_at > prompt.stop_s, LATE_STOP_S)
            answered = await caller.outlast(prompt, began, answer_due=should_stop or case.after_prompt)
            played.then_at = phone.now
            if clips.cue and played.cue_at is not None and case.cue_is_speech:
                played.cue_over_at = played.cue_at + clips.cue.seconds
                if case.after_prompt:
                    played.cut_off = caller.was_cut_off(played.cue_at, played.cue_over_at)
                    played.answer_at = caller.first_sound_after(played.cue_over_at)
            since = played.cue_at if should_stop and played.cue_at else began
            played.reaction = await caller.reaction(prompt, began, since, cue_over_at)
            played.continued = answered and await caller.go_on(clips.then)
            return await before
        finally:
            before.cancel()
            await asyncio.gather(before, return_exceptions=True)

    @asynccontextmanager
    async def _call(
        self, target: Uri, played: Played, conditions: Conditions, background: Audio | None, seed: str
    ) -> AsyncIterator[ScriptedCaller]:
        network = Impairment(conditions.loss, conditions.jitter_ms / 1000, Random(seed))
        options = replace(self._trunk, user=self._trunk.user or played.number, impairment=network)
        async with dial(target, options=options) as phone:
            played.answered_at = time.time()
            played.caller = ScriptedCaller(phone, Line(phone, conditions.echo_db, background), self._suite)
            yield played.caller

    async def _list(self, number: str) -> list[Row]:
        return await self._records.of(number) if self._records else []

    async def _ask_gateway(self, played: Played, caller: ScriptedCaller) -> GatewayRecord | None:
        if self._api is None:
            return None
        return GatewayRecord(await self._api.record(caller.phone.session.call_id), played.answered_at)


def _moment(trial: Trial, reference: ReferenceCall) -> float:
    """When to cut in, counted from the prompt's beginning."""
    case, prompt = trial.case, reference.prompt
    if case.robot_utterance and reference.text and plain(case.robot_utterance) not in plain(reference.text):
        raise GatewayError(
            f'after {len(trial.script.turns)} turns the bot says "{reference.text}", not robot_utterance'
        )
    wanted = max(case.interrupt_at_ms + trial.conditions.shift_ms, 0) / 1000
    if case.after_prompt:
        return prompt.seconds + wanted
    moment = prompt.clear_moment(wanted) if case.expected.tts_should_stop else wanted
    if case.has_cue and moment > prompt.seconds - LEFT_TO_STOP_S:
        raise GatewayError(f"the prompt lasts {prompt.seconds:.1f} s: at {moment:.1f} s a stop would pass for its end")
    return moment


def _check_prompt(trial: Trial, reference: ReferenceCall, played: Played) -> None:
    """A bot that has misheard a turn says something else, and the case has then not been tested."""
    if trial.case.robot_utterance and reference.text and played.gateway_record:
        heard = "".join(played.gateway_record.said(played.answered_at + played.prompt_at)[:1])
        if plain(heard) not in plain(reference.text) and plain(trial.case.robot_utterance) not in plain(heard):
            raise GatewayError(f'the turns led to "{heard}", not to robot_utterance')
