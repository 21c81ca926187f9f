"""What tells the tiers apart, and the description that travels with a model's weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ppocr6.common.look_alikes import shared_by
from ppocr6.common.scripts import SCRIPTS

Stage = tuple[int, str]
"""Output width and blocks in order. D changes the width, R keeps it, S is R with a gate."""


@dataclass(frozen=True)
class Tier:
    stem: tuple[int, int]  # middle and output width
    stages: tuple[Stage, ...]
    neck_width: int


@dataclass(frozen=True)
class DetectorTier(Tier):
    kernel: int
    dilated_branches: tuple[tuple[int, int], ...]  # kernel, dilation
    path_aggregation: bool = False


@dataclass(frozen=True)
class RecognizerTier(Tier):
    mlp_width: int | None  # None: the simple stem, and convolutions in place of attention
    nrtr_width: int


DETECTORS = {
    "tiny": DetectorTier(
        stem=(16, 32),
        stages=((32, "SR"), (48, "DSR"), (64, "DSRSR"), (160, "DSR")),
        neck_width=64,
        kernel=5,
        dilated_branches=((3, 1), (3, 2)),
    ),
    "small": DetectorTier(
        stem=(24, 48),
        stages=((48, "SR"), (96, "DSR"), (192, "DSRSR"), (384, "DSR")),
        neck_width=96,
        kernel=7,
        dilated_branches=((5, 1), (3, 2), (3, 3)),
    ),
    "medium": DetectorTier(
        stem=(64, 128),
        stages=((128, "SR"), (256, "DSR"), (512, "DSRSR"), (896, "DSR")),
        neck_width=256,
        kernel=9,
        dilated_branches=((5, 1), (5, 2), (3, 3), (3, 4)),
        path_aggregation=True,
    ),
}

RECOGNIZERS = {
    "tiny": RecognizerTier(
        stem=(24, 48),
        stages=((48, "S"), (48, "R"), (96, "DSR"), (160, "DSRR")),
        neck_width=80,
        mlp_width=None,
        nrtr_width=384,
    ),
    "small": RecognizerTier(
        stem=(48, 96),
        stages=((96, "S"), (96, "RR"), (192, "DSRSRSR"), (384, "DSR")),
        neck_width=120,
        mlp_width=240,
        nrtr_width=384,
    ),
    "medium": RecognizerTier(
        stem=(64, 128),
        stages=((128, "S"), (256, "DRS"), (512, "DSRSRSR"), (768, "DSR")),
        neck_width=192,
        mlp_width=768,
        nrtr_width=512,
    ),
}

CLASSIFIERS = {
    "tiny": Tier(
        stem=(12, 24), stages=((24, "R"), (48, "DR"), (48, "S"), (80, "DSR")), neck_width=160
    )
}


@dataclass(frozen=True)
class DetectorSpec:
    """All there is to know about a detector but its weights."""

    tier: str
    branches: bool = True  # train depthwise convolutions as several parallel branches
    thresh: float = 0.2
    box_thresh: float = 0.45
    unclip_ratio: float = 1.4


@dataclass(frozen=True)
class RecognizerSpec:
    """All there is to know about a recogniser but its weights."""

    tier: str
    dictionary: str  # one character a class, without the blank and the space
    branches: bool = True
    height: int = 48  # of a line as the network takes it, in pixels
    stretch: float = 1.0  # input width = height × aspect ratio × stretch
    step: int = 8  # input pixels a CTC step; 4 lets low lines spell narrow letters

    @property
    def alphabet(self) -> str:
        """The characters of classes 1 and up. Class 0 is CTC's blank."""
        return self.dictionary + " "

    @cached_property
    def classes(self) -> dict[str, int]:
        """Of each character that it can spell. Look-alikes may share one."""
        own = {character: i for i, character in enumerate(self.alphabet, 1)}
        return own | {letter: own[twin] for letter, twin in shared_by(own).items()}


@dataclass(frozen=True)
class ClassifierSpec:
    """All there is to know about a line classifier but its weights."""

    tier: str
    branches: bool = True
    scripts: Sequence[str] = tuple(SCRIPTS)
    height: int = 32
    stretch: float = 0.8


Spec = DetectorSpec | RecognizerSpec | ClassifierSpec
