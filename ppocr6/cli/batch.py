"""Runs the jobs of `ppocr6 read`, so that one bad file never stops the rest."""

import io
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ppocr6.cli.console import Console
from ppocr6.cli.jobs import Job
from ppocr6.document import Page
from ppocr6.errors import InputError
from ppocr6.formats import PICTORIAL, write
from ppocr6.formats.characters import printable
from ppocr6.options import Limits

SHARE_A_STREAM = ("text", "layout", "md", "json")  # formats in which inputs can be told apart


@dataclass
class Batch:
    console: Console
    format: str
    options: dict[str, Any]  # the fields of ReadOptions
    limits: Limits
    several: bool  # whether the call could have had more than one input
    break_signature: bool
    _pages_done: int = 0  # of the current job
    _printed: bool = False

    def run(self, jobs: list[Job], **engine: Any) -> bool:
        """Do every job that can be done, and say whether that was all of them."""
        for job in jobs:
            if job.problem:
                self.console.say("Error", f"{job.name}: {job.problem}")
                self.console.file_done()
        doable = [job for job in jobs if not job.problem]
        if not doable:
            return not jobs

        from ppocr6.ocr import OCR

        sources = [self._source(job) for job in doable]
        done = 0
        with (
            OCR(limits=self.limits, **engine) as ocr,
            closing(ocr.stream_many(sources, **self.options)) as streams,
        ):
            for job, source, pages in zip(doable, sources, streams, strict=True):
                done += self._attempt(job, source, pages)
                self.console.file_done()
        return done == len(jobs)

    def _source(self, job: Job) -> Path | bytes:
        if job.path is None:
            return self._drain(sys.stdin.buffer)
        if self.format in PICTORIAL:  # they read it twice
            from ppocr6.formats.original import is_pipe

            if is_pipe(job.path) and os.access(job.path, os.R_OK):
                with job.path.open("rb") as pipe:
                    return self._drain(pipe)
        return job.path

    def _drain(self, pipe: IO[bytes]) -> bytes:
        """One byte past the limit is enough for the engine to refuse it."""
        held = io.BytesIO()
        while piece := pipe.read(min(self.limits.max_bytes + 1 - held.tell(), 1 << 20)):
            held.write(piece)
        return held.getvalue()

    def _attempt(self, job: Job, source: Path | bytes, pages: Iterator[Page]) -> bool:
        self._pages_done = 0
        try:
            self._deliver(job, source, self._reported(job, pages))
        except InputError as error:
            is_named = str(error).startswith((f"{job.name}:", f"{job.name!r}:"))
            message = str(error) if is_named else f"{job.name}: {error}"
            message = re.sub(r"\bmax_(?=(pixels|bytes|pages)$)", "--max-", message)
        except MemoryError:
            message = f"{job.name}: there is not enough memory to read it"
        except OSError as error:
            if isinstance(error, BrokenPipeError):
                raise  # nobody is listening any more; click ends quietly
            where = job.output or "standard output"
            message = f"{job.name}: cannot write {where}: {error.strerror or error}"
        else:
            return True
        if self._pages_done and not (job.output or self.several or self.format in PICTORIAL):
            message += f" (the output is incomplete: it ends after {self._pages_done} page(s))"
        self.console.say("Error", message)
        return False

    def _reported(self, job: Job, pages: Iterator[Page]) -> Iterator[Page]:
        for page in pages:
            for warning in page.warnings:
                self.console.say("Warning", f"{job.name}, page {page.number}: {warning}")
            self.console.page_done(job.name, page.number)
            if job.output or self.several:
                yield page
            else:
                with self.console.bar_hidden():  # the page is printed before we are resumed
                    yield page
            self._pages_done += 1

    def _deliver(self, job: Job, source: Path | bytes, pages: Iterator[Page]) -> None:
        def write_to(target: Path | IO[bytes]) -> None:
            write(
                pages,
                self.format,
                target,
                source=source,
                password=self.options["password"],
                limits=self.limits,
                break_signature=self.break_signature,
            )

        stdout = sys.stdout.buffer  # bytes, so the locale has no say
        if job.output or not self.several:
            write_to(job.output or stdout)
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
        if self.format == "json":
            return ""  # each document is one line, and names its source
        gap, name = "\n" * self._printed, printable(job.name)
        if self.format == "md":
            return f"{gap}<!-- {name.replace('>', '&gt;')} -->\n\n"
        return f"{gap}==> {name} <==\n"
