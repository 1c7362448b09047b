"""Which calls of a load run have which traits."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from random import Random
from typing import Self


class Trait(StrEnum):
    NOISE = "noise"
    PACED = "paced"
    SRTP = "srtp"
    G722 = "g722"
    RECORDING = "recording"
    LOSS = "loss"


Traits = frozenset[Trait]

GROUP = 10  # traits are drawn for so many calls at a time, which keeps the shares exact in a small run
MIXED = {Trait.NOISE: 6, Trait.PACED: 5, Trait.SRTP: 3, Trait.G722: 2, Trait.RECORDING: 3, Trait.LOSS: 1}
PRESETS: dict[str, dict[Trait, int]] = {"mixed": MIXED, "worst": dict.fromkeys(Trait, GROUP), "silent": {}}
NAMES = (*PRESETS, *Trait)
NOISE_DBFS = (-48, -52, -44, -50, -46, -51, -45, -49, -47)  # in an order that spreads a few lines over the range


@dataclass(frozen=True)
class Profile:
    name: str
    shares: dict[Trait, int]  # the calls in each group that have the trait
    required: Traits  # asked for by name, so a run without them would be another test

    @classmethod
    def parse(cls, text: str) -> Self:
        """Names joined by commas; a trait's own name puts it on every call. Raises ValueError."""
        names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
        shares: dict[Trait, int] = {}
        for name in names:
            if name not in NAMES:
                raise ValueError(f"{name!r} is none of {', '.join(NAMES)}")
            for trait, share in (PRESETS[name] if name in PRESETS else {Trait(name): GROUP}).items():
                shares[trait] = max(share, shares.get(trait, 0))
        if "silent" in names and Trait.NOISE in shares:
            raise ValueError("a silent line cannot have noise")
        return cls(",".join(names), shares, frozenset(trait for trait in Trait if trait in names))

    @property
    def traits(self) -> Traits:
        return frozenset(self.shares)

    def without(self, traits: Collection[Trait]) -> Self:
        return replace(self, shares={trait: share for trait, share in self.shares.items() if trait not in traits})

    def traits_of(self, call: int) -> Traits:
        """The same in every run, whatever the number of calls and the profile's other traits."""
        group, place = divmod(call, GROUP)
        return frozenset(
            trait
            for trait, share in self.shares.items()
            if place in Random(f"{trait} {group}").sample(range(GROUP), share)
        )


def noise_dbfs_of(call: int) -> int:
    return NOISE_DBFS[call % len(NOISE_DBFS)]
