"""What the person who is offered a call is told about it."""

from typing import Any

from gateway.config.flow import Line
from gateway.config.schema import Bot
from gateway.dialog.flow.spoken import Spoken
from gateway.dialog.flow.template import render

LONGEST_VALUE = 200  # a model or a caller may have chosen it


def briefing(bot: Bot, handoff: dict[str, Any]) -> str:
    """A sentence that lacks one of its values is left out."""
    book = bot.phrasebook
    reasons = {
        "request": book.say.briefing_request,
        "key_0": book.say.briefing_request,
        "not_understood": book.say.briefing_not_understood,
        "backend_failure": book.say.briefing_backend_failure,
    }
    texts = bot.transfer.briefing or (book.say.briefing_caller, book.say.briefing_task, "{reason}")
    fields = {name: field for flow in bot.flows for task in flow.tasks.values() for name, field in task.fields.items()}
    spoken = Spoken(book, bot.now().date(), fields, bot.home_country)
    scope = {
        **handoff["fields"],
        **handoff["lookups"],
        "caller": handoff["caller"],
        "task": str(handoff["task"] or "")[:LONGEST_VALUE],
        "reason": reasons.get(str(handoff["reason"])),
    }
    sentences = (render(Line(text=text), scope, spoken) for text in texts)
    return " ".join(sentence.text for sentence in sentences if sentence)
