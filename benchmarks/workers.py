"""Worker processes against one process, and what their coordinator spends on a page.

For the second, each worker replays the pages that were read, so that only the coordinator works.
"""

import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import IO
from unittest import mock

import click
from PIL import Image

from ppocr6 import OCR, Page, write
from ppocr6.common import heap
from ppocr6.common.threads import usable_cores
from ppocr6.evaluation.truth import load_set
from ppocr6.options import ReadOptions
from ppocr6.pipeline import worker
from ppocr6.pipeline.pool import WorkerPool, output_and_pages

ROUNDS = 3  # in which the two take turns
REPLAYS = 10  # of the whole set
STORE = Path("runs/workers")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--every", type=click.IntRange(min=1), default=1, help="Take every n-th page.")
def main(folders: tuple[Path, ...], every: int) -> None:
    paths = [truth.image for folder in folders for truth in load_set(folder)[::every]]
    cores = usable_cores()
    with OCR(fallback=False) as one, OCR(workers=cores, threads=1, fallback=False) as many:
        results = {ocr: list(pages_of(ocr, paths)) for ocr in (one, many)}
        seconds = dict.fromkeys(results, 0.0)
        for ocr in [one, many] * ROUNDS:
            start = time.perf_counter()
            list(pages_of(ocr, paths))
            seconds[ocr] += time.perf_counter() - start
        click.echo(f"{len(paths)} pages; the same results: {results[one] == results[many]}")
        for name, ocr in ("one process", one), (f"{cores} workers", many):
            click.echo(f"{name}: {ROUNDS * len(paths) / seconds[ocr]:.2f} pages a second")

        STORE.mkdir(parents=True, exist_ok=True)
        for path, page in zip(paths, results[one], strict=True):
            (STORE / path.name).write_bytes(worker.pack([page]))
        stored = [STORE.resolve() / path.name for path in paths]
        book, blank = STORE / "book.tif", Image.new("1", (8, 8))
        blank.save(book, save_all=True, append_images=[blank] * (len(paths) * REPLAYS - 1))

        heap.collect_seldom()
        read, convert = partial(replay, stored), partial(rewrite, STORE.resolve())
        with mock.patch.multiple(worker, read=read, convert=convert):
            for format in "text", "md", "json":
                short, long = (
                    median(coordinator_seconds(many, files, format) for _ in range(ROUNDS))
                    / (len(paths) * REPLAYS)
                    for files in (paths * REPLAYS, [book])
                )
                click.echo(
                    f"the coordinator, writing {format}: {short * 1e3:.1f} ms of CPU a page of "
                    f"one-page files, {long * 1e3:.1f} of a long one"
                )


def coordinator_seconds(ocr: OCR, paths: list[Path], format: str) -> float:
    """As `ppocr6 read` spends them: workers write a short file, and it writes a long one."""
    pool = ocr._pipeline
    assert isinstance(pool, WorkerPool)

    def write_to(pages: Iterable[Page], file: IO[bytes]) -> None:
        write(pages, format, file)

    start = time.process_time()
    for stream in pool.write_many(((path, write_to) for path in paths), ReadOptions()):
        output, pages = output_and_pages(stream)
        with tempfile.TemporaryFile() as file:
            if output is None:
                write_to(pages, file)
            else:
                file.write(output)
    return time.process_time() - start


def replay(stored: list[Path], content: Path, options: ReadOptions) -> tuple[bytes, None]:
    numbers = options.select_pages(len(stored) * REPLAYS)
    pages = (worker.unpack(stored[number % len(stored)].read_bytes())[0] for number in numbers)
    return worker.pack(
        [replace(page, number=n) for n, page in zip(numbers, pages, strict=True)]
    ), None


def rewrite(
    store: Path, content: Path, options: ReadOptions, write: worker.Write
) -> tuple[bytes, bytes]:
    return worker.written(worker.unpack((store / content.name).read_bytes()), write)


def pages_of(ocr: OCR, paths: list[Path]) -> Iterator[Page]:
    for pages in ocr.stream_many(paths):
        yield from pages


if __name__ == "__main__":
    main()
