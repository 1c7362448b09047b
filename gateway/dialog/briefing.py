"""What the person who is offered a call is told about it."""

from typing import Any

from gateway.config.flow import Line
from gateway.config.schema import Bot, Language
from gateway.dialog.flow.spoken import Spoken
from gateway.dialog.flow.template import render

USUAL: dict[Language, tuple[str, ...]] = {
    "en": ("A call from {caller}.", "It is about {task}.", "{reason}"),
    "de": ("Ein Anruf von {caller}.", "Das Thema ist {task}.", "{reason}"),
    "zh": ("来电号码是{caller}。", "来电事由是{task}。", "{reason}"),
}
_ASKED: dict[Language, str] = {
    "en": "The caller asked for a person.",
    "de": "Es wurde nach einem Mitarbeiter gefragt.",
    "zh": "来电者要求人工服务。",
}
REASONS: dict[str, dict[Language, str]] = {
    "request": _ASKED,
    "key_0": _ASKED,
    "not_understood": {
        "en": "The bot did not understand the caller.",
        "de": "Der Sprachassistent hat das Anliegen nicht verstanden.",
        "zh": "语音助手没有听懂来电者的话。",
    },
    "backend_failure": {
        "en": "The bot has failed.",
        "de": "Der Sprachassistent ist ausgefallen.",
        "zh": "语音助手出现故障。",
    },
}
LONGEST_VALUE = 200  # a model or a caller may have chosen it


def briefing(bot: Bot, handoff: dict[str, Any]) -> str:
    """A sentence that lacks one of its values is left out."""
    language = bot.language
    fields = {name: field for flow in bot.flows for task in flow.tasks.values() for name, field in task.fields.items()}
    spoken = Spoken(language, bot.now().date(), fields, bot.home_country)
    scope = {
        **handoff["fields"],
        **handoff["lookups"],
        "caller": handoff["caller"],
        "task": str(handoff["task"] or "")[:LONGEST_VALUE],
        "reason": REASONS.get(str(handoff["reason"]), {}).get(language),
    }
    sentences = (render(Line(text=text), scope, spoken) for text in bot.transfer.briefing or USUAL[language])
    return " ".join(sentence.text for sentence in sentences if sentence)
