"""The engine. It chains the stages, and is the only module that knows their order."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, Self

from ppocr6.detection import Detector
from ppocr6.document import Document, Line, Page, Quad
from ppocr6.geometry import as_tuples, box
from ppocr6.layout import arrange
from ppocr6.options import Limits, ReadOptions
from ppocr6.recognition.reader import Reader
from ppocr6.recognition.recognizer import Recognizer
from ppocr6.runtime.cores import usable_cores
from ppocr6.runtime.lookahead import map_ahead
from ppocr6.runtime.onnx_network import OnnxNetwork
from ppocr6.runtime.workers import Job, Workers
from ppocr6.sources import Source, open_sheets, to_pixels
from ppocr6.sources.sheet import Sheet
from ppocr6.weights import choose


class OCR:
    def __init__(
        self,
        *,
        model: str | os.PathLike[str] = "auto",
        lang: str | None = None,
        threads: int | None = None,
        limits: Limits | None = None,
        fallback: bool = True,
    ) -> None:
        choice = choose(model, lang, fallback=fallback)
        self.models = choice.names
        self._limits = limits or Limits()
        self._workers = Workers(threads or usable_cores())
        self._detector = Detector(
            OnnxNetwork(choice.detector.onnx), choice.detector.detector_config()
        )
        self._recognizer = Recognizer(
            [Reader(OnnxNetwork(m.onnx), m.recognizer_config(), m.label) for m in choice.readers]
        )

    def read(self, source: Source, **options: Any) -> Document:
        return Document(pages=tuple(self.stream(source, **options)))

    def stream(self, source: Source, **options: Any) -> Iterator[Page]:
        with closing(self.stream_many([source], **options)) as files:
            yield from next(files)

    def stream_many(
        self, sources: Iterable[Source], **options: Any
    ) -> Generator[Iterator[Page], None, None]:
        settings = ReadOptions(**options)
        job = Job(self._workers)
        files = (open_sheets(source, settings, self._limits, self.recognize) for source in sources)
        return map_ahead(lambda sheet: self._read_sheet(sheet, settings, job), files, 2, job.cancel)

    def detect(self, image: Source) -> list[Quad]:
        return as_tuples(self._detector.detect(to_pixels(image, self._limits), Job(self._workers)))

    def recognize(self, crops: Iterable[Source], allowed: str | None = None) -> list[Line]:
        pictures = [to_pixels(crop, self._limits) for crop in crops]
        places = [(pixels, box(*pixels.shape[1::-1])) for pixels in pictures]
        return self._recognizer.read(places, allowed, Job(self._workers))

    def _read_sheet(self, sheet: Sheet, options: ReadOptions, job: Job) -> Page:
        lines = list(sheet.lines)
        for picture in sheet.pictures:
            quads = self._detector.detect(picture.pixels, job) + (picture.left, picture.top)
            found = self._recognizer.read([(sheet.pixels, q) for q in quads], options.allowed, job)
            lines += [
                line for line in found if line.words and line.confidence >= options.min_confidence
            ]
        return replace(sheet.page, blocks=arrange(lines, sheet.pixels), models=self.models)

    def close(self) -> None:
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
