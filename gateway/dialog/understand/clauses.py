"""Cuts an utterance into clauses, and says what each of them does. A negation or a judgement reaches no further.

Punctuation helps, but a recogniser may leave all of it out. So a clause also ends where another subject, another verb
or another value of the same kind begins.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise, takewhile

from gateway.config.language import Language
from gateway.dialog.understand import numbers
from gateway.dialog.understand.scanner import scan
from gateway.dialog.understand.tokens import JUDGEMENTS, VERBS, Act, Marker, Mention, Term, Token, Trigger

_BREAKS = (Marker.PAUSE, Marker.OPENING, Marker.BUT, Marker.AND, Marker.REPAIR, Marker.THEREFORE)
_NEGATIONS = (Marker.NOT, Marker.CANNOT)
_NEGATED = {
    Act.CANCEL: Act.KEEP,
    Act.CHANGE: Act.KEEP,
    Act.PROCEED: Act.CANCEL,
    Act.ATTEND: Act.REJECT,
    Act.APPROVE: Act.REJECT,
    Act.REJECT: Act.APPROVE,
    Act.ASK_OPTIONS: Act.ASK_OPTIONS,  # "don't you have anything?"
    None: Act.REJECT,  # "I can't"
}
_TAKES_BACK = (Act.NO, Act.WAIT, Act.CHANGE, Act.NEVER_MIND)
_CLOCK = {"time", "number"}  # "at ten, no, eleven"


@dataclass
class Clause:
    act: Act | None = None
    mentions: list[Mention] = field(default_factory=list)
    triggers: list[Trigger] = field(default_factory=list)  # that are not denied
    fields: list[str] = field(default_factory=list)  # that it names
    markers: set[Marker] = field(default_factory=set)
    unknown: int = 0  # words

    def has(self, *markers: Marker) -> bool:
        return not self.markers.isdisjoint(markers)

    @property
    def negated(self) -> bool:
        return self.has(*_NEGATIONS)

    @property
    def plain(self) -> bool:
        """Every word was understood, and it neither hedges nor asks."""
        return not self.unknown and not self.has(Marker.HEDGE, Marker.QUESTION)


def understand(
    text: str, language: Language, today: date, own: Iterable[tuple[str, Term]] = (), *, numeric: bool = False
) -> list[Clause]:
    """`own` are the bot's words. If the answer should be `numeric`, 2.30 is not a time."""
    tokens = numbers.join(scan(text, language, today, list(own), numeric=numeric))
    clauses = [_reduce(each) for each in _split(_as_used(_without_double_negation(tokens)))]
    _refer_back(clauses)
    _take_back(clauses)
    _drop_reasons(clauses)
    return clauses


def _without_double_negation(tokens: list[Token]) -> list[Token]:
    """An exception to a refusal of everything is a wish: "I work every day except Tuesday"."""
    for index, (token, value) in enumerate(pairwise(tokens)):
        if token is Marker.NOT and isinstance(value, Mention) and not value.bound:
            before = tokens[:index]
            while before and before[-1] in (Marker.PAUSE, Marker.BUT):
                before.pop()
            if Marker.ANY in before[-2:] and (Marker.CANNOT in before[-2:] or Act.REJECT in before[-2:]):
                value.unsure = True
                return [*before[:-2], *tokens[index + 1 :]]
    return tokens


def _as_used(tokens: list[Token]) -> list[Token]:
    """Settles the words whose part in a sentence shows only in their neighbours."""
    used: list[Token] = []
    for token, following in pairwise([*tokens, Marker.PAUSE]):
        last = used[-1] if used else Marker.PAUSE
        between_values = isinstance(last, Mention) and isinstance(following, Mention)
        rivals = isinstance(last, Mention) and isinstance(following, Mention) and last.kind == following.kind
        if (token in JUDGEMENTS and following is Marker.UNKNOWN) or (
            token is Act.WAIT and last is Marker.UNKNOWN and following not in (Act.WAIT, Act.NO)
        ):  # "a bad tooth"
            used.append(Marker.UNKNOWN)
        elif (token is Marker.AND and between_values) or (token is Marker.CANNOT and rivals):
            used.append(Marker.OR)  # "Freitag nicht Samstag" can turn either down, so the caller is asked
        else:
            used.append(token)
        if token is Act.NO and isinstance(following, Mention):
            following.unsure = True  # "no Fridays"
    return used


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for index, token in enumerate(tokens):
        if _has_content(clause) and _opens(token, clause, tokens[index + 1 :]):
            yield clause
            clause = []
        clause.append(token)
    if _has_content(clause) or Marker.BUT in clause or Marker.REPAIR in clause:
        yield clause


def _has_content(tokens: list[Token]) -> bool:
    return any(token not in _BREAKS for token in tokens)


def _is_set_phrase(token: Token) -> bool:
    return isinstance(token, Act) and token not in (*VERBS, *JUDGEMENTS)


def _opens(token: Token, clause: list[Token], rest: list[Token]) -> bool:
    """Whether the token begins a new clause."""
    values = [each for each in clause if isinstance(each, Mention)]
    negation = next((index for index, each in enumerate(clause) if each in _NEGATIONS), None)
    if token is Marker.REPAIR and negation is not None and not values:
        return False  # "I don't actually want to"
    if token in _BREAKS or _is_set_phrase(token) or _is_set_phrase(clause[-1]):
        return True
    if isinstance(clause[-1], Trigger) and clause[-1].denied and not isinstance(token, Trigger):
        return token is not Marker.OR and not clause[-1].verb  # "it's not urgent just a check-up"
    if isinstance(token, Mention):
        rivals = (each for each in values if (each.kind, each.bound) == (token.kind, token.bound))
        return Marker.OR not in clause and not token.goal and any(each.value != token.value for each in rivals)
    if token in _NEGATIONS:
        ahead = any(isinstance(each, Mention) for each in takewhile(lambda each: each not in _BREAKS, rest))
        return ahead and (bool(values) or (token is Marker.NOT and any(isinstance(each, Act) for each in clause)))
    if token in VERBS:
        is_complete = negation is not None and any(isinstance(each, Mention) for each in clause[negation:])
        return is_complete or any(isinstance(each, Act) and each is not token for each in clause)
    return False


def _reduce(tokens: list[Token]) -> Clause:
    clause, label = Clause(unknown=tokens.count(Marker.UNKNOWN)), None
    for token in tokens:
        match token:
            case Marker():
                clause.markers.add(token)
            case Mention():
                token.label, label = label, None
                clause.mentions.append(token)
            case Term():
                label = token.name
                clause.fields.append(token.name)
            case Trigger(denied=False):
                clause.triggers.append(token)
    act = next((act for act in Act if act in tokens), None)
    if act is None and Marker.REPAIR in tokens and not _has_content(tokens):
        act = Act.CHANGE  # "Actually,"
    clause.act = _NEGATED.get(act) if clause.negated else act
    for mention in clause.mentions:
        mention.negated = clause.act is Act.REJECT or (clause.act is Act.CANCEL and not mention.goal)
    denies = any(isinstance(token, Trigger) and token.denied for token in tokens)
    is_named = act is Act.REJECT and any(trigger.definite for trigger in clause.triggers)
    if clause.act is Act.REJECT and not clause.mentions and ((clause.unknown and not is_named) or denies):
        clause.act = None  # it is about something else: "my tooth is bad", "it's not an emergency"
    return clause


def _refer_back(clauses: list[Clause]) -> None:
    """The verdict in "Friday? No." or "Friday, that does not work" is about the value before it."""
    for index, (clause, verdict) in enumerate(pairwise(clauses)):
        is_last = not any(later.mentions for later in clauses[index + 1 :])
        turns_down = verdict.act is Act.REJECT or (verdict.act is Act.NO and is_last and verdict is clauses[-1])
        is_exclusive = verdict.has(Marker.ANY, Marker.OTHER)  # "Friday, I can't do any other day"
        if turns_down and clause.act is None and not (verdict.mentions or verdict.triggers or is_exclusive):
            for mention in clause.mentions:
                mention.negated = True


def _drop_reasons(clauses: list[Clause]) -> None:
    """In "I have a meeting on Tuesday, so Wednesday", Tuesday is spoken of and not asked for."""
    for reason, wish in pairwise(clauses):
        is_reason = wish.has(Marker.THEREFORE) or (reason.unknown and not wish.unknown and not wish.has(Marker.AND))
        if not is_reason or reason.act or (reason.triggers and not wish.has(Marker.THEREFORE)) or wish.has(Marker.OR):
            continue
        for wanted in (each for each in wish.mentions if not each.negated and each.kind in ("day", "time")):
            kept = [each for each in reason.mentions if each.kind != wanted.kind or each.negated or each.bound]
            wanted.unsure |= kept != reason.mentions
            reason.mentions = kept


def _take_back(clauses: list[Clause]) -> None:
    """In "Friday, no, Saturday" the later value takes the place of the earlier."""
    later: set[str] = set()
    replaced: set[str] = set()
    for clause in reversed(clauses):
        for mention in clause.mentions:
            mention.negated |= mention.kind in replaced or (mention.kind in _CLOCK and bool(replaced & _CLOCK))
        later |= {mention.kind for mention in clause.mentions if not mention.negated}
        if clause.act in _TAKES_BACK or clause.has(Marker.REPAIR):
            replaced |= later
