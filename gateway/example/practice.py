"""The system of the dental practice that config/reception.yaml answers for. It keeps everything in memory."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from datetime import date, time, timedelta
from itertools import count
from typing import Any, Self

from aiohttp import web
from pydantic import BaseModel, ValidationError

from gateway.link.site import serving
from gateway.net import Address

DEFAULT_LISTEN = Address("127.0.0.1", 8091)
OFFERED_TIMES = ("09:00", "11:30", "15:00")
LUNCH = ("12:00", "12:59")

Row = dict[str, Any]
PATIENTS: list[Row] = [  # made up
    {"id": "p1", "name": "Mrs Taylor", "surname": "Taylor", "dob": "1984-05-21", "phone": "+447700900001"},
    {"id": "p2", "name": "Mr Wilson", "surname": "Wilson", "dob": "1970-09-03", "phone": "+447700900002"},
    {"id": "p3", "name": "Frau Weber", "surname": "Weber", "dob": "1991-02-17", "phone": "+493023125001"},
]


class _Slot(BaseModel):
    day: date
    time: time


class PracticeService:
    def __init__(self, today: date, listen: Address = DEFAULT_LISTEN) -> None:
        self.url = ""
        self._today, self._listen = today, listen
        self.reset()

    def reset(self) -> None:
        """Each patient has one appointment, on the first Tuesday that is more than a week away."""
        tuesday = self._today + timedelta(8 + (0 - self._today.weekday()) % 7)
        times = ("10:00", "14:30", "16:00")
        self.appointments: dict[str, Row] = {
            f"a{number}": {"id": f"a{number}", "patient": patient["id"], "day": tuesday.isoformat(), "time": at}
            for number, (patient, at) in enumerate(zip(PATIENTS, times, strict=True), 1)
        }
        self.callbacks: dict[str, Row] = {}
        self._ids = count(1)

    async def __aenter__(self) -> Self:
        app = web.Application(middlewares=[_refuse_bad_input])
        app.add_routes(
            [
                web.get("/patients", self._patient),
                web.get("/slots", self._slots),
                web.get("/{kind:appointments|callbacks}", self._list),
                web.post("/{kind:appointments|callbacks}", self._write),
                web.patch("/{kind:appointments|callbacks}/{id}", self._write),
                web.delete("/{kind:appointments|callbacks}/{id}", self._delete),
            ]
        )
        self._stack = AsyncExitStack()
        address = await self._stack.enter_async_context(serving(app, self._listen, "the practice's service"))
        self.url = f"http://{address}"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def _patient(self, request: web.Request) -> web.Response:
        """By `phone`, or by `surname` and `dob`."""
        keys = ["phone"] if "phone" in request.query else ["surname", "dob"]
        for patient in PATIENTS:
            if all(request.query.get(key, "").casefold() == patient[key].casefold() for key in keys):
                own = [each for each in self.appointments.values() if each.get("patient") == patient["id"]]
                return web.json_response(patient | {"appointments": sorted(own, key=_when)})
        raise web.HTTPNotFound

    async def _slots(self, request: web.Request) -> web.Response:
        day = date.fromisoformat(request.query.get("day", ""))
        slots = [{"day": day.isoformat(), "time": at} for at in OFFERED_TIMES if day > self._today]
        return web.json_response({"free": [slot for slot in slots if self._is_free(slot)]})

    async def _list(self, request: web.Request) -> web.Response:
        return web.json_response(list(self._table(request).values()))

    async def _write(self, request: web.Request) -> web.Response:
        body, table = dict(await request.json()), self._table(request)
        old = self._row(request) if "id" in request.match_info else {"id": f"r{next(self._ids)}"}
        row = old | body | {"id": old["id"]}
        if table is self.appointments:
            _Slot.model_validate(row)
            if not self._is_free(row):
                raise web.HTTPConflict
        table[row["id"]] = row
        return web.json_response(row)

    async def _delete(self, request: web.Request) -> web.Response:
        return web.json_response(self._table(request).pop(self._row(request)["id"]))

    def _table(self, request: web.Request) -> dict[str, Row]:
        return self.appointments if request.match_info["kind"] == "appointments" else self.callbacks

    def _row(self, request: web.Request) -> Row:
        if not (row := self._table(request).get(request.match_info["id"])):
            raise web.HTTPNotFound
        return row

    def _is_free(self, slot: Row) -> bool:
        others = (_when(each) for each in self.appointments.values() if each["id"] != slot.get("id"))
        return _when(slot) not in others and not LUNCH[0] <= str(slot["time"]) <= LUNCH[1]


def _when(row: Row) -> tuple[str, str]:
    return str(row["day"]), str(row["time"])


@web.middleware
async def _refuse_bad_input(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    try:
        return await handler(request)
    except (ValueError, TypeError, ValidationError):
        return web.json_response({"error": "expected a day such as 2027-01-08, and in a write a time too"}, status=400)
