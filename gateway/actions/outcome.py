"""What a service's answer proves."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from gateway.config.actions import PLACEHOLDER, ActionSettings

Kind = Literal["create", "amend", "cancel"]

_GONE = (404, 410)
_NOT_ABOUT_THE_VALUES = (401, 403, 404, 405, 407, 408, 410, 415, 425, 429)
_FROM_THE_SERVICE_ITSELF = (500, 501, 503)  # behind a proxy's 502 or 504 the work may be going on
_ACCEPTED, _MULTI_STATUS, SEE_OTHER = 202, 207, 303
_NOT_CARRIED_OUT = re.compile(
    r"accepted|pending|(en)?queued|waiting|not.?started|started|running|processing|in.?progress|failed|rejected|error",
    re.IGNORECASE,
)


class Verdict(StrEnum):
    DONE = "done"
    REFUSED = "refused"  # not carried out, because of its values
    DOWN = "down"  # not carried out; another try may work
    UNUSABLE = "unusable"  # it could not even be put together
    ERROR = "error"  # perhaps carried out, but the service has finished with it
    UNCLEAR = "unclear"  # perhaps carried out, or about to be
    ACCEPTED = "accepted"  # taken in, to be carried out at some time, or not
    ABSENT = "absent"  # a lookup or a cancel found nothing


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    cause: str = ""  # our own words: the service's may repeat a secret
    record_id: str | int | None = None
    response: Any = None
    retry_after_s: float = 0
    can_follow: bool = False  # the service has named a place to ask


@dataclass(frozen=True)
class Answer:
    status: int
    json: Any = None
    garbled: bool = False  # a web page or broken JSON: whoever answered, it was not the API
    retry_after_s: float = 0
    location: str | None = field(default=None, repr=False)  # absolute, and on the same origin as the request

    @classmethod
    def read(cls, status: int, content_type: str, body: bytes) -> "Answer":
        try:
            return cls(status, json.loads(body, parse_constant=lambda _: None))
        except (ValueError, RecursionError):
            start = body.lstrip().lower()
            page = "html" in content_type or start.startswith((b"<!doctype html", b"<html"))
            return cls(status, None, bool(start) and (page or "json" in content_type))

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 and not self.garbled

    @property
    def final(self) -> bool:
        return self.ok and self.status not in (_ACCEPTED, _MULTI_STATUS)

    @property
    def gone(self) -> bool:
        return self.status in _GONE and not self.garbled

    def __str__(self) -> str:
        return f"HTTP {self.status}{', not JSON' if self.garbled else ''}"


def of_write(kind: Kind, answer: Answer, settings: ActionSettings) -> Outcome:
    if answer.final or (answer.ok and answer.status == _ACCEPTED and settings.trust_202):
        return _done(kind, answer, _dig(answer.json, settings.record_id), settings)
    if kind == "cancel" and answer.gone:
        verdict = Verdict.DONE if answer.status == 410 else Verdict.ABSENT  # only 410 says that it was there once
    elif answer.status in (_ACCEPTED, SEE_OTHER):
        verdict = Verdict.ACCEPTED
    elif answer.status in _NOT_ABOUT_THE_VALUES:
        verdict = Verdict.DOWN
    elif 400 <= answer.status < 500:
        verdict = Verdict.REFUSED
    else:
        verdict = Verdict.ERROR if answer.status in _FROM_THE_SERVICE_ITSELF else Verdict.UNCLEAR
    can_follow = verdict is Verdict.ACCEPTED and kind != "cancel" and answer.location is not None
    return Outcome(verdict, str(answer), None, answer.json, answer.retry_after_s, can_follow)


def of_lookup(kind: Kind, answer: Answer, settings: ActionSettings, *, accepted: bool = False) -> Outcome:
    """A request that was only `accepted` may be found while it still waits its turn."""
    path = (settings.lookup and settings.lookup.record_id) or settings.record_id
    found = _dig(answer.json, path) if path else answer.json
    if answer.gone or (answer.final and found == []):
        return Outcome(Verdict.ABSENT)
    if answer.final and found not in (None, "", {}) and not (accepted and _unfinished(answer)):
        return _done(kind, answer, found, settings)
    return _no_record(answer)


def of_location(kind: Kind, answer: Answer, sent: Any, path: str | None, settings: ActionSettings) -> Outcome:
    """Only the record proves anything: a job's page has an id too, and may repeat the values.

    `sent` is the write's body. `path` is where the answer came from, relative to the write's URL; None after a 303,
    which leads to the result by definition.
    """
    record_id = _dig(answer.json, settings.record_id)
    if not answer.final or _unfinished(answer) or path not in (None, "", f"/{record_id}"):
        return _no_record(answer)
    template = _leaves(getattr(settings, kind).body)
    from_dialog = {key for key, text in template if settings.value_names.intersection(PLACEHOLDER.findall(text))}
    values = {(key, text) for key, text in _leaves(sent) if key in from_dialog}
    if values and values <= set(_leaves(answer.json)):
        return _done(kind, answer, record_id, settings)
    return _no_record(answer)


def _no_record(answer: Answer) -> Outcome:
    cause = f"{answer}{', without a record' if answer.ok else ''}"
    return Outcome(Verdict.UNCLEAR, cause, retry_after_s=answer.retry_after_s)


def _unfinished(answer: Answer) -> bool:
    return any(key in ("status", "state") and _NOT_CARRIED_OUT.fullmatch(text) for key, text in _leaves(answer.json))


def _leaves(tree: Any) -> Iterator[tuple[str, str]]:
    """Each plain value as text, with its nearest key. Without recursion, since the service chooses the depth."""
    branches = [("", tree)]
    while branches:
        key, value = branches.pop()
        if isinstance(value, dict):
            branches += value.items()
        elif isinstance(value, list):
            branches += ((key, item) for item in value)
        else:
            yield key, str(value)


def _done(kind: Kind, answer: Answer, record_id: Any, settings: ActionSettings) -> Outcome:
    if type(record_id) not in (str, int) or record_id == "":
        record_id = None
        if kind == "create" and settings.record_id and "record_id" in settings.placeholders:
            return Outcome(Verdict.UNCLEAR, f"{answer}, without `{settings.record_id}`", response=answer.json)
    return Outcome(Verdict.DONE, record_id=record_id, response=answer.json)


def _dig(tree: Any, path: str | None) -> Any:
    """The value at a dotted path; an empty list on the way is returned, as that is how a search finds nothing."""
    if path is None:
        return None
    for step in path.split("."):
        if tree == []:
            break
        if isinstance(tree, list):
            tree = {str(index): item for index, item in enumerate(tree)}
        tree = tree.get(step) if isinstance(tree, dict) else None
    return tree
