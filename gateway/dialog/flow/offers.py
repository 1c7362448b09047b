"""Offers from a look-up: for a wish that names no one slot, and after the service has refused one."""

from collections.abc import AsyncIterator
from datetime import timedelta
from itertools import islice
from typing import Any

from gateway.actions.interface import QueryFailed
from gateway.dialog.flow.agenda import Agenda, Run, Values
from gateway.dialog.flow.answers import problem_with
from gateway.dialog.flow.template import find
from gateway.dialog.flow.variables import Variables
from gateway.dialog.flow.wishes import Limit, allowed, kind_of

MOST_OFFERS = 2  # in a row; then the caller's own idea is quicker
MOST_DAYS = 7  # that are looked up for one offer
HORIZON_DAYS = 400


def ask_for(run: Run) -> bool:
    """Whether the task has anything to offer from."""
    slot = run.task.slot
    if run.ask in ("offer", "find_offer"):
        _withdraw(run)
    elif all(name in run.values for name in slot):  # "What else have you got?"
        run.turned_down.append(dict(run.values))
        run.forget(slot[-1])
    run.wants_offer, run.offers, run.ask = bool(run.task.offer), 0, None
    return run.wants_offer


def prefer(run: Run, limit: Limit) -> None:
    """A new wish takes the place of an old one about the same end. What the caller cannot do adds up."""

    def is_replaced(old: Limit) -> bool:
        if old.negated or limit.negated or old.kind != limit.kind:
            return False
        meets = (old.first or "") <= (limit.last or "~") and (limit.first or "") <= (old.last or "~")
        return not meets or bool(old.first and limit.first) or bool(old.last and limit.last)

    run.limits = [*(old for old in run.limits if not is_replaced(old)), limit]
    unwanted = [name for name in run.task.slot if not limit.allows(run.values.get(name))]
    if unwanted and run.ask == "offer":
        decline(run)
    if unwanted and run.ask != "find_offer":
        for name in unwanted:
            run.forget(name)
        run.ask = None


def choose(run: Run, name: str, value: Any) -> None:
    """The caller's own value. A day still gets the offer of a time, if one was wanted."""
    if name in run.task.slot:
        if run.wants_offer and run.ask == "offer" and kind_of(value) == "day":
            _withdraw(run)
        run.limits = [limit for limit in run.limits if limit.allows(value)]
        run.offers = 0
        run.named.append(value)
    run.forget(name)
    run.values[name] = value


def decline(run: Run) -> None:
    if run.wants_offer:
        _withdraw(run)
    else:
        run.turned_down.append(dict(run.values))
        run.ask = "find_offer"


def _withdraw(run: Run) -> None:
    run.turned_down.append(dict(run.values))
    for name in run.offered:
        run.forget(name)
    run.ask = None


class Offers:
    def __init__(self, agenda: Agenda, variables: Variables) -> None:
        self._agenda, self._variables = agenda, variables

    async def after_refusal(self, run: Run) -> None:
        """Whatever the look-up has for the refused values; or else the question again."""
        items = await self._items(run, run.values) if run.offers < MOST_OFFERS else []
        if offered := next((item for item in items if self._suits(run, item, run.limits)), None):
            self._make(run, offered, list(offered))
            return
        for name in run.task.slot:
            run.forget(name)
        run.ask = None if run.task.slot else "what_to_change"

    async def for_wish(self, run: Run) -> None:
        """The first free slot that meets it; or else one at another time of those days; or else the question."""
        missing = [name for name in run.task.slot if name not in run.values]
        limits = run.limits
        on_days, others = [limit for limit in limits if limit.kind != "time"], list[Values]()
        if run.offers < MOST_OFFERS:
            async for item in self._free(run):
                if all(run.values.get(name, value) == value for name, value in item.items()):
                    if self._suits(run, item, limits):
                        return self._make(run, item, missing)
                    others += [item] if self._suits(run, item, on_days) else []
            self._agenda.tell("nothing_free", run)
        run.limits = on_days if others else []
        if others:
            wants_late = any(limit.kind == "time" and not limit.allows("00:00") for limit in limits)
            return self._make(run, others[-1 if wants_late and len(missing) == 1 else 0], missing)
        if run.offers < MOST_OFFERS:
            for name in run.task.slot:
                run.forget(name)
        run.wants_offer = False
        return None

    async def _free(self, run: Run) -> AsyncIterator[Values]:
        """If the look-up needs a day and the caller has named none, the days that would do are tried in turn."""
        needed = self._variables.depends_on([run.task.offer or ""], run) - run.values.keys()
        trials, today = [Values()], self._variables.today()
        if name := next((name for name in needed if run.task.fields[name].type == "day"), None):
            days = ({name: (today + timedelta(ahead)).isoformat()} for ahead in range(HORIZON_DAYS))
            trials = list(islice((day for day in days if self._suits(run, day, run.limits)), MOST_DAYS))
        for trial in trials:
            for item in await self._items(run, run.values | trial):
                yield trial | item

    async def _items(self, run: Run, values: Values) -> list[Values]:
        path, fields = run.task.offer, run.task.fields
        try:
            items = find(path, await self._variables.scope([path], run, values)) if path else None
        except QueryFailed:
            return []
        objects = (item for item in items if isinstance(item, dict)) if isinstance(items, list) else ()
        return [offered for item in objects if (offered := {name: item[name] for name in item if name in fields})]

    def _suits(self, run: Run, offered: Values, limits: list[Limit]) -> bool:
        today = self._variables.today()
        if any(problem_with(value, run.task.fields[name], today) for name, value in offered.items()):
            return False
        return allowed(offered, limits) and run.values | offered not in (*run.turned_down, run.agreed)

    @staticmethod
    def _make(run: Run, offered: Values, names: list[str]) -> None:
        run.values |= offered
        run.ask, run.offered, run.offers = "offer", names, run.offers + 1
