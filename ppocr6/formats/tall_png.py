"""One PNG from many pictures of equal width, with only one of them in memory at a time."""

import struct
import zlib
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from PIL import Image

_UP = 2  # PNG's filter that stores each row as its difference from the row above


def write_stacked(pictures: Iterable[Image.Image], target: IO[bytes]) -> None:
    width = height = 0
    deflate = zlib.compressobj(level=4)
    with SpooledTemporaryFile(max_size=1 << 24) as held:  # the header needs the final height
        for picture in pictures:
            width, height = picture.width, height + picture.height
            rows = np.asarray(picture).reshape(picture.height, 3 * width)
            filtered = np.empty((picture.height, 1 + 3 * width), np.uint8)
            filtered[0, 0], filtered[0, 1:] = 0, rows[0]
            filtered[1:, 0], filtered[1:, 1:] = _UP, rows[1:] - rows[:-1]
            held.write(deflate.compress(filtered.data))
        held.write(deflate.flush())
        held.seek(0)

        target.write(b"\x89PNG\r\n\x1a\n")
        target.write(_chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)))  # RGB
        while data := held.read(1 << 20):
            target.write(_chunk(b"IDAT", data))
        target.write(_chunk(b"IEND", b""))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
