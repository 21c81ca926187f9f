"""Which way a page's text runs, from the shapes of its lines and from how well a few read."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ppocr6.arrays import Floats, Pixels
from ppocr6.geometry import heights, lengths, redirect, slices
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.reading import Reading
from ppocr6.recognition.strip import Strip
from ppocr6.runtime.workers import Job

ELONGATED = 2.0  # a shorter box says nothing about the direction of its text
GLANCE = 6  # line heights that are read of a sample
FIRST_SAMPLES, ALL_SAMPLES = 2, 8
UPRIGHT = 0.9  # text on its head stays well below this confidence
CLEARLY = 0.12  # by how much confidence another direction must win


def find_turns(page: Pixels, quads: Floats, readers: Sequence[Reader], job: Job) -> int:
    """Quarter turns clockwise from left-to-right to the way that most of the text runs."""
    aspects = lengths(quads) / heights(quads)
    across, down = (np.maximum(ratio - ELONGATED, 0).sum() for ratio in (aspects, 1 / aspects))
    if max(across, down) < 1:
        return 0
    turns = int(down > across)
    ratios = 1 / aspects if turns else aspects
    longest = np.argsort(-ratios, kind="stable")[: min(ALL_SAMPLES, (ratios > ELONGATED).sum())]

    def confidence(reader: Reader, samples: np.ndarray, turned: int) -> float:
        directed = list(redirect(quads[samples], turned))
        return fmean(job.map(lambda quad: _glance(reader, page, quad), directed))

    if not turns and confidence(readers[0], longest[:FIRST_SAMPLES], 0) >= UPRIGHT:
        return 0
    for reader in readers:
        if (forward := confidence(reader, longest, turns)) >= UPRIGHT:
            return turns
        backward = confidence(reader, longest, turns + 2)
        if max(forward, backward) >= UPRIGHT - CLEARLY and abs(forward - backward) > CLEARLY:
            return turns if forward > backward else turns + 2
    if max(forward, backward) < 0.5 + CLEARLY:  # nothing reads: these may not be text at all
        return 0
    return turns + 2 if backward > forward + (0 if turns else CLEARLY) else turns


def _glance(reader: Reader, page: Pixels, quad: Floats) -> float:
    """How confidently the middle of a line reads."""
    half = min(0.5, GLANCE * float(heights(quad) / lengths(quad)) / 2)
    strip = Strip.cut(page, slices(quad, np.array([(0.5 - half, 0.5 + half)]))[0])
    return Reading(strip, reader.read(strip, None)).confidence
