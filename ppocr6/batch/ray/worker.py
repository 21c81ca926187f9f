"""One actor of the pool: shards of jobs in, their outcomes out.

When a worker dies, Ray starts another and gives it the same shard, for ever. So all that might
kill one is counted by the file server, and is given up after a few deaths.
"""

import io
import pickle
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

from ppocr6.batch.conversion import report_warnings, try_job
from ppocr6.batch.jobs import Job, Location
from ppocr6.batch.notices import warnings_to
from ppocr6.batch.ray.messages import Outcome, RunConfig, from_this_worker
from ppocr6.batch.ray.shards import Shard
from ppocr6.batch.stores import Url
from ppocr6.document import Page
from ppocr6.errors import InputError, OCRError
from ppocr6.pipeline import Pipeline
from ppocr6.pipeline.pool import ALL_DIED, ATTEMPTS
from ppocr6.sources.files import check_size

COLUMN = "pickle"  # rows in both directions are one pickled object each


class Worker:
    def __init__(self, file_server: Any, threads: int) -> None:
        self._file_server = file_server
        self._config: RunConfig = ray.get(ray.get(file_server.config.remote()))
        self._threads = threads
        self._pipeline: Pipeline | None = None
        self._warnings: list[str] = []  # for the next outcome

    def __call__(self, rows: pa.Table) -> Iterator[pa.Table]:
        for row in rows[COLUMN].to_pylist():
            for result in self._results(pickle.loads(row)):
                yield pa.table({COLUMN: pa.array([pickle.dumps(result)], pa.large_binary())})

    def _results(self, shard: Shard) -> Iterator[Outcome | OCRError]:
        """An error, which ends the run, is sent as a result so that it arrives as it is."""
        try:
            with warnings_to(self._warnings.append):
                yield from self._outcomes(shard)
        except OCRError as error:
            yield from_this_worker(error)

    def _outcomes(self, shard: Shard) -> Iterator[Outcome]:
        first = min(shard)
        self._pipeline = pipeline = self._pipeline or self._start_pipeline(("pipeline", first))
        if not self._begin(("shard", first)):
            yield from self._read(pipeline, shard)
        else:
            # Files that are read together overlap, so only this shows which one is to blame.
            for number, job in shard.items():
                if self._begin(number) < ATTEMPTS:
                    yield from self._read(pipeline, {number: job})
                    self._end(number)
                else:
                    yield Outcome(number, error=f"{job.name}: {ALL_DIED}")
        self._end(("shard", first))

    def _start_pipeline(self, work: Hashable) -> Pipeline:
        if self._begin(work) > ATTEMPTS:
            raise OCRError("it dies whenever it loads the models; it may lack memory")
        context = ray.get_runtime_context()
        scratch = Path(context.get_temp_dir(), context.get_session_name(), "ppocr6")
        pipeline = self._config.start_pipeline(scratch, self._threads)
        self._end(work)
        return pipeline

    def _begin(self, work: Hashable) -> int:
        return ray.get(self._file_server.begin.remote(work))

    def _end(self, work: Hashable) -> None:
        ray.get(self._file_server.end.remote(work))

    def _read(self, pipeline: Pipeline, shard: Shard) -> Iterator[Outcome]:
        sources: list[Any] = [
            _Fetched(job.name, partial(self._fetch, job.path)) for job in shard.values()
        ]
        with closing(pipeline.stream_many(sources, self._config.conversion.options)) as streams:
            for (number, job), source, pages in zip(shard.items(), sources, streams, strict=True):
                with closing(source):
                    outcome = self._convert(number, job, source, pages)
                yield outcome

    def _convert(self, number: int, job: Job, source: Any, pages: Iterator[Page]) -> Outcome:
        output = io.BytesIO()

        def work() -> None:
            reported = report_warnings(job, pages, self._warnings.append)
            self._config.conversion.write(job, source, reported, output)
            if isinstance(job.output, Url):
                job.output.write_bytes(output.getvalue())

        try:
            error = try_job(job, work)
        except (OCRError, ray.exceptions.RayError):
            raise
        except Exception as fault:  # a bug that one file brings out must not cost the whole run
            error = f"{job.name}: reading it failed with {type(fault).__name__}: {fault}"
        warnings = tuple(self._warnings)
        self._warnings.clear()
        is_for_driver = not (error or isinstance(job.output, Url))
        return Outcome(number, warnings, error, output.getvalue() if is_for_driver else None)

    def _fetch(self, location: Location | None) -> bytes:
        limits = self._config.conversion.limits
        if not isinstance(location, Url):
            data: bytes | InputError = ray.get(self._file_server.read.remote(location, limits))
            if isinstance(data, InputError):
                raise data
            return data
        try:
            with location.open() as stream:
                check_size(stream.seek(0, io.SEEK_END), limits)
                stream.seek(0)
                return stream.read()
        except OSError as error:
            raise InputError(f"cannot be read: {error}") from error


class _Fetched:
    """A binary file with a name, whose bytes come when the pipeline first asks for them."""

    def __init__(self, name: str, fetch: Callable[[], bytes]) -> None:
        self.name = name
        self._fetch = fetch

    @cached_property
    def _file(self) -> io.BytesIO:
        return io.BytesIO(self._fetch())

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._file, attribute)

    def close(self) -> None:
        self._file = io.BytesIO()
