"""A small booking service, HTTP over SQLite, that can be as slow and unreliable as a real one."""

import asyncio
import sqlite3
import threading
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from datetime import date, timedelta
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from gateway.errors import GatewayError
from gateway.link.site import serving
from gateway.net import Address

DEFAULT_LISTEN = Address("127.0.0.1", 8090)
PARTS = ("morning", "afternoon")
SLOTS_OFFERED = 4

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS bookings (id INTEGER PRIMARY KEY, phone, day, part, live DEFAULT 1);
CREATE TABLE IF NOT EXISTS requests (id PRIMARY KEY, booking);
CREATE TABLE IF NOT EXISTS customers (phone PRIMARY KEY, name);
CREATE TABLE IF NOT EXISTS full_slots (day, part, PRIMARY KEY (day, part));
"""

Row = dict[str, Any]
Answer = tuple[int, Row]
_NOT_FOUND: Answer = (404, {"error": "not found"})


class Fault(StrEnum):
    """What goes wrong with a write. Reads always work."""

    LATE = "late"  # commits only after `late_s`, when the client has given up
    LOST_REPLY = "lost_reply"  # commits, then drops the connection
    HTML = "html"  # commits, and answers 200 with a web page
    LOGIN_PAGE = "login_page"  # answers the same, but commits nothing
    ERROR = "error"  # 500
    ERROR_AFTER_COMMIT = "error_after_commit"
    BROKEN_AMEND = "broken_amend"  # 500 for PATCH only
    BROKEN_CANCEL = "broken_cancel"  # 500 for DELETE only


class Write(NamedTuple):
    method: str
    path: str
    key: str | None


class _Booking(BaseModel):
    phone: str = Field(min_length=1)
    day: date
    part: Literal["morning", "afternoon"]


class BookingService:
    def __init__(self, db_path: Path | str, listen: Address = DEFAULT_LISTEN) -> None:
        self.delay_s = 0.0  # before a write commits
        self.read_delay_s = 0.0
        self.late_s = 8.0
        self.ignore_key = False  # a repeated request is carried out again
        self.capacity: int | None = None  # bookings a slot
        self.fault: Fault | None = None  # of every write
        self.next_faults: list[Fault | None] = []  # of the coming writes, one each; they go before `fault`
        self.writes: deque[Write] = deque(maxlen=1000)  # the latest, noted as they arrive
        self.busy = 0  # writes that have arrived and are not over
        self.url = ""
        self._db_path = db_path
        self._listen = listen
        self._lock = threading.RLock()

    async def __aenter__(self) -> Self:
        app = web.Application()
        app.add_routes(
            [
                web.post("/bookings", self._write),
                web.patch("/bookings/{id}", self._write),
                web.delete("/bookings/{id}", self._write),
                web.get("/bookings", self._reader(lambda _: (200, self.bookings()))),
                web.get("/requests/{id}", self._reader(lambda request: self._by_key(request.match_info["id"]))),
                web.get("/customers/{phone}", self._reader(lambda request: self._name(request.match_info["phone"]))),
                web.get("/slots", self._reader(lambda request: self._free(request.query.get("from")))),
            ]
        )
        async with AsyncExitStack() as stack:
            await asyncio.to_thread(self._open)
            stack.push_async_callback(asyncio.to_thread, self._close)
            address = await stack.enter_async_context(serving(app, self._listen, "the booking service"))
            self.url = f"http://{address}"
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def bookings(self) -> list[Row]:
        """The live records."""
        return self._sql("SELECT id, phone, day, part FROM bookings WHERE live ORDER BY id")

    def add_customer(self, phone: str, name: str) -> None:
        self._sql("REPLACE INTO customers VALUES (?, ?)", phone, name)

    def fill(self, day: date | str, part: str) -> None:
        """Makes a slot full."""
        self._sql("REPLACE INTO full_slots VALUES (?, ?)", str(day), part)

    def _reader(self, read: Callable[[web.Request], tuple[int, Any]]) -> Callable[[web.Request], Any]:
        async def handle(request: web.Request) -> web.Response:
            await asyncio.sleep(self.read_delay_s)
            status, body = await asyncio.to_thread(read, request)
            return web.json_response(body, status=status)

        return handle

    async def _write(self, request: web.Request) -> web.Response:
        method, key = request.method, request.headers.get("Idempotency-Key")
        try:
            fields = await request.json() if request.body_exists else {}
        except (ValueError, ConnectionError):
            fields = None
        if not isinstance(fields, dict):
            return web.json_response({"error": "the body must be a JSON object"}, status=400)
        self.writes.append(Write(method, request.path, key))
        fault = self.next_faults.pop(0) if self.next_faults else self.fault
        if (fault, method) in ((Fault.BROKEN_AMEND, "PATCH"), (Fault.BROKEN_CANCEL, "DELETE")):
            fault = Fault.ERROR
        self.busy += 1
        try:
            await asyncio.sleep(self.late_s if fault == Fault.LATE else self.delay_s)
            if fault not in (Fault.ERROR, Fault.LOGIN_PAGE):
                status, body = await asyncio.to_thread(self._commit, method, request.match_info.get("id"), fields, key)
        finally:
            self.busy -= 1
        if fault in (Fault.HTML, Fault.LOGIN_PAGE):
            return web.Response(text="<!doctype html><title>Welcome</title>", content_type="text/html")
        if fault in (Fault.ERROR, Fault.ERROR_AFTER_COMMIT):
            return web.json_response({"error": "internal error"}, status=500)
        if fault == Fault.LOST_REPLY and request.transport:
            request.transport.abort()
        return web.json_response(body, status=status)

    def _commit(self, method: str, number: str | None, fields: Row, key: str | None) -> Answer:
        success = 201 if method == "POST" else 200
        with self._lock, self._db:
            self._sql("BEGIN IMMEDIATE")
            if key and not self.ignore_key and (earlier := self._by_key(key)) != _NOT_FOUND:
                return success, earlier[1]
            found = self._sql("SELECT id, phone, day, part FROM bookings WHERE id = ? AND live", number)
            if method != "POST" and not found:
                return _NOT_FOUND
            old = found[0] if found else {}
            if method == "DELETE":
                record = old
                self._sql("UPDATE bookings SET live = 0 WHERE id = ?", number)
            else:
                try:
                    new = _Booking.model_validate(old | fields).model_dump(mode="json")
                except ValidationError as error:
                    return 422, {"error": "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())}
                slot = new["day"], new["part"]
                if slot != (old.get("day"), old.get("part")) and self._is_full(*slot):
                    return 409, {"error": "that slot is full"}
                [record] = self._sql(
                    "REPLACE INTO bookings (id, phone, day, part) VALUES (?, ?, ?, ?) RETURNING id, phone, day, part",
                    *(old.get("id"), new["phone"], *slot),
                )
            if key:
                self._sql("REPLACE INTO requests VALUES (?, ?)", key, record["id"])
            return success, record

    def _by_key(self, key: str) -> Answer:
        query = "SELECT b.id, phone, day, part FROM requests r JOIN bookings b ON b.id = r.booking WHERE r.id = ?"
        return (200, found[0]) if (found := self._sql(query, key)) else _NOT_FOUND

    def _name(self, phone: str) -> Answer:
        found = self._sql("SELECT name FROM customers WHERE phone = ?", phone)
        return (200, found[0]) if found else _NOT_FOUND

    def _free(self, start: str | None) -> Answer:
        with suppress(ValueError, OverflowError):
            first = date.fromisoformat(start) if start else date.today()
            slots = ({"day": str(first + timedelta(days)), "part": part} for days in range(366) for part in PARTS)
            return 200, {"free": list(islice((slot for slot in slots if not self._is_full(**slot)), SLOTS_OFFERED))}
        return 422, {"error": "from: must be a day, such as 2027-01-08"}

    def _is_full(self, day: str, part: str) -> bool:
        taken = self._sql("SELECT id FROM bookings WHERE day = ? AND part = ? AND live", day, part)
        filled = self._sql("SELECT day FROM full_slots WHERE day = ? AND part = ?", day, part)
        return bool(filled) or (self.capacity is not None and len(taken) >= self.capacity)

    def _sql(self, statement: str, *arguments: object) -> list[Row]:
        with self._lock:
            return [dict(row) for row in self._db.execute(statement, arguments)]

    def _open(self) -> None:
        try:
            Path(self._db_path).parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._db_path, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            self._db.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise GatewayError(f"the booking service cannot open {self._db_path}: {error}") from error

    def _close(self) -> None:
        with self._lock:
            self._db.close()
