"""Turns a call, up to one of the caller's lines, into a script for `gateway chat`."""

import re
import shlex
from datetime import UTC, datetime
from itertools import takewhile

from gateway.config.schema import Bot
from gateway.records.questions import apology_in
from gateway.server.console.case_file import as_yaml, case_name, literal
from gateway.server.console.timeline_view import Entry
from gateway.server.refusal import Refused
from gateway.terminal import printable

HEADING = """\
# Saved from the console. Run it with: gateway chat {bot} --config {config} --script {name}.yaml
# Its actions and queries are real, so point the bot at a test service. Interruptions are not replayed.
# It fails while the bot answers the last turn as it did in the call. Add `says:` there for the right answer.
"""

_CHAT_COMMAND = re.compile(r"^[\s/]+|/(?=(cut|busy)\b)")


def text_case(record: Entry, lines: list[Entry], number: int, bot: Bot | None, config: str) -> tuple[str, str]:
    """A name, and the YAML. `config` is for its heading."""
    if not 1 <= number <= len(lines) or not _is_turn(lines[number - 1]):
        raise Refused(404, f"line {number} of the call is no turn of the caller's")
    if bot and bot.backend.type != "pipeline":
        raise Refused(409, "only a pipeline bot has a dialog that can be tried by text")
    replies = takewhile(lambda line: not _is_turn(line), lines[number:])
    if not (reply := next((words for line in replies if line["speaker"] == "bot" and (words := _words(line))), None)):
        raise Refused(409, "the bot did not answer this turn")
    *before, last = _turns(lines[:number])
    name, began = case_name("text", record, number), datetime.fromtimestamp(record["started_at"], UTC)
    script = {
        "version": 1,
        "now": (bot.local_time(began) if bot else began).isoformat(timespec="minutes"),
        **{key: literal(record[key]) for key in ("caller", "dialled") if record.get(key)},
        **(
            {"parameters": {k: literal(v) for k, v in record["parameters"].items()}} if record.get("parameters") else {}
        ),
        "cases": [
            {"name": name, "turns": [*before, {"caller": last, "never_says": literal(apology_in(reply) or reply)}]}
        ],
    }
    return name, HEADING.format(bot=printable(shlex.quote(record["bot"])), config=config, name=name) + as_yaml(script)


def _is_turn(line: Entry) -> bool:
    return line["speaker"] == "caller" and not line.get("ignored") and bool(line["text"] or line.get("not_understood"))


def _words(line: Entry) -> str:
    """Of a reply that was cut off only one part, as the cut may lie within a word."""
    return str(max(line["text"] or "", line.get("unheard") or "", key=len)).strip("/ ")


def _turns(lines: list[Entry]) -> list[str | None]:
    turns: list[str] = []
    for line in filter(_is_turn, lines):
        words = _CHAT_COMMAND.sub(" ", line["text"] or "").strip()
        if line.get("keys"):
            turns.append(f"/keys {words}")
        elif line.get("continues") and turns and not turns[-1].startswith("/"):
            turns[-1] += f" {words}"
        else:
            turns.append(words or "/mumble")
    return [*map(literal, turns)]
