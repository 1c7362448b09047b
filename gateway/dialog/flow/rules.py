"""The rule interpreter: from a caller's words, the open question and the agenda to commands. It changes nothing.

The words are tried in this order: as an emergency, as a wish for a person, as the answer to the question, as being
about a task or a record, as values for some task, as a yes, a no or the like, and last by the tasks' fallback triggers.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date

from gateway.bargein.completion import is_unfinished
from gateway.config.flow import DICTATED, FlowDialog
from gateway.config.language import Language, with_rules
from gateway.config.schema import Bot
from gateway.dialog.base import Utterance
from gateway.dialog.flow import keys
from gateway.dialog.flow.agenda import CONSENT, Agenda, Prompt, Run, Values
from gateway.dialog.flow.answers import Answer
from gateway.dialog.flow.commands import (
    Acknowledge,
    Command,
    Confirm,
    Goodbye,
    Interpretation,
    Keep,
    OffTopic,
    Person,
    Pick,
    Prefill,
    Resume,
    Revise,
    Set,
    Start,
)
from gateway.dialog.flow.dictated import DictatedFields
from gateway.dialog.flow.reading import Reading, limit_of, position_in
from gateway.dialog.flow.stance import Stance, agrees, yes_or_no
from gateway.dialog.flow.topic import Topic, Topics
from gateway.dialog.understand import Act, Clause, Marker, Term, understand
from gateway.dialog.understand.person import find_request
from gateway.dialog.understand.terms import is_stated

DOUBTFUL_WORDS = 3  # that the rules do not know; with so many they may have missed the point
_INSTRUCTIONS = (Act.WAIT, Act.REPEAT, Act.CANCEL, Act.NEVER_MIND, Act.KEEP, Act.CHANGE, Act.BYE)
_NOT_UNDERSTOOD: tuple[list[Command], ...] = ([], [OffTopic()])
_OBJECTIONS = (Act.NO, Act.REJECT, Act.WAIT, Act.CHANGE, Act.WRONG_NUMBER)


class RuleInterpreter:
    def __init__(
        self, settings: FlowDialog, bot: Bot, agenda: Agenda, today: Callable[[], date], dictated: DictatedFields
    ) -> None:
        self._settings, self._language, self._agenda, self._today = settings, rules_language(bot), agenda, today
        self._spoken = bot.language
        self._topics, self._dictated = Topics(settings, bot.actions, agenda), dictated

    def interpret(self, words: Utterance, question: Prompt) -> Interpretation:
        if words.keys:
            return Interpretation(self._pressed(words.text, question))
        text = words.text.strip()
        if words.confidence < self._settings.min_confidence or not any(map(str.isalnum, text)):
            return Interpretation([])
        if commands := self._urgent(text) or self._about_a_person(text, question):
            return Interpretation(commands)
        clauses = self._understand(text, question)
        if commands := self._answer(text, clauses, question):
            return Interpretation(commands)
        commands = self._commands(clauses, question)
        is_sure = commands not in _NOT_UNDERSTOOD and sum(each.unknown for each in clauses) < DOUBTFUL_WORDS
        is_guess = commands in _NOT_UNDERSTOOD or not (is_sure or self._agenda.active)
        if is_guess and (fallback := self._fallback(text, clauses)):
            return Interpretation(fallback, False)
        return Interpretation([*commands, *self._volunteered(text, commands)], is_sure)

    def read_value(self, text: str, run: Run, name: str) -> list[Command]:
        """What these words would do as the answer to a question about that field."""
        question = Prompt("", run, field=name, begun=True, heard=True)
        clauses = self._understand(text, question)
        return self._answer(text, clauses, question) or self._read(clauses, run, question).commands

    def could_be_a_yes(self, text: str, question: Prompt) -> bool:
        """Whether nothing that the rules know speaks against it."""
        clauses = self._understand(text, question)
        if any(clause.mentions or (clause.negated and clause.unknown) for clause in clauses):
            return False
        return agrees([Clause(Act.YES), *(replace(clause, unknown=0) for clause in clauses)])

    def belongs_to_first_half(self, words: Utterance, question: Prompt) -> bool:
        """Not a guess; nor, after a finished sentence, an aside, a correction or a wish for a person."""
        if not words.continues or words.confidence < self._settings.min_confidence:
            return False
        if is_unfinished(words.earlier, self._spoken):
            return True
        clauses = self._understand(words.text, question)
        acts, has_values = {clause.act for clause in clauses}, any(clause.mentions for clause in clauses)
        is_brief = not has_values and not any(clause.unknown for clause in clauses)
        is_aside = is_brief and (not acts.isdisjoint((*_INSTRUCTIONS, Act.THANKS)) or agrees(clauses))
        return not (is_aside or (Act.WAIT in acts and has_values) or self._about_a_person(words.text, question))

    def _pressed(self, pressed: str, question: Prompt) -> list[Command]:
        if not (question.run and question.field):
            return keys.as_commands(pressed, question)
        answer = self._dictated.keyed(pressed, question.run, question.field)
        return (answer or keys.as_answer(pressed, question.run, question.field, question, self._today())).commands

    def _urgent(self, text: str) -> list[Command]:
        """Not while the call is in an urgent task, whose own questions are answered in such words."""
        if self._agenda.active and self._agenda.active.urgent:
            return []
        for name, task in self._settings.tasks.items():
            if task.urgent and is_stated(text, self._language, self._settings.triggers_of(name), task.not_triggers):
                return [Start(name)]
        return []

    def _fallback(self, text: str, clauses: list[Clause]) -> list[Command]:
        """Only for a remark: not for a question, nor beside the words of any task."""
        has_option = any(each.kind == "option" for clause in clauses for each in clause.mentions)
        if has_option or any(clause.triggers or clause.has(Marker.QUESTION) for clause in clauses):
            return []
        active = self._agenda.active
        for name, task in self._settings.tasks.items():
            if task.fallback_triggers and is_stated(text, self._language, task.fallback_triggers, task.not_triggers):
                return [] if active and active.name == name else [Start(name)]
        return []

    def _about_a_person(self, text: str, question: Prompt) -> list[Command]:
        own = (words for words, _ in terms_of(self._settings, question))
        if not (request := find_request(text, self._language, self._settings.person_phrases, own)):
            return []
        rest = self._understand(request.rest, question)
        triggers = [trigger for clause in rest for trigger in clause.triggers]
        alone = not triggers and not any(clause.unknown or clause.mentions for clause in rest)
        if not alone and (question.type == "text" or (request.wanted and not request.explicit)):
            return []
        if not request.wanted:  # read without its own words, or "I don't want an agent" would turn something down
            return [Person(refused=True), *self._commands(rest, question)]
        # "Someone in sales" is for the task that knows where sales is.
        return [] if any(self._settings.tasks[trigger.task].transfer for trigger in triggers) else [Person()]

    def _answer(self, text: str, clauses: list[Clause], question: Prompt) -> list[Command]:
        """To a question whose answer may be any words, or words that elsewhere would mean something else."""
        run, name = question.run, question.field
        if not run:
            return []
        if question.phrase == "which_record":
            limits = [limit_of(each) for clause in clauses for each in clause.mentions if not each.negated]
            position = position_in(clauses)
            return [Pick(limit) for limit in limits if limit] if position is None else [Pick(position=position)]
        is_request = _is_request(text, clauses, run)
        if not (is_request and question.type in DICTATED) and (answer := self._dictated.answer(text, run, name)):
            return answer.commands
        if name and question.type == "text" and question.begun and not (is_request or _is_instruction(clauses)):
            return [Set(name, text.strip(" .。"))]
        if name and question.type == "yes_no" and question.heard and (value := yes_or_no(clauses)) is not None:
            return [Set(name, value)]
        return []

    def _volunteered(self, text: str, commands: list[Command]) -> list[Command]:
        """Dictated values in the sentence that starts a task: "Please ring me on 020 7946 0958"."""

        def values_for(name: str) -> Values:
            answer = self._dictated.answer(text, self._agenda.new(name), None)
            return answer.values if answer else {}

        started = [command.task for command in commands if isinstance(command, Start)]
        if len(started) != 1:
            return []
        steps = self._settings.tasks[started[0]].needs
        return [
            *(Set(name, value, unsure=True) for name, value in values_for(started[0]).items()),
            *(Prefill(step, name, value) for step in steps for name, value in values_for(step).items()),
        ]

    def _commands(self, clauses: list[Clause], question: Prompt) -> list[Command]:
        rest, asides = self._topics.split_asides(self._without_history(clauses, question))
        commands = self._about_a_task(rest, question) if rest else []
        if asides:  # in "No, but how much is it?" the question goes first
            wavers = any(clause.has(Marker.BUT) for clause in clauses)
            unwanted = (Acknowledge(), Goodbye(), OffTopic(), Revise(), *([Confirm()] if wavers else []))
            commands = [command for command in commands if command not in unwanted]
        return [*commands, *(Start(name) for name in reversed(asides))]

    def _about_a_task(self, clauses: list[Clause], question: Prompt) -> list[Command]:
        stance = Stance(clauses, question, self._agenda)
        consents = question.phrase in CONSENT and stance.agrees
        only_consents = consents and all(
            each.task == question.run.name
            for clause in clauses
            for each in clause.triggers
            if question.run and not each.definite
        )
        named = None if only_consents else self._topics.find(clauses, question)
        topic = named or self._by_values(clauses, question)
        if not topic.run:
            return topic.commands or stance.commands(has_stray_value=any(clause.mentions for clause in clauses))
        answer = self._read(topic.clauses, topic.run, question)
        if answer.commands:
            return [*topic.commands, *answer.commands]
        is_closed = topic.run in self._agenda.closed
        if named and topic.commands and not is_closed:
            return [Confirm(), *topic.commands] if consents and not answer.stray else topic.commands
        said = stance.commands(has_stray_value=answer.stray)
        if named and is_closed and not {Acknowledge(), Goodbye()} & {*said}:
            is_unmade = topic.run.task.action and topic.run.agreed is None
            keeps = is_unmade or not topic.run.values or any(clause.act is Act.KEEP for clause in clauses)
            return [Resume(topic.run.key), Keep() if keeps else Revise()]
        repeats = answer.used or (named and not topic.run.values)  # a value, or the wish that began the task
        return [Acknowledge()] if repeats and said in ([], [Revise()]) and (question.field or not said) else said

    def _by_values(self, clauses: list[Clause], question: Prompt) -> Topic:
        """The first task that takes them: the present one, an earlier one, or one that they begin."""
        agenda, settings = self._agenda, self._settings
        earlier = [run for run in agenda.runs if not (run.found and run.agreed is None)]
        fresh = [agenda.new(name) for name in settings.menu if not (agenda.latest(name) or settings.tasks[name].record)]
        # A number alone is too little to leave the present task for.
        telling = _objects(clauses) or any(
            clause.act is Act.ASK_OPTIONS or any(each.kind != "number" for each in clause.mentions)
            for clause in clauses
        )
        for run in (*earlier, *fresh):
            if run is agenda.active or telling:
                topic = self._topics.turn_to(run, clauses)
                answer = self._read(clauses, topic.run or run, question)
                if answer.commands or (answer.used and run in earlier):
                    return topic
        return Topic(None, clauses)

    def _read(self, clauses: list[Clause], run: Run, question: Prompt) -> Answer:
        reading = Reading(clauses, run, question.field if question.run is run else None, self._language, self._today())
        names_fields = _objects(clauses) or question.phrase == "what_to_change"
        return (question.heard and reading.pick()) or reading.answer(names_fields=names_fields)

    def _without_history(self, clauses: list[Clause], question: Prompt) -> list[Clause]:
        """The day in "I was in last Tuesday" is no wish, unless the bot has a field for a day in the past."""
        tasks = [question.run.task] if question.run else self._settings.tasks.values()
        if any(field.type == "day" and (field.min or 0) < 0 for task in tasks for field in task.fields.values()):
            return clauses
        asks_elsewhere = any(clause.triggers for clause in clauses if not _is_history(clause))
        return [
            (Clause(unknown=1) if asks_elsewhere else replace(clause, mentions=[], unknown=clause.unknown + 1))
            if _is_history(clause)
            else clause
            for clause in clauses
        ]

    def _understand(self, text: str, question: Prompt) -> list[Clause]:
        numeric = question.type in ("number", "digits")
        clauses = understand(text, self._language, self._today(), terms_of(self._settings, question), numeric=numeric)
        for clause in clauses:  # `_urgent` has had its say, and found them denied
            clause.triggers = [each for each in clause.triggers if not self._settings.tasks[each.task].urgent]
        return clauses


def rules_language(bot: Bot) -> Language:
    """Where there are no rules for the bot's own, a language model puts the caller's values into English."""
    return with_rules(bot.language) or "en"


def terms_of(settings: FlowDialog, question: Prompt) -> Iterator[tuple[str, Term]]:
    """Of two that sound alike the first wins, so what is under discussion comes first."""
    current = question.run.name if question.run else None
    for name, task in sorted(settings.tasks.items(), key=lambda item: item[0] != current):
        for key, field in sorted(task.fields.items(), key=lambda item: item[0] != question.field):
            for option, words in field.options.items():
                own = [option.replace("_", " ")] if field.type == "choice" else []
                yield from ((each, Term("option", option)) for each in (*words, *own))
            own = [] if key in task.slot else [key.replace("_", " ")]
            yield from ((each, Term("field", key)) for each in field.called or own)
        yield from ((each, Term("task", name)) for each in settings.triggers_of(name))
        yield from ((each, Term("task", "")) for each in task.not_triggers)


def _objects(clauses: list[Clause]) -> bool:
    return any(clause.act in _OBJECTIONS or clause.has(Marker.BUT, Marker.REPAIR) for clause in clauses)


def _is_history(clause: Clause) -> bool:
    has_passed = any(mention.problem == "past_day" for mention in clause.mentions)
    is_told = clause.has(Marker.PAST) and bool(clause.mentions or clause.triggers)
    return is_told or (has_passed and clause.unknown > 0 and not clause.triggers)


def _is_request(text: str, clauses: list[Clause], run: Run) -> bool:
    """Another task's trigger is one only in a whole sentence. "Price" and "It's Price" are answers."""
    asking = [clause for clause in clauses if any(trigger.task != run.name for trigger in clause.triggers)]
    is_sentence = any(clause.act or clause.has(Marker.QUESTION) for clause in asking) or (
        len(text.split()) > 3 and not any(clause.fields for clause in clauses)
    )
    return bool(asking) and is_sentence and not any(clause.unknown for clause in clauses)


def _is_instruction(clauses: list[Clause]) -> bool:
    """Such as "wait" or "not Friday", which free text does not swallow."""
    acts, mentions = {clause.act for clause in clauses}, [each for clause in clauses for each in clause.mentions]
    instructs = not acts.isdisjoint(_INSTRUCTIONS) or any(mention.negated for mention in mentions)
    return (instructs and not any(clause.unknown for clause in clauses)) or (Act.WAIT in acts and bool(mentions))
