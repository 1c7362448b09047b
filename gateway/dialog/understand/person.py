"""Finds a request for a person, and tells it from a refusal of one. The patterns are for normalised text."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from gateway.config.language import Language
from gateway.dialog.understand.scanner import LONGEST_TEXT
from gateway.dialog.understand.spelling import normalise


class Request(NamedTuple):
    wanted: bool  # False: "don't transfer me"
    explicit: bool  # otherwise it is a request only if nothing else was said: "operator", but not "for one person"
    rest: str  # the other words


class _Patterns(NamedTuple):
    explicit: tuple[str, ...]
    bare: tuple[str, ...]
    denied_before: str
    denied_after: str
    mere_talk: str  # before the words: "are you a real person?"


_EN_A = "(?:(?:an?|the|your|some|any|1 of your) )?(?:(?:real|live|actual|human) )*"
_EN_STAFF = "human(?: being)?s?|operators?|agents?|representatives?|(?:real|live|actual) (?:person|people)"
_EN_ROLE = (
    f"{_EN_STAFF}|person|colleagues?|advis[eo]rs?|employee|(?:\\w+ )?manager|supervisor|receptionist|member of staff"
    "|staff(?: member)?|customer (?:service|support)"
)
_EN_ANYONE = "(?:some|any)(?:one|body)"
_EN_PASS = "(?:transfer|connect) me|put me through"
_DE_A = "(?:(?:k?ein|ihr|irgendein)(?:e[mnr]?)? |de[mnr] |die )?(?:(?:echt|richtig|menschlich)e[mnr]? )?"
_DE_STAFF = "mensch(?:en)?|mitarbeiter(?:in|n)?|(?:kunden)?berater(?:in)?|sachbearbeiter(?:in)?|operator|agent(?:en)?"
_DE_ROLE = f"{_DE_STAFF}|person|kolleg(?:en?|in)|kunden(?:dienst|service)|vorgesetzten|zentrale"
_DE_ANYONE = f"{_DE_A}(?P<who>{_DE_ROLE}|(?:nie|je|irgendje)mand(?:e[mn])?)"
_DE_LITTLE = "(?: (?:bitte|doch|mal|jetzt|sofort|gerne?|lieber|endlich|einfach|persönlich|direkt|nicht))*"
_DE_PASS = "(?:verbinden|stellen|leiten) sie mich"
_ZH_STAFF = "人工(?!智能|费)(?:客服|服务|坐席)?|真人|客服(?:人员)?|接线员|话务员"
_ZH_ROLE = f"{_ZH_STAFF}|工作人员|经理|主管"

_PATTERNS: dict[Language, _Patterns] = {
    "en": _Patterns(
        explicit=(
            f"(?:(?:speak|talk|chat) (?:to|with)|(?:{_EN_PASS}|transferred|put through|pass me)(?: over| on)? "
            f"(?:to|with)) {_EN_A}(?P<who>{_EN_ROLE}|{_EN_ANYONE})",
            f"(?:have a (?:word|chat) with|get through to) {_EN_A}(?P<who>{_EN_ROLE}|{_EN_ANYONE})",
            f"{_EN_A}(?P<who>{_EN_ROLE}|{_EN_ANYONE})(?: there| else)?(?: that| who)? "
            "(?:i (?:can|could)|to) (?:speak|talk) (?:to|with)",
            "(?:dont|do not) want to (?:speak|talk) (?:to|with) an? (?P<who>machine|robot|bot|computer)",
            f"(?:(?:give|get|find) me|want|need|id like|would like|(?:can|could) i (?:have|get)) "
            f"{_EN_A}(?P<who>{_EN_STAFF}|person)(?! being)(?! to (?!talk|speak|help))",
        ),
        bare=(f"{_EN_A}(?P<who>{_EN_ROLE})", f"(?P<who>{_EN_PASS}|be (?:transferred|put through))"),
        denied_before="(?:not|dont|didnt|wont|never|no need|no longer|without|rather than|instead of)"
        "(?: (?:really|even|think i|want|wanna|need|wish|like|have|to|be|you|for))* ",
        denied_after=" (?:is not|isnt|wont be) (?:needed|necessary)",
        mere_talk="(?:are you|youre|you are|is (?:this|that|it)|am i (?:talking|speaking) (?:to|with))(?: not)? ",
    ),
    "de": _Patterns(
        explicit=(
            f"(?:mit |zu )?{_DE_ANYONE}{_DE_LITTLE} (?:zu )?(?:sprechen|reden|(?:weiter)?verbinden|verbunden)",
            f"{_DE_PASS}{_DE_LITTLE}(?: weiter| durch)? (?:mit|zu[mr]?|an) {_DE_ANYONE}",
            "(?P<who>(?:will|möchte)(?= nicht mit eine[mr] (?:computer|maschine|roboter|automaten)))",
            f"(?:geben sie mir|will|möchte|brauche|hätte)(?: ich)?{_DE_LITTLE} {_DE_A}(?P<who>{_DE_STAFF})",
        ),
        bare=(
            f"(?:mit |zu[mr]? )?{_DE_A}(?P<who>{_DE_ROLE})",
            f"(?P<who>{_DE_PASS}{_DE_LITTLE}(?: weiter| durch)?|(?:weiter)?verbinden|durchstellen|weiterleiten)",
        ),
        denied_before="(?<!kann ich )(?<!könnte ich )(?<!können sie mich )(?:nicht|nie|ohne|statt)"
        "(?: (?:unbedingt|mehr|gleich|extra))* ",
        denied_after=" (?:(?:brauche|will|möchte|muss) ich|ist)(?: gar| jetzt)? nicht(?: nötig)?",
        mere_talk="(?:sind sie|bist du|ist das|sie sind|spreche ich)(?: denn)? ",
    ),
    "zh": _Patterns(
        explicit=(
            f"(?:转接?|接通?|找|要|换|叫|联系)[到给成]?(?:一下|一?[个位])?(?:你们的?)?(?P<who>{_ZH_ROLE})",
            f"[跟和与](?P<who>{_ZH_ROLE}|人)(?:说|讲|聊|谈|通话|沟通)",
        ),
        bare=(f"(?P<who>{_ZH_ROLE}|转接)",),
        denied_before="(?:(?<!要)不(?:需要|[要用想必需])?|别|无需|没必要)(?:再|[给帮]我)*",
        denied_after="就?(?:不用|不必|不需要|算)了?",
        mere_talk="[你您](?:是不是|不?是)",
    ),
}
_DENIED_WITHIN = re.compile(r"\b(?:nicht|kein\w*|niemand\w*)\b")  # German puts it there


def find_request(text: str, language: Language, phrases: Iterable[str], terms: Iterable[str]) -> Request | None:
    """`phrases` are further ways to ask. `terms` are the bot's own words, which keep their meaning."""
    if len(text) > LONGEST_TEXT:
        return None
    text, patterns = normalise(text, language), _PATTERNS[language]
    own = [found.span() for term in terms for found in _matches(_literal(term, language), text, language)]
    explicit = (*(f"(?P<who>{_literal(phrase, language)})" for phrase in phrases), *patterns.explicit)
    requests: list[Request] = []
    taken: list[tuple[int, int]] = []
    for pattern in (*explicit, *patterns.bare):
        for found in _matches(pattern, text, language):
            who = found.span("who")
            if any(start <= who[0] and who[1] <= end for start, end in (*own, *taken)):
                continue
            taken.append(found.span())
            if request := _judge(found, language, explicit=pattern in explicit):
                requests.append(request)
    return max(requests, key=lambda each: (each.wanted and each.explicit, not each.wanted), default=None)


def _judge(found: re.Match[str], language: Language, *, explicit: bool) -> Request | None:
    patterns, before, after = _PATTERNS[language], found.string[: found.start()], found.string[found.end() :]
    edge = "" if language == "zh" else r"(?<!\w)"
    if re.search(f"{edge}{patterns.mere_talk}$", before):
        return None
    # "No agent" refuses one, but "no get me an agent" only lacks its comma.
    no = "|no " if language == "en" and found[0] == found["who"] and " me" not in found[0] else ""
    before, denied_before = re.subn(f"{edge}(?:{patterns.denied_before}{no})$", "", before)
    after, denied_after = re.subn(f"^{patterns.denied_after}", "", after)
    wanted = not (denied_before or denied_after or _DENIED_WITHIN.search(found[0]))
    return Request(wanted, explicit, f"{before} {after}".strip())


@lru_cache(4096)
def _literal(words: str, language: Language) -> str:
    return r"\W{0,2}".join(map(re.escape, re.findall(r"\w+", normalise(words, language)) or [words]))


def _matches(pattern: str, text: str, language: Language) -> Iterator[re.Match[str]]:
    return _compiled(pattern, language).finditer(text)


@lru_cache(4096)
def _compiled(pattern: str, language: Language) -> re.Pattern[str]:
    return re.compile(pattern if language == "zh" else rf"(?<!\w)(?:{pattern})(?!\w)")
