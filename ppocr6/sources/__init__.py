"""Files, bytes and pictures in memory → the pages that they hold."""

import io
import os
from collections.abc import Generator
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from ppocr6.arrays import Pixels
from ppocr6.document import Page
from ppocr6.options import Limits, ReadOptions
from ppocr6.sources.sheet import Picture, Sheet

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | Pixels

SUFFIXES = frozenset({".bmp", ".gif", ".jpeg", ".jpg", ".pdf", ".png", ".tif", ".tiff", ".webp"})


def open_sheets(
    source: Source, options: ReadOptions, limits: Limits
) -> Generator[Sheet, None, None]:
    if isinstance(source, np.ndarray):
        source = Image.fromarray(source)
    if not isinstance(source, Image.Image):
        source = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    for number, frame in enumerate(ImageSequence.Iterator(source), 1):
        upright = ImageOps.exif_transpose(frame)
        pixels = np.asarray(upright.convert("L" if frame.mode in ("1", "L") else "RGB"))
        page = Page(number=number, width=upright.width, height=upright.height)
        yield Sheet(page=page, pixels=pixels, pictures=(Picture(pixels),))


def to_pixels(source: Source, limits: Limits) -> Pixels:
    return next(open_sheets(source, ReadOptions(), limits)).pixels
