"""The interpreter for a language without rules. It knows the listed words, and leaves all others to the model.

The English rules do the rest: they get a yes or a no in English, and they read the values that the model gives.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from gateway.bargein.phrases import agreement, may_agree, tokens
from gateway.config.flow import FlowDialog
from gateway.config.schema import Bot
from gateway.dialog.base import Utterance
from gateway.dialog.flow.agenda import Agenda, Prompt
from gateway.dialog.flow.commands import Interpretation, Person
from gateway.dialog.flow.dictated import DictatedFields
from gateway.dialog.flow.rules import RuleInterpreter, terms_of


class ListInterpreter(RuleInterpreter):
    def __init__(
        self, settings: FlowDialog, bot: Bot, agenda: Agenda, today: Callable[[], date], dictated: DictatedFields
    ) -> None:
        super().__init__(settings, bot, agenda, today, dictated)
        self._book = bot.phrasebook

    def interpret(self, words: Utterance, question: Prompt) -> Interpretation:
        said = tokens(words.text)
        if words.keys or not said or words.confidence < self._settings.min_confidence:
            return super().interpret(words, question)
        if commands := self._urgent(words.text):
            return Interpretation(commands)
        if agreement(words.text, self._book) is not None and question.type != "text":
            return super().interpret(self._in_english(words), question)
        if said in map(tokens, self._settings.person_phrases):
            return Interpretation([Person()])
        if said in (tokens(term) for term, _ in terms_of(self._settings, question)):
            return super().interpret(words, question)
        return Interpretation([], sure=False)

    def could_be_a_yes(self, text: str, question: Prompt) -> bool:
        return may_agree(text, self._book)

    def belongs_to_first_half(self, words: Utterance, question: Prompt) -> bool:
        return super().belongs_to_first_half(self._in_english(words), question)

    def _in_english(self, words: Utterance) -> Utterance:
        agrees = agreement(words.text, self._book)
        return words if agrees is None else replace(words, text="yes" if agrees else "no")
