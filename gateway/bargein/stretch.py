"""Frames that are more of the same, and so need no judging one by one. That is most of a call."""

import math
from dataclasses import dataclass

AUDIBLE_DBFS = -54


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Stretch:
    bundle: int  # so many frames are caught up with together
    loudest_dbfs: float = AUDIBLE_DBFS
    ends_with_reply: bool = True


TALK = Stretch(bundle=5, loudest_dbfs=math.inf)  # the caller is well into a turn, and the bot is listening
QUIET = Stretch(bundle=15, ends_with_reply=False)  # the caller has been silent for a second
QUIET_ON_ECHOING_LINE = Stretch(bundle=15)
