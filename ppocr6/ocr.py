"""The engine. It chains the stages, and is the only module that knows their order."""

import os
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from io import IOBase
from typing import Self, TypedDict, Unpack

import numpy as np

from ppocr6.arrays import Floats, Pixels
from ppocr6.backends import open_backend
from ppocr6.detection import Detector, is_mostly_paper
from ppocr6.document import Document, Line, Page, Quad
from ppocr6.errors import OptionError
from ppocr6.extras import needs_extra
from ppocr6.geometry import as_tuples, covers, moved, unturn
from ppocr6.layout import arrange
from ppocr6.options import VLM, Limits, ReadOptions
from ppocr6.recognition import Found, Reader, Recognizer, patchy_lines, warnings_for
from ppocr6.runtime.cores import usable_cores
from ppocr6.runtime.lookahead import map_ahead
from ppocr6.runtime.workers import Job
from ppocr6.sources import Source, open_sheets, to_pixels
from ppocr6.sources.sheet import Picture, Sheet
from ppocr6.weights import choose

PAGES_AT_THE_VLM = 3  # that may wait for its answers while the next are read


class Options(TypedDict, total=False):
    """The keywords of `OCR.read`, which explains them."""

    pages: str | int | Iterable[int] | None
    password: str | None
    dpi: float | None
    force_ocr: bool
    allowed: str | None
    min_confidence: float
    cancel: threading.Event | None


class OCR:
    """Reads pictures and PDFs. One object serves many threads, and no call changes it.

    Args:
        model: `auto`, `tiny`, `small`, `medium`, `builtin`, or a folder of models.
        lang: A language or script, for those that need a recogniser of their own.
        device: `cpu`, or `cuda` or `cuda:N` for an NVIDIA GPU.
        backend: `onnxruntime`, `tensorrt`, `openvino` or `torch`.
        threads: How many cores to use. By default, all that this process may.
        vlm: A server that re-reads hard regions: its base URL, or a `VLM`.
        limits: The largest input to accept.
        fallback: Whether `auto` may use the built-in model if the official ones cannot be had.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] = "auto",
        lang: str | None = None,
        device: str = "cpu",
        backend: str = "onnxruntime",
        threads: int | None = None,
        vlm: str | VLM | None = None,
        limits: Limits | None = None,
        fallback: bool = True,
    ) -> None:
        if threads is None:
            threads = usable_cores()
        elif not isinstance(threads, int) or threads < 1:
            raise OptionError(f"threads must be a whole number of 1 or more, not {threads!r}")
        self._backend = open_backend(backend, device, threads)
        self._refiner = None
        if vlm is not None:
            settings = vlm if isinstance(vlm, VLM) else VLM(vlm)
            with needs_extra("vlm"):
                from ppocr6.vlm import Refiner
            self._refiner = Refiner(settings)
        choice = choose(model, lang, fallback=fallback)
        self._models = choice.names
        self._limits = limits or Limits()
        self._workers = self._backend.workers
        # Upper rungs may load when they are first needed, which for clean pages is never.
        self._detectors = [
            Detector(
                self._backend.detector(rung, lazy=index > 0),
                rung.detector_config(),
                self._backend.tile_side,
            )
            for index, rung in enumerate(choice.detectors)
        ]
        readers = []
        for index, rung in enumerate(choice.readers):
            config = rung.recognizer_config()
            ranker = self._backend.ranker(rung, config, lazy=index > 0)
            readers.append(Reader(ranker, config, rung.name, rung.label))
        self._cascade = Recognizer(readers)
        self._best_reader = Recognizer(readers[-1:])

    @property
    def models(self) -> tuple[str, ...]:
        """Names of the networks in use: detectors, then recognisers, each cheapest first."""
        return self._models

    @property
    def device(self) -> str:
        """Where the networks run: `cpu` or `cuda:N`."""
        return str(self._backend.device)

    @property
    def backend(self) -> str:
        return self._backend.name

    @property
    def threads(self) -> int:
        return self._workers.count

    @property
    def limits(self) -> Limits:
        return self._limits

    def read(self, source: Source, **options: Unpack[Options]) -> Document:
        """Read a path, bytes, a binary file, a PIL image or an RGB array. Never a URL.

        Args:
            pages: Which to read, counted from 1: `"1-3,7,10-"`, or numbers.
            password: Of a locked PDF.
            dpi: At which to render a PDF's pages.
            force_ocr: Ignore a PDF's text layer.
            allowed: The only characters, besides the space, that recognition may choose from.
            min_confidence: Leave out lines below this, from 0 to 1. The default is 0.5.
            cancel: Set it, from any thread, and the call soon raises `CancelledError`.
        """
        return Document(pages=tuple(self.stream(source, **options)))

    def stream(self, source: Source, **options: Unpack[Options]) -> Iterator[Page]:
        """Like `read`, but a page at a time, in bounded memory. Work starts on iteration."""
        with closing(self.stream_many([source], **options)) as files:
            yield from next(files)

    def stream_many(
        self, sources: Iterable[Source], **options: Unpack[Options]
    ) -> Generator[Iterator[Page], None, None]:
        """For each source in turn, its pages, with work overlapped across files.

        A bad source raises from its own iterator, and the others go on. Asking for the next
        source skips the pages that are left of this one.
        """
        _check_is_many(sources, "stream_many")
        job = Job(self._workers, options.pop("cancel", None))
        settings = ReadOptions(**options)  # type: ignore[misc]  # `cancel` is gone
        files = (open_sheets(source, settings, self._limits, self.recognize) for source in sources)
        depth = self._backend.pages_at_once + (PAGES_AT_THE_VLM if self._refiner else 0)
        return map_ahead(lambda sheet: self._read(sheet, settings, job), files, depth, job.cancel)

    def detect(self, image: Source) -> list[Quad]:
        """Where the lines of one picture are, from top to bottom. Nothing is read or turned."""
        pixels = to_pixels(image, self._limits)
        detector, _ = self._stages_for(pixels)
        return as_tuples(detector.detect(pixels, Job(self._workers)))

    def recognize(self, crops: Iterable[Source], *, allowed: str | None = None) -> list[Line]:
        """A line for each picture of one upright line. It has no words if nothing was read."""
        _check_is_many(crops, "recognize")
        allowed = ReadOptions(allowed=allowed).allowed
        pictures = [to_pixels(crop, self._limits) for crop in crops]
        return self._cascade.read_crops(pictures, allowed, Job(self._workers))

    def close(self) -> None:
        """Stop the worker threads. Optional: they also end with the object."""
        self._workers.close()
        if self._refiner:
            self._refiner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, sheet: Sheet, options: ReadOptions, job: Job) -> Page:
        job.check()  # a page with a text layer never reaches the workers
        found: list[Found] = []
        rotation, most_lines = sheet.page.rotation, len(sheet.lines)
        for picture in sheet.pictures:
            its_lines, its_rotation = self._read_picture(picture, options, job)
            if len(its_lines) > most_lines:
                rotation, most_lines = its_rotation, len(its_lines)
            found += its_lines
        lines = [
            line
            for line in (item.line for item in found if item.is_text(options.min_confidence))
            # Slides draw a text's shadow as a picture behind it.
            if not any(line.text in known.text and covers(known, line) for known in sheet.lines)
        ]
        page = replace(
            sheet.page,
            blocks=arrange([*sheet.lines, *lines], sheet.pixels),
            rotation=rotation,
            # With only some characters allowed, the rest are meant to go unread.
            warnings=sheet.page.warnings + (() if options.allowed else warnings_for(found)),
            models=self._models,
        )
        if self._refiner is None or options.allowed:
            return page
        dropped = [item.line for item in found if not item.is_text(options.min_confidence)]
        patchy = [line for line in patchy_lines(found) if line not in dropped]
        return self._refiner.refine(page, sheet.pixels, job, dropped=dropped, patchy=patchy)

    def _read_picture(
        self, picture: Picture, options: ReadOptions, job: Job
    ) -> tuple[list[Found], int]:
        """Its lines, in pixels of the page, and its rotation as `Page` gives it."""
        pixels = picture.pixels
        detector, recognizer = self._stages_for(pixels)
        quads = self._detect(detector, pixels, job)
        turns, is_hard = recognizer.survey(pixels, quads, job)
        better = self._detectors[-1] if is_hard else detector
        upright = np.rot90(pixels, turns)  # so a turned page reads exactly as an upright one
        if turns or better is not detector:
            quads = self._detect(better, upright, job)
        found = recognizer.read_boxes(upright, quads, turns, options.allowed, job)
        self._backend.release_memory()

        def to_page(quads: Floats) -> Floats:
            corner = np.array((picture.left, picture.top), np.float32)
            return corner + unturn(quads, turns, *pixels.shape[1::-1])

        if turns or picture.left or picture.top:
            found = [replace(item, line=moved(item.line, to_page)) for item in found]
        if 2 * sum(item.in_column for item in found) > len(found):  # vertical text, upright page
            turns = 0
        return found, -90 * turns % 360

    def _detect(self, detector: Detector, pixels: Pixels, job: Job) -> Floats:
        """It takes more memory than any other stage."""
        self._backend.release_memory()
        quads = detector.detect(pixels, job)
        self._backend.release_memory()
        return quads

    def _stages_for(self, pixels: Pixels) -> tuple[Detector, Recognizer]:
        """In a scene the cheap rungs miss text and are sure of wrong words, so it skips them."""
        if is_mostly_paper(pixels):
            return self._detectors[0], self._cascade
        return self._detectors[-1], self._best_reader


def _check_is_many(sources: Iterable[Source], method: str) -> None:
    """A path, a file or an array can be iterated over too, and would be read in shreds."""
    is_one = not isinstance(sources, Iterable) or isinstance(sources, str | bytes | IOBase)
    if is_one or (isinstance(sources, np.ndarray) and sources.shape[2:] in ((), (1,), (3,), (4,))):
        raise OptionError(f"{method} takes a list; for a single source, write {method}([source])")
