"""The routes of the HTTP API."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from gateway.records.journal import encode
from gateway.records.store import RecordStore
from gateway.server.handoffs import Handoffs
from gateway.server.http import failure
from gateway.server.outbound import OutboundRequest
from gateway.server.refusal import Refused
from gateway.server.reload import Reloader
from gateway.server.switchboard import Switchboard
from gateway.sip import CallFailed

PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"
CALLEES_CHOICE = ("busy", "no_answer", "rejected")  # no HTTP error, or a client's retries would ring them again


@dataclass(frozen=True)
class Api:
    board: Switchboard
    reloader: Reloader
    records: RecordStore
    handoffs: Handoffs
    place_call: Callable[[OutboundRequest], Awaitable[str]]

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/readyz", self._readyz),
            web.get("/healthz", self._healthz),
            web.get("/metrics", self._metrics),
            web.post("/reload", self._reload),
            web.post("/calls", self._place),
            web.get("/calls/{id:[^/]+}", self._record),  # a Call-ID may hold braces, which the default leaves out
            web.get("/handoffs/{id:[^/]+}", self._handoff),
            web.get("/handoffs/{id:[^/]+}/fields/{name}", self._field),
        ]

    async def _readyz(self, _: web.Request) -> web.Response:
        return _probe(self.board.admission.unready, "ready")

    async def _healthz(self, _: web.Request) -> web.Response:
        return _probe(self.board.admission.fault, "healthy")

    async def _metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=await self.board.metrics.render(), headers={"Content-Type": PROMETHEUS_TEXT})

    async def _reload(self, _: web.Request) -> web.Response:
        try:
            return web.json_response((await self.reloader.reload())._asdict())
        except Refused as error:
            return failure(error.status, str(error), error.headers)

    async def _place(self, request: web.Request) -> web.Response:
        try:
            call_id = await self.place_call(OutboundRequest.model_validate_json(await request.read()))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, found['loc'])) or 'the body'}: {found['msg']}" for found in error.errors())
            return failure(400, "; ".join(problems))
        except Refused as error:
            return failure(error.status, str(error), error.headers)
        except CallFailed as error:
            outcome = {"status": error.reason, "sip_status": error.status, "cause": str(error)}
            return web.json_response(outcome, status=200 if error.reason in CALLEES_CHOICE else 502)
        return web.json_response({"status": "answered", "call_id": call_id}, status=201)

    async def _record(self, request: web.Request) -> web.Response:
        if found := self.records.recent(request.match_info["id"]):
            return web.json_response(body=encode(found))
        return failure(404, "no call with this id has ended recently")

    async def _handoff(self, request: web.Request) -> web.Response:
        found = self._find_handoff(request)
        return web.json_response(found) if found else failure(404, "no handoff with this id is kept")

    async def _field(self, request: web.Request) -> web.Response:
        """A dialplan takes any body for the value, so that is one line, and empty if there is none."""
        handoff = self._find_handoff(request) or {}
        if (value := handoff.get("fields", {}).get(request.match_info["name"])) is None:
            return web.Response(status=404, text="")
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return web.Response(text="".join(character if character.isprintable() else " " for character in text))

    def _find_handoff(self, request: web.Request) -> dict[str, Any] | None:
        found = self.handoffs.find(request.match_info["id"])
        return None if found is None or self.records.is_erased(found.get("call_id", "")) else found


def _probe(trouble: str | None, otherwise: str) -> web.Response:
    return web.Response(text=f"{trouble or otherwise}\n", status=503 if trouble else 200)
