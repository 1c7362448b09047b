"""The routes of the HTTP API."""

import json
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import ValidationError

from gateway.errors import GatewayError
from gateway.records.store import RecordStore
from gateway.server.attempts import OutboundAttempts
from gateway.server.handoffs import Handoffs
from gateway.server.http import SHARE, failure, read_body
from gateway.server.long_answer import long_json
from gateway.server.outbound import OutboundRequest
from gateway.server.refusal import Refused
from gateway.server.reload import Reloader
from gateway.server.switchboard import Switchboard

PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"
# What the person chose is no HTTP error, or a client's retries would ring them again. The rest is the trunk's fault.
HTTP_STATUS = {"answered": 201, "busy": 200, "no_answer": 200, "rejected": 200, "unfinished": 200}
LONGEST_KEY = 255


@dataclass(frozen=True)
class Api:
    board: Switchboard
    reloader: Reloader
    records: RecordStore
    handoffs: Handoffs
    attempts: OutboundAttempts

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/readyz", self._readyz),
            web.get("/healthz", self._healthz),
            web.get("/metrics", self._metrics),
            web.post("/reload", self._reload),
            web.post("/calls", self._place),
            web.get("/calls/{id:[^/]+}", self._record),  # a Call-ID may hold braces, which the default leaves out
            web.get("/attempts/{key:[^/]+}", self._attempt),
            web.get("/handoffs/{id:[^/]+}", self._handoff),
            web.get("/handoffs/{id:[^/]+}/fields/{name}", self._field),
        ]

    async def _readyz(self, _: web.Request) -> web.Response:
        return _probe(self.board.admission.unready, "ready")

    async def _healthz(self, _: web.Request) -> web.Response:
        return _probe(self.board.admission.fault, "healthy")

    async def _metrics(self, request: web.Request) -> web.Response:
        body = await self.board.metrics.render(request.app[SHARE])
        return web.Response(body=body, headers={"Content-Type": PROMETHEUS_TEXT})

    async def _reload(self, _: web.Request) -> web.Response:
        try:
            return web.json_response((await self.reloader.reload())._asdict())
        except Refused as error:
            return failure(error.status, str(error), error.headers)

    async def _place(self, request: web.Request) -> web.Response:
        if (key := request.headers.get("Idempotency-Key")) is not None:
            key = key.strip('"')  # the IETF's draft quotes it, and most clients do not
            if not 0 < len(key) <= LONGEST_KEY:
                return failure(400, f"Idempotency-Key must have 1 to {LONGEST_KEY} characters")
        try:
            answer = await self.attempts.place(OutboundRequest.model_validate_json(await read_body(request)), key)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, found['loc'])) or 'the body'}: {found['msg']}" for found in error.errors())
            return failure(400, "; ".join(problems))
        except Refused as error:
            return failure(error.status, str(error), error.headers)
        return web.json_response(answer, status=HTTP_STATUS.get(answer["status"], 502))

    async def _attempt(self, request: web.Request) -> web.Response:
        try:
            found = await self.attempts.look_up(request.match_info["key"])
        except Refused as error:
            return failure(error.status, str(error), error.headers)
        return await long_json(request, found) if found else failure(404, "no call was placed with this key")

    async def _record(self, request: web.Request) -> web.Response:
        try:
            found = await self.records.look_up(request.match_info["id"])
        except GatewayError as error:
            return failure(503, str(error))
        return await long_json(request, found) if found else failure(404, "no call with this id has a record")

    async def _handoff(self, request: web.Request) -> web.Response:
        found = self._find_handoff(request)
        return await long_json(request, found) if found else failure(404, "no handoff with this id is kept")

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
