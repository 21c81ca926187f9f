"""What printers, age, scanners and cameras do to ink.

Ink is float32 [height, width], from 0 on bare paper to 1.
"""

import cv2
import numpy as np

from ppocr6.common.arrays import Floats, Pixels
from ppocr6.training.synth.rng import Rng


def wear(rng: Rng, ink: Floats) -> Floats:
    """Print ink that was set at full size: it spreads or starves, and its edges break up."""
    kind = rng.random()
    if kind < 0.25:  # a laser printer or a screen
        return ink
    if kind < 0.72:  # letterpress, a ribbon or a photocopy, perhaps scanned in black and white
        soft = _blur(ink, rng.uniform(0.6, 1.5))
        peak = float(soft.max())  # thin faces must not vanish
        level = peak * rng.triangular(0.14, 0.66, 0.42)
        rough = rng.noise(ink.shape, rng.choice((1, 2, 3))) * rng.uniform(0.02, 0.2)
        rough += rng.noise(ink.shape, 24) * rng.uniform(0, 0.12)
        return _clip(
            (soft * (1 + rough) - level) * min(rng.uniform(4, 12), 4 / (level + 0.01)) + 0.4
        )
    if kind < 0.8:  # a fax, whose rows are twice as coarse as its columns
        height, width = ink.shape
        step = rng.uniform(1.3, 2.1)
        coarse = resize(ink, width / step, height / step / rng.choice((1, 1.5)))
        coarse = coarse * (1 + 0.15 * rng.noise(coarse.shape)) > rng.uniform(0.25, 0.5) * ink.max()
        return resize(coarse.astype(np.float32), width, height)
    return _fade(rng, ink)


def blot(rng: Rng, ink: Floats) -> Floats:
    """A copy of a copy: strokes thicken until the counters nearly close."""
    soft = _blur(ink, rng.uniform(1.2, 2))
    return _clip((soft / max(float(soft.max()), 0.1) - rng.uniform(0.08, 0.2)) * 6)


def _fade(rng: Rng, ink: Floats) -> Floats:
    """Thermal paper and dry ribbons: patches grow pale, and dead dots leave white streaks."""
    if rng.chance(0.5):
        ink = _clip(_blur(ink, 0.8) * rng.uniform(1.2, 2.2))
    strength = 0.85 + rng.noise(ink.shape, rng.choice((8, 24, 64))) * rng.uniform(0.05, 0.22)
    strength += rng.noise(ink.shape, 2) * rng.uniform(0.05, 0.3)
    if rng.chance(0.5):
        strength -= (rng.noise((1, ink.shape[1]), 2) > rng.uniform(1, 2)) * rng.uniform(0.3, 0.9)
    if rng.chance(0.2):
        strength -= (rng.noise((ink.shape[0], 1), 2) > 1.2) * rng.uniform(0.3, 0.7)
    return ink * _clip(strength)


def scan(rng: Rng, ink: Floats, cap: float) -> Pixels:
    """Put ink on paper and take its picture. `cap`, the text's height, bounds the harm."""
    if rng.chance(0.3):
        ink = _blur(ink, rng.uniform(0.3, 0.35 + 0.05 * min(cap, 26)))
    ink = ink / max(float(ink.max()), 0.3)
    if rng.chance(0.3):  # a scanner's own contrast
        ink = _clip((ink - rng.uniform(0, 0.15)) * rng.uniform(1.1, 2))
    if cap > 11 and rng.chance(0.1):
        ink = (ink + 0.05 * rng.noise(ink.shape) > rng.uniform(0.25, 0.42)).astype(np.float32)
    if rng.chance(0.15):
        specks = rng.noise(ink.shape, 1 if cap < 14 else rng.choice((2, 3)))
        ink = np.maximum(ink, _clip((specks - rng.uniform(2.3, 3.4)) * 4))

    if rng.chance(0.35):
        picture = cv2.cvtColor(cv2.convertScaleAbs(1 - ink, alpha=255), cv2.COLOR_GRAY2RGB)
    else:
        picture = _on_paper(rng, ink)
    if rng.chance(0.3):
        quality = rng.randint(25 if cap > 10 else 55, 90)
        _, encoded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR), np.uint8)
    return np.asarray(picture, np.uint8)


def _on_paper(rng: Rng, ink: Floats) -> Pixels:
    if rng.chance(0.12):  # the other side shows through
        behind = np.roll(ink[::-1, ::-1], rng.randrange(len(ink)), axis=0)
        ink = np.maximum(ink, _blur(behind, 1.2) * rng.uniform(0.05, 0.22))
    if rng.chance(0.5):  # stains and uneven light
        ink = ink + rng.noise(ink.shape, rng.choice((12, 24, 64))) * rng.uniform(0.01, 0.07)
    if rng.chance(0.6):
        ink = ink + rng.noise(ink.shape, rng.choice((1, 1, 2))) * rng.log_uniform(0.01, 0.09)
    paper, pigment = _colours(rng)
    fringe = 1 / 3 if rng.chance(0.08) else 0  # a screen's red and blue lie beside its green
    beside = (np.roll(ink, 1, 1), ink, np.roll(ink, -1, 1)) if fringe else (ink, ink, ink)
    planes = [
        cv2.addWeighted(
            ink,
            (dark - light) * (1 - fringe),
            other,
            (dark - light) * fringe,
            light,
            dtype=cv2.CV_8U,
        )
        for light, dark, other in zip(paper, pigment, beside, strict=True)
    ]
    return np.asarray(cv2.merge(planes), np.uint8)


def _colours(rng: Rng) -> tuple[list[float], list[float]]:
    """Of the paper and the ink, as RGB."""
    light = rng.triangular(150, 270, 255)
    dark = rng.triangular(0, light - 70, 10)
    paper, pigment = [light] * 3, [dark] * 3
    kind = rng.random()
    if kind < 0.25:  # yellowed
        age = rng.uniform(0.03, 0.3)
        paper, pigment = ([v, v * (1 - 0.35 * age), v * (1 - age)] for v in (light, dark))
    elif kind < 0.45:
        tint = 0.3 * (light - dark)
        paper = [light - rng.uniform(0, tint) for _ in range(3)]
        pigment = [dark + rng.uniform(-tint, 1.5 * tint) for _ in range(3)]
    return (pigment, paper) if rng.chance(0.1) else (paper, pigment)


def resize(ink: Floats, width: float, height: float) -> Floats:
    size = max(1, round(width)), max(1, round(height))
    shrinking = size[0] < ink.shape[1] and size[1] < ink.shape[0]
    method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(ink, size, interpolation=method), np.float32)


def to_ink(drawing: Pixels) -> Floats:
    return np.multiply(drawing, 1 / 255, dtype=np.float32)


def _blur(ink: Floats, sigma: float) -> Floats:
    side = 2 * int(2 * sigma + 0.5) + 1
    return np.asarray(cv2.GaussianBlur(ink, (side, side), sigma), np.float32)


def _clip(ink: np.ndarray) -> Floats:
    return np.clip(ink, 0, 1, dtype=np.float32)
