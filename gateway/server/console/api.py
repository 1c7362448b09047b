"""The JSON API behind the page. docs/console.md describes it."""

import asyncio
import shlex
from pathlib import Path
from typing import Annotated, Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gateway.actions.review import open_ledger
from gateway.call.call import Call
from gateway.config.loader import BUILT_IN
from gateway.records.store import RecordStore
from gateway.server.console import live
from gateway.server.console.bench_case import bench_case
from gateway.server.console.browser_calls import BrowserCalls, Offer
from gateway.server.console.recording import Recording
from gateway.server.console.setting_edit import sensitivity_edit
from gateway.server.console.site import local_host
from gateway.server.console.text_case import text_case
from gateway.server.console.timeline_view import timeline_view
from gateway.server.console.views import describe_bot, describe_call, describe_record
from gateway.server.console.websocket_fallback import LARGEST_MESSAGE, PROTOCOL, WebSocketFallback
from gateway.server.http import SHARE, read_body, subprotocols
from gateway.server.long_answer import long_json
from gateway.server.refusal import Refused
from gateway.server.switchboard import Switchboard
from gateway.terminal import printable
from gateway.throttle import Pacer

RECENT_CALLS = 30
MOST_VIEWERS = 20
CALL = "/console/api/calls/{id:[^/]+}"

Body = TypeVar("Body", bound=BaseModel)


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sensitivity: Annotated[float, Field(ge=0, le=1)]


class ConsoleApi:
    def __init__(self, board: Switchboard, records: RecordStore, path: Path | None) -> None:
        self._board, self._records = board, records
        self._path = path.absolute() if path else BUILT_IN
        self._path_for_shell = printable(shlex.quote(str(self._path)))
        self._browser_calls = BrowserCalls(board, records)
        self._viewers = 0

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/console/api/status", self._status),
            web.get("/console/api/bots", self._bots),
            web.get("/console/api/bots/{name:[^/]+}/sensitivity", self._edit),
            web.get("/console/api/calls", self._calls),
            web.post("/console/api/calls", self._place),
            web.get(CALL, self._call),
            web.patch(CALL, self._tune),
            web.post(f"{CALL}/hangup", self._hang_up),
            web.get(f"{CALL}/socket", self._socket, allow_head=False),
            web.get(f"{CALL}/live", self._live, allow_head=False),
            web.get(f"{CALL}/audio", self._audio),
            web.get(f"{CALL}/pauses/{{number:[0-9]{{1,6}}}}/case", self._bench_case),
            web.get(f"{CALL}/lines/{{number:[0-9]{{1,6}}}}/case", self._text_case),
        ]

    async def _status(self, request: web.Request) -> web.Response:
        """The page asks every few seconds, and fetches whatever else has changed."""

        def count_flagged() -> int:
            with open_ledger(self._board.config.data_dir) as database:
                return database.count_flagged()

        status = {"needs_person": await asyncio.to_thread(count_flagged), "records": self._records.changed_at}
        return await long_json(request, status | {"settings": self._board.configured_at, "live": self._live_calls()})

    async def _bots(self, _: web.Request) -> web.Response:
        config = self._board.config
        bots = [describe_bot(name, bot) for name, bot in config.bots.items()]
        stun = config.console.stun_server
        ice_servers = [{"urls": f"stun:{stun}"}] if stun else []
        return web.json_response({"bots": bots, "config": str(self._path), "ice_servers": ice_servers})

    async def _edit(self, request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in self._board.config.bots:
            raise Refused(404, "there is no such bot")
        edit = await asyncio.to_thread(sensitivity_edit, self._path, name, is_built_in=self._path == BUILT_IN)
        return web.json_response(edit._asdict() | {"file": str(self._path)})

    async def _calls(self, request: web.Request) -> web.Response:
        recent = await self._records.latest(RECENT_CALLS)
        await request.app[SHARE].wait()
        return web.json_response({"live": self._live_calls(), "recent": [*map(describe_record, recent)]})

    async def _place(self, request: web.Request) -> web.Response:
        call_id, sdp = await self._browser_calls.take(await _read(request, Offer), local_host(request))
        return web.json_response({"call_id": call_id, "sdp": sdp}, status=201)

    async def _call(self, request: web.Request) -> web.Response:
        if call := self._live_call(request):
            return await long_json(request, live.snapshot(call))
        record = await self._record(request)
        view = {"call": describe_record(record), **_view(record), "events": record.get("timeline", [])}
        try:
            levels = await asyncio.to_thread((await self._recording(record)).levels)
        except Refused:
            levels = None
        await request.app[SHARE].wait()
        return await long_json(request, view | {"events_left_out": record.get("events_left_out", 0), "levels": levels})

    async def _tune(self, request: web.Request) -> web.Response:
        tuning = await _read(request, Tuning)
        self._browser_calls.find(request.match_info["id"]).set_sensitivity(tuning.sensitivity)
        return web.json_response(tuning.model_dump())

    async def _hang_up(self, request: web.Request) -> web.Response:
        self._browser_calls.find(request.match_info["id"]).hang_up()
        return web.Response(status=204)

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        ours = self._browser_calls.find(request.match_info["id"])
        socket = web.WebSocketResponse(
            protocols=[PROTOCOL], max_msg_size=LARGEST_MESSAGE, compress=False, autoping=False, timeout=1
        )
        # In this order: aiohttp logs the subprotocols that it does not know, and one may hold the token.
        if PROTOCOL not in subprotocols(request) or not socket.can_prepare(request):
            raise Refused(400, f"this is a WebSocket with the subprotocol {PROTOCOL}")
        if not ours.is_connecting:
            raise Refused(409, "the call is connected already")
        await socket.prepare(request)
        if ours.is_connecting:
            await asyncio.wait([ours.carry(WebSocketFallback(socket, ours.route, Pacer(request.app[SHARE])))])
        await socket.close()
        return socket

    async def _live(self, request: web.Request) -> web.StreamResponse:
        async def until_begun() -> Call | None:
            await self._browser_calls.until_begun(request.match_info["id"])
            return self._live_call(request)

        if self._viewers >= MOST_VIEWERS:
            raise Refused(503, f"{MOST_VIEWERS} viewers are watching calls already")
        self._viewers += 1
        try:
            return await live.stream(request, until_begun, lambda call: call in self._board.calls)
        finally:
            self._viewers -= 1

    async def _audio(self, request: web.Request) -> web.StreamResponse:
        recording = await self._recording(await self._record(request))
        return web.FileResponse(recording.path, headers={"Content-Type": "audio/wav"})

    async def _bench_case(self, request: web.Request) -> web.Response:
        record = await self._record(request)
        view, number = _view(record), int(request.match_info["number"])
        if not 1 <= number <= len(view["pauses"]):
            raise Refused(404, f"the call has no pause {number}")
        if (wish := request.query.get("should_stop")) not in (None, "true", "false"):
            raise Refused(400, "should_stop must be true or false")
        pause, bot = view["pauses"][number - 1], self._board.config.bots.get(record["bot"])
        should_stop = pause["verdict"] == "interrupted" if wish is None else wish == "true"
        recording = await self._recording(record)
        parts = (record, view, pause, recording, bot, should_stop, self._path_for_shell)
        name, archive = await asyncio.to_thread(bench_case, *parts)
        headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
        return web.Response(body=archive, content_type="application/zip", headers=headers)

    async def _text_case(self, request: web.Request) -> web.Response:
        record, number = await self._record(request), int(request.match_info["number"])
        bot = self._board.config.bots.get(record["bot"])
        name, text = await asyncio.to_thread(
            text_case, record, _view(record)["lines"], number, bot, self._path_for_shell
        )
        headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
        return web.Response(body=text.encode(errors="replace"), content_type="application/yaml", headers=headers)

    def _live_calls(self) -> list[dict[str, Any]]:
        return [describe_call(call) for call in sorted(self._board.calls, key=lambda call: -call.started_at)]

    def _live_call(self, request: web.Request) -> Call | None:
        return next((call for call in self._board.calls if call.info.id == request.match_info["id"]), None)

    async def _record(self, request: web.Request) -> dict[str, Any]:
        if (record := await self._records.look_up(request.match_info["id"])) is None:
            raise Refused(404, "there is no record of this call")
        await request.app[SHARE].wait()  # for the work on it
        return record

    async def _recording(self, record: dict[str, Any]) -> Recording:
        if (path := await asyncio.to_thread(self._records.recording, record)) is None:
            raise Refused(404, "there is no recording of this call")
        return Recording(path)


def _view(record: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    return timeline_view(record.get("timeline", []), record.get("actions", []))


async def _read(request: web.Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await read_body(request))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, found['loc'])) or 'the body'}: {found['msg']}" for found in error.errors())
        raise Refused(400, "; ".join(problems)) from None
