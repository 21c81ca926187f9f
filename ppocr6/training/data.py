"""Batches of lines and of pages. Each is a function of the seed and its number alone."""

import functools
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from ppocr6.common.arrays import Pixels
from ppocr6.common.scripts import script_of
from ppocr6.evaluation.labels import PageLabel
from ppocr6.nets.tiers import ClassifierSpec, DetectorSpec, RecognizerSpec, Spec
from ppocr6.training import augment
from ppocr6.training.examples import LineExample, read_page
from ppocr6.training.objectives import Batch
from ppocr6.training.recipe import DetectionRecipe, LineRecipe, Recipe
from ppocr6.training.synth import Synthesizer
from ppocr6.training.targets import Outline, draw_targets

PAGE_MEAN, PAGE_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of B, G and R, as officially
MAX_LINE_WIDTH = 3200

Sample = tuple[int, Pixels, str]  # the width to train a line at, its picture and its text


def resize(image: Pixels, width: int, height: int) -> Pixels:
    shrinks = image.shape[0] > 1.5 * height
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)


def natural_width(image: Pixels, spec: RecognizerSpec | ClassifierSpec) -> float:
    return spec.height * spec.stretch * image.shape[1] / image.shape[0]


def script_class(text: str, spec: ClassifierSpec, is_flipped: bool = False) -> int:
    if not text:
        return 0
    return 1 + spec.scripts.index(script_of(text)) + is_flipped * len(spec.scripts)


def line_tensor(lines: Sequence[Pixels], width: int) -> Tensor:
    """[batch, 3, height, width], BGR in −1..1, of RGB lines padded on the right with 0."""
    canvas = np.zeros((len(lines), lines[0].shape[0], width, 3), np.float32)
    for row, line in zip(canvas, lines, strict=True):
        row[:, : line.shape[1]] = cv2.cvtColor(line, cv2.COLOR_RGB2BGR) / np.float32(127.5) - 1
    return torch.from_numpy(canvas).permute(0, 3, 1, 2)


def page_tensor(pages: Sequence[Pixels]) -> Tensor:
    """[batch, 3, height, width], BGR and normalised, of RGB pages of one size."""
    bgr = torch.from_numpy(np.stack([cv2.cvtColor(page, cv2.COLOR_RGB2BGR) for page in pages]))
    return ((bgr / 255 - torch.tensor(PAGE_MEAN)) / torch.tensor(PAGE_STD)).permute(0, 3, 1, 2)


class Stream(Dataset[list[Batch]]):
    """Endless data. Item n is the batches of steps n × `group` and on, for one process."""

    group = 1

    def __init__(
        self, recipe: Recipe, spec: Spec, labels: Sequence[Any], rank: int = 0, processes: int = 1
    ) -> None:
        self.recipe, self.spec, self.labels = recipe, spec, labels
        self.seed, self.rank, self.processes = recipe.seed, rank, processes
        self.share = 1 - recipe.synthetic
        self.items = self.group * recipe.batch_size
        if self.share < 1:
            _ = self.synthesizer  # a bad font is refused here, and not in a worker

    @functools.cached_property
    def synthesizer(self) -> Synthesizer:
        fonts, texts = ([Path(p) for p in ps] for ps in (self.recipe.fonts, self.recipe.texts))
        if isinstance(self.spec, RecognizerSpec):
            return Synthesizer(fonts, texts, "".join(self.spec.classes).replace(" ", ""))
        return Synthesizer(fonts, texts, shaping=True)

    # Open fonts cannot be sent to a worker that is not forked, so it opens its own.
    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "synthesizer"}

    def draw(self, number: int, rows: int) -> tuple[np.random.Generator, list[int | None]]:
        """The generator of item `number`, and its rows of the labels; None is synthetic."""
        turn = number * self.processes + self.rank
        first, last = (math.ceil(t * self.items * self.share) for t in (turn, turn + 1))
        drawn: list[int | None] = [None] * self.items
        for place, i in zip(range(self.items), range(first, last), strict=False):
            drawn[place] = int(shuffled(rows, self.seed, i // rows)[i % rows])
        return np.random.default_rng([self.seed, 0, turn]), drawn


@functools.lru_cache(maxsize=2)
def shuffled(rows: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, 1, epoch]).permutation(rows)


class LineStream(Stream):
    """Lines at their own width. Those of a group are sorted, so that little is padding."""

    group = 8
    recipe: LineRecipe
    spec: RecognizerSpec | ClassifierSpec
    labels: Sequence[LineExample]

    def __getitem__(self, number: int) -> list[Batch]:
        rng, rows = self.draw(number, len(self.labels))
        lines = [self.sample(row, rng) for row in rows]
        lines.sort(key=lambda line: line[0])
        # Equal pixels, not equal lines, keep the memory and the norms' statistics steady.
        pixels = np.cumsum([width for width, _, _ in lines])
        bounds = [0]
        for i in range(1, self.group):
            even = int(np.searchsorted(pixels, pixels[-1] * i / self.group))
            bounds.append(min(max(even, bounds[-1] + 1), len(lines) - self.group + i))
        parts = [lines[a:b] for a, b in itertools.pairwise([*bounds, None])]
        # Few distinct widths let the convolution libraries reuse their plans.
        batches = [self.batch(part, 16 * math.ceil(part[-1][0] / 16), rng) for part in parts]
        return [batches[i] for i in rng.permutation(self.group)]

    def sample(self, row: int | None, rng: np.random.Generator) -> Sample:
        if row is None and self.recipe.no_text and rng.random() < self.recipe.no_text:
            is_recognizer = isinstance(self.spec, RecognizerSpec)
            image, text = self.synthesizer.clutter(rng, upright_only=is_recognizer), ""
        elif row is None:
            image, text = self.synthesizer.line(rng)
        else:
            label = self.labels[row]
            image, text = label.picture(int(rng.integers(len(label.images)))), label.text
            if self.recipe.augment:
                if (excess := image.shape[0] / self.spec.height) > 1:  # or it would hide the blur
                    image = resize(image, math.ceil(image.shape[1] / excess), self.spec.height)
                image = augment.degrade(augment.warp_line(image, rng), rng)
        least, most = self.recipe.squeeze
        wanted = natural_width(image, self.spec) * rng.uniform(least, most)
        return max(min(math.ceil(wanted), MAX_LINE_WIDTH), self.least_width(text)), image, text

    def least_width(self, text: str) -> int:
        return 1

    def batch(self, lines: Sequence[Sample], canvas: int, rng: np.random.Generator) -> Batch:
        raise NotImplementedError


class TextStream(LineStream):
    """Lines with their characters."""

    spec: RecognizerSpec

    def least_width(self, text: str) -> int:
        """CTC needs a step a character, and a blank between equal ones."""
        classes = [self.spec.classes[character] for character in text]
        steps = len(text) + sum(a == b for a, b in itertools.pairwise(classes))
        return max(steps, 1) * self.spec.step

    def batch(self, lines: Sequence[Sample], canvas: int, rng: np.random.Generator) -> Batch:
        pictures = []
        lengths = torch.tensor([len(text) for _, _, text in lines])
        classes = torch.zeros(len(lines), max(1, int(lengths.max())), dtype=torch.long)
        for row, (width, image, text) in zip(classes, lines, strict=True):
            # Lines are mostly read alone, with no padding, so many are stretched to have none.
            width = min(canvas, round(width * rng.uniform(1, 1.25)))
            pictures.append(resize(image, width, self.spec.height))
            row[: len(text)] = torch.tensor([self.spec.classes[character] for character in text])
        return {"images": line_tensor(pictures, canvas), "classes": classes, "lengths": lengths}


class ScriptStream(LineStream):
    """Lines with their scripts. Some are turned upside down."""

    FLIPPED = 0.3
    spec: ClassifierSpec

    def batch(self, lines: Sequence[Sample], canvas: int, rng: np.random.Generator) -> Batch:
        pictures, classes = [], []
        for width, image, text in lines:
            is_flipped = rng.random() < self.FLIPPED
            picture = resize(image, min(canvas, round(1.25 * width)), self.spec.height)
            picture = cv2.flip(picture, -1) if is_flipped else picture
            # It is repeated to fill the canvas, as padding would count in the mean.
            spare = canvas - picture.shape[1]
            pictures.append(cv2.copyMakeBorder(picture, 0, 0, 0, spare, cv2.BORDER_WRAP))
            classes.append(script_class(text, self.spec, is_flipped))
        return {"images": line_tensor(pictures, canvas), "classes": torch.tensor(classes)}


class PageStream(Stream):
    """Squares of pages, with their target maps."""

    recipe: DetectionRecipe
    spec: DetectorSpec
    labels: Sequence[PageLabel]

    def __getitem__(self, number: int) -> list[Batch]:
        rng, rows = self.draw(number, len(self.labels))
        pages = [self.sample(row, rng) for row in rows]
        targets = [
            draw_targets(
                outlines,
                self.recipe.size,
                shrink_ratio=self.recipe.shrink_ratio,
                unclip_ratio=self.spec.unclip_ratio,
                min_text_size=self.recipe.min_text_size,
                borders=self.recipe.threshold_head,
            )
            for _, outlines in pages
        ]
        batch = {
            k: torch.from_numpy(np.stack([t[k] for t in targets]))[:, None] for k in targets[0]
        }
        return [batch | {"images": page_tensor([image for image, _ in pages])}]

    def sample(self, row: int | None, rng: np.random.Generator) -> tuple[Pixels, list[Outline]]:
        size, vary = self.recipe.size, self.recipe.augment
        if row is None:
            image, lines = self.synthesizer.page(rng, size)
            return image, [Outline(np.asarray(quad, np.float32)) for quad, _ in lines]
        image, outlines = augment.crop_page(*read_page(self.labels[row]), size, rng, vary)
        return augment.degrade(image, rng) if vary else image, outlines
