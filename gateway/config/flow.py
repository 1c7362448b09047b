"""The settings of `dialog: flow`, and the checks that every name in them means something."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import time
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gateway.config.actions import BUILT_IN as GATEWAY_VALUES
from gateway.config.actions import ActionSettings, Query
from gateway.config.hours import HOURS_PARTS
from gateway.config.llm import LlmUnderstanding
from gateway.config.section import Section
from gateway.config.transfer import Target, Transfer
from gateway.config.values import MayBeBlank

PLACEHOLDER = re.compile(r"\{ *(\w+(?:\.[\w-]+)*) *\}")
TEST = re.compile(r"(?P<negated>not )?(?P<path>\w+(?:\.[\w-]+)*)(?: (?P<operator>is not|is|[<>]=?) (?P<value>.+))?")
BUILT_IN = ("caller", "dialled", "parameters", "today", "call_id", "answered_by")
DAY_FORMS = ("weekday", "date")

FieldType = Literal[
    "choice", "day", "part_of_day", "time", "number", "digits", "yes_no", "text", "date", "name", "email", "phone"
]
DICTATED = ("date", "name", "email", "phone")
LIFETIME_DAYS = 125 * 365
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
PARTS_OF_DAY = ("morning", "afternoon", "evening")
CallPhrase = Literal[
    "how_can_i_help", "menu", "anything_else", "goodbye", "give_up", "not_understood", "still_there", "one_moment",
    "take_your_time", "nothing_to_cancel", "no_transfer", "closed", "off_topic",
]  # fmt: skip
TaskPhrase = Literal[
    "intro", "resume", "confirm", "confirm_change", "confirm_cancel", "what_to_change", "which", "invalid",
    "past_day", "no_such_day", "done", "changed", "kept", "cancelled", "dropped", "refused", "offer", "failed",
    "try_again", "cancel_failed", "unknown", "pending", "lookup_failed", "nothing_found", "transferring",
    "transfer_failed", "rest_of_date", "rest_of_email", "rest_of_phone", "nothing_free", "no_record", "which_record",
]  # fmt: skip
# What a phrase may name besides the task's fields and look-ups.
EXTRAS = {
    "menu": ["options"],
    "which": ["options"],
    "which_record": ["options"],
    "confirm_change": ["old"],
    "done": ["result"],
    "changed": ["result"],
}
LIMITS = {
    "options": ("choice", "part_of_day"),
    "keys": ("choice", "part_of_day"),
    "min": ("number", "digits", "day", "date"),
    "max": ("number", "digits", "day", "date"),
    "part": ("name",),
    "weekdays": ("day",),
    "earliest": ("time",),
    "latest": ("time",),
}


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise ValueError("must be one word of letters, digits and _")
    return name


def _template(text: str) -> str:
    if re.search(r"[{}]", PLACEHOLDER.sub("", text)):
        raise ValueError("has a stray brace; a placeholder looks like {day} or {customer.name}")
    return text


def _quoted(value: object) -> object:
    if isinstance(value, dict) and list(value.values()) == [None]:
        raise ValueError("put quotes around text that starts with {")
    return value


def _condition(text: str) -> str:
    text = " ".join(text.split())
    if not all(TEST.fullmatch(test) for test in text.split(" and ")):
        raise ValueError("must look like `customer`, `not customer`, `part is morning` or `count > 3`, joined by `and`")
    return text


def _options(value: object) -> object:
    if isinstance(value, dict):
        return {name: words or [] for name, words in value.items()}
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return {name: [] for name in value}
    raise ValueError("must be a list such as [red, green], or a line for each option such as `red: [red, crimson]`")


def _clock(value: object) -> object:
    return value.replace(".", ":").zfill(5) if isinstance(value, str) else value


def _key(key: str) -> str:
    if not re.fullmatch(r"[0-9*A-D]{1,64}", key):
        raise ValueError("must be made of 0-9, * and A-D")
    return key


def _keys_to_press(text: str) -> str:
    if not re.fullmatch(r"[0-9*#A-D]*", PLACEHOLDER.sub("", text)):
        raise ValueError("must be made of 0-9, *, #, A-D and placeholders such as {pin}")
    return text


Name = Annotated[str, AfterValidator(_name)]
Text = Annotated[str, Field(min_length=1), AfterValidator(_template), BeforeValidator(_quoted)]
Condition = Annotated[str, AfterValidator(_condition)]
Words = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], BeforeValidator(_listed)]
Arguments = Annotated[dict[str, Text], MayBeBlank]
Key = Annotated[str, AfterValidator(_key)]
Clock = Annotated[time, BeforeValidator(_clock)]


def paths(text: str) -> list[str]:
    return PLACEHOLDER.findall(text)


def tested(condition: str | None) -> list[str]:
    return [test["path"] for part in (condition or "").split(" and ") if (test := TEST.fullmatch(part))]


def roots(found: Iterable[str]) -> set[str]:
    return {path.partition(".")[0] for path in found}


class Line(Section):
    text: Text = Field(description="The words, with placeholders such as {day}.")
    when: Condition | None = Field(None, description="The line is used only if this holds.")
    interruptible: bool = Field(True, description="False plays it to its end.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"text": value} if isinstance(_quoted(value), str) else value

    @property
    def paths(self) -> list[str]:
        return [*paths(self.text), *tested(self.when)]


def _ends_plainly(lines: tuple[Line, ...]) -> tuple[Line, ...]:
    if not lines or lines[-1].when:
        raise ValueError("needs a last line without `when`, for when no condition holds")
    return lines


Lines = Annotated[tuple[Line, ...], BeforeValidator(_listed), AfterValidator(_ends_plainly)]


class FlowField(Section):
    type: FieldType
    ask: Lines | None = Field(None, description="The question; unset, one that suits the type.")
    ask_again: Lines | None = Field(None, description="The question after an answer that did not help.")
    invalid: Lines | None = Field(None, description="Said about a value outside the limits.")
    called: Words = Field((), description="What callers call the field, as in 'change the address'.")
    when: Condition | None = Field(None, description="The field is asked only if this holds.")
    read_back: bool = Field(True, description="False lets the confirmation leave it out.")
    optional: bool = Field(False, description="True lets the caller leave it out; its value is then null.")
    part: Literal["first_name", "surname"] | None = Field(None, description="The part of a name; unset, all of it.")
    options: Annotated[dict[str, Words], BeforeValidator(_options)] = Field(
        {}, description="Each value, with the words for it; the bot says the first."
    )
    keys: Annotated[dict[str, Key], MayBeBlank] = Field(
        {}, description="The key to press for each option; unset, its position."
    )
    min: float | None = Field(None, description="The least number, count of digits, or days from today.")
    max: float | None = Field(None, description="The greatest number, count of digits, or days from today.")
    weekdays: Annotated[
        tuple[Annotated[Weekday, BeforeValidator(lambda day: str(day).lower())], ...], BeforeValidator(_listed)
    ] = Field((), description="The only days of the week that are accepted.")
    earliest: Clock | None = Field(None, description="The earliest time of day.")
    latest: Clock | None = Field(None, description="The latest time of day.")

    @model_validator(mode="after")
    def _suits_type(self) -> Self:
        for key, types in LIMITS.items():
            if getattr(self, key) not in (None, (), {}) and self.type not in types:
                raise ValueError(f"`{key}` is only for a field of type {' or '.join(types)}")
        if self.type == "choice" and not self.options:
            raise ValueError("a choice needs `options`")
        if self.type in ("yes_no", "text") and not self.ask:
            raise ValueError(f"a field of type {self.type} needs `ask`")
        for option in self.options if self.type == "part_of_day" else ():
            _require(option, PARTS_OF_DAY, "`options` has", "part of the day")
        for option in self.keys:
            _require(option, self.options or PARTS_OF_DAY, "`keys` has", "option")
        if len(set(self.keys.values())) < len(self.keys):
            raise ValueError("`keys` gives two options the same key")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is more than `max`")
        if self.earliest and self.latest and self.earliest > self.latest:
            raise ValueError("`earliest` is after `latest`")
        return self

    @property
    def days_from_today(self) -> tuple[float, float]:
        """The limits of a `date`. Unless `min` or `max` reaches into the future, it is one of a birth."""
        usual_max = LIFETIME_DAYS if self.min is not None and self.min >= 0 else 0
        return -LIFETIME_DAYS if self.min is None else self.min, usual_max if self.max is None else self.max


class Lookup(Section):
    query: str = Field(description="One of the bot's `queries`.")
    using: Arguments = Field({}, description="Values for the query that no field of the same name supplies.")
    optional: bool = Field(False, description="True treats a failure as if nothing was found.")


class Branch(Section):
    when: Condition = Field(description="Tested as soon as the fields that it depends on are known.")
    say: Lines | None = None
    ask_again: Words = Field((), description="Fields to forget.")
    go_to: str | None = Field(None, description="A task that takes this one's place.")
    end: Literal["task", "call"] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, (self.ask_again, self.go_to, self.end))) > 1:
            raise ValueError("takes only one of `ask_again`, `go_to` and `end`")
        if not (self.say or self.ask_again or self.go_to or self.end):
            raise ValueError("needs `say`, `ask_again`, `go_to` or `end`")
        return self


Lookups = Annotated[dict[Name, Lookup], MayBeBlank]


class Task(Section):
    title: str | None = Field(None, description="How the bot names the task; unset, its key.")
    triggers: Words = Field((), description="Words that start the task or return to it; unset, its title.")
    fallback_triggers: Words = Field((), description="Words that start the task if nothing else is understood.")
    not_triggers: Words = Field((), description="Phrases that have a trigger in them, but mean something else.")
    urgent: bool = Field(False, description="True lets its triggers win over anything else, unless plainly denied.")
    needs: Words = Field((), description="Tasks that are done first, once a call; their fields and look-ups are known.")
    unless: Condition | None = Field(None, description="A task that needs this one goes without it if this holds.")
    amends: str | None = Field(None, description="A record in a look-up, or a list of them, that the action changes.")
    cancels: str | None = Field(None, description="A record in a look-up, or a list of them, that the action cancels.")
    fields: Annotated[dict[Name, FlowField], MayBeBlank] = Field({}, max_length=500, description="Asked in this order.")
    lookups: Lookups = Field({}, description="Made when a prompt or a condition needs them.")
    branches: Annotated[tuple[Branch, ...], BeforeValidator(_listed)] = ()
    action: str | None = Field(None, description="One of the bot's `actions`; without one, the task only informs.")
    using: Arguments = Field({}, description="Values for the action that no field of the same name supplies.")
    confirm: bool = Field(True, description="False acts without reading the values back.")
    confirm_corrections: bool = Field(True, description="False carries a correction out without reading it back.")
    offer: str | None = Field(
        None, description="A list in a look-up, to offer from for a vague wish or after a refusal."
    )
    repeatable: bool = Field(False, description="True lets 'another one' make a further record.")
    press: Annotated[Text, AfterValidator(_keys_to_press)] | None = Field(
        None, description="Keys to send when the task is done."
    )
    transfer: Target | None = Field(None, description="Where the call goes when the task is done.")
    say: Annotated[dict[TaskPhrase, Lines], MayBeBlank] = Field({}, description="The task's own wording.")

    @property
    def record(self) -> str | None:
        """Where a look-up has the record, if the task makes none."""
        return self.amends or self.cancels

    @property
    def slot(self) -> list[str]:
        """The fields that say when."""
        return [name for name, field in self.fields.items() if field.type in ("day", "part_of_day", "time")]

    def value_names(self, action: ActionSettings) -> frozenset[str]:
        """Those that the task has to supply to its action."""
        if not self.record:
            return action.value_names
        calls = filter(None, [action.cancel, action.amend if self.amends else None])
        return frozenset(name for call in calls for name in call.placeholders) - GATEWAY_VALUES


class FlowDialog(Section):
    type: Literal["flow"]
    tasks: Annotated[dict[Name, Task], MayBeBlank] = Field(min_length=1)
    start: str | None = Field(None, description="The task that a call begins in; unset, the only one, or it asks.")
    lookups: Lookups = Field({}, description="Started with the call, and known to every task.")
    say: Annotated[dict[Literal[CallPhrase, TaskPhrase], Lines], MayBeBlank] = Field(
        {}, description="Replaces built-in wording."
    )
    understand: LlmUnderstanding | None = Field(None, description="A model for turns that the rules are unsure of.")
    person_phrases: Words = Field((), description="Further words with which callers ask for a person.")
    silence_s: float = Field(6, gt=0, description="How long the caller may take to begin an answer.")
    slow_s: float = Field(0.7, gt=0, description="A service that takes longer gets a 'one moment'.")
    attempts: int = Field(3, ge=1, description="Turns in a row that lead nowhere before the bot gives up.")
    max_turns: int = Field(100, ge=1, description="The caller's turns in one call.")
    min_confidence: float = Field(0.2, ge=0, le=1, description="A transcript below this counts as not understood.")

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if self.start:
            _require(self.start, self.tasks, "`start` names", "task")
        for name, lookup in self.lookups.items():
            _check_paths(_argument_paths(lookup.using), BUILT_IN, {}, f"lookups.{name}.using")
        for phrase, lines in self.say.items():
            known = [*BUILT_IN, *self.lookups, *EXTRAS.get(phrase, ())]
            known += ["task", "values"] if phrase in get_args(TaskPhrase) else []
            _check_paths(_line_paths(lines), known, {}, f"say.{phrase}")
        for name, task in self.tasks.items():
            self._check_task(f"tasks.{name}", name, task)
        return self

    @property
    def option_words(self) -> list[str]:
        """What callers say to make a choice."""
        choices = [field for task in self.tasks.values() for field in task.fields.values() if field.type == "choice"]
        return [
            word
            for field in choices
            for name, words in field.options.items()
            for word in words or [name.replace("_", " ")]
        ]

    @cached_property
    def steps(self) -> set[str]:
        """The tasks that others need."""
        return {name for task in self.tasks.values() for name in task.needs}

    @cached_property
    def menu(self) -> list[str]:
        """The tasks that a caller may ask for. One that others lead to is among them only if it has `triggers`."""
        inner = self.steps | {branch.go_to for task in self.tasks.values() for branch in task.branches}
        return [name for name, task in self.tasks.items() if task.triggers or name == self.start or name not in inner]

    @cached_property
    def tasks_that_tell_of_records(self) -> list[str]:
        """Those that only say what a record holds which another task can amend or cancel."""
        records = tuple(f"{task.record}." for task in self.tasks.values() if task.record)
        return [
            name
            for name, task in self.tasks.items()
            if not task.action and any(f"{path}.".startswith(records) for path in _line_paths(task.say.get("done")))
        ]

    def triggers_of(self, name: str) -> tuple[str, ...]:
        task = self.tasks[name]
        return task.triggers or (() if name in self.steps else (task.title or name.replace("_", " "),))

    def shared_fields(self, task: Task) -> list[str]:
        return [name for step in task.needs for name in self.tasks[step].fields]

    def _check_steps(self, place: str, name: str, task: Task) -> None:
        for step in task.needs:
            _require(step, self.tasks, f"{place}.needs names", "task")
            if self.tasks[step].needs:
                raise ValueError(f"{place}.needs names `{step}`, which needs a task itself; list them all here")
        if task.unless and name not in self.steps:
            raise ValueError(f"{place}.unless is only for a task that another one `needs`")
        _check_paths(tested(task.unless), [*BUILT_IN, *self.lookups], {}, f"{place}.unless")

    def _check_task(self, place: str, key: str, task: Task) -> None:
        self._check_steps(place, key, task)
        # A step may look up again, by other means, what the dialog's look-up of that name did not find.
        lookups = [*(name for name in self.lookups if key not in self.steps or name not in task.lookups), *task.lookups]
        known = [*BUILT_IN, *lookups, *task.fields, *(["record"] if task.record else [])]
        taken = [*known, "task", "values", "options", "old", "result"]
        if twice := next((name for name in known if taken.count(name) > 1), None):
            raise ValueError(f"{place}: the name `{twice}` is taken; give the field or look-up another")
        lookups += [name for step in task.needs for name in self.tasks[step].lookups]
        known += [*lookups, *self.shared_fields(task)]
        for where, found, extras in _uses(task):
            _check_paths(found, [*known, *extras], task.fields, f"{place}.{where}")
        lines = [line for lines in task.say.values() for line in lines]
        conditional: list[FlowField | Branch | Line] = [*task.fields.values(), *task.branches, *lines]
        for each in conditional:
            _check_options(each.when, task.fields, place)
        for name, lookup in task.lookups.items():
            inputs = [*BUILT_IN, *task.fields, *self.shared_fields(task)]
            _check_paths(_argument_paths(lookup.using), inputs, task.fields, f"{place}.lookups.{name}.using")
        for index, (name, field) in enumerate(task.fields.items()):
            if late := roots([*tested(field.when), *_line_paths(field.ask)]) & set(list(task.fields)[index:]):
                raise ValueError(f"{place}.fields.{name} uses `{min(late)}`, which has not been asked by then")
        for index, branch in enumerate(task.branches):
            for name in branch.ask_again:
                _require(name, task.fields, f"{place}.branches[{index}].ask_again names", "field")
            if branch.go_to:
                _require(branch.go_to, self.tasks, f"{place}.branches[{index}].go_to names", "task")
        for name in paths(task.press or ""):
            digits = [key for key, field in task.fields.items() if field.type == "digits"]
            _require(name, digits, f"{place}.press uses", "field of type digits")
        for setting, path in (("offer", task.offer), ("amends", task.amends), ("cancels", task.cancels)):
            if path:
                _require(path.partition(".")[0], lookups, f"{place}.{setting} names", "look-up")
        if task.record and (
            not task.action or bool(task.fields) != bool(task.amends) or (task.amends and task.cancels)
        ):
            raise ValueError(f"{place} needs an `action`, and either `amends` with `fields` or `cancels` without")
        if task.action:
            _check_read_back(place, task, self.say | dict(task.say.items()))
        elif task.offer or task.using:
            raise ValueError(f"{place}: `offer` and `using` need an `action`")
        elif "done" not in task.say and not (task.branches or task.transfer or task.press or key in self.steps):
            raise ValueError(f"{place} does nothing; give it an `action`, a `transfer`, or words under `say.done`")

    def check(self, actions: Mapping[str, ActionSettings], queries: Mapping[str, Query]) -> None:
        """Raises ValueError unless every action and query exists and gets the values that it needs."""
        for name, lookup in self.lookups.items():
            _check_query(f"lookups.{name}", lookup, queries, ())
        for name, task in self.tasks.items():
            fields = [*task.fields, *self.shared_fields(task)]
            for key, lookup in task.lookups.items():
                _check_query(f"tasks.{name}.lookups.{key}", lookup, queries, fields)
            if task.action:
                _check_action(f"tasks.{name}", task.action, task, actions, fields)

    def check_transfers(self, transfer: Transfer) -> None:
        """Raises ValueError unless the bot may transfer to every task's target."""
        for name, task in self.tasks.items():
            if task.transfer and not transfer.allows(task.transfer):
                raise ValueError(
                    f"tasks.{name}.transfer is neither the bot's `transfer.fallback` nor in its `transfer.allow`"
                )


def check_handoff(transfer: Transfer, flows: Collection[FlowDialog], *, has_other_fields: bool) -> None:
    """Raises ValueError unless the names in `transfer.lookups` and `transfer.briefing` mean something."""
    tasks = [task for flow in flows for task in flow.tasks.values()]
    lookups = [name for flow in flows for name in flow.lookups] + [name for task in tasks for name in task.lookups]
    for path in transfer.lookups:
        if not PLACEHOLDER.fullmatch(f"{{{path}}}"):
            raise ValueError("transfer.lookups: each must look like `customer` or `customer.name`, without braces")
        _require(path.partition(".")[0], lookups, "transfer.lookups names", "look-up")
    known = ["caller", "task", "reason", *(name for task in tasks for name in task.fields)]
    for sentence in transfer.briefing:
        try:
            _template(sentence)
        except ValueError as error:
            raise ValueError(f"transfer.briefing {error}") from None
        for path in paths(sentence):
            if (root := path.partition(".")[0]) not in lookups:
                _require(root, [root] if has_other_fields else known, "transfer.briefing uses", "value")
            elif not any(f"{path}.".startswith(f"{chosen}.") for chosen in transfer.lookups):
                raise ValueError(f"transfer.briefing uses `{path}`, which is not in transfer.lookups")


def _line_paths(lines: Iterable[Line] | None) -> list[str]:
    return [path for line in lines or () for path in line.paths]


def _argument_paths(arguments: Mapping[str, str]) -> list[str]:
    return [path for text in arguments.values() for path in paths(text)]


def _uses(task: Task) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each place in a task that has names in it, those names, and the further ones that it may use."""
    yield "using", _argument_paths(task.using), []
    for phrase, lines in task.say.items():
        yield f"say.{phrase}", _line_paths(lines), ["task", "values", *EXTRAS.get(phrase, ())]
    for name, field in task.fields.items():
        yield f"fields.{name}.when", tested(field.when), []
        for key in ("ask", "ask_again", "invalid"):
            yield f"fields.{name}.{key}", _line_paths(getattr(field, key)), ["task", "options"]
    for index, branch in enumerate(task.branches):
        yield f"branches[{index}].when", tested(branch.when), []
        yield f"branches[{index}].say", _line_paths(branch.say), ["task", "values"]


def _check_options(condition: str | None, fields: Mapping[str, FlowField], place: str) -> None:
    for test in filter(None, map(TEST.fullmatch, (condition or "").split(" and "))):
        if (field := fields.get(test["path"])) and test["value"]:
            usual = {"yes_no": ("yes", "no", "true", "false"), "part_of_day": PARTS_OF_DAY}.get(field.type)
            if options := field.options or usual:
                _require(test["value"], options, f"{place}: `when: {condition}` has", f"value of `{test['path']}`")


def _check_paths(found: Iterable[str], known: Collection[str], fields: Mapping[str, FlowField], place: str) -> None:
    for path in found:
        root, _, rest = path.partition(".")
        if root == "hours" and root not in known:  # a flow's own `hours` goes first
            _require(rest, HOURS_PARTS, f"{place} uses", "part of `hours`")
            continue
        _require(root, known, f"{place} uses", "field or look-up")
        if rest and (root == "today" or (root in fields and fields[root].type in ("day", "date"))):
            _require(rest, (*DAY_FORMS, "closed"), f"{place} uses", "form of a day")
        elif rest and root != "parameters" and (root in fields or root in BUILT_IN):
            raise ValueError(f"{place} uses `{path}`, but `{root}` has no parts")


def _check_read_back(place: str, task: Task, wording: Mapping[Any, Lines]) -> None:
    """A caller can agree only to what was said."""
    for phrase in ("confirm", "confirm_change", "offer"):
        named = [roots(line.paths) for line in wording.get(phrase, ())]
        for name, field in task.fields.items():
            told = [bool(names & {name, "values"}) for names in named]
            if named and field.read_back and not (any(told) if field.when or field.type == "yes_no" else all(told)):
                raise ValueError(
                    f"{place}.say.{phrase} does not read `{name}` back; "
                    f"add {{{name}}}, or give the field `read_back: false`"
                )


def _check_query(place: str, lookup: Lookup, queries: Mapping[str, Query], fields: Collection[str]) -> None:
    _require(lookup.query, queries, f"{place}.query names", "query of this bot")
    _check_values(place, "query", lookup.query, queries[lookup.query].value_names, lookup.using, fields)


def _check_action(
    place: str, name: str, task: Task, actions: Mapping[str, ActionSettings], fields: Collection[str]
) -> None:
    _require(name, actions, f"{place}.action names", "action of this bot")
    call = "amend" if task.amends else "cancel" if task.cancels else "create"
    if not getattr(actions[name], call):
        raise ValueError(f"{place}: the action `{name}` has no `{call}`")
    _check_values(place, "action", name, task.value_names(actions[name]), task.using, fields)


def _check_values(
    place: str, kind: str, name: str, needs: Collection[str], using: Collection[str], fields: Collection[str]
) -> None:
    for need in sorted(needs):
        if need not in (*using, *fields, *BUILT_IN):
            raise ValueError(
                f"{place}: the {kind} `{name}` needs `{need}`, which no field supplies; "
                "add such a field, or set it under `using`"
            )
    for given in using:
        _require(given, needs, f"{place}.using sets", f"value that `{name}` needs")


def _require(name: str, known: Collection[str], where: str, kind: str) -> None:
    if name not in known:
        near = get_close_matches(name, list(known), 1)
        hint = f"did you mean `{near[0]}`?" if near else f"known: {', '.join(known) or 'none'}"
        raise ValueError(f"{where} `{name}`, which is no {kind}; {hint}")
