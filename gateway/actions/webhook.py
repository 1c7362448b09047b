"""Delivers results to the bots' webhooks, at least once, signed as the Standard Webhooks convention has it."""

import asyncio
import base64
import hmac
import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import structlog

from gateway.actions import clock
from gateway.actions.background import Background, wait_at_most
from gateway.actions.database import Delivery
from gateway.actions.http import NoAnswer, exchange
from gateway.actions.store import Store, StoreFailed
from gateway.actions.template import Message, fill_url
from gateway.config.actions import Webhook, signing_key

AT_ONCE = 16  # for each bot
LONGEST_PAUSE_S = 600
DISK_PAUSE_S = 5

log = structlog.get_logger()


def signed(delivery: Delivery, webhook: Webhook, now: float) -> Message:
    timestamp, body = str(int(now)), delivery.body.encode()
    digest = hmac.digest(signing_key(webhook.secret), f"{delivery.id}.{timestamp}.".encode() + body, "sha256")
    headers = {name: value.get_secret_value() for name, value in webhook.headers.items()} | {
        "Webhook-Id": delivery.id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{base64.b64encode(digest).decode()}",
    }
    return Message("POST", fill_url(webhook.url.get_secret_value(), {}), headers, body)


class WebhookSender:
    """A result goes first to the webhook that its call began with. A retry goes to the bot's latest."""

    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._background = background
        self._latest: dict[str, Webhook] = {}  # also of bots that have been removed
        self._first_tries: dict[str, Webhook] = {}  # by delivery, where that is not the latest
        self._news: dict[str, asyncio.Event] = {}
        self._at_work: set[str] = set()
        self._rested = asyncio.Event()

    async def start(self) -> None:
        await self._store.run(lambda database: database.resume_deliveries(list(self._latest), clock.now()))
        for bot in self._latest:
            self._wake(bot)

    def configure(self, webhooks: Mapping[str, Webhook]) -> None:
        self._latest.update(webhooks)

    async def queue(self, id: str, bot: str, body: str, webhook: Webhook) -> None:
        now = clock.now()
        delivery = Delivery(id, bot, body, now, now)
        if webhook is not self._latest[bot]:
            self._first_tries[id] = webhook
        written = self._store.queue(delivery)
        self._wake(bot)
        try:
            await written
        except StoreFailed:
            self._first_tries.pop(id, None)
            raise

    async def flush(self) -> None:
        """Returns once all that is due has been tried."""
        while self._at_work:
            self._rested.clear()
            await self._rested.wait()

    def _wake(self, bot: str) -> None:
        if self._background.stopping:
            return
        if bot not in self._news:
            self._news[bot] = asyncio.Event()
            self._background.start(self._serve(bot))
        self._at_work.add(bot)
        self._news[bot].set()

    async def _serve(self, bot: str) -> None:
        news = self._news[bot]
        while not self._background.stopping:
            news.clear()
            try:
                pause = await self._deliver_due(bot)
            except StoreFailed as error:
                log.error("webhook_stalled", bot=bot, cause=str(error))
                pause = DISK_PAUSE_S
            if pause > 0 and not news.is_set():
                self._at_work.discard(bot)
                self._rested.set()
                await wait_at_most(news, pause)

    async def _deliver_due(self, bot: str) -> float:
        """Returns the time until more is due."""
        waiting = await self._store.run(lambda database: database.next_deliveries(bot, AT_ONCE))
        now = clock.now()
        due = [delivery for delivery in waiting if (delivery.due_at or 0) <= now]
        if not due or self._background.stopping:
            return (waiting[0].due_at or 0) - now if waiting else math.inf
        with self._background.busy():
            for failure in await asyncio.gather(*map(self._deliver, due), return_exceptions=True):
                if failure:
                    raise failure
        return 0

    async def _deliver(self, delivery: Delivery) -> None:
        webhook = self._first_tries.pop(delivery.id, self._latest[delivery.bot])
        try:
            answer = await exchange(signed(delivery, webhook, time.time()), webhook.timeout_s)
            cause = None if 200 <= answer.status < 300 else f"HTTP {answer.status}"
        except NoAnswer as error:
            cause = str(error)
        if cause is None:
            return await self._store.run(lambda database: database.delivered(delivery.id))
        now, deadline = clock.now(), delivery.queued_at + webhook.give_up_s
        pause = min(webhook.retry_s * 2 ** min(delivery.tries, 30), LONGEST_PAUSE_S)
        due_at = min(now + pause, deadline) if now < deadline else None
        log.warning("webhook_failed" if due_at else "webhook_given_up", bot=delivery.bot, id=delivery.id, cause=cause)
        return await self._store.run(lambda database: database.not_delivered(delivery.id, cause, due_at))


@dataclass(frozen=True)
class Outbox:
    """A bot's, as it was configured when a call began."""

    sender: WebhookSender
    webhook: Webhook | None

    async def queue(self, id: str, bot: str, event: str, content: Mapping[str, Any]) -> None:
        """Returns once it is on disk. Raises `StoreFailed`."""
        if self.webhook:
            await self.sender.queue(id, bot, json.dumps({"event": event, **content}, default=str), self.webhook)
