"""Reading order: cut the page at its gutters into regions that each read from top to bottom.

A gutter is a channel of white space with independent text on its two sides. The page is cut at the
one that parts the most lines, and then each part in the same way. Whatever crosses the channel, a
headline or a wide table, ends the columns above it and is read before those below.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ppocr6.layout.boxes import Box, around, usual_height
from ppocr6.layout.frame import Piece
from ppocr6.layout.prose import is_prose, prose_leading
from ppocr6.layout.rules import Rules
from ppocr6.layout.sides import (
    are_addresses,
    are_cells,
    are_independent,
    is_item,
    names_party,
    reads_across,
)

CANDIDATES = 20  # places tried for each cut: those where most lines start or end
TRIALS = 6  # how many of them are looked at closely

# Where a box lies. A line ASTRIDE the gutter has a gap there, and can be cut in two.
LEFT, ACROSS, RIGHT, ASTRIDE, INSET = -1, 0, 1, 2, 3


@dataclass(frozen=True, slots=True)
class _Columns:
    """A stretch of the region's boxes, `start` up to `stop`, that a gutter parts."""

    start: int
    stop: int
    left: list[Box]
    right: list[Box]
    inset: list[Box]  # a pull quote or caption that both columns flow round


def split_regions(boxes: Sequence[Box], rules: Rules) -> Iterator[list[Box]]:
    """Regions in reading order, each sorted from top to bottom. Boxes are lines and tables."""
    level = np.reshape([(rule.left, rule.right, rule.y) for rule in rules.horizontal], (-1, 3))
    pending = [list(boxes)]
    while pending:
        region = sorted(pending.pop(), key=lambda box: box.y)
        stretches = _Region(region, level).best_cut() if len(region) > 3 else []
        if not stretches:
            if region:
                yield region
            continue
        parts, done = [], 0
        for columns in stretches:
            parts += [region[done : columns.start], columns.left, columns.right, columns.inset]
            done = columns.stop
        pending += reversed([*parts, region[done:]])


class _Region:
    def __init__(self, boxes: list[Box], rules: np.ndarray) -> None:
        """`rules` is [n, 3]: the left, right and y of each horizontal rule."""
        self.boxes = boxes
        self.size = usual_height(boxes)
        self.blank = max(0.9 * self.size, prose_leading(boxes) + 0.5 * self.size)
        edges = np.array([(box.left, box.top, box.right, box.bottom) for box in boxes])
        self.left, self.top, self.right, self.bottom = edges.T
        self.y = (self.top + self.bottom) / 2
        self.tabular = np.zeros(len(boxes), bool)  # known to be in a table of text
        place: dict[Box | None, int] = {box: index for index, box in enumerate(boxes)}
        pieces = (box for box in boxes if isinstance(box, Piece) and box.follows in place)
        links = [(place[piece.follows], place[piece]) for piece in pieces]
        self.links = np.array(links, int).reshape(-1, 2)  # a line, and the one that it runs on to
        # A rule ends the columns above it, unless a sentence runs on past it, as beside a picture.
        level = rules[(self.y[0] < rules[:, 2]) & (rules[:, 2] < self.y[-1])]
        starts, ends = np.sort(self.y[self.links], axis=0).T
        self.rules = level[starts.searchsorted(level[:, 2]) == ends.searchsorted(level[:, 2])]

    def best_cut(self) -> list[_Columns]:
        """The columns on both sides of the best gutter, or none."""
        centre = (self.left.min() + self.right.max()) / 2
        gutters = []
        for x in self._candidates():
            sides = self._sides(x)
            stretches = self._open_stretches(x, sides)
            promise = max((stop - start for start, stop in stretches), default=0)
            gutters.append((promise, x, sides, stretches))
        # Of equal gutters take the middle one, which halves the work.
        gutters.sort(key=lambda gutter: (-gutter[0], abs(gutter[1] - centre)))
        best: list[_Columns] = []
        best_score = 0.0
        tried: set[bytes] = set()
        for promise, x, sides, stretches in gutters:
            if promise <= best_score or len(tried) == TRIALS:
                break
            if sides.tobytes() in tried:
                continue
            tried.add(sides.tobytes())
            found = [c for stretch in stretches for c in self._columns(x, sides, *stretch)]
            worths = [self._worth(columns, sides) for columns in found]
            score = max(worths, default=0.0)
            if score > best_score:
                # Much shorter ones may be chance. If not, a later cut finds them.
                best = [c for c, worth in zip(found, worths, strict=True) if worth > score / 2]
                best_score = score
        return best

    def _worth(self, columns: _Columns, sides: np.ndarray) -> float:
        """The number of boxes, much reduced if the columns start or end within a paragraph."""
        is_clean = not self._severs(columns.start, sides) and not self._severs(columns.stop, sides)
        return (columns.stop - columns.start) * (1 if is_clean else 0.1)

    def _severs(self, index: int, sides: np.ndarray) -> bool:
        """Whether a cut above this box goes through a paragraph that is clear of the gutter."""
        cut = self.links[(self.links[:, 0] < index) & (index <= self.links[:, 1])]
        return bool((sides[cut] != ACROSS).all(axis=1).any())

    def _candidates(self) -> list[float]:
        """Where a gutter may be: just before long lines and list items, just after paragraphs."""
        xs = []
        reach: dict[Piece, float] = {}  # by last line, the right edge of its paragraph
        for box in self.boxes:
            if not isinstance(box, Piece):
                xs += [box.left, box.right]
            elif box.is_prose or box.width > 5 * box.height or is_item(box) or names_party(box):
                xs.append(box.left - 0.1 * self.size)
                if box.follows:
                    reach[box] = max(box.right, reach.pop(box.follows, box.follows.right))
        xs += [right + 0.1 * self.size for right in reach.values()]
        step = self.size / 2
        first, last = self.right.min() - step, self.left.max() + step
        inner = sorted(x for x in xs if first < x < last)
        alike = [list(group) for _, group in groupby(inner, key=lambda x: x // step)]
        return [group[0] for group in sorted(alike, key=len)[-CANDIDATES:]]

    def _sides(self, x: float) -> np.ndarray:
        """Where each box lies, if the gutter is at x."""
        slack = 0.4 * self.size
        sides = np.where(self.left + self.right < 2 * x, LEFT, RIGHT)
        sides[(self.left < x - slack) & (self.right > x + slack)] = ACROSS
        crossing = np.flatnonzero(sides == ACROSS)
        if len(crossing) < 0.3 * len(sides):
            for index in crossing:
                box = self.boxes[index]
                gaps = box.gaps(0.8 * box.height) if isinstance(box, Piece) else []
                if any(start - slack < x < end + slack for start, end in gaps):
                    sides[index] = ASTRIDE
            sides[self._find_inset(x, sides)] = INSET
        return sides

    def _find_inset(self, x: float, sides: np.ndarray) -> list[int]:
        """The few lines centred on x that prose passes on both hands, and then closes in on."""

        def is_flanked(near: np.ndarray) -> bool:
            return {LEFT, RIGHT} <= {
                sides[i] for i in np.flatnonzero(near) if is_prose(self.boxes[i])
            }

        is_centred = np.abs(self.left + self.right - 2 * x) < 0.4 * (self.right - self.left)
        centred = np.flatnonzero((sides == ACROSS) & is_centred)[:30]
        inset = [i for i in centred if is_flanked(np.abs(self.y - self.y[i]) < self.size)]
        if not 0 < len(inset) < 15:
            return []
        box = around([self.boxes[index] for index in inset])
        is_close = np.abs(self.y - box.y) < box.height / 2 + 3.5 * self.size
        is_close &= (self.left < box.right) & (self.right > box.left)
        return inset if is_flanked(is_close) else []

    def _open_stretches(self, x: float, sides: np.ndarray) -> list[tuple[int, int]]:
        """Runs of boxes on both sides of x with no box and no rule across it."""
        left, right, y = self.rules.T
        across = y[(left < x - 3 * self.size) & (right > x + 3 * self.size)]
        crossing = np.flatnonzero(sides == ACROSS)
        breaks = np.concatenate(
            [[0, len(sides)], crossing, crossing + 1, self.y.searchsorted(across)]
        )
        ends = np.flatnonzero(np.bincount(breaks))
        lefts = np.add.reduceat(sides == LEFT, ends[:-1], dtype=int)
        rights = np.add.reduceat(sides == RIGHT, ends[:-1], dtype=int)
        return [(ends[i], ends[i + 1]) for i in np.flatnonzero(lefts * rights > 1)]

    def _columns(self, x: float, sides: np.ndarray, start: int, stop: int) -> Iterator[_Columns]:
        """The parts of an open stretch that are columns, and not a table or a form."""
        if self.tabular[start:stop].all():
            return
        whole = self._part(x, sides, start, stop)
        if sum(map(is_prose, self.boxes[start:stop])) > 3 and are_cells(whole.left, whole.right):
            self.tabular[start:stop] = True
            return
        floor = np.maximum.accumulate(self.bottom[start:stop])[:-1]
        ceiling = np.minimum.accumulate(self.top[start:stop][::-1])[::-1][1:]
        blanks = start + 1 + np.flatnonzero(ceiling - floor > self.blank)
        edges = [start, *blanks, stop]
        if len(blanks):  # the ragged end of other columns may reach into the channel
            edges = edges[self._severs(start, sides) : len(edges) - self._severs(stop, sides)]
        runs = [[edges[0], edges[0]]]
        for first, last in pairwise(edges):
            band = self._part(x, sides, first, last)
            is_outer = first == start or last == stop
            if are_addresses(band.left, band.right):
                runs += [[first, last], [last, last]]
            elif reads_across(band.left, band.right, is_outer) or self._is_headline(band):
                runs.append([last, last])
            else:
                runs[-1][1] = last
        for first, last in runs:
            columns = self._part(x, sides, first, last)
            if columns.left and columns.right:
                columns = self._part(x, sides, *self._trim(sides, first, last))
                if are_independent(columns.left, columns.right):
                    yield columns

    def _is_headline(self, band: _Columns) -> bool:
        """Large type with white space right across the page above and below starts afresh."""
        lines = [box for box in band.left if isinstance(box, Piece)]
        return not band.right and bool(lines) and min(b.height for b in lines) > 1.5 * self.size

    def _trim(self, sides: np.ndarray, start: int, stop: int) -> tuple[int, int]:
        """Give back short lines that belong to the full-width text above or below."""
        near = 0.4 * self.size  # whatever is level with a crossing line stays in its row
        while 0 < start < stop - 1 and self.y[start] - self.y[start - 1] < near:
            start += 1
        while start + 1 < stop < len(sides) and self.y[stop] - self.y[stop - 1] < near:
            stop -= 1
        first = self.boxes[start]
        if (
            0 < start < stop - 1
            and isinstance(first, Piece)
            and first.follows is self.boxes[start - 1]
        ):
            start += self.top[start + 1] > first.y
        if stop < len(sides):
            for index in range(stop - 1, max(stop - 4, start), -1):
                if sides[index] != LEFT:
                    break
                above = self.top[index] - self.bottom[start:index].max()
                if above > max(self.top[stop] - self.bottom[stop - 1], 0.5 * self.size):
                    return start, index
        return start, stop

    def _part(self, x: float, sides: np.ndarray, start: int, stop: int) -> _Columns:
        columns = _Columns(start, stop, [], [], [])
        homes = {LEFT: columns.left, RIGHT: columns.right, INSET: columns.inset}
        for box, side in zip(self.boxes[start:stop], sides[start:stop].tolist(), strict=True):
            if side == ASTRIDE and isinstance(box, Piece):
                for piece in box.cut([x]):
                    piece.is_prose = box.is_prose
                    (columns.left if piece.x < x else columns.right).append(piece)
            else:
                homes[side].append(box)
        return columns
