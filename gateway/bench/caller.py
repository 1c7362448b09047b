"""The caller's part in a case. It has no words to go by: a prompt is what the bot says after a number of turns."""

import asyncio
from dataclasses import dataclass

from gateway.audio.sound import FRAME_S, Audio
from gateway.bench.line import Line
from gateway.bench.phone import Phone
from gateway.bench.stop import Heard, Prompt, Reaction
from gateway.bench.suite import Suite
from gateway.errors import GatewayError

LONGEST_REPLY_S = 120
SOUNDING_S = 3 * FRAME_S
CUT_OFF_PACKETS = 3  # of the bot, while the caller has the turn
LATE_STOP_S = 2  # after the caller's last word: some bots stop only for a transcript


@dataclass
class ScriptedCaller:
    phone: Phone
    line: Line
    suite: Suite

    @property
    def heard(self) -> Heard:
        return Heard(Audio(self.phone.heard.samples, self.line.rate), self.line.audible)

    async def lead_up(self, turns: list[Audio]) -> float:
        """Says each turn when the bot has finished. Returns, as soon as the prompt has begun, when it did."""
        began = await self._bot_begins(0)
        for number, turn in enumerate(turns, 1):
            if began is None and number > 1:
                break
            await self.hear_out()  # a bot without a greeting is spoken to first
            await self.phone.say(turn)
            began = await self._bot_begins(self.phone.now)
        if began is None:
            raise GatewayError(f"the bot {'was silent' if self.phone.connected else 'hung up'} before the prompt")
        return began

    async def cut_in(self, cue: Audio, at: float, *, over_speech: bool) -> float:
        """Returns the time of the cue's first sample."""
        await self.phone.until(lambda: self.phone.now >= at - FRAME_S / 2, LONGEST_REPLY_S)
        if over_speech and not await self.phone.until(self._bot_is_sounding, self.suite.turn_gap_ms / 1000):
            raise GatewayError("the bot had fallen silent before the caller could cut in")
        if not self.phone.connected:
            raise GatewayError("the bot hung up before the caller could cut in")
        return await self.phone.say(cue)

    def was_cut_off(self, began: float, ended: float) -> bool:
        return sum(began <= at < ended for at in self.line.audible) >= CUT_OFF_PACKETS

    def first_sound_after(self, since: float) -> float | None:
        return next((at for at in self.line.audible if at >= since), None)

    async def outlast(self, prompt: Prompt, began: float, *, answer_due: bool) -> bool:
        """Hears out whatever follows the cue. False if the bot neither finishes the prompt nor answers."""
        since = self.phone.now
        await self.hear_out(prompt.stop_s)
        reaction = await self.reaction(prompt, began, began, since)
        finished = reaction.stopped_at is None or bool(reaction.resumed)
        if not finished and reaction.next_at is not None and began + reaction.next_at > since:
            return True
        if finished and not answer_due:
            return True
        return await self._answer() or finished

    async def reaction(self, prompt: Prompt, began: float, since: float, cue_over_at: float) -> Reaction:
        """Its times count from `began`. It is worked out in a thread, or every call's packets would wait."""
        heard = self.heard.between(began, self.phone.now)
        return await asyncio.to_thread(prompt.reaction, heard, since - began, cue_over_at + LATE_STOP_S - began)

    async def go_on(self, turns: list[Audio]) -> bool:
        """False if the bot leaves one of them unanswered."""
        for turn in turns:
            await self.phone.say(turn)
            if not await self._answer():
                return False
        return True

    async def hear_out(self, quiet_s: float = 0) -> None:
        quiet_s = max(quiet_s, self.suite.turn_gap_ms / 1000)
        if not await self.phone.bot_finishes(quiet_s, LONGEST_REPLY_S) and self.phone.connected:
            raise GatewayError(f"the bot's line was not quiet for {quiet_s:g} s in {LONGEST_REPLY_S} s")

    async def _answer(self) -> bool:
        answered = await self._bot_begins(self.phone.now) is not None
        await self.hear_out()
        return answered

    async def _bot_begins(self, since: float) -> float | None:
        audible = self.line.audible
        await self.phone.until(lambda: audible and audible[-1] >= since, self.suite.answer_timeout_s)
        return self.first_sound_after(since)

    def _bot_is_sounding(self) -> bool:
        return self.phone.now - self.line.audible[-1] <= SOUNDING_S
