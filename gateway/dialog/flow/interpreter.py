"""Reads an utterance with the bot's own words in mind, and finds the task that it is about."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from gateway.bargein.completion import is_unfinished
from gateway.config.flow import FlowDialog
from gateway.config.schema import Language
from gateway.dialog.base import Utterance
from gateway.dialog.flow import keys
from gateway.dialog.flow.agenda import Agenda, Prompt, Run
from gateway.dialog.flow.answers import Answer, Reading, options
from gateway.dialog.flow.dictated import DictatedFields
from gateway.dialog.understand import Cue, Meaning, Term, understand
from gateway.dialog.understand.person import find_request

_COMMANDS = (Cue.WAIT, Cue.REPEAT, Cue.CANCEL, Cue.NEVER_MIND, Cue.KEEP, Cue.CHANGE, Cue.BYE)
_PICKS = {Cue.FIRST: 0, Cue.SECOND: 1, Cue.LAST: -1}


@dataclass
class ParsedTurn:
    meaning: Meaning
    run: Run | None  # that it is about; perhaps a new one
    answer: Answer
    named: bool = False  # the caller named that task
    correcting: bool = False  # the question was whether to change something
    person: bool | None = None  # the caller asked for one, or refused one
    pressed_0: bool = False  # and it answers nothing

    @property
    def agrees(self) -> bool:
        meaning = self.meaning
        against = meaning.has(Cue.NO, Cue.WAIT, Cue.BUT, Cue.OR, Cue.CANCEL, Cue.NEVER_MIND, Cue.KEEP, Cue.REPEAT)
        echoes = self.correcting and meaning.has(Cue.YES) and meaning.plain and not against  # "Yes, change it."
        return (meaning.agrees or echoes) and not self.answer.changes and not self.answer.stray

    @property
    def acknowledges(self) -> bool:
        """It asks for nothing to be different."""
        meaning = self.meaning
        polite = meaning.plain and meaning.has(Cue.THANKS, Cue.BYE, Cue.FINISHED) and not meaning.objects
        return self.agrees or (polite and not self.answer.changes and not self.answer.stray)


def _wants_text(question: Prompt) -> bool:
    return bool(question.run and question.field and question.run.task.fields[question.field].type == "text")


class Interpreter:
    def __init__(
        self,
        settings: FlowDialog,
        language: Language,
        agenda: Agenda,
        today: Callable[[], date],
        dictated: DictatedFields,
    ) -> None:
        self._settings, self._language, self._agenda, self._today = settings, language, agenda, today
        self._dictated, self._previous = dictated, ""

    def interpret(self, words: Utterance, question: Prompt) -> ParsedTurn:
        if words.keys:
            return self._pressed(words.text, question)
        text = words.text.strip() if words.confidence >= self._settings.min_confidence else ""
        return self._about_a_person(text, question) or self._spoken(text, question)

    def belongs_to_first_half(self, words: Utterance, question: Prompt) -> bool:
        """Not a guess; nor, after a finished sentence, an aside, a correction or a wish for a person."""
        if not words.continues or words.confidence < self._settings.min_confidence:
            return False
        if is_unfinished(words.earlier, self._language):
            return True
        meaning = self._understand(words.text, question)
        is_aside = not (meaning.unknown or meaning.mentions) and (meaning.has(*_COMMANDS, Cue.THANKS) or meaning.agrees)
        corrects = (meaning.has(Cue.WAIT) and meaning.mentions) or (meaning.continues and not _wants_text(question))
        return not (is_aside or corrects or self._about_a_person(words.text, question))

    def _pressed(self, pressed: str, question: Prompt) -> ParsedTurn:
        self._previous = ""
        if (run := question.run) and question.field:
            answer = self._dictated.keyed(pressed, run, question.field)
            answer = answer or keys.as_answer(pressed, run, question.field, question, self._today())
            return ParsedTurn(Meaning(), run, answer, pressed_0=pressed == "0" and not answer.values)
        return ParsedTurn(keys.as_meaning(pressed, question), self._agenda.active, Answer(), pressed_0=pressed == "0")

    def _about_a_person(self, text: str, question: Prompt) -> ParsedTurn | None:
        terms = (words for words, _ in self._terms(question))
        if not (request := find_request(text, self._language, self._settings.person_phrases, terms)):
            return None
        rest = self._understand(request.rest, question)
        alone = not (rest.unknown or rest.mentions or rest.tasks)
        if not alone and (_wants_text(question) or (request.wanted and not request.explicit)):
            return None
        if request.wanted and any(self._settings.tasks[name].transfer for name in rest.tasks):
            return None  # "someone in sales" is for the task that knows where sales is
        self._previous = ""
        # A refusal is read without its own words, or "I don't want an agent" would cancel the record.
        turn = ParsedTurn(Meaning(), self._agenda.active, Answer()) if request.wanted else self._place(rest, question)
        turn.person = request.wanted
        return turn

    def _spoken(self, text: str, question: Prompt) -> ParsedTurn:
        meaning = self._understand(text, question)
        if meaning.continues and not question.heard:
            # The first half's cues have had their effect; only its values are read again.
            meaning.mentions = self._understand(f"{self._previous.rstrip('.,。，')} {text}", question).mentions
        self._previous = text
        if (run := question.run) and (answer := self._dictated.answer(text, run, question.field)):
            return ParsedTurn(Meaning(), run, answer)
        turn = self._free_text(text, meaning, question) or self._place(meaning, question)
        turn.correcting = question.phrase == "confirm_change"
        return turn

    def _understand(self, text: str, question: Prompt) -> Meaning:
        asked = question.run.task.fields[question.field] if question.run and question.field else None
        numeric = asked is not None and asked.type in ("number", "digits")
        return understand(text, self._language, self._today(), self._terms(question), numeric=numeric)

    def _terms(self, question: Prompt) -> Iterator[tuple[str, Term]]:
        """Of two that sound alike the first wins, so what is under discussion comes first."""
        current = question.run.name if question.run else None
        for name, task in sorted(self._settings.tasks.items(), key=lambda item: item[0] != current):
            for key, field in sorted(task.fields.items(), key=lambda item: item[0] != question.field):
                for option, words in field.options.items():
                    own = [option.replace("_", " ")] if field.type == "choice" else []
                    yield from ((each, Term("option", option)) for each in (*words, *own))
                own = [] if field.type in ("day", "time", "part_of_day") else [key.replace("_", " ")]
                yield from ((each, Term("field", key)) for each in field.called or own)
            yield from ((each, Term("task", name)) for each in task.triggers or [task.title or name.replace("_", " ")])

    def _free_text(self, text: str, meaning: Meaning, question: Prompt) -> ParsedTurn | None:
        """Free text takes all that is not plainly something else."""
        run, name = question.run, question.field
        command = meaning.has(*_COMMANDS) or any(mention.negated for mention in meaning.mentions)
        command |= any(not run or task != run.name for task in meaning.tasks)
        if (
            not any(map(str.isalnum, text))
            or (command and not meaning.unknown)
            or (meaning.has(Cue.WAIT) and meaning.mentions)
        ):
            return None
        if not (run and name and question.begun and run.task.fields[name].type == "text"):
            return None
        return ParsedTurn(Meaning(), run, Answer({name: text.strip(" .。")}, used=True))

    def _place(self, meaning: Meaning, question: Prompt) -> ParsedTurn:
        agenda, active = self._agenda, self._agenda.active
        others = [name for name in meaning.tasks if not active or name != active.name]
        if meaning.tasks:
            run = self._named((others or meaning.tasks)[-1], meaning)
            return ParsedTurn(meaning, run, self._read(meaning, run, question), named=True)
        candidates = [*agenda.runs, *(agenda.new(name) for name in self._settings.tasks if not agenda.latest(name))]
        # A number alone is too little to leave the present task for.
        telling = meaning.objects or any(mention.kind != "number" for mention in meaning.mentions)
        for run in candidates:
            if run is active or telling:
                run = self._another(run, meaning)
                answer = self._read(meaning, run, question)
                if answer.used and (run is active or answer.changes or run in agenda.runs):
                    return ParsedTurn(meaning, run, answer)
        return ParsedTurn(meaning, active, Answer(stray=bool(meaning.mentions)))

    def _named(self, name: str, meaning: Meaning) -> Run:
        run = self._agenda.latest(name)
        if not run or (run in self._agenda.closed and run.agreed is None and not meaning.objects):
            return self._agenda.new(name)
        return self._another(run, meaning)

    def _another(self, run: Run, meaning: Meaning) -> Run:
        further = run.task.repeatable and run.agreed is not None and meaning.has(Cue.ANOTHER) and not meaning.objects
        return self._agenda.new(run.name) if further else run

    def _read(self, meaning: Meaning, run: Run, question: Prompt) -> Answer:
        asked = question.field if question.run is run else None
        names_fields = meaning.objects or question.phrase == "what_to_change"
        answer = Reading(meaning, run, asked, self._language, self._today()).answer(names_fields=names_fields)
        if not asked or answer.changes or not question.heard:
            return answer
        field = run.task.fields[asked]
        choices = run.which[1] if run.which else options(field)
        picks = [index for cue, index in _PICKS.items() if meaning.has(cue)]
        if len(picks) == 1 and picks[0] < len(choices) and meaning.plain and not meaning.objects:
            return Answer({asked: choices[picks[0]]}, used=True, unsure=True)
        declines = meaning.has(Cue.NO) and not meaning.has(Cue.YES, Cue.DOUBT, Cue.BUT, *_COMMANDS[:-1])
        if field.type == "yes_no" and not answer.stray and (meaning.agrees or (declines and meaning.unknown <= 2)):
            return Answer({asked: meaning.agrees}, used=True)
        return answer
