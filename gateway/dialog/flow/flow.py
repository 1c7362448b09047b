"""The loop of a call: the bot's move, then the caller's."""

from collections.abc import Callable
from datetime import date, datetime
from itertools import count

from gateway.config.flow import FlowDialog
from gateway.config.language import with_rules
from gateway.config.schema import Bot
from gateway.dialog.base import DialogCall, Utterance
from gateway.dialog.flow.agenda import Agenda, Prompt
from gateway.dialog.flow.checkpoint import Checkpoint
from gateway.dialog.flow.commands import Interpretation, Person, Repeat, Set
from gateway.dialog.flow.dictated import DictatedFields
from gateway.dialog.flow.executor import Executor
from gateway.dialog.flow.expectation import expectation_of
from gateway.dialog.flow.handover import HandOvers
from gateway.dialog.flow.hours import OpeningHours
from gateway.dialog.flow.listed import ListInterpreter
from gateway.dialog.flow.model import ModelInterpreter
from gateway.dialog.flow.planner import Planner
from gateway.dialog.flow.prompter import Prompter
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.rules import RuleInterpreter, rules_language, terms_of
from gateway.dialog.flow.spoken import Spoken
from gateway.dialog.flow.variables import Variables
from gateway.dialog.flow.waiting import CutIn, ServiceWaiter
from gateway.dialog.llm import Endpoint
from gateway.dialog.understand import understand
from gateway.dialog.understand.person import find_request
from gateway.errors import GatewayError

MOST_STEPS = 100  # between two questions
LAST_WORDS = 2  # turns that may still cut into a goodbye after the bot has given up
MOST_KEYS = 64  # that a call sends in one go
_FAREWELLS = ("goodbye", "give_up")


class Flow:
    def __init__(
        self, settings: FlowDialog, bot: Bot, now: Callable[[], datetime] | None = None, model: Endpoint | None = None
    ) -> None:
        """`model` is the one that `settings.understand` names."""
        self._settings, self._bot, self._model = settings, bot, model
        self._now: Callable[[], datetime] = (lambda: bot.local_time(now())) if now else bot.now

    @staticmethod
    def warm(settings: FlowDialog, bot: Bot) -> None:
        """Blocks while it loads what the first utterance would otherwise wait for."""
        terms, language = list(terms_of(settings, Prompt(""))), rules_language(bot)
        Spoken(bot.phrasebook, date.today(), {}).weekday(date.today())
        for numeric in (False, True):
            understand("1 十", language, date.today(), terms, numeric=numeric)
        find_request("", language, settings.person_phrases, (words for words, _ in terms))

    async def run(self, call: DialogCall) -> None:
        await _FlowCall(
            self._settings, self._bot, call, self._today, OpeningHours(self._bot, self._now), self._model
        ).run()

    def _today(self) -> date:
        return self._now().date()


class _FlowCall:
    def __init__(
        self,
        settings: FlowDialog,
        bot: Bot,
        call: DialogCall,
        today: Callable[[], date],
        hours: OpeningHours,
        model: Endpoint | None,
    ) -> None:
        self._settings, self._call, self._chosen_lookups = settings, call, bot.transfer.lookups
        self._agenda = agenda = Agenda(settings)
        self._waiter = ServiceWaiter(call, settings.slow_s, lambda: self._prompter.say(Prompt("one_moment")))
        self._variables = variables = Variables(settings, bot.queries, call, self._waiter, today, hours)
        variables.on_answer = self._update_handoff
        self._prompter: Prompter = Prompter(settings, bot, call, variables)
        records = Records(call.actions, bot.actions, agenda, variables, self._waiter, settings.attempts)
        self._planner = Planner(settings, agenda, variables, records)
        dictated = DictatedFields(rules_language(bot), bot.home_country, call.caller, today)
        self._rules = (RuleInterpreter if with_rules(bot.language) else ListInterpreter)(
            settings, bot, agenda, today, dictated
        )
        self._model = model and ModelInterpreter(settings, agenda, self._rules, model, call)
        self._hand_overs = HandOvers(bot.transfer, agenda, records, hours)
        self._executor = Executor(agenda, variables, records, self._hand_overs)
        self._question = Prompt("")
        self._told: list[Prompt] = []  # in this turn
        self._misses = 0  # turns in a row that led nowhere
        self._checkpoint: Checkpoint | None = None
        self._was_torn = False
        self._published: set[str] = set()
        self._done: set[str] = set()  # keys of runs
        self._greeted = call.greeting is not None and any(mark in call.greeting.text for mark in "?？")

    async def run(self) -> None:
        agenda, settings = self._agenda, self._settings
        if start := settings.start or (next(iter(settings.tasks)) if len(settings.tasks) == 1 else None):
            agenda.turn_to(agenda.new(start))
        if self._greeted:
            agenda.notices.clear()
        try:
            await self._converse()
        finally:
            for run in agenda.runs:
                run.revert()  # a correction that was never confirmed is not the call's result
            self._publish()
            self._variables.close()

    async def _converse(self) -> None:
        agenda, settings = self._agenda, self._settings
        for turn in count(1):
            try:
                await self._speak()
                if self._question.phrase in _FAREWELLS and await self._call.hang_up(agenda.ending or "completed"):
                    return
                if not agenda.hand_over:
                    patience = 2 if self._question.phrase == "take_your_time" else 1
                    words = await self._call.listen(
                        patience * settings.silence_s, expect=expectation_of(self._question)
                    )
                elif await self._call.transfer(agenda.hand_over.to):
                    return
                elif not (words := await self._call.listen(0)):  # so it was not the caller who stopped it
                    self._hand_overs.failed()
                    self._question = Prompt("")
                    continue
            except CutIn as cut_in:
                words, self._question = cut_in.words, Prompt("one_moment", agenda.active)
            words = self._mend(words)
            self._misses = 0 if await self._react(words) else self._misses + 1
            self._publish()
            if turn >= settings.max_turns:
                agenda.ending = agenda.ending or "too_many_turns"
            elif self._misses >= settings.attempts and self._hands_over(words):
                self._misses = 0
            elif self._misses >= settings.attempts:
                done = not agenda.active and self._question.phrase in ("anything_else", "goodbye")
                agenda.ending = "completed" if done else "not_understood" if words else "no_answer"
            if agenda.ending:
                agenda.notices = [
                    each for each in agenda.notices if each.phrase not in ("still_there", "not_understood")
                ]
            if max(turn - settings.max_turns, self._misses - settings.attempts) >= LAST_WORDS:
                await self._call.hang_up(agenda.ending or "completed")
                return

    def _mend(self, words: Utterance | None) -> Utterance | None:
        """Makes one turn of a torn one, as the answer to the question that its first half followed."""
        first = self._checkpoint
        self._was_torn = bool(words and first and self._rules.belongs_to_first_half(words, first.question))
        if words and first and self._was_torn:
            if first.can_be_restored:
                first.restore()
                self._question, self._told, self._misses = first.question, first.told, first.misses
                words = Utterance(words.whole, words.confidence)
            elif first.question.field:  # the task acts without asking, so the whole answer corrects its record
                self._question = first.question
                words = Utterance(words.whole, words.confidence)
        may_be_torn = words and not words.continues and words.confidence >= self._settings.min_confidence
        self._checkpoint = Checkpoint(self._agenda, self._question, self._told, self._misses) if may_be_torn else None
        return words

    def _hands_over(self, words: Utterance | None) -> bool:
        """Instead of giving up; but not for silence, or for noise during the goodbye."""
        return bool(words) and self._question.phrase not in _FAREWELLS and self._hand_overs.after_misunderstanding()

    async def _speak(self) -> None:
        """Up to and including the next question."""
        self._told = []
        self._waiter.begin_turn()
        for _ in range(MOST_STEPS):
            while self._agenda.notices:
                await self._prompter.say(self._agenda.notices[0])
                self._told.append(self._agenda.notices.pop(0))
            self._press()
            hand_over = self._agenda.hand_over
            question = await (self._hand_overs.step(hand_over) if hand_over else self._planner.step())
            self._publish()
            if question:
                await self._ask(question)
                return
        raise GatewayError("the flow's branches lead in a circle")

    def _press(self) -> None:
        keys, self._agenda.to_press = self._agenda.to_press, ""
        for start in range(0, len(keys), MOST_KEYS):
            self._call.press(keys[start : start + MOST_KEYS])

    async def _ask(self, question: Prompt) -> None:
        last, greeted, self._greeted = self._question, self._greeted, False
        if (last.phrase, last.run, last.field, last.values) == (
            question.phrase,
            question.run,
            question.field,
            question.values,
        ):
            question.begun, question.heard = last.begun, last.heard
            if (
                last.heard
                and question.run
                and question.field
                and question.phrase == question.type
                and not self._was_torn
            ):
                question.lines = question.run.task.fields[question.field].ask_again or question.lines
        if question.phrase not in (*_FAREWELLS, "transferring"):
            self._call.note("asked", **_about(question))
        if greeted and not self._told and (question.field or not question.run) and self._call.greeting:
            question.begun, question.heard = True, not self._call.greeting.interrupted
            question.text = self._call.greeting.text
        elif not (question.phrase == "transferring" and question.heard):
            await self._prompter.say(question)
        self._question = question

    async def _react(self, words: Utterance | None) -> bool:
        agenda, question = self._agenda, self._question
        self._greeted = False
        if words and words.unreached:
            self._hand_overs.failed()
            return True
        turn = await self._interpret(words, question) if words else None
        if turn and Repeat() in turn.commands:
            again = [notice for notice in self._told if notice.phrase not in ("still_there", "not_understood")]
            for prompt in (*again, question):
                prompt.heard = False
        else:
            again = [notice for notice in self._told if notice.news and not notice.heard]
        agenda.notices[:0] = again
        if turn:
            self._note(turn, question)
            return await self._executor.execute(turn.commands, question)
        agenda.tell("still_there")
        return False

    def _note(self, turn: Interpretation, question: Prompt) -> None:
        self._call.note(
            "understood",
            by=turn.by,
            commands=[str(command) for command in turn.commands],
            missed=not turn.commands,
            **_about(question),
        )

    async def _interpret(self, words: Utterance, question: Prompt) -> Interpretation:
        turn = self._rules.interpret(words, question)
        answers = any(isinstance(command, Set) for command in turn.commands)
        if words.keys and not answers and self._hand_overs.asks_for_closed_desk(words.text):
            return Interpretation([Person(by_key=True)])
        if turn.sure or not self._model:
            return turn
        # Not through the waiter: its `listen` would let go of actions that these words may be meant to stop.
        return await self._model.interpret(words.text, question) or turn

    def _publish(self) -> None:
        fields = self._agenda.fields()
        for name in self._published - fields.keys():
            self._call.fields.pop(name, None)
        self._call.fields.update(fields)
        self._published = set(fields)
        self._update_handoff()
        self._note_done()

    def _update_handoff(self) -> None:
        """Always kept current, since the key 0 transfers without asking the flow."""
        agenda, handoff, hand_over = self._agenda, self._call.handoff, self._agenda.hand_over
        run = (hand_over and hand_over.run) or agenda.active
        while run and (served := next((each for each in agenda.open if run in each.steps.values()), None)):
            run = served  # the call is not about a step, such as saying who one is
        handoff.task, handoff.reason = run.title if run else None, hand_over.reason if hand_over else None
        handoff.lookups = self._variables.answered(self._chosen_lookups, agenda.runs)

    def _note_done(self) -> None:
        for run in self._agenda.closed:
            if run.done and run.key not in self._done:
                self._done.add(run.key)
                if not self._agenda.open:  # else it was a step, or an aside
                    self._call.note("task_done", task=run.name)


def _about(question: Prompt) -> dict[str, str | None]:
    return {"task": question.run.name if question.run else None, "question": question.field or question.phrase}
