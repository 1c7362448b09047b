"""An action's `confirm`: the gateway reads the values back, and judges the answer. The model has no say in either.

The values and the question are two replies. The second is not played to a caller who has spoken during the first, so an
answer that follows a word of the question was begun after the last value.
"""

import json
from enum import Enum, auto
from typing import Any, Protocol

from gateway.actions.interface import Actions, Status
from gateway.dialog.base import Said, Utterance
from gateway.dialog.llm.tools import Tool, change

READINGS = 3  # for a caller who agrees too soon, or cannot be understood
UNCONFIRMED = {"error": "Nothing was submitted: the caller has not answered the read-back. Ask how they want to go on."}


class Answer(Enum):
    YES = auto()
    OTHER = auto()  # for the model to deal with
    UNCLEAR = auto()
    SILENCE = auto()


class Wording(Protocol):
    """`ReadBack`, which is slow to import."""

    def statement(self, name: str, values: dict[str, Any]) -> str: ...

    def question(self, *, again: bool) -> str: ...

    def is_yes(self, text: str, values: dict[str, Any]) -> bool: ...


class Exchange(Protocol):
    """The caller, while the model waits for its tool's result."""

    async def say(self, text: str) -> Said:
        """As `DialogCall.say`."""

    async def listen(self, *, only_begun: bool) -> Utterance | None:
        """The words stay the model's next turn, unless they are taken. They have no text if they are a mere guess."""

    def take_words(self) -> bool:
        """False if they were not the caller's, but an echo."""


class Confirmation:
    """Of one call."""

    def __init__(self, read_back: Wording, exchange: Exchange, actions: Actions, fields: dict[str, Any]) -> None:
        self._read_back, self._exchange, self._actions, self._fields = read_back, exchange, actions, fields
        self._unconfirmed: tuple[str, dict[str, Any]] | None = None  # the latest
        self._gave_up = False  # in this turn, so that a model cannot have it read again and again

    def turn_begins(self) -> None:
        self._gave_up = False

    async def defers(self, tool: Tool, values: dict[str, Any]) -> bool:
        """Whether the call has to wait for `ask`. If so, values that it corrects do not leave in the meantime."""
        action = next((each for each in self._actions.all() if each.name == tool.target), None)
        if not tool.needs_yes or (action and action.wanted == values):
            return False
        if action and action.status is Status.NOT_SENT and action.wanted is not None:
            undo = tool if action.committed is not None else Tool("cancel", tool.target, "", {})
            await change(undo, dict(action.committed or {}), self._actions, self._fields)
        return True

    async def ask(self, tool: Tool, values: dict[str, Any]) -> dict[str, str] | None:
        """None after a yes, and otherwise the tool's result."""
        exchange, statement = self._exchange, self._read_back.statement(tool.target, values)
        silences = 0
        for _ in range(0 if self._gave_up else READINGS):
            question = self._read_back.question(again=self._unconfirmed == (tool.target, values))
            self._unconfirmed = tool.target, values
            was_heard = not (await exchange.say(statement)).interrupted and (await exchange.say(question)).heard.strip()
            answer = await self._answer(values)
            if answer is Answer.OTHER:
                return _declined(statement)
            if answer is Answer.YES and was_heard:
                self._unconfirmed = None
                return None
            if answer is Answer.SILENCE and (silences := silences + 1) > 1:
                break
        self._gave_up = True
        return UNCONFIRMED

    async def _answer(self, values: dict[str, Any]) -> Answer:
        """A lone "yes" ends a turn quickly, so whatever the caller has begun since is still a part of the answer."""
        exchange, so_far = self._exchange, ""
        while words := await exchange.listen(only_begun=bool(so_far)):
            so_far = f"{so_far} {words.text}" if so_far else words.whole
            if words.keys or (words.text and not self._read_back.is_yes(so_far, values)):
                return Answer.OTHER
            if not (exchange.take_words() and words.text):
                return Answer.UNCLEAR
        return Answer.YES if so_far else Answer.SILENCE


def _declined(statement: str) -> dict[str, str]:
    quoted = json.dumps(statement, ensure_ascii=False)
    return {
        "error": f"Nothing was submitted. The phone system began to read back {quoted} and got no plain yes. "
        "The caller's words follow. If they agree or give other values, call this tool again."
    }
