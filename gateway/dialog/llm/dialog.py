"""The turns of a call with a language model: listen, stream its reply, run its tools."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Sequence
from copy import deepcopy
from datetime import datetime
from typing import Any

from gateway.actions.interface import Action, Status
from gateway.bargein.expectation import Expect
from gateway.config import Bot, LlmDialog
from gateway.dialog.base import DialogCall, Said, Utterance
from gateway.dialog.llm import prompting
from gateway.dialog.llm.checkpoint import Checkpoint
from gateway.dialog.llm.confirmation import UNCONFIRMED, Confirmation, Wording
from gateway.dialog.llm.endpoint import Endpoint
from gateway.dialog.llm.generation import Generation
from gateway.dialog.llm.history import History
from gateway.dialog.llm.stream import ToolCall
from gateway.dialog.llm.tools import (
    CLOSED,
    CUT_IN,
    MOST_CALLS,
    UNANSWERED,
    UNREACHED,
    BadCall,
    Tool,
    Tools,
    change,
    look_up,
)

STILL_WAITING = 4  # times `slow_s`, between one "one moment" and the next


class Llm:
    """Implements `Dialog`, `StartsEarly` and, for its own read-backs, `Exchange`."""

    _call: DialogCall

    def __init__(
        self,
        settings: LlmDialog,
        bot: Bot,
        tools: Tools,
        endpoint: Endpoint,
        now: Callable[[], datetime] | None = None,
        read_back: Wording | None = None,
    ) -> None:
        self._settings, self._bot, self._tools, self._endpoint = settings, bot, tools, endpoint
        self._now = now or bot.now
        self._began = self._now()
        self._phrases = bot.phrasebook.say
        self._history = History(settings.max_history_chars)
        self._words: Utterance | None = None  # spoken while an action ran
        self._untold: set[str] = set()  # actions whose outcome the caller has yet to be told
        self._unreached: set[str | None] = set()  # in this turn, so that a model cannot ring them again and again
        self._falls_back = bot.transfer.falls_back_on("not_understood")
        self._cut_in = False  # the caller has spoken, so this turn is over
        self._interrupted = self._acted = self._over = False
        self._quiet_s = settings.slow_s
        self._checkpoint: Checkpoint | None = None
        self._starts_early = settings.starts_early(bot.turns.mode)
        self._awaits_turn = False
        self._draft: Generation | None = None
        self._read_back = read_back
        self._confirmation: Confirmation | None = None

    async def run(self, call: DialogCall) -> None:
        self._call = call
        if self._read_back:
            self._confirmation = Confirmation(self._read_back, self, call.actions, call.fields)
        try:
            await self._take_turns(call)
        finally:
            self._drop_draft()

    def draft_reply(self, words: str, confidence: float) -> Generation | None:
        if not (self._starts_early and self._awaits_turn and confidence >= self._settings.min_confidence):
            return None
        self._drop_draft()
        history = deepcopy(self._history)
        history.caller(words)
        self._draft = Generation(self._endpoint, self._request(True, history))
        return self._draft

    async def say(self, text: str) -> Said:
        return await self._call.say(text)

    async def listen(self, *, only_begun: bool) -> Utterance | None:
        timeout_s = 0 if only_begun else self._settings.silence_s
        words = self._words = await self._call.listen(timeout_s, expect=Expect.yes_no())
        self._cut_in = words is not None
        return Utterance("") if words and not (words.keys or self._is_understood(words)) else words

    def take_words(self) -> bool:
        self._words, self._cut_in, self._checkpoint = None, False, None  # what follows cannot continue the model's turn
        self._quiet_s = self._settings.slow_s
        return True

    def _is_understood(self, words: Utterance) -> bool:
        return bool(words.text.strip()) and (words.keys or words.confidence >= self._settings.min_confidence)

    async def _next_turn(self) -> Utterance | None:
        self._drop_draft()
        self._awaits_turn = True
        try:
            return await self._call.listen(self._settings.silence_s)
        finally:
            self._awaits_turn = False

    async def _take_turns(self, call: DialogCall) -> None:
        misses = 0
        if call.greeting:
            self._history.bot(call.greeting.heard)
            self._interrupted = call.greeting.interrupted
        for _ in range(self._settings.max_turns):
            words = self._words or await self._next_turn()
            self._words, self._cut_in, self._quiet_s = None, False, self._settings.slow_s
            self._unreached.clear()
            before_last, self._checkpoint = self._checkpoint, None
            if words and self._is_understood(words):
                misses = 0
                if self._confirmation:
                    self._confirmation.turn_begins()
                await self._enter(words, before_last)
                await self._respond()
            elif not words and self._untold:
                await self._follow_up()
            elif (misses := misses + 1) < self._settings.max_misses:
                await self._say(self._phrases.not_understood if words else self._phrases.still_there)
            elif words and self._falls_back and not self._bot.is_unattended(None, self._now()):
                if await self._transfer(None, "not_understood") is UNREACHED:
                    misses, self._falls_back = 0, False  # the next time, the bot gives up
                    await self._say(self._phrases.transfer_failed)
            elif not (await self._say(self._phrases.give_up)).interrupted:
                self._over = await call.hang_up("not_understood" if words else "no_input")
            if self._over:
                return
        await call.say(self._phrases.give_up, interruptible=False)
        await call.hang_up("too_many_turns")

    async def _enter(self, words: Utterance, before_last: Checkpoint | None) -> None:
        """The model sees a torn turn as one, and nothing of what it made of the first half."""
        if words.continues and before_last and await before_last.restore():
            self._untold, self._interrupted = before_last.untold, before_last.interrupted
            words = Utterance(words.whole)
        if not words.continues:
            self._checkpoint = Checkpoint(self._call, self._history, set(self._untold), self._interrupted)
        text = prompting.pressed(words.text) if words.keys else words.text
        self._history.caller(prompting.UNREACHED if words.unreached else text)

    async def _respond(self) -> None:
        said = await self._converse(asked=True)
        if self._untold and said and not said.heard.rstrip().endswith(("?", "？")):
            await self._follow_up()

    async def _follow_up(self) -> None:
        """The caller cut in while an action ran, so its outcome comes later than its tool's result."""
        await self._settle(self._untold)
        if not self._cut_in:
            self._history.caller(prompting.news(self._untold_actions()))
            await self._converse(asked=False)

    async def _converse(self, *, asked: bool) -> Said | None:
        """Until the model has had its say. None if it had none, the caller cut in, or the call is over."""
        rounds, retried, self._acted = 0, False, False
        while True:
            known = {action.name for action in self._untold_actions() if action.status not in prompting.OPEN}
            said, calls = await self._reply(tools=rounds < self._settings.max_tool_rounds)
            self._history.bot(said.heard)
            self._cut_in = self._interrupted = said.interrupted
            if said.interrupted:  # its tool calls are void: the caller objected to what announced them
                return None
            if said.heard.strip():
                self._untold -= known
            if calls:
                rounds += 1
                await self._use(calls[:MOST_CALLS], said)
                if self._cut_in or self._over:
                    return None
            elif said.heard.strip():
                return said
            elif not retried:
                retried = True
            elif self._unreached and not self._untold:
                return await self._say(self._phrases.transfer_failed)
            elif asked and not self._acted:  # "That is done" would pass for the answer to a correction
                await self._say(self._phrases.no_answer)
                return None
            else:
                return await self._stand_in()

    async def _reply(self, *, tools: bool) -> tuple[Said, list[ToolCall]]:
        """The fillers in what was said are left out, or the model would learn to say them."""
        calls: list[ToolCall] = []
        fillers = 0

        async def speech() -> AsyncIterator[str]:
            nonlocal fillers
            generation = self._generate(self._request(tools, self._history))
            try:
                while not await generation.begins_within(self._quiet_s):
                    fillers += 1
                    yield f"{self._filler()} "
                async for piece in generation.text():
                    yield piece
                calls.extend(generation.tool_calls())
            finally:
                await generation.close()

        said = await self._call.say(speech())
        heard = said.heard
        for _ in range(fillers):
            heard = heard.lstrip()[len(self._phrases.one_moment) :]
        return Said(said.text, heard, said.interrupted), calls if tools else []

    def _generate(self, request: dict[str, Any]) -> Generation:
        """A draft serves only for the very request that it was made with, so it cannot change what is said or done."""
        if (draft := self._draft) and not draft.used.done() and draft.request == request:
            draft.used.set_result(True)
            return draft
        self._drop_draft()
        return Generation(self._endpoint, request)

    def _drop_draft(self) -> None:
        if self._draft:
            self._draft.drop()
        self._draft = None

    def _request(self, tools: bool, history: History) -> dict[str, Any]:
        system = prompting.instructions(self._settings.prompt, self._bot, self._call, self._began)
        state = prompting.changes(self._bot, self._call.actions.all(), self._began, self._now())
        turns = history.for_request(state, prompting.INTERRUPTED if self._interrupted else "")
        messages = [{"role": "system", "content": system}, *turns]
        return {"messages": messages, "tools": self._tools.definitions} | ({} if tools else {"tool_choice": "none"})

    async def _use(self, calls: list[ToolCall], said: Said) -> None:
        results: dict[str, Any] = {}
        actions: dict[str, str] = {}
        queries: list[tuple[str, str, dict[str, Any]]] = []
        unconfirmed: list[tuple[str, Tool, dict[str, Any]]] = []
        confirmation, leaving = self._confirmation, False
        # Every correction is made before any is waited for, since waiting ends the hold on unsent actions.
        for call in calls:
            try:
                tool, values = self._tools.read(call)
                if tool.kind == "hang_up":
                    leaving = len(calls) == 1
                    results[call.id] = {"error": "the call goes on" if leaving else "call this tool on its own"}
                elif tool.kind == "transfer":
                    if len(calls) > 1:
                        raise BadCall("call this tool on its own")
                    self._call.handoff.task = values.get("task")
                    results[call.id] = await self._transfer(values.get("to"))
                elif tool.kind == "query":
                    queries.append((call.id, tool.target, values))
                elif confirmation and await confirmation.defers(tool, values):
                    unconfirmed.append((call.id, tool, values))
                else:
                    await self._change(tool, values)
                    actions[call.id] = tool.target
            except BadCall as error:
                results[call.id] = error.result
        for id, tool, values in unconfirmed:
            if refusal := await confirmation.ask(tool, values) if confirmation and not self._cut_in else UNCONFIRMED:
                results[id] = refusal
            else:
                await self._change(tool, values)
                actions[id] = tool.target
        await self._settle(set(actions.values()))
        await self._wait([self._query(*query, results) for query in queries])
        for action in self._call.actions.all():
            results |= {id: prompting.result(action) for id, name in actions.items() if name == action.name}
        self._history.bot("", [(call, prompting.as_text(results.get(call.id, UNANSWERED))) for call in calls])
        if leaving:
            await self._leave(said)

    async def _change(self, tool: Tool, values: dict[str, Any]) -> None:
        await change(tool, values, self._call.actions, self._call.fields)
        self._untold.add(tool.target)
        self._acted = True

    async def _query(self, id: str, name: str, values: dict[str, Any], results: dict[str, Any]) -> None:
        results[id] = await look_up(name, values, self._call.actions)

    async def _settle(self, names: Collection[str]) -> None:
        """Listens meanwhile: what the caller says may be a correction, and holds the actions back until it is read."""
        await self._wait([self._call.actions.settled(name) for name in names], listen=True)

    async def _wait(self, jobs: Sequence[Coroutine[Any, Any, Any]], *, listen: bool = False) -> None:
        """Until the jobs are done or the caller speaks, with a word now and then."""
        work: asyncio.Future[Any] = asyncio.gather(*jobs)
        try:
            while not (work.done() or self._cut_in):
                hearing = [asyncio.create_task(self._hear())] if listen else []
                try:
                    await asyncio.wait([work, *hearing], timeout=self._quiet_s, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    await _stop(*hearing)
                if not (work.done() or self._cut_in):
                    self._cut_in = (await self._call.say(self._filler())).interrupted
            if work.done():
                work.result()
        finally:
            await _stop(work)

    async def _hear(self) -> None:
        self._words = await self._call.listen()
        self._cut_in = True

    async def _leave(self, said: Said) -> None:
        if self._untold and not said.heard.strip() and not await self._stand_in():
            return
        if said.heard.strip() or not (await self._say(self._phrases.goodbye)).interrupted:
            self._over = await self._call.hang_up()
            self._cut_in = not self._over

    async def _transfer(self, to: str | None, reason: str | None = None) -> dict[str, str]:
        """Once the caller knows what became of their actions. The result is for the model."""
        if self._bot.is_unattended(to, self._now()):
            return CLOSED
        if (target := to or self._bot.transfer.fallback) in self._unreached:
            return UNREACHED
        if (self._untold and not await self._stand_in()) or (await self._say(self._phrases.transferring)).interrupted:
            return CUT_IN
        self._call.handoff.reason = reason
        if await self._call.transfer(to):
            self._over = True
            return {"result": "transferred"}
        self._words = await self._call.listen(0)
        if self._words:
            self._cut_in = True
            return CUT_IN
        self._unreached.add(target)
        return UNREACHED

    async def _stand_in(self) -> Said | None:
        """The model has nothing to say, but the caller has to learn what became of their request."""
        await self._settle(self._untold)
        if self._cut_in:
            return None
        phrases, statuses = self._phrases, {action.status for action in self._untold_actions()}
        outcomes = {Status.SUCCEEDED: phrases.done, Status.CANCELLED: phrases.cancelled, Status.FAILED: phrases.failed}
        text = " ".join(outcomes.get(status, phrases.unknown) for status in sorted(statuses))
        if (said := await self._say(text)).interrupted:
            return None
        self._untold.clear()
        return said

    async def _say(self, phrase: str) -> Said:
        """Enters the history, so that a "yes" to it is not taken for an answer to the model's question."""
        said = await self._call.say(phrase)
        self._history.bot(said.heard)
        self._cut_in = self._interrupted = said.interrupted
        return said

    def _filler(self) -> str:
        self._quiet_s = STILL_WAITING * self._settings.slow_s
        return self._phrases.one_moment

    def _untold_actions(self) -> list[Action]:
        return [action for action in self._call.actions.all() if action.name in self._untold]


async def _stop(*futures: asyncio.Future[Any]) -> None:
    for future in futures:
        future.cancel()
    await asyncio.gather(*futures, return_exceptions=True)
