"""Finding the pages of a TIFF.

Pillow takes previews and masks for pages, and meets a cut-off directory with only a warning,
so the chain of directories is walked here first.
"""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from PIL import Image

from ppocr6.errors import InputError

_SUBFILE_TYPE, _COMPRESSION, _SUB_DIRECTORIES = 254, 259, 330
_STRIPS, _TILES = (273, 279), (324, 325)  # the tags of their offsets and of their byte counts
_PREVIEW_OR_MASK = 0b101
_NEEDED_TAGS = {258, *_STRIPS, *_TILES, 320, 347}  # also bit depths, palette and JPEG tables
_VALUE_BYTES = {3: 2, 4: 4, 16: 8}  # by field type


def page_frames(stream: BinaryIO, size: int) -> Iterator[int]:
    """Pillow's frame index for each page."""
    found = False
    for frame, tags in enumerate(_directories(stream, size)):
        if not tags.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
            found = True
            yield frame
    if not found:  # some writers mark every page as a preview
        for frame, tags in enumerate(_directories(stream, size)):
            if _SUB_DIRECTORIES in tags:
                raise InputError("unsupported format: camera raw; export it as JPEG or TIFF")
            yield frame


def check_whole(image: Image.Image, size: int) -> None:
    """Refuse a page whose data runs past the end of the file. libtiff may pad it with white."""
    tags = image.tag_v2  # type: ignore[attr-defined]
    if tags.get(_COMPRESSION, 1) == 1:  # Pillow checks these, and their counts are often wrong
        return
    for offsets, counts in (_STRIPS, _TILES):
        parts = zip(tags.get(offsets, ()), tags.get(counts, ()), strict=False)
        if any(offset + count > size for offset, count in parts):
            raise EOFError


def _directories(stream: BinaryIO, size: int) -> Iterator[dict[int, int]]:
    """Each directory's tags, with the value of those that hold one number."""
    stream.seek(0)
    header = stream.read(4)
    order = "<" if header.startswith(b"II") else ">"
    big = b"+" in header
    count_code, pointer_code, pointer_bytes = ("Q", "Q", 8) if big else ("H", "I", 4)
    entry = struct.Struct(f"{order}HH{pointer_code}{pointer_bytes}s")

    def read(length: int) -> bytes:
        if stream.tell() + length > size:
            raise EOFError
        return stream.read(length)

    def number(code: str) -> Any:
        return struct.unpack(order + code, read(struct.calcsize(order + code)))[0]

    stream.seek(pointer_bytes)
    offset, seen = number(pointer_code), set()
    if not offset:  # the writer stopped before it wrote a directory
        raise EOFError
    budget = size  # directories that overlap could otherwise take quadratic time
    while offset and offset not in seen:
        seen.add(offset)
        stream.seek(min(offset, size))
        entries = read(number(count_code) * entry.size)
        if (budget := budget - len(entries)) < 0:
            raise ValueError("its directories overlap")
        tags = {}
        for tag, kind, count, value in entry.iter_unpack(entries):
            width = _VALUE_BYTES.get(kind, 1)
            inline = count * width <= pointer_bytes
            tags[tag] = int.from_bytes(
                value[:width] if inline else value, "little" if order == "<" else "big"
            )
            if tag in _NEEDED_TAGS and not inline and tags[tag] + count * width > size:
                raise EOFError
        offset = number(pointer_code)
        yield tags
