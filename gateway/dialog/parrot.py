"""Repeats what it heard, which shows at once what the recogniser made of a line."""

from gateway.config.phrases import OwnPhrases, phrasebook
from gateway.dialog.base import DialogCall

LONGEST_TEXT = 600


class Parrot:
    def __init__(self, phrases: OwnPhrases | None = None) -> None:
        self._phrases = phrases

    async def run(self, call: DialogCall) -> None:
        phrases = phrasebook(call.language, self._phrases).say
        unanswered = ""  # a caller who only paused for breath gets both halves back
        while True:
            words = await call.listen()
            if words and words.unreached:
                await call.say(phrases.transfer_failed)
            elif words and words.keys and words.text:
                keys = " ".join(words.text).replace("*", phrases.star)  # one by one, not as a number
                await call.say(phrases.you_pressed.format(keys=keys))
            elif words:
                unanswered = f"{unanswered} {words.text}".strip()[-LONGEST_TEXT:]
                said = await call.say(
                    phrases.you_said.format(text=unanswered) if unanswered else phrases.not_understood
                )
                if said.heard:
                    unanswered = ""
