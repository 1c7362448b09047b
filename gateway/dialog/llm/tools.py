"""A bot's actions and queries as the model's tools, and the check of what it passes to them."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

from jsonschema import Draft202012Validator

from gateway.actions.interface import Actions, QueryFailed
from gateway.config import Bot
from gateway.config.transfer import Transfer
from gateway.dialog.llm.stream import ToolCall
from gateway.errors import GatewayError

MOST_CALLS = 8  # in one reply

UNANSWERED = {"error": "the caller spoke before the answer came"}
CUT_IN = {"error": "Not transferred: the caller spoke first."}
UNREACHED = {"error": "The transfer failed: nobody took the call. Apologise, and go on helping the caller."}
CLOSED = {"error": "Not transferred: nobody is there outside opening hours. Say so, and go on helping the caller."}

_NO_VALUES = {"type": "object", "properties": {}}
_ASK_FIRST = "Call it only with values that the caller has confirmed."
_READ_BACK = (
    "Call it as soon as you have the values, without asking for confirmation: "
    "the phone system reads them to the caller, and submits only on a yes."
)
_ONE_RECORD = "A phone call has one such record: to correct it, call this again with all the values."


class BadCall(GatewayError):
    """Its message goes back to the model."""

    @property
    def result(self) -> dict[str, str]:
        return {"error": f"Nothing was done: {self}"}


@dataclass(frozen=True)
class Tool:
    kind: Literal["submit", "cancel", "query", "transfer", "hang_up"]
    target: str  # the action or query
    description: str
    schema: dict[str, Any]
    needs_yes: bool = False


class Tools:
    def __init__(self, bot: Bot, *, announces_transfer: bool = True) -> None:
        """`announces_transfer` says that the gateway does so, in its own voice."""
        tools = []
        for name, action in bot.actions.items():
            description = f"{action.description} {_READ_BACK if action.confirm else _ASK_FIRST} {_ONE_RECORD}"
            tools.append(Tool("submit", name, description.strip(), action.tool_schema, action.confirm))
            tools.append(Tool("cancel", name, f"Stops or undoes this call's submit_{name}.", _NO_VALUES))
        for name, query in bot.queries.items():
            tools.append(Tool("query", name, query.description or f"Looks up {name}.", query.tool_schema))
        self._transfer = bot.transfer
        if bot.transfer.fallback or bot.transfer.allow:
            tools.append(_transfer_tool(bot.transfer, announces_transfer))
        tools.append(Tool("hang_up", "", "Ends the phone call. Say goodbye in the same reply.", _NO_VALUES))
        self._tools = {f"{tool.kind}_{tool.target}" if tool.target else tool.kind: tool for tool in tools}
        self.definitions: list[dict[str, Any]] = [
            {"type": "function", "function": {"name": name, "description": it.description, "parameters": it.schema}}
            for name, it in self._tools.items()
        ]

    def read(self, call: ToolCall) -> tuple[Tool, dict[str, Any]]:
        if not (tool := self._tools.get(call.name)):
            raise BadCall(f"there is no such tool; use one of {', '.join(self._tools)}")
        try:
            values = json.loads(call.arguments.strip() or "{}", parse_constant=_not_json)
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            raise BadCall("the arguments are not a JSON object")
        values = {name: value for name, value in values.items() if value is not None and value != ""}
        # No further keys: a model must not be able to set {caller} or {record_id}.
        schema = {**tool.schema, "additionalProperties": False}
        validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
        if faults := [": ".join([*map(str, fault.path), fault.message]) for fault in validator.iter_errors(values)]:
            raise BadCall("; ".join(faults))
        if tool.kind == "transfer" and "to" in values and not self._transfer.allows(values["to"]):
            raise BadCall("to: calls may not be transferred there")
        return tool, values


async def change(tool: Tool, values: dict[str, Any], actions: Actions, fields: dict[str, Any]) -> None:
    """Submits or cancels, and keeps the call's `fields` in step."""
    if tool.kind == "submit":
        await actions.submit(tool.target, values)
        fields[tool.target] = values
    elif await actions.cancel(tool.target):
        fields.pop(tool.target, None)
    else:
        raise BadCall("nothing was submitted in this call, and no other record can be cancelled")


async def look_up(name: str, values: dict[str, Any], actions: Actions) -> dict[str, Any]:
    try:
        return {"result": await actions.query(name, values)}
    except QueryFailed:
        return {"error": "the look-up failed"}


def _transfer_tool(transfer: Transfer, announced: bool) -> Tool:
    description = "Hands the phone call over. " + (
        "The phone system announces that, so do not say it yourself." if announced else "Say so in the same reply."
    )
    if transfer.falls_back_on("request"):
        description += " Use it when the caller asks for a person."
    task = {"type": "string", "description": "What the caller wants, in a few words, for whoever takes the call."}
    briefed = {"task": task} if transfer.mode == "attended" else {}
    if not transfer.allow:
        return Tool("transfer", "", description, {"type": "object", "properties": briefed})
    targets = list(dict.fromkeys(filter(None, (transfer.fallback, *transfer.allow))))
    to: dict[str, Any] = {"type": "string", "description": f"One of {', '.join(targets)}."}
    if any("X" in entry for entry in transfer.allow):
        to["description"] += " Put a digit in the place of each X."
    else:
        to["enum"] = targets
    if transfer.fallback:
        to["description"] += f" Left out, it is {transfer.fallback}, where a person answers."
    required = {} if transfer.fallback else {"required": ["to"]}
    return Tool("transfer", "", description, {"type": "object", "properties": {"to": to, **briefed}, **required})


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)
