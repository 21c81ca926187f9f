"""Letters whose capital differs from the small one only in size.

At the start of a line, the built-in recogniser may be sure of the wrong one.
"""

from dataclasses import replace
from statistics import median

from ppocr6.recognition.blobs import blobs_of
from ppocr6.recognition.ctc import Character
from ppocr6.recognition.line_crop import HEIGHT
from ppocr6.recognition.reading import Reading

SAME_SHAPE = frozenset("cosuvwxzCOSUVWXZ")
X_HIGH = frozenset("aemnr")
LOOK = 6 * HEIGHT  # pixels from the start of the crop
CAPITAL = 1.15  # times the x-height, from which a letter is one
DOUBTFUL = 0.4  # a certainty at which any word is read again


def with_case_doubt(reading: Reading) -> Reading:
    """The first letter is in doubt if its height belies its case."""
    if not reading.chars or (first := reading.chars[0]).text not in SAME_SHAPE:
        return reading
    blobs = blobs_of(reading.crop.mask[:, :LOOK])

    def height(char: Character) -> int:
        return max((blob.height for blob in blobs if blob.left <= char.x < blob.right), default=0)

    small = [size for char in reading.chars if char.text in X_HIGH and (size := height(char))]
    if not small or (height(first) > CAPITAL * median(small)) == first.text.isupper():
        return reading
    doubted = first._replace(certainty=min(first.certainty, DOUBTFUL))
    return replace(reading, chars=[doubted, *reading.chars[1:]])
