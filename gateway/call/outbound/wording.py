"""What mailboxes say, and what only people do. A mailbox's language need not be the bot's, so all are tried."""

import re

_LIVE = re.compile(
    r"(how|what) (can|may) (i|we) (help|assist|direct|do for)|(can|may|shall) i (help|take)|who('s| is) (this|calling)"
    r"|(would you like|do you want|did you want) (me )?to (leave|take)|\bspeaking\b|hold on|hang on"
    r"|(i got|i heard|i left|left me) (your|you|a)\b"
    r"|reason for (your )?call|screening"  # a phone's call screening, behind which a person reads along
    r"|was kann ich für|wie kann ich|wer (ist|spricht) da|(kann|soll) ich .{0,20}ausrichten|am apparat"
    r"|(möchten|wollen) sie .{0,20}hinterlassen"
    r"|哪位|可以帮|要留言吗"
)
_CERTAIN = re.compile(
    r"(after|at|for) the (tone|beep|signal)|leave (me |us )?(a|your) (\w+ )?(message|name|number|details)"
    r"|record (a|your) message|(the|to|to an?|'s|my) (\w+ )?voice ?(mail|messag)|mail ?box|answering (machine|service)"
    r"|(person|number|party|subscriber|customer) (that )?you('re|'ve| are| have)? (call|dial|trying)"
    r"|(can't|cannot|unable to|able to) (come|get) to the phone|(can't|cannot|unable to|to) (take|answer) your call"
    r"|call has been forwarded|(office|we)( is| are|'re) (now |currently )closed"
    r"|nach dem (signal|piep|pfeif|ton)|anrufbeantworter|sprachbox|mobilbox|hinterlass\w* (sie |mir |uns )"
    r"|nachricht hinterlassen|(gewünschte|angerufene) (teilnehmer|gesprächspartner)|außerhalb (unserer|der) \w+zeiten"
    r"|语音信箱|请留言|后留言|您拨打的|您所拨打|提示音"
)
# A person may say one of these, but hardly two.
_HINTS = tuple(
    map(
        re.compile,
        (
            r"you('ve| have) reached|thanks? (you )?for calling|sie sind verbunden mit|sie haben .{0,30}erreicht",
            r"(not|n't|un) ?available|(not|n't) (here|home|at home|in|around)\b|away from|out of the office"
            r"|nicht (erreichbar|zu erreichen|zu hause|da)\b|无法接听|不在",
            r"get back to you|(call|ring) you (right )?back|return your call|try (again|us) later|missed your call"
            r"|rufen? .{0,20}zurück"
            r"|稍后再拨|回电",
            r"(opening|office|business) hours|press (one|1|two|2)|öffnungszeiten|drücken sie|请按",
        ),
    )
)


def sounds_live(text: str) -> bool:
    return bool(_LIVE.search(_plain(text)))


def sounds_recorded(text: str) -> bool:
    plain = _plain(text)
    has_signs = _CERTAIN.search(plain) or sum(bool(hint.search(plain)) for hint in _HINTS) > 1
    return bool(has_signs) and not sounds_live(text)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[^\w']", " ", text.lower().replace("’", "'")).split())
