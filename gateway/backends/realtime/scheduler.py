"""Decides when the model is asked for a response, and acts on the tool calls of one that the caller has heard out."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from gateway.backends.base import BackendError, Line
from gateway.backends.dialog_ending import DialogEnding
from gateway.backends.realtime import notes
from gateway.backends.realtime.responses import Response
from gateway.backends.realtime.state import SessionState
from gateway.backends.realtime.tools import Result, ToolExecutor, first_completed
from gateway.config import realtime
from gateway.config.schema import Bot
from gateway.dialog.llm import prompting
from gateway.dialog.llm.stream import ToolCall
from gateway.dialog.llm.tools import CLOSED, CUT_IN, UNREACHED

SPARE_ROUNDS = 2  # of refused tool calls, before the model counts as broken
THINKING_S = 4  # for a caller who has been asked something, before the bot brings news


class EndRequest(NamedTuple):
    outcome: str
    to: str | None = None  # None hangs up


class ResponseScheduler:
    _line: Line

    def __init__(
        self, settings: realtime.Realtime, bot: Bot, state: SessionState, tools: ToolExecutor, ending: DialogEnding
    ) -> None:
        self._settings, self._bot, self._state, self._tools, self._ending = settings, bot, state, tools, ending
        self._input = state.input
        self._announced: EndRequest | None = None  # to be carried out after the next response
        self._asked_question = self._nudged = self._owed = False
        self._rounds = self._misses = 0
        self._unreached: set[str] = set()  # in this turn, so that a model cannot ring them again and again

    async def run(self, line: Line) -> None:
        self._line = line
        state, responses, connection = self._state, self._state.responses, self._state.connection
        if self._settings.speaks_first and not (self._bot.greeting or self._input.has_waiting):
            state.want_response(notes.GREET)
        self._input.judged()  # an earlier backend may have left the actions on hold
        while True:
            if played := responses.take_played():
                await self._follow_up(played)
                continue
            if connection.online and not responses.generating and not responses.calls_pending:
                self._update_model()
            self._owe(bool(state.response_due or responses.generating or self._input.has_waiting))
            if state.response_due or responses.any_under_way or self._input.is_active or not connection.online:
                await state.changes.next()
            else:
                await self._idle()

    def interrupted(self) -> None:
        self._announced = None
        self._state.want_response()  # a bot that was stopped must not stay silent

    def _owe(self, owed: bool) -> None:
        if not (owed and self._owed):  # a caller's "hello?" must not give a hung model more time
            self._line.owe_answer(owed)
        self._owed = owed

    def _update_model(self) -> None:
        if self._input.has_waiting:
            self._begin_turn()
        self._state.send_updates(self._tools.take_news)
        if self._state.response_due and not self._input.in_progress:
            self._state.request_response(tools=self._rounds < self._settings.max_tool_rounds)

    def _begin_turn(self) -> None:
        self._ending.call_goes_on()
        self._announced, self._nudged = None, False
        self._rounds = self._misses = 0
        self._unreached.clear()
        self._tools.turn_begins()

    async def _idle(self) -> None:
        """Neither side is speaking or about to. Returns at any change."""
        state, tools = self._state, self._tools
        self._input.judged()
        state.connection.renew_if_requested()
        if self._input.is_away or self._ending.outcome or not state.connection.online:
            await state.changes.next()
        elif tools.news:
            if await self._stays_quiet(THINKING_S if self._asked_question else 0):
                state.want_response()
        elif tools.open:
            await first_completed(state.changes.next(), tools.watch())
        elif await self._stays_quiet(self._settings.silence_s) and not self._line.voice.queued_s:
            self._misses += 1
            if self._misses >= self._settings.max_misses:
                self._announced = EndRequest("no_input")
            state.want_response(notes.GIVE_UP if self._announced else notes.SILENCE)

    async def _stays_quiet(self, seconds: float | None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._state.changes.next()
                return False
        return True

    async def _follow_up(self, played: list[Response]) -> None:
        """The caller has heard the model out."""
        state = self._state
        calls = [call for response in played for call in response.calls]
        spoke = any(response.audible for response in played)
        self._asked_question = played[-1].entry.text.endswith(("?", "？"))
        announced, self._announced = self._announced, None
        self._owe(False)  # tools have time limits of their own
        if calls:
            await self._run_tools(calls, spoke=spoke or announced is not None)
        elif announced:
            if failure := await self._end_call(announced):
                state.want_response(prompting.as_text(failure))
        elif not (spoke or self._nudged or state.response_due or self._input.has_waiting):
            self._nudged = True
            state.want_response(notes.SPEAK)

    async def _run_tools(self, calls: list[ToolCall], *, spoke: bool) -> None:
        history, tools = self._state.history, self._tools
        self._rounds += 1
        if (excess := self._rounds - self._settings.max_tool_rounds) > SPARE_ROUNDS:
            raise BackendError("the model keeps calling tools (max_tool_rounds)")
        results: list[Result]
        if ending_call := tools.ending_call(calls):
            tool, values = ending_call
            to = values.get("to", self._bot.transfer.fallback) if tool.kind == "transfer" else None
            request = EndRequest("completed", to)
            self._ending.handoff.task = values.get("task")
            if to and self._bot.is_unattended(to):
                results = [CLOSED]
            elif to in self._unreached:
                results = [UNREACHED]
            elif tools.open or tools.news:
                results = [await self._news_first()]
            elif not spoke:
                self._announced, results = request, [notes.ANNOUNCE[tool.kind]]
            elif failure := await self._end_call(request):
                results = [failure]
            else:
                history.add_result(calls[0], notes.STAYED)  # for a caller who speaks up at the last moment
                return
        elif excess > 0:
            results = [notes.TOO_MANY] * len(calls)
        else:
            results = await tools.execute(calls, self._input.judged, self._caller_cuts_in)
        for call, result in zip(calls, results, strict=True):
            history.add_result(call, result)
        self._state.want_response()

    async def _news_first(self) -> Result:
        self._input.judged()
        await first_completed(self._tools.settle(self._tools.open), self._caller_cuts_in())
        news = self._tools.take_news()
        return {"error": f"Not yet. {news} Then call this tool again."} if news else notes.STAYED

    async def _end_call(self, request: EndRequest) -> Result | None:
        """Returns, for the model, why the call goes on."""
        if request.to is None:
            return None if await self._ending.hang_up(self._line, request.outcome) else notes.STAYED
        if await self._ending.transfer(self._line, request.to):
            return None
        if self._input.is_active:
            return CUT_IN
        self._unreached.add(request.to)
        return UNREACHED

    async def _caller_cuts_in(self) -> None:
        await self._state.changes.until(lambda: self._state.caller_has_spoken)
