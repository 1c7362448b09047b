"""Chooses the words for a prompt, says them, and notes how much the caller heard."""

from contextlib import suppress

from gateway.actions.interface import QueryFailed
from gateway.config.flow import FlowDialog, Line, roots
from gateway.config.schema import Bot
from gateway.dialog.base import DialogCall
from gateway.dialog.flow.agenda import Prompt, Values
from gateway.dialog.flow.answers import options
from gateway.dialog.flow.spoken import Spoken
from gateway.dialog.flow.template import Speech, render
from gateway.dialog.flow.variables import Variables

_READ_BACKS = ("confirm", "confirm_change", "offer")


class Prompter:
    def __init__(self, settings: FlowDialog, bot: Bot, call: DialogCall, variables: Variables) -> None:
        self._settings, self._book, self._call, self._variables = settings, bot.phrasebook, call, variables
        self._country = bot.home_country
        self._fields = {name: field for task in settings.tasks.values() for name, field in task.fields.items()}

    async def say(self, prompt: Prompt) -> None:
        if speech := await self._compose(prompt):
            said = await self._call.say(speech.text, interruptible=speech.interruptible)
            prompt.text = speech.text
            prompt.begun |= bool(said.heard.strip())
            # A yes to a field's question answers its words, whatever values it has in it.
            prompt.heard |= speech.reached(said, gist=prompt.news == "bad" or prompt.field is not None)

    async def _compose(self, prompt: Prompt) -> Speech | None:
        """The first line that fits: the task's, the dialog's, or else the built-in one."""
        run, phrase = prompt.run, prompt.phrase
        fields = run.task.fields if run else {}
        values = run.values if run and prompt.values is None else prompt.values or {}
        spoken = Spoken(
            self._book, self._variables.today(), self._fields | fields, self._country, phrase in _READ_BACKS
        )
        read_back = {
            name: values[name] for name, field in fields.items() if values.get(name) is not None and field.read_back
        }
        about = read_back or (run.found.slot if run and run.found else {})
        extras = {"values": spoken.values(about) or (run and run.title), **self._extras(prompt, spoken)}
        for line in self._lines(prompt):
            named = roots(line.paths)
            if (
                phrase in _READ_BACKS
                and "values" not in named
                and any(fields[name].type != "yes_no" for name in read_back.keys() - named)
            ):
                continue
            # A service that is slow or down must not silence an outcome, or "one moment" itself.
            with suppress(QueryFailed):
                scope = await self._variables.scope(
                    line.paths, run, values, wait=not prompt.news and phrase != "one_moment"
                )
                if speech := render(line, scope | extras, spoken):
                    return speech
        return None

    def _lines(self, prompt: Prompt) -> list[Line]:
        lines = list(prompt.lines or ())
        for wording in (prompt.run.task.say if prompt.run else {}, self._settings.say):
            lines += (line for phrase, own in wording.items() if phrase == prompt.phrase for line in own)
        built_in = self._book.flow.get(prompt.phrase)
        return [*lines, Line(text=built_in)] if built_in else lines

    def _extras(self, prompt: Prompt, spoken: Spoken) -> Values:
        run, extras = prompt.run, dict(prompt.extras or {})
        if not run:
            titles = [
                task.title or name.replace("_", " ")
                for name, task in self._settings.tasks.items()
                if name in self._settings.menu
            ]
            return {"options": spoken.join(titles, "or")}
        if name := prompt.field:
            choices = run.which[1] if run.which and prompt.phrase == "which" else options(run.task.fields[name])
            extras["options"] = spoken.join([spoken.value(choice, name) for choice in choices], "or")
        elif prompt.phrase == "which_record":
            extras["options"] = spoken.join([spoken.values(each.slot) or str(each.id) for each in run.candidates], "or")
        return {"task": run.title, "old": spoken.values(run.agreed or {}), **extras}
