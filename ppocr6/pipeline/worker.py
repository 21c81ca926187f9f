"""What a process of the `WorkerPool` runs."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import IO, Any

import msgspec

from ppocr6.common import heap
from ppocr6.common.arrays import Pixels, to_plain
from ppocr6.document import Line, Page, Quad
from ppocr6.errors import InputError
from ppocr6.options import OCROptions, ReadOptions
from ppocr6.pipeline import Engine, Pipeline
from ppocr6.sources.files import name_of
from ppocr6.weights import ModelSet

# Pages travel as MessagePack, which the coordinating process loads far faster than a pickle.
pack = msgspec.msgpack.Encoder(enc_hook=to_plain).encode
unpack = msgspec.msgpack.Decoder(list[Page]).decode

Write = Callable[[Iterable[Page], IO[bytes]], object]

_pipeline: Pipeline


def start(options: OCROptions, models: ModelSet) -> Engine:
    global _pipeline
    _pipeline = Pipeline(options, models)
    return _pipeline.engine


def read(content: Any, options: ReadOptions) -> tuple[bytes, InputError | None]:
    """The pages that could be read, and the error that ended them, without the file's name."""
    pages: list[Page] = []
    try:
        pages.extend(_pages(content, options))
    except InputError as error:
        return pack(pages), type(error)(str(error).removeprefix(f"{name_of(content)}: "))
    return pack(pages), None


def convert(content: Any, options: ReadOptions, write: Write) -> tuple[bytes, bytes]:
    return written(list(_pages(content, options)), write)


def _pages(content: Any, options: ReadOptions) -> Iterator[Page]:
    with closing(_pipeline.stream_many([content], options)) as files:
        yield from next(files)
    heap.trim_now_and_then()


def written(pages: list[Page], write: Write) -> tuple[bytes, bytes]:
    """A whole file's pages, without their blocks, and what `write` makes of them."""
    write(pages, output := io.BytesIO())
    return pack([replace(page, blocks=(), vlm=None) for page in pages]), output.getvalue()


def detect(pixels: Pixels) -> list[Quad]:
    return _pipeline.detect(pixels)


def recognize(crops: list[Pixels], allowed: str | None) -> list[Line]:
    return _pipeline.recognize(crops, allowed)
