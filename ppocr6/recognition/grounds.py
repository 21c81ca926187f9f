"""Lines whose ground changes along them, as under a highlight or a selection.

The networks take the edge of such a patch for the edge of a letter, and lose the space there.
"""

import re

import cv2
import numpy as np

from ppocr6.common.arrays import Pixels
from ppocr6.recognition.line_crop import BODY, HEIGHT, LineCrop
from ppocr6.recognition.reading import SURE_LINE, Reading
from ppocr6.recognition.spelling import Spelling, spelling_of

BLOCK, STEP = HEIGHT, 4  # pixels: of the stretches whose grounds are compared, and between samples
OTHER_GROUND = 70  # levels, in any channel
PLAIN, MOSTLY = 24, 0.4  # a ground keeps within so many levels, over this share of a block
JOINED = 5  # characters; two words that have run together have no fewer
STEM, EDGE = 17, 3  # pixels: twice the width of a letter's stem, and a patch's blurred edge

_LETTERS = re.compile("[A-Za-z]")


def may_cross_grounds(reading: Reading) -> bool:
    """It reads poorly, or words have run together, which makes a long one that is not listed."""
    if reading.confidence < SURE_LINE:
        return True
    long = (word for word in reading.text.split() if len(word) >= JOINED)
    return any(_LETTERS.search(word) and spelling_of(word) is not Spelling.LISTED for word in long)


def on_one_ground(crop: LineCrop) -> LineCrop:
    """The same crop, unless it has several grounds. Then it is black on white."""
    pixels = np.atleast_3d(crop.pixels)
    if crop.width < 3 * BLOCK or len(grounds := _grounds(pixels)) < 2:
        return crop
    # Each column has the ground that most of its pixels are near to.
    matches = [(_apart(pixels[BODY], ground) < OTHER_GROUND / 2).sum(axis=0) for ground in grounds]
    chosen = cv2.medianBlur(np.argmax(matches, axis=0).astype(np.uint8)[None], STEM)
    brightness = np.array([0.3, 0.59, 0.11] if crop.pixels.ndim == 3 else [1])
    distance = abs((pixels - grounds[chosen]) @ brightness).astype(np.uint8)
    distance[
        :, cv2.morphologyEx(chosen, cv2.MORPH_GRADIENT, np.ones((1, EDGE), np.uint8))[0] > 0
    ] = 0
    # A patch's upper and lower edges run on for longer than any stroke of a letter.
    distance -= cv2.morphologyEx(distance, cv2.MORPH_OPEN, np.ones((1, HEIGHT - 1), np.uint8))
    contrasts = np.array([distance[:, chosen[0] == i].max(initial=1) for i in range(len(grounds))])
    levels = 255 - 255.0 * distance / np.maximum(contrasts[chosen], OTHER_GROUND)
    return LineCrop.of(levels.astype(np.uint8), crop.quad)


def _grounds(pixels: Pixels) -> np.ndarray:
    """[n, channels]: the colours that are plain over a block, and far from one another."""
    count = pixels.shape[1] // BLOCK
    sample = pixels[BODY][::STEP, : count * BLOCK : STEP]
    blocks = sample.transpose(1, 0, 2).reshape(count, -1, sample.shape[2])
    medians = np.sort(blocks, axis=1, kind="stable")[:, blocks.shape[1] // 2].astype(np.int16)
    if (medians.max(axis=0) - medians.min(axis=0)).max() < OTHER_GROUND:
        return medians[:1]
    plain = medians[(_apart(blocks, medians[:, None]) < PLAIN).mean(axis=1) > MOSTLY]
    if not (_apart(plain[1:], plain[:-1]) >= OTHER_GROUND).any():  # shade changes by degrees
        return medians[:1]
    grounds = plain[:1]
    for colour in plain:
        if _apart(grounds, colour).min() >= OTHER_GROUND:
            grounds = np.vstack([grounds, colour])
    return grounds


def _apart(colours: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(colours - others).max(axis=-1))
