"""From the pages of one input to its output, and the words for what may go wrong on the way."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ppocr6.batch.jobs import Job
from ppocr6.document import FALLBACK_WARNING, Page
from ppocr6.errors import InputError
from ppocr6.formats import PICTORIAL, write
from ppocr6.options import Limits, ReadOptions

if TYPE_CHECKING:
    from ppocr6.sources import Source


@dataclass(frozen=True)
class Conversion:
    """What is the same for every job."""

    format: str
    options: ReadOptions
    limits: Limits
    break_signature: bool
    straighten: bool = False
    images: Path | None = None

    @property
    def opens_source_again(self) -> bool:
        return self.format in PICTORIAL or self.images is not None

    def write(self, job: Job, source: "Source", pages: Iterable[Page], target: IO[bytes]) -> None:
        write(
            pages,
            self.format,
            target,
            source=source,
            password=self.options.password,
            limits=self.limits,
            break_signature=self.break_signature,
            straighten=self.straighten,
            images=self.images,
            links_from=job.output.parent if isinstance(job.output, Path) else None,
        )


def report_warnings(job: Job, pages: Iterable[Page], tell: Callable[[str], None]) -> Iterator[Page]:
    """The same pages, with their warnings told as they pass."""
    for page in pages:
        for warning in page.warnings:
            if not warning.startswith(FALLBACK_WARNING):  # that was logged once, with its cause
                tell(f"{job.name}, page {page.number}: {warning}")
        yield page


def try_job(job: Job, work: Callable[[], object]) -> str | None:
    """Do the work. If it fails in a way that spares the other jobs, return the message."""
    try:
        work()
    except InputError as error:
        is_named = str(error).startswith((f"{job.name}:", f"{job.name!r}:"))
        message = str(error) if is_named else f"{job.name}: {error}"
        return re.sub(
            r"(?<=raise )max_\w+$", lambda name: "--" + name[0].replace("_", "-"), message
        )
    except MemoryError:
        return f"{job.name}: there is not enough memory to read it"
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise  # nobody is listening any more; click ends quietly
        where = job.output or "standard output"
        return f"{job.name}: cannot write {where}: {error.strerror or error}"
    return None
