"""Runs the jobs of `ppocr6 read`, so that one bad file never stops the rest."""

import io
import os
import shutil
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ppocr6.batch.console import Console
from ppocr6.batch.conversion import Conversion, report_warnings, try_job
from ppocr6.batch.jobs import Job
from ppocr6.common import heap
from ppocr6.common.atomic import replacing
from ppocr6.document import Page
from ppocr6.errors import InputError
from ppocr6.formats import HELD_BACK
from ppocr6.formats.characters import printable
from ppocr6.options import OCROptions

if TYPE_CHECKING:
    from ppocr6.pipeline import Pipeline
    from ppocr6.pipeline.pool import WorkerPool

Writer = Callable[[IO[bytes]], object]


@dataclass
class BatchRunner:
    console: Console
    conversion: Conversion
    several: bool  # whether the call could have had more than one input
    # Bytes, so the locale has no say. Taken now, as `sys.stdout` is muted while Ray runs.
    _stdout: IO[bytes] = field(default_factory=lambda: sys.stdout.buffer)
    _pages_done: int = 0  # of the current job
    _printed: bool = False
    _failed: bool = False
    _parts: list[bytes] | None = None  # of one PDF, if all jobs go into that

    def run(self, jobs: list[Job], options: OCROptions, cluster: str | None) -> bool:
        """Do every job that can be done, and say whether that was all of them."""
        for job in jobs:
            if job.problem:
                self._finish(f"{job.name}: {job.problem}")
        if doable := [job for job in jobs if not job.problem]:
            if cluster:
                self._run_on(cluster, doable, options)
            else:
                self._run_here(doable, options)
        return not self._failed

    def run_into_one_pdf(self, jobs: list[Job], options: OCROptions, output: Path) -> bool:
        """Like `run`. It is all or nothing, as a PDF that lacks a page would pass for whole."""
        from ppocr6.formats.pdf.merge import merge

        parts: list[bytes] = []
        self._parts = parts
        if not jobs or not self.run(jobs, options, None):
            self.console.say("Error", f"{output} was not written")
            return False

        def write() -> None:
            sources = [job.path or sys.stdin for job in jobs]
            with replacing(output, sources=sources) as draft, draft.open("wb") as file:
                merge(parts, file)

        if error := try_job(jobs[0], write):
            self.console.say("Error", error)
        return not error

    def _run_here(self, jobs: list[Job], options: OCROptions) -> None:
        from ppocr6.batch.workload import estimate_pages
        from ppocr6.pipeline import open_pipeline
        from ppocr6.pipeline.sizing import with_workers

        options = with_workers(options, partial(estimate_pages, jobs, self.conversion))
        if (options.workers or 1) > 1:
            heap.collect_seldom()
        sources = [self._source(job) for job in jobs]
        with (
            closing(open_pipeline(options)) as pipeline,
            closing(self._streams(pipeline, jobs, sources, options.workers or 1)) as streams,
        ):
            for job, source, stream in zip(jobs, sources, streams, strict=True):
                self._pages_done = 0
                writer = partial(self._write, job, stream, source)
                error = try_job(job, partial(self._deliver, job, writer))
                is_streamed = not (
                    job.output or self.several or self.conversion.format in HELD_BACK
                )
                if error and self._pages_done and is_streamed:
                    error += (
                        f" (the output is incomplete: it ends after {self._pages_done} page(s))"
                    )
                self._finish(error)

    def _streams(
        self,
        pipeline: "Pipeline | WorkerPool",
        jobs: list[Job],
        sources: list[Path | bytes],
        workers: int,
    ) -> Generator[Iterator[Page | bytes], None, None]:
        """With a file or more for each worker, a short one need not be spread over them."""
        from ppocr6.pipeline import Pipeline

        conversion = self.conversion
        if isinstance(pipeline, Pipeline) or len(jobs) < workers or conversion.images:
            return pipeline.stream_many(sources, conversion.options)
        writers = (
            partial(conversion.write, job, source) if isinstance(source, Path) else None
            for job, source in zip(jobs, sources, strict=True)
        )
        return pipeline.write_many(zip(sources, writers, strict=True), conversion.options)

    def _write(
        self, job: Job, stream: Iterator[Page | bytes], source: Path | bytes, target: IO[bytes]
    ) -> None:
        from ppocr6.pipeline.pool import output_and_pages

        output, pages = output_and_pages(stream)
        if output is None:
            self.conversion.write(job, source, self._reported(job, pages), target)
        else:
            deque(self._reported(job, pages), 0)
            _write_bytes(output, target)

    def _run_on(self, cluster: str, jobs: list[Job], options: OCROptions) -> None:
        from ppocr6.batch.ray import run_on_cluster

        with closing(run_on_cluster(jobs, self.conversion, options, cluster)) as results:
            for job, outcome in results:
                for warning in outcome.warnings:
                    self.console.say("Warning", warning)
                error = outcome.error
                if outcome.output is not None:
                    writer = partial(_write_bytes, outcome.output)
                    error = try_job(job, partial(self._deliver, job, writer))
                self._finish(error)

    def _finish(self, error: str | None) -> None:
        if error:
            self.console.say("Error", error)
            self._failed = True
        self.console.file_done()

    def _source(self, job: Job) -> Path | bytes:
        from ppocr6.sources.files import read_whole
        from ppocr6.sources.original import is_pipe

        if not isinstance(job.path, Path):
            return read_whole(sys.stdin.buffer, self.conversion.limits)
        if (
            self.conversion.opens_source_again
            and is_pipe(job.path)
            and os.access(job.path, os.R_OK)
        ):
            with job.path.open("rb") as pipe:  # these formats read it twice
                return read_whole(pipe, self.conversion.limits)
        return job.path

    def _reported(self, job: Job, pages: Iterator[Page]) -> Iterator[Page]:
        for page in report_warnings(job, pages, partial(self.console.say, "Warning")):
            if self._parts is not None and page.transform:  # it would lose its lock and its forms
                raise InputError("only pictures can share one PDF; for PDFs use -o FOLDER/")
            self.console.page_done(job.name, page.number)
            if job.output or self.several:
                yield page
            else:
                with self.console.bar_hidden():  # the page is printed before we are resumed
                    yield page
            self._pages_done += 1

    def _deliver(self, job: Job, write_to: Writer) -> None:
        stdout = self._stdout
        if self._parts is not None:
            write_to(part := io.BytesIO())
            self._parts.append(part.getvalue())
            return
        if isinstance(job.output, Path):
            sources = [job.path or sys.stdin]
            with (
                replacing(job.output, sources=sources, overwrite=job.overwrite) as draft,
                draft.open("wb") as file,
            ):
                write_to(file)
            return
        if not self.several:
            write_to(stdout)
            return

        from tempfile import SpooledTemporaryFile

        # Among other documents, half of one would pass for whole: hold each back until it ends.
        with SpooledTemporaryFile(max_size=1 << 24) as held:
            write_to(held)
            held.seek(0)
            with self.console.bar_hidden():
                stdout.write(self._title(job).encode())
                shutil.copyfileobj(held, stdout)
                stdout.flush()
        self._printed = True

    def _title(self, job: Job) -> str:
        if self.conversion.format == "json":
            return ""  # each document is one line, and names its source
        gap, name = "\n" * self._printed, printable(job.name)
        if self.conversion.format == "md":
            return f"{gap}<!-- {name.replace('>', '&gt;')} -->\n\n"
        return f"{gap}==> {name} <==\n"


def _write_bytes(data: bytes, target: IO[bytes]) -> None:
    target.write(data)
    target.flush()
