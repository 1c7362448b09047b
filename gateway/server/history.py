"""The routes of the HTTP API that look back: search, statistics, and what needs a person."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from gateway.actions.review import Item, list_items, open_ledger
from gateway.errors import GatewayError
from gateway.records.indexer import Indexer
from gateway.records.query import BadQuery, Period, Query
from gateway.records.search import Search
from gateway.records.stats import statistics, to_csv
from gateway.server.http import failure
from gateway.server.long_answer import long_json

PAGE, LARGEST_PAGE = 50, 200


@dataclass(frozen=True)
class History:
    data_dir: Path
    indexer: Indexer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/calls", _guarded(self._search)),
            web.get("/stats", _guarded(self._stats)),
            web.get("/stats/{table:days|questions}.csv", _guarded(self._stats)),
            web.get("/actions", _guarded(self._actions)),
            web.post("/actions/{id}/done", _guarded(self._mark)),
        ]

    async def _search(self, request: web.Request) -> web.Response:
        given = dict(request.query)
        after, limit = given.pop("after", None), _limit(given.pop("limit", ""))
        query = Query.read(given | {"flag": [flag for flag in request.query.getall("flag", ()) if flag]})

        complete = await self.indexer.catch_up()
        page = await self.indexer.read(lambda index: Search(index, query, in_progress=False).page(after, limit))
        return await long_json(request, page | {"complete": complete})

    async def _stats(self, request: web.Request) -> web.Response:
        period = Period.read(request.query)
        complete = await self.indexer.catch_up()
        stats = await self.indexer.read(lambda index: statistics(index, period))
        if (table := request.match_info.get("table")) is None:
            return await long_json(request, stats | {"complete": complete})
        if not complete:  # a spreadsheet has no place to say so
            return failure(503, "the index does not have all calls yet")
        return web.Response(text=await asyncio.to_thread(to_csv, stats, table), content_type="text/csv")

    async def _actions(self, request: web.Request) -> web.Response:
        def read() -> list[Item]:
            with open_ledger(self.data_dir) as database:
                return [{key: value for key, value in item.items() if key != "body"} for item in list_items(database)]

        return await long_json(request, {"actions": await asyncio.to_thread(read)})

    async def _mark(self, request: web.Request) -> web.Response:
        def mark(id: str) -> bool:
            with open_ledger(self.data_dir) as database:
                if is_listed := any(item["id"] == id for item in list_items(database)):
                    database.mark_dealt_with(id)
                return is_listed

        if await asyncio.to_thread(mark, request.match_info["id"]):
            return web.Response(status=204)
        return failure(404, "nothing with this id needs a person; it may have settled, or been dealt with")


def _limit(text: str) -> int:
    if text and text not in map(str, range(1, LARGEST_PAGE + 1)):
        raise BadQuery("limit", f"it must be from 1 to {LARGEST_PAGE}")
    return int(text or PAGE)


def _guarded(handler: Callable[[web.Request], Awaitable[web.Response]]) -> Handler:
    async def guarded(request: web.Request) -> web.Response:
        try:
            response = await handler(request)
        except GatewayError as error:
            response = failure(400 if isinstance(error, BadQuery) else 503, str(error))
        response.headers["Cache-Control"] = "no-store"  # an erased call must not live on in a browser's cache
        return response

    return guarded
