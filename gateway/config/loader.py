"""From a file to a validated configuration."""

import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from gateway.config.document import Table, parse
from gateway.config.explain import explain
from gateway.config.limits import LARGEST_FILE, size_of
from gateway.config.phrases import OwnPhrases
from gateway.config.problems import ConfigError, Place, Problem, Unreadable
from gateway.config.schema import Config
from gateway.files import read_at_most

BUILT_IN = Path(__file__).with_name("default.yaml")

# Half of each would be one prompt's audio with the other's wording.
_WHOLE = {"greeting", "apology", "message"}
_OPTIONAL = {"webhook", "amend", "cancel", "lookup", "hours", "phrases"}  # sections that null removes
_USUAL_TYPE = {"backend": "pipeline", "dialog": "parrot", "asr": "whisper", "tts": "piper"}


def load(path: Path | None) -> Config:
    """Without a path, the built-in bots, with their data in the working directory."""
    folder = path.absolute().parent if path else Path.cwd()
    path = path or BUILT_IN
    problems: list[Problem] = []
    try:
        document = parse(read_at_most(path, LARGEST_FILE), problems.append)
        problems += _read_phrase_files(document, folder)
        problems += _apply_defaults(document)
    except OSError as error:
        raise ConfigError(path, [Problem(Place(0), f"cannot be read: {error.strerror}")]) from None
    except Unreadable as error:
        raise ConfigError(path, [*problems, error.problem]) from None

    settings = {key: value for key, value in document.items() if not key.startswith("x-")}  # room for anchors
    try:
        config = Config.model_validate(settings, context=folder)
    except ValidationError as error:
        reported = {problem.place for problem in problems}
        found = (explain(details, document) for details in error.errors())
        problems += (problem for problem in found if problem.place not in reported)
    # Raised out here so that pydantic's error, which quotes the input, is not attached to it.
    if problems:
        raise ConfigError(path, problems)
    return config


def _read_phrase_files(document: Table, folder: Path) -> Iterator[Problem]:
    """Puts each file's content in the place of its name."""
    bots = document.get("bots")
    for bot in (document.get("defaults"), *(bots.values() if isinstance(bots, Table) else ())):
        if isinstance(bot, Table) and isinstance(name := bot.get("phrases"), str):
            file, bot["phrases"] = folder / os.path.expanduser(name), None  # noqa: PTH111 - Path raises for ~nobody
            try:
                bot["phrases"] = _phrases_in(file)
            except OSError as error:
                yield Problem(bot.places["phrases"], f"{file} cannot be read: {error.strerror}")


def _phrases_in(file: Path) -> Table:
    problems: list[Problem] = []
    try:
        document = parse(read_at_most(file, LARGEST_FILE), problems.append, needs="`say:`")
        OwnPhrases.model_validate(document)
    except Unreadable as error:
        problems.append(error.problem)
    except ValidationError as error:
        problems += (explain(details, document, OwnPhrases) for details in error.errors())
    if problems:
        raise ConfigError(file, problems)
    return document


def _apply_defaults(document: Table) -> list[Problem]:
    defaults, bots = document.pop("defaults", None), document.get("bots")
    if not isinstance(defaults, Table | None):
        return [Problem(document.places["defaults"], "must be a section with the keys of a bot")]
    if isinstance(bots, Table):
        if defaults:
            expanded = size_of(document).plus(size_of(defaults), len(bots))
            expanded.check(document.places["defaults"].line, "with `defaults` written out for every bot")
        bots.update({name: merge(defaults, own) for name, own in bots.items()})
    return []


def merge(defaults: object, own: object, key: str = "") -> object:
    """Lays a bot's own settings over the shared `defaults`."""
    if key in _USUAL_TYPE and isinstance(defaults, str):  # short for {type: ...}
        return defaults if own is None else _with_type(own, defaults)
    if not isinstance(defaults, Table) or key in _WHOLE or (own is None and key in _OPTIONAL):
        return own
    if own is None or (key in _USUAL_TYPE and own == defaults.get("type", _USUAL_TYPE[key])):  # nothing new
        return defaults
    if not isinstance(own, Table) or _changes_type(defaults, own, key):
        return own
    merged = Table()
    other_class = key in _USUAL_TYPE and own.get("class", defaults.get("class")) != defaults.get("class")
    for name, value in defaults.items():
        if not (other_class and name == "options"):
            merged.put(name, value, defaults.places[name])
    for name, value in own.items():
        merged.put(name, merge(merged.get(name), value, name), own.places[name])
    return merged


def _changes_type(defaults: Table, own: Table, key: str) -> bool:
    return key in _USUAL_TYPE and "type" in own and own["type"] != defaults.get("type", _USUAL_TYPE[key])


def _with_type(own: object, kind: str) -> object:
    if not isinstance(own, Table):
        return own
    typed = Table()
    typed.update({"type": kind, **own})
    typed.places = own.places
    return typed
