"""The steps of a call's tick, which the media clock has all calls take together. Reading RTP comes before them."""

SORT, CATCH_UP_QUIET, CATCH_UP_TALK, LISTEN, WEIGH, JUDGE, ACT, SPEAK, PREPARE = range(1, 10)
