"""Ink that is not text: rules, scribbles and pictures."""

import cv2
import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.training.synth.rng import Rng


def solid(width: float, height: float) -> Pixels:
    """A bar. One that is thinner than a pixel comes out paler instead."""
    tone = round(255 * min(1, max(0.4, min(width, height))))
    return np.full((max(1, round(height)), max(1, round(width))), tone, np.uint8)


def rule(rng: Rng, length: float, thickness: float) -> Pixels:
    """A level line: solid, dashed or dotted."""
    ink = solid(length, thickness)
    if rng.chance(0.25):
        period = max(3, round(thickness * rng.uniform(2.5, 7)))
        ink[:, np.arange(ink.shape[1]) % period >= period * rng.uniform(0.35, 0.75)] = 0
    return ink


def scribble(rng: Rng, width: int, height: int, thickness: int = 1) -> Pixels:
    """A pen's loops, like a signature or a ring round a figure."""
    time = np.linspace(0, 1, 120)
    x, y = (
        sum(np.sin(time * rng.uniform(2, 25) + rng.uniform(0, 6)) for _ in range(2)) / 4
        for _ in range(2)
    )
    path = np.stack([(time * 0.7 + 0.15 + 0.3 * x) * width, (0.5 + y) * height], axis=1)
    ink = np.zeros((height, width), np.uint8)
    cv2.polylines(ink, [path.astype(np.int32)], False, (255,), thickness, cv2.LINE_AA)
    return ink


def overprint(rng: Rng, width: int, height: int, thickness: int) -> Pixels:
    """What is put on a page after its text: a signature, a ring, a stamp's frame or a stroke."""
    kind = rng.randrange(6)
    if kind > 2:
        return scribble(rng, width, height, thickness)
    ink = np.zeros((height, width), np.uint8)
    box = (width / 2, height / 2), (0.8 * width, 0.7 * height), rng.gauss(0, 8)
    if kind == 0:
        cv2.ellipse(ink, box, (255,), thickness, cv2.LINE_AA)
    else:
        corners = cv2.boxPoints(box).astype(np.int32)
        path = corners if kind == 1 else corners[rng.choice(([0, 2], [1, 3]))]
        cv2.polylines(ink, [path], True, (255,), thickness, cv2.LINE_AA)
    return ink


def picture(rng: Rng, width: int, height: int) -> Pixels:
    """Something to tell from text: a photograph, a halftone, a bar code, shapes or dust."""
    shape, kind = (height, width), rng.randrange(8)
    if kind == 0:
        return scribble(rng, width, height, rng.randint(1, 2))
    if kind == 1:
        bars = rng.noise((1, width), rng.choice((1, 2, 3))) > 0
        return np.repeat(bars.astype(np.uint8) * np.uint8(255), height, axis=0)
    if kind == 2:
        return _shapes(rng, width, height)
    if kind > 5:
        return specks(rng, width, height)
    tone = 0.5 + 0.25 * rng.noise(shape, rng.choice((24, 64)))
    tone += rng.uniform(0, 0.2) * rng.noise(shape, rng.choice((2, 3, 8, 12)))
    if kind == 3:
        tone = (tone + 0.4 * rng.noise(shape, rng.choice((1, 2, 3))) > 0.6).astype(np.float32)
    return (np.clip(tone, 0, 1) * 255).astype(np.uint8)


def specks(rng: Rng, width: int, height: int) -> Pixels:
    """Dust, or the grain that a copier makes of a tint."""
    grain = rng.noise((height, width), rng.choice((1, 2, 3, 8)))
    return (grain > rng.uniform(0.3, 2.4)).astype(np.uint8) * np.uint8(255)


def border(rng: Rng, canvas: Pixels) -> None:
    """Darken one side as a scanner's lid does, no deeper than the margin there."""
    side = np.rot90(canvas, rng.randrange(4))
    free = int(np.argmax(side.any(axis=1))) - 2
    if free > 0:
        depth = rng.randint(1, free)
        ragged = depth * (0.8 + 0.08 * rng.noise((1, side.shape[1]), 8))
        side[:depth][np.arange(depth)[:, None] < ragged] = rng.randint(120, 255)


def invert(area: Pixels) -> None:
    np.subtract(255, area, out=area)


def _shapes(rng: Rng, width: int, height: int) -> Pixels:
    ink = np.zeros((height, width), np.uint8)
    for _ in range(rng.randint(1, 12)):
        start, end = ((rng.randrange(width), rng.randrange(height)) for _ in range(2))
        tone, pen = (rng.randint(90, 255),), rng.choice((1, 1, 2, 3, cv2.FILLED))
        kind = rng.randrange(3)
        if kind == 0:
            cv2.rectangle(ink, start, end, tone, pen)
        elif kind == 1:
            cv2.circle(ink, start, rng.randint(1, 1 + min(width, height) // 2), tone, pen)
        else:
            cv2.line(ink, start, end, tone, abs(pen), cv2.LINE_AA)
    return ink
