"""Gives new calls the bots of a changed file: all of them, or none."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import structlog
from pydantic import BaseModel

from gateway.config.schema import Config
from gateway.errors import GatewayError
from gateway.link import WebClient
from gateway.server import descriptors
from gateway.server.bots import ReadyBot
from gateway.server.refusal import Refused
from gateway.server.reread import reread
from gateway.server.switchboard import Switchboard
from gateway.speech import LocalSpeech
from gateway.threads import in_daemon_thread

RELOADED_KEYS = ("bots", "default_bot", "max_calls", "max_call_s", "drain_s", "outbound")
LOAD_S = 900  # a model may have to be downloaded

log = structlog.get_logger()


class Reloaded(NamedTuple):
    bots: list[str]
    needs_restart: list[str]  # keys that have changed in the file, but not in the gateway


class Reloader:
    def __init__(self, path: Path | None, board: Switchboard, speech: LocalSpeech, web: WebClient) -> None:
        self._path, self._board, self._speech, self._web = path, board, speech, web
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[Reloaded | Refused] | None = None
        self._tasks: set[asyncio.Task[Reloaded | Refused]] = set()

    def ask(self) -> asyncio.Task[Reloaded | Refused]:
        """Whoever asks during a reload shares the next one, which reads the file anew."""
        if self._next is None:
            self._next = asyncio.create_task(self._in_turn())
            self._tasks.add(self._next)
            self._next.add_done_callback(self._tasks.remove)
        return self._next

    async def reload(self) -> Reloaded:
        """Raises Refused."""
        await asyncio.wait([task := self.ask()])
        outcome = Refused(503, "the gateway is stopping") if task.cancelled() else task.result()
        if isinstance(outcome, Refused):
            raise outcome
        return outcome

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _in_turn(self) -> Reloaded | Refused:
        async with self._turn:
            self._next = None
            try:
                reloaded = await self._reload()
            except GatewayError as error:
                log.error("reload_refused", cause=str(error))
                self._board.metrics.reloaded(succeeded=False)
                return error if isinstance(error, Refused) else Refused(422, str(error))
            (log.warning if reloaded.needs_restart else log.info)("reloaded", **reloaded._asdict())
            self._board.metrics.reloaded(succeeded=True)
            return reloaded

    async def _reload(self) -> Reloaded:
        if (state := self._board.admission.state) != "ready":
            raise Refused(503, f"the gateway is {state}")
        if self._path is None:
            raise Refused(409, "the gateway was not started with --config")
        read = await reread(self._path)
        config = self._board.config.model_copy(update={key: getattr(read, key) for key in RELOADED_KEYS})
        if (room := config.media.capacity) is not None and room < config.max_calls:
            raise GatewayError(f"max_calls: the ports in use have room for {room} calls; a wider range needs a restart")
        if config.max_calls != self._board.config.max_calls:
            descriptors.raise_limit(config)
        try:
            async with asyncio.timeout(LOAD_S):
                bots = await self._load(config)
        except TimeoutError:
            raise GatewayError(f"the bots were not ready within {LOAD_S} s") from None
        self._board.replace(config, bots)
        return Reloaded(list(bots), list(_differences(config, read)))

    async def _load(self, config: Config) -> dict[str, ReadyBot]:
        bots = {}
        self._speech.forget_new_models()  # those of a file that was refused
        for name, settings in config.bots.items():
            with _naming_bot(name):
                bots[name] = await in_daemon_thread(partial(ReadyBot, settings, self._speech, self._web))
        await self._speech.start()
        for name, bot in bots.items():
            with _naming_bot(name):
                await bot.warm()
        return bots


@contextmanager
def _naming_bot(bot: str) -> Iterator[None]:
    try:
        yield
    except GatewayError as error:
        raise GatewayError(f"bots.{bot}: {error}") from error
    except Exception as error:  # a user's own engine may raise anything
        raise GatewayError(f"bots.{bot}: {type(error).__name__}: {error}") from error


def _differences(old: BaseModel, new: BaseModel) -> Iterator[str]:
    for name, field in type(old).model_fields.items():
        before, after, key = getattr(old, name), getattr(new, name), field.alias or name
        if isinstance(before, BaseModel) and type(before) is type(after):
            yield from (f"{key}.{inner}" for inner in _differences(before, after))
        elif before is not after and before != after:
            yield key
