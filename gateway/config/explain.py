"""Turns the schema's complaints into plain words, at the place in the file that caused them."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from re import findall, match
from typing import Any, TypeGuard, get_args, get_origin

from pydantic_core import ErrorDetails

from gateway.config.document import Table
from gateway.config.problems import Place, Problem
from gateway.config.schema import Config
from gateway.config.section import Section

Route = tuple[str, ...]

_ANY = "NAME"  # a step of the user's choosing
_SECTION = "must be a section of `key: value` settings"
_MESSAGES = {
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
    "dict_type": _SECTION,
    "finite_number": "must be a finite number",
    "float_parsing": "must be a plain number, such as 2 or 0.5",
    "float_type": "must be a number",
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "int_parsing": "must be a whole number, without a unit",
    "int_type": "must be a whole number",
    "less_than_equal": "must be at most {le:g}",
    "missing": "is required",
    "model_attributes_type": _SECTION,
    "model_type": _SECTION,
    "string_too_long": "must be at most {max_length} characters long",
    "string_too_short": "must not be empty",
    "string_type": "must be text",
    "time_parsing": "must be a time of day, such as 14:30",
    "too_long": "has more than the limit of {max_length} entries",
    "too_short": "must not be empty",
    "tuple_type": "must be a list",
    "value_error": "{error}",
}


class _Tag(str):
    """The step of a route that is a section's type, and not a key."""


def explain(error: ErrorDetails, document: Table, schema: type[Section] = Config) -> Problem:
    kind, path, context, value = error["type"], error["loc"], error.get("ctx", {}), error["input"]
    if kind == "union_tag_invalid":
        return Problem(_place(document, (*path, "type")), _choose(context["tag"], context["expected_tags"]))
    place = _place(document, path)
    if kind == "missing":
        place = place.child(str(path[-1]), place.line)
    if kind == "extra_forbidden":
        return Problem(place, _unknown_key(path, schema))
    if kind == "value_error" and (inner := match(r"\w+(\.[\w-]+|\[\d+\])+", str(context["error"]))):
        # A check of a whole section begins with the key that it means.
        steps = [int(index) if index else name for index, name in findall(r"\[(\d+)\]|([\w-]+)", inner[0])]
        steps = steps[1:] if steps[:1] == list(path[-1:]) else steps
        place = place._replace(line=_place(document, (*path, *steps)).line)
    if value is None and kind != "too_short":
        return Problem(place, "has no value")
    if kind == "string_type" and isinstance(value, dict):
        return Problem(place, "must be text; put it in quotes if it begins with `{` or has a colon")
    if kind == "literal_error":
        return Problem(place, _choose(str(value), context["expected"]))
    return Problem(place, _MESSAGES[kind].format(**context) if kind in _MESSAGES else error["msg"])


def _place(document: Table, path: Iterable[str | int]) -> Place:
    place = Place(1)
    node: Any = document
    for step in path:  # some steps are not in the file, such as a backend's type
        if step in getattr(node, "places", ()):
            place, node = node.places[step], node[step]
    return place


def _choose(value: str, quoted_choices: str) -> str:
    choices = findall(r"'(.*?)'", quoted_choices)
    return f"must be {'one of ' if choices[1:] else ''}{', '.join(choices)}{_near(value, choices)}"


def _near(word: str, choices: Iterable[str], cutoff: float = 0.55) -> str:
    return "".join(f"; did you mean `{near}`?" for near in get_close_matches(word.lower(), list(choices), 1, cutoff))


def _unknown_key(path: tuple[str | int, ...], schema: type[Section]) -> str:
    *parent, key = map(str, path)
    if ":" in key:
        return "put a space after the colon"
    sections = _all_sections(schema)
    here = next(home for home in sections if len(home) == len(parent) and all(map(_fits, home, parent)))
    known = [*sections[here], *([] if parent or schema is not Config else ["defaults"])]
    distances = {home: _distance(here, home) for home, keys in sections.items() if key in keys}
    if distances and not _near(key, known, 0.8):
        homes = [_describe(home) for home, distance in distances.items() if distance == min(distances.values())]
        return f"unknown key here; it belongs {' or '.join(dict.fromkeys(homes))}"
    return "unknown key" + (_near(key, known) or f"; the keys here are {', '.join(known)}")


def _fits(step: str, actual: str) -> bool:
    return step in (_ANY, actual)


def _distance(here: Route, there: Route) -> int:
    shared = sum(here[:length] == there[:length] for length in range(1, len(here) + 1))
    return len(here) + len(there) - 2 * shared


def _describe(route: Route) -> str:
    if route and isinstance(route[-1], _Tag):
        where = f"in a {route[-2]}" if route[-2] in ("backend", "dialog") else f"under `{route[-2]}`"
        return f"{where} with `type: {route[-1]}`"
    return f"under `{'.'.join(step for step in route if not isinstance(step, _Tag))}`" if route else "at the top level"


def _is_section(annotation: object) -> TypeGuard[type[Section]]:
    return isinstance(annotation, type) and issubclass(annotation, Section)


@cache
def _all_sections(schema: type[Section]) -> dict[Route, list[str]]:
    return dict(_sections(schema, ()))


def _sections(annotation: object, route: Route) -> Iterator[tuple[Route, list[str]]]:
    """The keys of every section of the schema, under the route by which errors know it."""
    if _is_section(annotation):
        yield route, [field.alias or name for name, field in annotation.model_fields.items()]
        for name, field in annotation.model_fields.items():
            yield from _sections(field.annotation, (*route, name))
    arguments = get_args(annotation)
    for argument in arguments:
        if get_origin(annotation) in (dict, tuple):
            yield from _sections(argument, (*route, _ANY))
        elif sum(map(_is_section, arguments)) > 1:
            yield from _sections(argument, (*route, *map(_Tag, get_args(argument.model_fields["type"].annotation))))
        else:
            yield from _sections(argument, route)
