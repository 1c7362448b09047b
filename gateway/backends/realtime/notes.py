"""What the gateway itself tells the model."""

import json

from gateway.backends.base import CallInfo
from gateway.backends.realtime.history import Entry
from gateway.config.schema import Bot
from gateway.dialog.llm import prompting
from gateway.media.reply import Reply

_RULES = """\
You are on a phone call. Speak {language}, in short plain sentences.
The line may be poor: ask when in doubt.
The caller may interrupt you. You are then told what they heard, and a "yes" confirms only that.
Text in square brackets comes from the phone system. The caller cannot hear it: never read it out."""

GREET = "The call has begun. Greet the other party."
SILENCE = "The caller has said nothing for a while. Ask whether they are still there."
GIVE_UP = "The caller is still silent. Say a short goodbye; the call ends after it."
SPEAK = "You have said nothing, and the caller is waiting. Speak now."
ECHO = "The last sound on the line was your own echo, not the caller. Ignore it."
BROKE_OFF = "A fault broke your last reply off. Go on from where it ended."
RECONNECTED = "The connection to you was renewed. This is still the same call: do not greet again."

TOO_MANY = {"error": "Nothing was done: too many tool calls. Speak to the caller now."}
STAYED = {"error": "The call goes on: the caller spoke."}
ANNOUNCE = {
    "hang_up": {"result": "Say goodbye now. The call ends after that."},
    "transfer": {"result": "Tell the caller now that you are putting them through. The transfer follows."},
}


def instructions(prompt: str, bot: Bot, call: CallInfo) -> str:
    parts = prompting.setting(prompt, _RULES, bot, call)
    if call.direction == "outbound":
        parts.append("This is an outbound call: you have called the other party, who is called the caller here.")
    if bot.greeting:
        wording = f": {_quoted(bot.greeting.text)}" if bot.greeting.text else "."
        parts.append(f"The phone system opens the call with a greeting in your name, so do not greet again{wording}")
    return "\n\n".join(filter(None, parts))


def cut_short(reply: Reply) -> str:
    what = "the greeting" if reply.own else "your reply"
    if not reply.heard_s:
        return f"The caller spoke before {what} began, and heard none of it."
    words = f": {_quoted(reply.heard_text)}" if reply.heard_text else "."
    return f"The caller interrupted {what}, and heard only its first {int(reply.heard_s * 1000)} ms{words}"


def in_band(entry: Entry) -> str:
    """For a protocol in which all text is the user's."""
    if entry.text.startswith("[") and not (entry.turn or entry.role == "bot"):
        return entry.text
    if entry.role == "system":
        return f"[{entry.prose}]"
    return f"[{'You' if entry.role == 'bot' else 'The caller'} said: {_quoted(entry.text)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
