"""Fields whose values callers dictate (`date`, `name`, `email`, `phone`), and fields that they may leave out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from gateway.config.flow import DICTATED, FlowField
from gateway.config.language import Language
from gateway.dialog.dictation import Dictated, dates, emails, names, phones
from gateway.dialog.flow.agenda import Run, Values
from gateway.dialog.flow.answers import Answer, problem_with
from gateway.dialog.understand.scanner import LONGEST_TEXT
from gateway.dialog.understand.spelling import normalise

_LEAVE_OUT = {
    "en": r"\b(?:(?:dont|do not|havent|have not) (?:\w+ )?(?:have|got|use|know|remember|want to (?:give|say|share))|"
    r"(?:rather|prefer) not|(?:have|got) no|skip|leave (?:it|that) (?:out|blank|empty)|no need|"
    r"not (?:necessary|needed)|doesnt matter|cant remember|no idea)\b|"
    r"^\W*(?:none|nothing|pass|no e ?mail)\W*(?:sorry|thanks|thank you)?\W*$",
    "de": r"\b(?:hab\w* (?:\w+ ){0,2}(?:kein\w*|nicht)|lieber nicht|weiss (?:ich |es |das )?nicht|keine ahnung|"
    r"überspringen|weglassen|nicht (?:nötig|angeben|sagen))\b|^\W*(?:kein\w*(?: \w+)?|nichts|egal)\W*$",
    "zh": "没有|不用|不需要|不知道|不方便|不想|跳过",
}
# What the answer to a field of each type may look like.
_MISTAKEN_FOR = {"text": DICTATED, "digits": ("phone",), "number": ("phone",), "day": ("date",), "email": ("name",)}
_PLAIN_NO = re.compile(r"\W*(?:no|nope|nein|nee|不)\W*(?:thanks|thank you|danke|sorry)?\W*")
_CORRECTS = re.compile(r"(?:\W*(?:no|sorry|i mean|i said|nein|entschuldigung|ich meine)\b)+\W*", re.I)
_ABOUT_THE_TASK = re.compile(r"\b(?:cancel|time to|appointment|termin|absagen|stornieren)\b|取消")


@dataclass
class DictatedFields:
    language: Language
    country: str | None
    caller: str
    today: Callable[[], date]

    def answer(self, text: str, run: Run, asked: str | None) -> Answer | None:
        """What the words give to the field that was asked, or else unmistakably to others of the task."""
        if len(text) > LONGEST_TEXT:
            return None
        fields = run.task.fields
        if asked and fields[asked].type in DICTATED and (found := self._read(text, run, asked, asked=True)):
            return self._as_answer(found, run, asked)
        if asked and (answer := self._with_a_second_value(text, run, asked) or self._as_correction(text, run, asked)):
            return answer
        if asked and fields[asked].optional and self._leaves_out(text, fields[asked]):
            return Answer({asked: None}, used=True)
        values: Values = {}
        for name in self._open_to_mention(text, run, asked):
            if (found := self._read(text, run, name, asked=False)) and len(found.values) == 1:
                values |= self._as_answer(found, run, name).values
        changed = {name: value for name, value in values.items() if value != run.values.get(name)}
        return Answer(changed, used=True, unsure=True) if changed else None

    def _with_a_second_value(self, text: str, run: Run, asked: str) -> Answer | None:
        """A name, and a date of birth or a number after it: "Miller, born 2 July 1962"."""
        name, comma, rest = text.partition(",")
        if not (
            comma and run.task.fields[asked].type == "name" and (found := self._read(name, run, asked, asked=True))
        ):
            return None
        for other, field in run.task.fields.items():
            second = field.type in ("date", "phone") and self._read(rest, run, other, asked=True)
            if second and (values := self._as_answer(second, run, other).values):
                return Answer(self._as_answer(found, run, asked).values | values, used=True)
        return None

    def _as_correction(self, text: str, run: Run, asked: str) -> Answer | None:
        """Of the name that was given just before: "No, sorry, Miller"."""
        before = list(run.task.fields)[: list(run.task.fields).index(asked)]
        if not (before and run.task.fields[before[-1]].type == "name" and (opening := _CORRECTS.match(text))):
            return None
        found = run.task.fields[asked].type in ("date", "phone") and self._read(
            text[opening.end() :], run, before[-1], asked=True
        )
        return self._as_answer(found, run, before[-1]) if found else None

    def keyed(self, keys: str, run: Run, asked: str) -> Answer | None:
        """A lone # leaves an optional field out."""
        field = run.task.fields[asked]
        if field.optional and not keys:
            return Answer({asked: None}, used=True)
        if field.type == "date":
            found = self._read(keys.replace("*", "/"), run, asked, asked=True)
        else:
            found = self._read(re.sub(r"^\*", "+", keys), run, asked, asked=True) if field.type == "phone" else None
        return self._as_answer(found, run, asked) if found else None

    def _open_to_mention(self, text: str, run: Run, asked: str | None) -> list[str]:
        """Where the words could be meant for another field, only those that the caller names."""
        rivals = _MISTAKEN_FOR.get(run.task.fields[asked].type, ()) if asked else ()
        fields = {name: field for name, field in run.task.fields.items() if field.type in DICTATED}
        types = [field.type for field in fields.values()]
        return [
            name
            for name, field in fields.items()
            if (types.count(field.type) == 1 and field.type not in rivals)
            or any(word.lower() in text.lower() for word in field.called or [name.replace("_", " ")])
        ]

    def _read(self, text: str, run: Run, name: str, *, asked: bool) -> Dictated | None:
        field, beginning = run.task.fields[name], run.digits if asked else ""
        match field.type:
            case "date":
                latest = self.today() + timedelta(min(field.days_from_today[1], 50 * 365))
                return dates.read(text, self.language, self.country, latest, asked=asked, beginning=beginning)
            case "phone":
                return phones.read(text, self.language, self.country, self.caller, asked=asked, beginning=beginning)
            case "email":
                return emails.read(text, self.language, asked=asked, beginning=beginning)
        if not asked and emails.read(text, self.language, asked=False):
            return None  # its spelling is not the name's
        return names.read(text, self.language, field.part or "full", asked=asked, known=run.values.get(name) or "")

    def _as_answer(self, found: Dictated, run: Run, name: str) -> Answer:
        field = run.task.fields[name]
        values = [value for value in found.values if not problem_with(value, field, self.today())]
        if len(values) == 1:
            return Answer({name: values[0]}, used=True)
        if values:
            return Answer(forget={name}, which=(name, values), used=True)
        if found.beginning:
            return Answer(forget={name}, digits=found.beginning, used=True)
        phrase = "no_such_day" if field.type == "date" and not found.values else "invalid"
        return Answer(forget={name}, problem=(name, phrase), used=True)

    def _leaves_out(self, text: str, field: FlowField) -> bool:
        words = normalise(text, self.language)
        if _PLAIN_NO.fullmatch(words):
            return field.type != "yes_no"
        # Free text such as "I don't have hot water" is an answer, and so is "I don't have a dog" to a yes-no question.
        most_words = {"text": 4, "yes_no": 0}.get(field.type, 12)
        return (
            len(words.split()) <= most_words
            and re.search(_LEAVE_OUT[self.language], words) is not None
            and not _ABOUT_THE_TASK.search(words)
        )
