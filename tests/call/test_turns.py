"""When a turn ends. Real detectors, pipeline and flow on a virtual clock; the recogniser and the voice are scripted."""

import asyncio
from contextlib import AsyncExitStack

import numpy as np
import pytest

from gateway.actions import Ledger
from gateway.audio.sound import Audio
from gateway.backends.base import CallInfo
from gateway.backends.pipeline import Pipeline
from gateway.backends.transcriber import Transcriber
from gateway.bargein.policy import Sound
from gateway.bargein.turns import TurnDetector
from gateway.bench.sounds import trimmed
from gateway.config import Bot
from gateway.dialog import Expect
from gateway.dialog.factory import dialog_factory
from gateway.speech import SpeechError, Transcript
from gateway.timeline import Timeline
from tests.support.sounds import RATE, caller_says, tone
from tests.support.virtual import VirtualCall

BOTH_MODES = pytest.mark.parametrize("mode", ["fixed", "adaptive"])
STREET = {"type": "text", "ask": "And in which street is that?"}
PHONE = {"type": "digits", "min": 11, "max": 11, "ask": "Your number?"}


class Scene:
    """It is also the recogniser, which knows what was said in the latest turn, and the voice."""

    def __init__(self):
        self.said, self.recognition_s, self.failure = [], 0.1, None

    async def transcribe(self, audio, *, urgent=False):
        call = self.call
        began_at = call.line.turn.began_at if call.line.turn else call.events("turn_ended")[-1].details["began_at"]
        text, due = " ".join(text for at, text in self.said if at > began_at - 0.5), call.now + self.recognition_s
        while call.now < due:  # noqa: ASYNC110
            await asyncio.sleep(0)
        if self.failure:
            raise self.failure
        return Transcript(text, 1, 0)

    async def synthesize(self, text, rate):
        return tone(400, 0.3 * len(text.split()))

    async def run(self, seconds):
        for _ in range(round(seconds / 0.02)):
            self.call.run(0.02)
            for _ in range(8):
                await asyncio.sleep(0)

    async def say(self, *parts):
        """Texts, and the seconds of silence after them."""
        for part in parts:
            if isinstance(part, str):
                self.said.append((self.call.now, part))
                self.call.words = [part]  # for the verdict, if it interrupts the bot
                self.call.say(audio := trimmed(caller_says(part)))
            await self.run(audio.seconds if isinstance(part, str) else part)

    @property
    def endings(self):
        return [(event.details["reason"], event.details["silence_ms"]) for event in self.call.events("turn_ended")]

    @property
    def replies(self):
        """That were begun since the first question."""
        return len(self.call.events("reply_started")) - 1

    @property
    def fields(self):
        return self.call.backend.so_far()["fields"]


class Asker:
    def __init__(self, question="How can I help?", expect=None):
        self.question, self.expect, self.heard = question, expect, []

    async def run(self, call):
        await call.say(self.question)
        while words := await call.listen(expect=self.expect):
            self.heard.append(words)
            await call.say("Thank you, I have made a note of that.")


@pytest.fixture
async def dial(tmp_path):
    async def dial(dialog, mode="adaptive", **turns):
        """`dialog` is one in Python, or a flow's fields."""
        settings = {"turns": {"mode": mode, **turns}}
        if isinstance(dialog, dict):
            tasks = {"ask": {"fields": dialog, "say": {"done": "Noted."}}}
            settings["backend"] = {"dialog": {"type": "flow", "silence_s": 60, "tasks": tasks}}
        bot, scene = Bot.model_validate(settings), Scene()
        dialog = dialog_factory(bot)(None) if isinstance(dialog, dict) else dialog
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": bot}))
        actions = ledger.for_call("call", "bot", "555", Timeline())
        backend = Pipeline(CallInfo("call", "bot", "555"), bot, Transcriber(scene), dialog, scene, actions)
        scene.call = VirtualCall(words=[], **settings | {"backend": backend})
        scene.serving = asyncio.create_task(backend.run(scene.call.line))
        stack.push_async_callback(asyncio.gather, scene.serving, return_exceptions=True)
        stack.callback(scene.serving.cancel)
        await scene.run(2.5)
        return scene

    async with AsyncExitStack() as stack:
        yield dial


@pytest.mark.parametrize(
    ("mode", "question", "words", "ending"),
    [
        ("fixed", "Shall I book that?", "Yes.", ("silence", 600)),
        ("fixed", "How can I help?", "I lost my", ("silence", 600)),
        ("adaptive", "How can I help?", "I lost my card.", ("finished_sentence", 600)),
        ("adaptive", "How can I help?", "I lost my", ("unfinished_phrase", 2500)),
        ("adaptive", "How can I help?", "Good morning.", ("may_go_on", 1540)),
    ],
)
async def test_the_timeline_says_why_a_turn_ended(dial, mode, question, words, ending):
    scene = await dial(Asker(question), mode)
    await scene.say(words, 3)
    assert (scene.endings, scene.replies) == ([ending], 1)


@pytest.mark.parametrize(
    ("dialog", "words"),
    [
        (Asker("Shall I book that?"), "Yes please."),
        (Asker("Drinks?", Expect.choice("tea", "coffee")), "Coffee."),
        ({"phone": PHONE}, "0 7 7 0 0 9 0 0 1 2 3"),
    ],
)
async def test_a_complete_answer_ends_as_soon_as_it_is_recognised(dial, dialog, words):
    scene = await dial(dialog)
    await scene.say(words, 1)
    [(reason, silence_ms)] = scene.endings
    assert (reason, 300 <= silence_ms <= 360) == ("complete_answer", True)


async def test_a_hesitation_is_waited_out(dial):
    scene = await dial(asker := Asker())
    await scene.say("I lost my", 1.5, "debit card.", 1)
    assert ([(words.text, words.continues) for words in asker.heard], scene.replies) == (
        [("I lost my debit card.", False)],
        1,
    )


async def test_a_python_dialog_sees_that_words_continue_the_last(dial):
    scene = await dial(asker := Asker(), "fixed")
    await scene.say("I lost my.", 1, "debit card.", 4.5, "And another thing.", 1)
    assert [(words.continues, words.whole) for words in asker.heard] == [
        (False, "I lost my."),
        (True, "I lost my debit card."),
        (False, "And another thing."),
    ]
    assert [event.details.get("continues") for event in scene.call.events("transcript")] == [None, True, None]


async def test_words_after_the_bot_has_got_going_are_a_new_turn(dial):
    scene = await dial(asker := Asker(), "fixed")
    await scene.say("I lost my card.", 2, "And another thing.", 1)
    assert [words.continues for words in asker.heard] == [False, False]


@BOTH_MODES
async def test_a_long_pause_in_a_text_field_gives_one_answer(dial, mode):
    scene = await dial({"fault": {"type": "text", "ask": "What is wrong?"}, "street": STREET}, mode)
    await scene.say("The heating in the kitchen is", 2, "dripping badly.", 1.5)
    assert scene.fields == {"fault": "The heating in the kitchen is dripping badly"}


@BOTH_MODES
async def test_the_bot_waits_for_the_rest_of_the_digits(dial, mode):
    scene = await dial({"phone": PHONE, "street": STREET}, mode)
    await scene.say("07700", 1, "900", 1, "123")
    assert not scene.replies
    await scene.run(1)
    assert (scene.fields, scene.replies) == ({"phone": "07700900123"}, 1)


@BOTH_MODES
async def test_the_bot_waits_for_the_rest_of_the_keys(dial, mode):
    scene = await dial({"pin": PHONE | {"min": 3, "max": 3}, "street": STREET}, mode)
    for key in "042":
        assert not scene.replies
        scene.call.line.key_pressed(key)
        await scene.run(3)
    assert (scene.fields, scene.replies) == ({"pin": "042"}, 1)


async def test_digits_that_stay_too_few_are_answered_in_the_end(dial):
    scene = await dial({"phone": PHONE})
    await scene.say("07700", 2.8)
    assert (scene.endings, scene.replies) == ([("too_few_digits", 2500)], 1)


@BOTH_MODES
async def test_ten_and_then_thirty_is_half_past_ten(dial, mode):
    scene = await dial({"at": {"type": "time", "ask": "When?"}, "street": STREET}, mode)
    await scene.say("Let's say 10.", 0.9, "30.", 3)
    assert scene.fields == {"at": "10:30"}


@pytest.mark.slow
@BOTH_MODES
async def test_the_bot_speaks_up_to_a_caller_who_never_pauses(dial, mode):
    scene = await dial(Asker(), mode)
    talk = trimmed(caller_says("and then we went on and on about all the things that were wrong with it"))
    scene.call.say(Audio(np.resize(talk.samples, 75 * RATE), RATE))
    scene.said = [(at, "and then we went on") for at in range(3, 78, 10)]
    await scene.run(66)
    assert [reason for reason, _ in scene.endings] == ["max_utterance", "max_utterance", "max_talk"]
    assert scene.call.events("reply_ended")[-1].details["text"] == "Thank you, I have made a note of that."
    assert scene.call.line.turn, "the caller is heard again"


async def test_a_slow_recogniser_does_not_hold_a_turn_open(dial):
    scene = await dial(Asker())
    scene.recognition_s = 5
    await scene.say("I lost my card.", 3)
    assert scene.endings == [("words_late", 2500)]


async def test_a_failed_recogniser_fails_the_backend_as_in_fixed_mode(dial):
    scene = await dial(Asker())
    scene.failure = SpeechError("it is down")
    await scene.say("I lost my card.", 1)
    assert scene.endings == [("silence", 600)]
    assert scene.serving.exception().exceptions == (scene.failure,)


def test_a_backend_that_takes_its_own_turns_is_not_waited_for():
    call = VirtualCall(turns={"mode": "adaptive"})
    call.say(caller_says("I lost my"))
    call.run(2)
    assert call.reasons("turn_ended") == ["silence"]


@pytest.mark.parametrize(("level_dbfs", "frames", "held_frames"), [(-26, 30, 30), (-36, 30, 0), (-26, 200, 50)])
def test_a_loud_ending_that_silero_doubts_is_part_of_the_turn(level_dbfs, frames, held_frames):
    """But not a softer sound, nor one that goes on and on."""
    turns = TurnDetector(Bot(turns={"mode": "adaptive"}).turns, "en", RATE, lambda: None)
    for _ in range(20):
        turns.hear(Sound(tone(200, 0.02).samples, -20, True, 0.9), 0)
    turns.open.accepted = True
    for _ in range(frames):
        turns.hear(Sound(tone(200, 0.02, level_dbfs).samples, level_dbfs, False, 0.2), 0)
    assert turns.open.silent_frames == frames - held_frames
