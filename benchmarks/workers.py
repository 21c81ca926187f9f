"""Worker processes against one process, and what their coordinator spends on a page.

For the second, each worker replays the pages that were read, so that only the coordinator works.
"""

import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO
from unittest import mock

import click

from ppocr6 import OCR, Page, write
from ppocr6.common.threads import usable_cores
from ppocr6.evaluation.truth import load_set
from ppocr6.options import ReadOptions
from ppocr6.pipeline import worker
from ppocr6.pipeline.pool import WorkerPool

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
        store = STORE.resolve()

        with mock.patch.multiple(
            worker, read=partial(replay, store), convert=partial(rewrite, store)
        ):
            for format in "text", "md", "json":
                short, long = (
                    coordinator_seconds(many, paths * REPLAYS, format, is_short)
                    for is_short in (True, False)
                )
                click.echo(
                    f"the coordinator, writing {format}: {short * 1e3:.1f} ms of CPU a page of "
                    f"short files, {long * 1e3:.1f} of long ones"
                )


def coordinator_seconds(ocr: OCR, paths: list[Path], format: str, is_short: bool) -> float:
    """For a page, as `ppocr6 read` spends them. The pages of a long file are written here."""
    pool = ocr._pipeline
    assert isinstance(pool, WorkerPool)

    def write_to(pages: Iterable[Page], file: IO[bytes]) -> None:
        write(pages, format, file)

    start = time.process_time()
    jobs = ((path, write_to if is_short else None) for path in paths)
    for stream in pool.write_many(jobs, ReadOptions()):
        output, *_ = stream
        with tempfile.TemporaryFile() as file:
            file.write(output) if isinstance(output, bytes) else write_to([output], file)
    return (time.process_time() - start) / len(paths)


def replay(store: Path, content: Path, options: ReadOptions) -> tuple[bytes, None]:
    return (store / content.name).read_bytes(), None


def rewrite(
    store: Path, content: Path, options: ReadOptions, write: worker.Write
) -> tuple[bytes, bytes]:
    return worker.written(worker.unpack((store / content.name).read_bytes()), write)


def pages_of(ocr: OCR, paths: list[Path]) -> Iterator[Page]:
    for pages in ocr.stream_many(paths):
        yield from pages


if __name__ == "__main__":
    main()
