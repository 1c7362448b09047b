"""Takes calls from the page, and runs them as any other."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Any

import structlog
from pydantic import BaseModel, ConfigDict, Field

from gateway.backends.base import CallInfo
from gateway.call.call import Call
from gateway.call.pending import PendingCall
from gateway.records.store import RecordStore
from gateway.server.console.browser_call import BrowserCall
from gateway.server.refusal import Refused
from gateway.server.switchboard import Switchboard

if TYPE_CHECKING:
    from gateway.server.console.webrtc import Peer

CONNECT_S = 20

log = structlog.get_logger()


class Offer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    bot: str
    sdp: str
    caller: str = Field("console", min_length=1, max_length=100)
    sensitivity: float | None = Field(None, ge=0, le=1)
    record: bool = False


class BrowserCalls:
    def __init__(self, board: Switchboard, records: RecordStore) -> None:
        self._board, self._records = board, records
        self._calls: dict[str, BrowserCall] = {}

    def find(self, call_id: str) -> BrowserCall:
        if call_id not in self._calls:
            raise Refused(404, "no call from the console with this id is going on")
        return self._calls[call_id]

    async def until_begun(self, call_id: str) -> None:
        if call_id in self._calls:
            await self._calls[call_id].begun.wait()

    async def take(self, offer: Offer, reached_at: str) -> tuple[str, str]:
        """Returns the call's id and the SDP answer. Raises Refused."""
        board, settings = self._board, self._board.config.console
        if offer.bot not in board.config.bots:
            raise Refused(400, f"`bot` must be one of {', '.join(board.config.bots)}")
        # Most gateways never need aiortc, and importing it on the loop would stall the other calls.
        webrtc = await asyncio.to_thread(import_module, "gateway.server.console.webrtc")
        peer: Peer = webrtc.Peer(offer.sdp, settings.stun_server)
        ours = BrowserCall(peer.route, peer, offer.sensitivity)
        info = CallInfo(f"console-{secrets.token_hex(8)}", offer.bot, offer.caller, offer.bot)
        async with AsyncExitStack() as held:
            held.push_async_callback(peer.close)
            sdp = await peer.answer(str(settings.media_address or reached_at), ours.leg.ssrc)
            pending = board.admit(info)
            held.callback(board.release, pending)
            self._calls[info.id] = ours
            held.callback(self._calls.pop, info.id)
            ours.carry(peer)
            held.callback(ours.close)
            board.spawn(info.id, self._run_call(ours, pending, held.pop_all(), record=offer.record))
        return info.id, sdp

    async def _run_call(self, ours: BrowserCall, pending: PendingCall, held: AsyncExitStack, *, record: bool) -> None:
        reasons_to_stop = (ours.hung_up, self._board.closing)

        async def comes(news: asyncio.Future[Any], timeout_s: float) -> bool:
            await asyncio.wait([news, *reasons_to_stop], timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
            return news.done()

        async with held:
            if connected := await comes(ours.connected, CONNECT_S):
                await comes(pending.connecting, pending.bot.ring_s)
            if not connected or any(reason.done() for reason in reasons_to_stop):
                log.info("call_abandoned", call_id=pending.info.id, connected=connected)
                return
            call = Call(pending, ours.leg)
            if record:
                self._records.record(call)
            ours.begin(call)
            outcome = await self._board.run(call)
        transport = {"transport": ours.transport.name, "srtp": ours.transport.name == "webrtc"}
        await self._board.save_record(call, outcome, transport | ours.leg.statistics())
