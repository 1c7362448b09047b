"""The basic barge-in test: let the bot begin, talk over it, and see what it does."""

from dataclasses import dataclass

from gateway.audio.sound import Audio
from gateway.bench.line import Line
from gateway.bench.phone import Phone
from gateway.bench.track import STOP_S

GREETING_WAIT_S = 3
ANSWER_WAIT_S = 8
GRACE_S = 0.6  # a bot may stop this long after a short word


@dataclass(frozen=True)
class CutIn:
    """As the caller heard it, in seconds since the answer."""

    began_at: float
    ended_at: float
    bot_was_talking: bool
    bot_stopped_at: float | None
    bot_answered_at: float | None

    def summary(self) -> str:
        if self.bot_stopped_at is not None:
            stop = f"The bot went quiet {(self.bot_stopped_at - self.began_at) * 1000:.0f} ms after the caller began."
        else:
            stop = "The bot did not stop." if self.bot_was_talking else "The bot was not talking when the caller began."
        if self.bot_answered_at is None:
            return f"{stop} It said nothing more."
        after_ms = (self.bot_answered_at - self.ended_at) * 1000
        spoke = "spoke again" if self.bot_was_talking else "spoke"
        return f"{stop} It {spoke} {abs(after_ms):.0f} ms {'before' if after_ms < 0 else 'after'} the caller finished."


async def cut_in(phone: Phone, speech: Audio, at_s: float) -> CutIn:
    """Says `speech` `at_s` after the bot's first sound, and hears the answer out."""
    line = Line(phone)
    if await phone.until(lambda: phone.bot_first_heard_at is not None, GREETING_WAIT_S):
        await phone.wait(at_s)
    with line.timing():
        cue = await phone.say(speech)
        await phone.wait(GRACE_S)
    await phone.bot_speaks(ANSWER_WAIT_S)
    await phone.bot_finishes()
    said = [talkspurt for talkspurt in phone.said.talkspurts() if talkspurt[1] > cue] or [(cue, cue + speech.seconds)]
    began, ended = said[0][0], said[-1][1]
    heard = line.talkspurts(STOP_S)
    quiet_at = next((end for start, end in heard if start <= began < end), None)
    stopped_at = quiet_at if quiet_at is not None and quiet_at <= ended + GRACE_S else None
    answered_at = next((start for start, _ in heard if start > began), None)
    return CutIn(began, ended, quiet_at is not None, stopped_at, answered_at)
