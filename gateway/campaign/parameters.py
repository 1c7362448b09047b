"""Fits a list's columns to the parameters that the bot's flow names, before anyone hears a sentence with a gap."""

import re
from dataclasses import replace

from gateway.campaign.call_list import CallList, plain_title
from gateway.config.schema import Bot
from gateway.errors import GatewayError

_PARAMETER = re.compile(r"(?:\{ *|\"(?:not )?| and (?:not )?)parameters\.([\w-]+)")  # in a placeholder or a condition


def fitted(call_list: CallList, bot: Bot) -> CallList:
    """The column `First Name` serves `{parameters.first_name}`. Raises a GatewayError if none does."""
    for key, prompt in (("greeting", bot.greeting), ("voicemail.message", bot.voicemail.message)):
        if prompt and (found := _PARAMETER.search(prompt.text or "")):
            raise GatewayError(
                f"`{key}` is the same for every call, so `parameters.{found[1]}` would be read out as it is written; "
                "say it in a flow's `intro` or `ask`"
            )
    columns = {name for contact in call_list.contacts for name in contact.parameters}
    by_title, spelling = {plain_title(name): name for name in sorted(columns)}, {}
    for wanted in sorted({*_PARAMETER.findall(bot.backend.model_dump_json())} - columns - {*bot.sip_headers}):
        if (column := by_title.get(plain_title(wanted))) is None:
            raise GatewayError(f"the bot uses `parameters.{wanted}`, so the list needs a column `{wanted}`, even empty")
        spelling[column] = wanted
    contacts = [
        replace(contact, parameters={spelling.get(name, name): cell for name, cell in contact.parameters.items()})
        for contact in call_list.contacts
    ]
    return replace(call_list, contacts=contacts)
