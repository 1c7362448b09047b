"""Where a call stood before the caller's latest turn, which may prove to be only the first half of one."""

from gateway.actions.interface import Status
from gateway.dialog.base import DialogCall
from gateway.dialog.llm.history import History


class Checkpoint:
    def __init__(self, call: DialogCall, history: History, untold: set[str], interrupted: bool) -> None:
        self.untold, self.interrupted = untold, interrupted
        self._call, self._history = call, history
        self._messages = [dict(message) for message in history.messages]
        self._fields = dict(call.fields)
        self._wanted = {action.name: action.wanted for action in call.actions.all()}

    async def restore(self) -> bool:
        """False if an action has left since. Then all stays, for the model has to know of it to correct it."""
        actions, fields = self._call.actions, self._call.fields
        changed = [action for action in actions.all() if action.wanted != self._wanted.get(action.name)]
        if any(action.status is not Status.NOT_SENT for action in changed):
            return False
        for action in changed:
            wanted = self._wanted.get(action.name)
            await (actions.cancel(action.name) if wanted is None else actions.submit(action.name, wanted))
        fields.clear()
        fields.update(self._fields)
        self._history.messages = self._messages
        return True
