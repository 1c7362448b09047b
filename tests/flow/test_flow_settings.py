import re
from pathlib import Path
from typing import get_args

import pytest

from gateway.config import flow
from gateway.config.loader import load
from gateway.config.phrases import phrasebook
from gateway.config.problems import ConfigError
from tests.flow.rig import EXAMPLE

PAGE = Path(__file__).parents[2] / "docs/flows.md"
PHRASES = [*get_args(flow.CallPhrase), *get_args(flow.TaskPhrase)]
BOT = """
bots:
  desk:
    actions:
      book: {create: {url: "http://127.0.0.1:8090/bookings", body: {day: "{day}"}}}
    queries:
      slots: http://127.0.0.1:8090/slots?from={day}
    backend:
      dialog:
        type: flow
        tasks:
          visit:
            action: book
            fields:
              day: {type: day}
            lookups:
              free: {query: slots}
            say:
              done: See you on {day}.
"""


def loaded(tmp_path, text):
    (tmp_path / "bot.yaml").write_text(text, encoding="utf-8")
    return load(tmp_path / "bot.yaml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("action: book", "action: boook", "`boook`, which is no action of this bot; did you mean `book`?"),
        ("query: slots", "query: weather", "`weather`, which is no query"),
        ('day: "{day}"', 'day: "{date}"', "needs `date`, which no field supplies"),
        ("on {day}.", "on {dya}.", "say.done uses `dya`"),
        ("on {day}.", "on {day.month}.", "`month`, which is no form of a day"),
        ("on {day}.", "on {day.", "stray brace"),
        ("See you on {day}.", "{day}", "put quotes around"),
        ("See you on {day}.", "{text: Bye, when: free}", "last line without `when`"),
        ("done: See you on {day}.", "confirm: Shall I book?", "does not read `day` back"),
        ("done:", "dnoe:", "did you mean `done`?"),
        ("{type: day}", "{type: days}", "did you mean `day`?"),
        ("{type: day}", "{type: choice}", "needs `options`"),
        ("{type: day}", "{type: day, earliest: 8.00}", "only for a field of type time"),
        ("{type: day}", "{type: day, min: 5, max: 1}", "`min` is more than `max`"),
        ("{type: day}", "{type: day, when: day == 3}", "must look like"),
        ("{type: day}", "{type: day, when: day}", "has not been asked by then"),
        ("free:", "day:", "the name `day` is taken"),
        ("action: book", "offer: free", "need an `action`"),
        ("action: book", "branches: [{when: free, go_to: home}]", "`home`, which is no task"),
        ("action: book", "branches: [{when: free, ask_again: time}]", "`time`, which is no field"),
        ("{type: day}", "{type: choice, options: [a, b], keys: {c: 1}}", "`c`, which is no option"),
        ("{type: day}", "{type: choice, options: [a, b], keys: {a: 1, b: 1}}", "the same key"),
        ("action: book", "press: 12x", "must be made of 0-9"),
        ("action: book", "press: 1{day}", "no field of type digits"),
        ("action: book", "needs: identify", "`identify`, which is no task"),
        ("action: book", "needs: visit", "needs a task itself"),
        ("action: book", "unless: today", "only for a task that another one `needs`"),
        ("action: book", "amends: free.0", "needs an `action`"),
        ("action: book", "action: book\n            amends: found", "`found`, which is no look-up"),
        ("action: book", "action: book\n            amends: free.0", "the action `book` has no `amend`"),
        ("type: flow", "type: flow\n        understand: {type: llm, model: m}", "base_url"),
        ("type: flow", "type: flow\n        start: vist", "did you mean `visit`?"),
    ],
)
def test_a_mistake_is_named_when_the_file_is_loaded(tmp_path, old, new, cause):
    with pytest.raises(ConfigError, match=re.escape(cause)):
        loaded(tmp_path, BOT.replace(old, new))


def test_the_example_has_a_bot_for_each_language():
    languages = {name: bot.language for name, bot in load(EXAMPLE).bots.items()}
    assert languages == {"booking": "en", "booking-de": "de", "booking-zh": "zh"}


def test_every_phrase_has_built_in_wording():
    assert set(phrasebook("en").flow) == {*PHRASES, *get_args(flow.FieldType)} - {"intro"}


def test_the_manual_has_every_key_and_phrase_and_its_example_loads(tmp_path):
    page = PAGE.read_text(encoding="utf-8")
    sections = (flow.FlowDialog, flow.Task, flow.FlowField, flow.Lookup, flow.Branch, flow.Line)
    keys = {*PHRASES, *get_args(flow.FieldType), *(key for section in sections for key in section.model_fields)}
    assert not {key for key in keys if f"`{key}`" not in page}
    assert loaded(tmp_path, re.search(r"```yaml\n(.*?)```", page, re.S)[1]).bots
