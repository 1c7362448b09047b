"""A synthesiser that needs no model: the question of an attended transfer is one tone, and any other text another."""

from gateway.config.phrases import phrasebook
from gateway.speech import SpeechError
from tests.support.sounds import tone

BRIEFING_HZ, OFFER_HZ = 700, 1100


def tone_voice(**options):
    return {"type": "python", "class": f"{__name__}:ToneVoice", "options": options}


class ToneVoice:
    def __init__(self, fails_on=None):
        self._fails_on = fails_on

    async def synthesize(self, text, rate):
        if self._fails_on and self._fails_on in text:
            raise SpeechError("the voice is down")
        return tone(OFFER_HZ if text == phrasebook("en").say.offer_call else BRIEFING_HZ, 0.4).at_rate(rate)
