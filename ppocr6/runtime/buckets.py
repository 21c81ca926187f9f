"""The fixed shapes, and a detector and a recogniser that run at those shapes only."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ppocr6.arrays import Floats
from ppocr6.runtime.network import Network
from ppocr6.runtime.pooling import Arrays, Idle, Pool, Runner
from ppocr6.runtime.ranking import WIDEST, Classes, Ranker, Ranking

TILE_SIDE = 640  # the first look at an A4 or letter page fits in one
LINE_WIDTHS = (2, 4, 8, 16, 32, WIDEST)  # in line heights
BARRED = -2.0  # added to a class's probability, it puts the class below all others

Prepare: TypeAlias = Callable[[Arrays], Runner]
"""Makes the runner for inputs that are shaped like these.

A detector's takes tiles and gives their maps. A recogniser's takes lines, and what to add to each
class's probability; it gives the two highest sums and their classes, each as [batch, steps, 2].
"""


class BatchSizes(NamedTuple):
    tiles: int
    line_heights: int  # the length of all the lines of a batch together


ON_GPU = BatchSizes(tiles=4, line_heights=128)
ON_CPU = BatchSizes(tiles=1, line_heights=8)  # there, a row that is left empty costs its full time


def pooled_detector(prepare: Prepare, sizes: BatchSizes, idle: Idle) -> Network:
    shape = (sizes.tiles, 3, TILE_SIDE, TILE_SIDE)
    pool = Pool({shape: _warmed(prepare, [np.zeros(shape, np.float32)])}, idle)

    def network(tile: Floats) -> Floats:
        paper = np.median(tile[0, :, ::16, ::16], axis=(1, 2), keepdims=True)
        [chances] = pool.run(tile[0], paper)
        return chances[None, :, : tile.shape[2], : tile.shape[3]]

    return network


def pooled_ranker(
    prepare: Prepare, height: int, class_count: int, sizes: BatchSizes, idle: Idle
) -> Ranker:
    shapes = [(max(1, sizes.line_heights // w), 3, height, w * height) for w in LINE_WIDTHS]
    none_barred = np.zeros(class_count, np.float32)
    pool = Pool({s: _warmed(prepare, [np.zeros(s, np.float32), none_barred]) for s in shapes}, idle)

    def ranker(line: Floats, allowed: Classes | None) -> Ranking:
        penalties, key = none_barred, None
        if allowed is not None:
            penalties, key = np.full(class_count, BARRED, np.float32), allowed.tobytes()
            penalties[allowed] = 0
        chances, classes = pool.run(line[0], 0.0, [penalties], key)  # mid-grey, as in training
        steps = round(len(classes) * line.shape[3] / pool.shape_for(line[0])[3])
        return Ranking(classes[:steps, 0], chances[:steps, 0], classes[:steps, 1])

    return ranker


def _warmed(prepare: Prepare, inputs: Arrays) -> Runner:
    runner = prepare(inputs)
    runner(inputs)
    return runner
