"""Beam search for a token-and-duration transducer (TDT), which tells at each step what comes next and for how long."""

import heapq
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from gateway.speech.biasing import Match, Terms

Tokens = tuple[int, ...]
Floats = NDArray[np.float32]
# For a frame and some transcripts so far, a row of logits each: the tokens', the blank's, and then the durations'.
Step = Callable[[int, list[Tokens]], Floats]

BEAM = 6
MOST_TRIED = 24  # tokens, to go on from one hypothesis
MOST_TOKENS_PER_FRAME = 2  # on average; nobody speaks that fast, but a model can loop

# Scores are natural logarithms of probabilities.
MARGIN = 6  # a hypothesis this far behind the best is dropped
REACH = 12  # a token this much less likely than the best is not tried
# A doubtful word has many spellings and silence has one, so without these the search would skip whole phrases.
WORD_BONUS = 0.5
FIRST_WORD_BONUS = 2
LETTER_BONUS = 0.7  # for each letter of a term; from about 1, a long vocabulary is heard where it was not said


@dataclass(frozen=True)
class Hypothesis:
    tokens: Tokens = ()
    frame: int = 0
    score: float = 0
    score_of_tokens: float = 0
    match: Match = field(default_factory=Match)

    @property
    def settled_score(self) -> float:
        return self.score + LETTER_BONUS * self.match.earned

    @property
    def hopeful_score(self) -> float:
        return self.settled_score + LETTER_BONUS * self.match.pending

    @property
    def confidence(self) -> float:
        """The model's own, whatever the vocabulary has added."""
        return math.exp(self.score_of_tokens / len(self.tokens)) if self.tokens else 0


class BeamSearch:
    def __init__(self, pieces: Sequence[str | None], durations: Sequence[int], terms: Terms) -> None:
        """`pieces` has each token's text, or None for one that must not be written."""
        self._pieces, self._durations, self._terms = pieces, durations, terms
        self._blank = len(pieces)
        self._allowed = np.flatnonzero([piece is not None for piece in pieces])

    def __call__(self, step: Step, frames: int) -> Hypothesis:
        beam = [Hypothesis()]
        while (frame := min(each.frame for each in beam)) < frames:
            due = [each for each in beam if each.frame == frame]
            beam = [each for each in beam if each.frame > frame]
            for each, logits in zip(due, step(frame, [each.tokens for each in due]), strict=True):
                beam += self._continuations(each, logits, frames)
            beam = _pruned(_merged(beam))
        ended = (replace(each, match=self._terms.advance(each.match, " ")) for each in beam)
        return max(ended, key=attrgetter("settled_score"))

    def _continuations(self, past: Hypothesis, logits: Floats, frames: int) -> Iterator[Hypothesis]:
        scores, duration = logits[: self._blank + 1], self._durations[int(logits[self._blank + 1 :].argmax())]
        scores = scores - scores.max()
        scores -= np.log(np.exp(scores).sum())
        blank_score = float(scores[self._blank])
        yield replace(past, frame=min(past.frame + max(duration, 1), frames), score=past.score + blank_score)
        if len(past.tokens) >= MOST_TOKENS_PER_FRAME * frames:
            return
        allowed = scores[self._allowed]
        near = self._allowed[allowed > max(allowed.max(), blank_score) - REACH]
        for token in near[np.argsort(-scores[near])[:MOST_TRIED]].tolist():
            score, piece = float(scores[token]), self._pieces[token] or ""
            bonus = WORD_BONUS * piece.startswith(" ") if past.tokens else FIRST_WORD_BONUS
            yield Hypothesis(
                (*past.tokens, token),
                min(past.frame + duration, frames),
                past.score + score + bonus,
                past.score_of_tokens + score,
                self._terms.advance(past.match, piece),
            )


def _merged(beam: list[Hypothesis]) -> Collection[Hypothesis]:
    """The same tokens up to the same frame are one hypothesis, however they were timed."""
    merged: dict[tuple[Tokens, int], Hypothesis] = {}
    for each in sorted(beam, key=attrgetter("score"), reverse=True):
        if (better := merged.setdefault((each.tokens, each.frame), each)) is not each:
            merged[each.tokens, each.frame] = replace(better, score=float(np.logaddexp(better.score, each.score)))
    return merged.values()


def _pruned(beam: Collection[Hypothesis]) -> list[Hypothesis]:
    """Terms that have only begun must not crowd out what is best without them."""
    best = max(beam, key=attrgetter("settled_score"))
    others = (each for each in beam if each is not best and each.hopeful_score > best.settled_score - MARGIN)
    return [best, *heapq.nlargest(BEAM - 1, others, key=attrgetter("hopeful_score"))]
