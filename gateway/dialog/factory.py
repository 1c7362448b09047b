"""From a bot's settings to its dialog."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

import aiohttp

from gateway.config import Bot, FlowDialog, LlmDialog, ParrotDialog, PipelineBackend, Plugin
from gateway.dialog.base import Dialog
from gateway.dialog.parrot import Parrot
from gateway.errors import GatewayError
from gateway.plugins import load_plugin

if TYPE_CHECKING:
    from gateway.dialog.llm.read_back import ReadBack


def read_back_for(bot: Bot) -> "ReadBack | None":
    """Blocks, unless no action has `confirm`."""
    if not bot.reads_back:
        return None
    from gateway.dialog.llm.read_back import ReadBack

    return ReadBack(bot)


def dialog_factory(
    bot: Bot, backend: PipelineBackend | None = None, *, now: Callable[[], datetime] | None = None
) -> Callable[[aiohttp.ClientSession], Dialog]:
    """Does the slow loading and the checking, and blocks. What it returns makes one call's dialog.

    Without `backend`, it is the first of the bot's that has a dialog. `now` replaces the clock.
    """
    backend = backend or next((each for each in bot.backends.values() if isinstance(each, PipelineBackend)), None)
    if backend is None:
        raise GatewayError(f"a bot with a {bot.backend.type} backend has no dialog in the gateway")
    # The imports are slow, so only a bot that needs one pays for it.
    match settings := backend.dialog:
        case ParrotDialog():
            return lambda http: Parrot(bot.phrases)
        case FlowDialog():
            from gateway.dialog.flow import Flow
            from gateway.dialog.llm import Endpoint

            try:
                settings.check_transfers(bot.transfer)
            except ValueError as error:
                raise GatewayError(str(error)) from None
            Flow.warm(settings, bot)
            model = settings.understand
            return lambda http: Flow(settings, bot, now, Endpoint(model, http) if model else None)
        case LlmDialog():
            from gateway.dialog.llm import Endpoint, Llm, Tools

            tools, read_back = Tools(bot), read_back_for(bot)
            return lambda http: Llm(settings, bot, tools, Endpoint(settings, http), now, read_back)
        case Plugin():
            make = load_plugin(settings, Dialog.run)
            make()  # a constructor that rejects its options does so now
            return lambda http: make()
