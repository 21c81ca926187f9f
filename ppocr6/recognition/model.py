"""One recognition network, reading a crop or a part of one."""

import math
from functools import lru_cache
from itertools import pairwise

import cv2

from ppocr6.common.look_alikes import shared_by
from ppocr6.inference.backend import WIDEST, RecognitionNetwork
from ppocr6.recognition.ctc import Character, Decoder
from ppocr6.recognition.line_crop import HEIGHT, LineCrop
from ppocr6.weights.model import RecognizerConfig

STRIDE = 8  # input pixels to a step of the official networks
MIN_WIDTH = 32  # input pixels; a narrower line is padded
MID_GREY = (128, 128, 128)
WINDOW = 40 * HEIGHT  # the most of a crop that is read at once, as attention is quadratic
CONTEXT = HEIGHT  # what the network is shown on each side of the part that it decides
# Time goes with width, and a character needs only about two steps. So a line is squeezed until
# its strokes are this many input pixels apart, but never further than these factors.
# Long gaps are not cut out, as they make up only 3 to 7% of the width.
STROKE_PITCH = 11.0
MIN_STRETCH, MAX_STRETCH = 0.6, 1.3
COARSE, COARSE_STRETCH = 20, 0.8  # in a line under 20 pixels high, strokes merge and go uncounted
# Times all that, for the networks that it was measured on. Tiny is there for speed.
# Squeezing its lines further saves 7% of its time, but costs 0.4 points of word F1.
ROOM = {
    "builtin_rec": 1.0,
    "PP-OCRv6_tiny_rec": 0.85,
    "PP-OCRv6_small_rec": 1.0,
    "PP-OCRv6_medium_rec": 1.0,
}
UNSQUEEZED = 1.5 * HEIGHT  # the least that a line is squeezed to: a lone 7 would become a 1


class RecognitionModel:
    """Each call is one line at its own width, so no line's result depends on another."""

    def __init__(
        self, network: RecognitionNetwork, config: RecognizerConfig, name: str, label: str
    ) -> None:
        self.name = name
        self.label = label
        self.characters = frozenset(config.characters)
        self.twins = shared_by(self.characters)
        self.right_to_left = config.right_to_left
        self._network = network
        self._height = config.height
        # Other networks read at the width that they were trained for.
        self._stretch = config.stretch or (None if name in ROOM else 1.0)
        self._decoder = Decoder(config.characters, label)
        to_twins, classes_of = str.maketrans(self.twins), self._decoder.classes_of
        self._classes_of = lru_cache(maxsize=16)(lambda text: classes_of(text.translate(to_twins)))

    def read(
        self,
        crop: LineCrop,
        allowed: str | None,
        start: float = 0,
        end: float = math.inf,
        context: int = CONTEXT,
    ) -> list[Character]:
        """The characters between two places along the crop, with no space at either end."""
        chars: list[Character] = []
        while True:
            left = max(0, round(start - context))
            right = round(min(crop.width, end + context))
            last = right - left <= WINDOW + HEIGHT
            found = self._read_window(crop, left, right if last else left + WINDOW, allowed)
            found = _trimmed([char for char in found if start <= char.x < end])
            if last:
                return _trimmed(chars + found)
            kept, start = _hand_over(found, left + WINDOW - CONTEXT)
            chars += kept

    def _read_window(
        self, crop: LineCrop, left: int, right: int, allowed: str | None
    ) -> list[Character]:
        zoom = (self._stretch or _stretch_for(crop, ROOM[self.name])) * self._height / HEIGHT
        width = max(1, round((right - left) * zoom / STRIDE)) * STRIDE
        width = min(width, WIDEST * self._height)
        pixels = cv2.resize(crop.pixels[:, left:right], (width, self._height))
        if width < MIN_WIDTH:  # with mid-grey, as in training
            pixels = cv2.copyMakeBorder(
                pixels, 0, 0, 0, MIN_WIDTH - width, cv2.BORDER_CONSTANT, value=MID_GREY
            )
        top2 = self._network(pixels, self._classes_of(allowed) if allowed else None)
        pitch = pixels.shape[1] / len(top2.best) * (right - left) / width
        return self._decoder.decode(top2, left, pitch)


def _stretch_for(crop: LineCrop, room: float) -> float:
    least = COARSE_STRETCH if crop.source_height < COARSE else MIN_STRETCH
    stretch = room * min(max(STROKE_PITCH * crop.strokes / HEIGHT, least), MAX_STRETCH)
    return max(stretch, min(1.0, UNSQUEEZED / crop.width))


def _hand_over(chars: list[Character], limit: float) -> tuple[list[Character], float]:
    """What to keep of a window, and where the next takes over: the widest gap near `limit`."""
    letters = [char for char in chars if char.text != " "]
    earliest = limit - 4 * HEIGHT
    marks = [earliest, *(char.x for char in letters if earliest < char.x < limit), limit]
    before, after = max(pairwise(marks), key=lambda gap: gap[1] - gap[0])
    kept = [char for char in chars if char.x < after]
    if after == limit and kept and kept[-1].text != " " and after - before > 2 * HEIGHT:
        kept.append(kept[-1]._replace(text=" ", x=(before + after) / 2))  # the window ends in a gap
    return kept, (before + after) / 2


def _trimmed(chars: list[Character]) -> list[Character]:
    letters = [index for index, char in enumerate(chars) if char.text != " "]
    return chars[letters[0] : letters[-1] + 1] if letters else []
