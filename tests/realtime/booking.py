"""The example booking service as a bot's tools."""

import asyncio

from aiohttp import ClientSession, web

from gateway.example.service import BookingService

FRIDAY, SATURDAY = ({"day": day, "part": "morning"} for day in ("2031-03-07", "2031-03-08"))


class GatedService(BookingService):
    """Its `url` is that of a proxy, in which a write stays in flight while `gate` is clear."""

    async def __aenter__(self):
        await super().__aenter__()
        self.gate, self.reached = asyncio.Event(), asyncio.Event()
        self.gate.set()
        self.client = ClientSession(self.url)
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self.forward)
        self.proxy = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await self.proxy.setup()
        await web.TCPSite(self.proxy, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.proxy.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self.proxy.cleanup()
        await self.client.close()
        await super().__aexit__(*error)

    async def forward(self, request):
        body = await request.read() or None
        if request.method != "GET":
            self.reached.set()
            await self.gate.wait()
        async with self.client.request(request.method, request.rel_url, headers=request.headers, data=body) as answer:
            return web.Response(body=await answer.read(), status=answer.status, content_type=answer.content_type)


def booking_settings(url, **action):
    values = {"day": "{day}", "part": "{part}"}
    booking = {
        "parameters": {"day": {"type": "string", "format": "date"}, "part": {"enum": ["morning", "afternoon"]}},
        "create": {"url": f"{url}/bookings", "body": {"phone": "{caller}", **values}},
        "amend": {"url": f"{url}/bookings/{{record_id}}", "body": values},
        "cancel": f"{url}/bookings/{{record_id}}",
        "lookup": f"{url}/requests/{{request_id}}",
        "timeout_s": 60,
        "wait_s": 60,
    }
    slots = {"parameters": {"day": "The first day."}, "url": f"{url}/slots?from={{day}}"}
    return {"actions": {"booking": booking | action}, "queries": {"slots": slots}}


def booked(service):
    return [{"day": row["day"], "part": row["part"]} for row in service.bookings()]
