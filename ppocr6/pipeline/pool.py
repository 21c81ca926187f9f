"""The pipeline in several processes, as one process holds the interpreter's lock too long to fill
a large machine.

This process only counts a file's pages and deals them out, a few at a time. A worker has one task
at a time, so when it dies there is no doubt which pages it was reading.
"""

import io
import logging
import threading
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from queue import Empty, LifoQueue
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from ppocr6.common.processes import Child, ChildDied
from ppocr6.common.threads import usable_cores
from ppocr6.common.threads.lookahead import map_ahead
from ppocr6.document import Line, Page, Quad
from ppocr6.errors import InputError, OCRError
from ppocr6.options import Limits, OCROptions, ReadOptions
from ppocr6.pipeline import Engine, worker
from ppocr6.sources import Source, named_errors, page_numbers, to_pixels
from ppocr6.sources.files import FileSource, opened
from ppocr6.weights import choose

MOST_PAGES = 8  # in a task; with more, a PDF's glyphs are checked less often, but workers idle
TASKS_A_WORKER = 2  # that are under way, so that none waits for the caller to take its pages
ATTEMPTS = 2  # a worker may be killed through no fault of its file
ALL_DIED = "each worker that read it died; it may need more memory than there is"
_WAIT = 0.05  # seconds between looks at whether a task that has no worker yet is still wanted

Result = TypeVar("Result")

logger = logging.getLogger("ppocr6")


@dataclass(frozen=True)
class _Task:
    source: Source  # which names it in messages
    content: Any  # a path, bytes or a picture
    options: ReadOptions
    owner: object = None  # of the temporary file that `content` may be
    write: worker.Write | None = None  # if the task is a whole file


class _Opened:
    """A file that stays open until the last task lets go of it."""

    def __init__(self, source: FileSource, limits: Limits) -> None:
        cleanup = ExitStack()
        self.file = cleanup.enter_context(opened(source, limits))
        weakref.finalize(self, cleanup.close)


class WorkerPool:
    """It stands in for a `Pipeline`."""

    def __init__(self, options: OCROptions) -> None:
        self.limits = options.limits
        self.models = choose(options.model, options.lang, fallback=options.fallback)
        self.failure: str | None = None
        self._count = options.workers or 1
        threads = options.threads or max(usable_cores() // self._count, 1)
        self._options = replace(options, threads=threads)
        self._is_closed = False
        self._idle: LifoQueue[Child | None] = LifoQueue()  # None is the place of one that died
        with ThreadPoolExecutor(self._count) as starter:
            starts = [starter.submit(self._start) for _ in range(self._count)]
        for start in starts:
            self._idle.put(None if start.exception() else start.result()[0])
        weakref.finalize(self, _stop_all, self._idle)
        engine, *_ = [start.result()[1] for start in starts]
        self.engine = engine._replace(threads=threads * self._count)

    def stream_many(
        self, sources: Iterable[Source], options: ReadOptions
    ) -> Generator[Iterator[Page], None, None]:
        with closing(self.write_many(((source, None) for source in sources), options)) as files:
            yield from ((item for item in file if isinstance(item, Page)) for file in files)

    def write_many(
        self, jobs: Iterable[tuple[Source, worker.Write | None]], options: ReadOptions
    ) -> Generator[Iterator[Page | bytes], None, None]:
        """Like `stream_many`, but a short file is also written by its worker, which spares us.

        Its pages then have no blocks. `output_and_pages` takes a file's stream apart.
        """
        ended = threading.Event()

        def check() -> None:
            if ended.is_set() or (options.cancel and options.cancel.is_set()):
                raise CancelledError

        def run(task: _Task) -> Iterator[Page | bytes]:
            if task.write:
                arguments = task.content, task.options, task.write
                packed, output = self._call(worker.convert, *arguments, check=check)
                return iter([output, *worker.unpack(packed)])
            with named_errors(task.source):
                packed, error = self._call(worker.read, task.content, task.options, check=check)
            return _pages(packed, error, task)

        files = (self._tasks(source, options, write) for source, write in jobs)
        with closing(map_ahead(run, files, TASKS_A_WORKER * self._count, ended.set)) as groups:
            yield from map(chain.from_iterable, groups)

    def detect(self, image: Source) -> list[Quad]:
        return self._call(worker.detect, to_pixels(image, self.limits))

    def recognize(self, crops: Iterable[Source], allowed: str | None = None) -> list[Line]:
        return self._call(
            worker.recognize, [to_pixels(crop, self.limits) for crop in crops], allowed
        )

    def close(self) -> None:
        self._is_closed = True
        _stop_all(self._idle)

    def _tasks(
        self, source: Source, options: ReadOptions, write: worker.Write | None
    ) -> Generator[_Task, None, None]:
        sent = replace(options, cancel=None)
        if isinstance(source, np.ndarray):  # the caller may refill it while we read ahead
            yield _Task(source, source.copy(), sent)
            return
        if isinstance(source, Image.Image):
            dpi = options.dpi or source.info.get("dpi", [None])[0] or None
            yield _Task(
                source, to_pixels(source, self.limits), replace(sent, dpi=dpi and float(dpi))
            )
            return
        with named_errors(source):
            # A long stream goes to a temporary file, so that it is not sent again with each task.
            stream = io.BytesIO(source) if isinstance(source, bytes) else source
            owner = _Opened(stream, self.limits)
            numbers = page_numbers(owner.file, options, self.limits)
        if write and len(numbers) <= MOST_PAGES:
            yield _Task(source, owner.file.content, sent, owner, write)
            return
        step = min(max(len(numbers) // (TASKS_A_WORKER * self._count), 1), MOST_PAGES)
        for start in range(0, len(numbers), step):
            # The options as given, where they can be: an animation warns unless pages are named.
            part = sent if len(numbers) == 1 else replace(sent, pages=numbers[start : start + step])
            yield _Task(source, owner.file.content, part, owner)

    def _call(
        self, function: Callable[..., Result], *arguments: Any, check: Callable[[], object] = bool
    ) -> Result:
        for _ in range(ATTEMPTS):
            child = self._borrow(check)
            try:
                if not (child and child.is_alive):
                    child, _ = self._start()
                return child.call(function, *arguments, watch=check)
            except ChildDied:
                logger.warning("a worker process died, and is replaced")
            finally:
                self._idle.put(child)
                if self._is_closed:
                    _stop_all(self._idle)
        raise InputError(ALL_DIED)

    def _borrow(self, check: Callable[[], object]) -> Child | None:
        while not self._is_closed:
            check()
            with suppress(Empty):
                return self._idle.get(timeout=_WAIT)
        raise RuntimeError("this OCR is closed")

    def _start(self) -> tuple[Child, Engine]:
        with ExitStack() as on_failure:
            try:
                child = Child()
                on_failure.callback(child.stop)
                engine = child.call(worker.start, self._options, self.models)
            except (ChildDied, OSError) as error:
                self.failure = "a worker process cannot be started; there may be too little memory"
                raise OCRError(self.failure) from error
            except OCRError as error:
                self.failure = f"a worker process cannot be started: {type(error).__name__}"
                raise
            on_failure.pop_all()
        self.failure = None
        return child, engine


def output_and_pages(stream: Iterator[Page | bytes]) -> tuple[bytes | None, Iterator[Page]]:
    """Of a file from `write_many`. There is no output if no worker has written it."""
    first = list(islice(stream, 1))
    pages = (item for item in chain(first, stream) if isinstance(item, Page))
    return first[0] if first and isinstance(first[0], bytes) else None, pages


def _pages(packed: bytes, error: InputError | None, task: _Task) -> Iterator[Page]:
    yield from worker.unpack(packed)
    if error:
        with named_errors(task.source):
            raise error


def _stop_all(idle: "LifoQueue[Child | None]") -> None:
    with suppress(Empty):
        while True:
            if child := idle.get_nowait():
                child.stop()
