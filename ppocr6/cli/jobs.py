"""What `ppocr6 read` has to do: the files behind its arguments, and where each result goes."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

STANDARD_STREAM = "-"


@dataclass(kw_only=True)
class Job:
    path: Path | None  # None for standard input
    relative: Path  # its place below the folder that was named, or just its name
    output: Path | None = None  # None for standard output
    problem: str | None = None  # why it cannot be done, if that is plain before reading

    @property
    def name(self) -> str:
        return str(self.path or "standard input")


def find_jobs(arguments: Iterable[str], output_folder: Path | None) -> list[Job]:
    """One job for each input, in the order given. A file that is named twice is read once."""
    jobs: dict[Path | None, Job] = {}
    for argument in arguments:
        path = Path(argument)
        if argument == STANDARD_STREAM:
            found = [Job(path=None, relative=Path("stdin"))]
        elif is_folder(argument):
            empty = Job(path=path, relative=path, problem="this folder has no pictures or PDFs")
            found = list(_walk(path, path, _identity(output_folder))) or [empty]
        else:
            found = [Job(path=path, relative=Path(path.name or "unnamed"))]
        for job in found:
            jobs.setdefault(job.path and job.path.absolute(), job)
    return list(jobs.values())


def is_folder(path: str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path takes "" for ".", and raises on long names)


def _walk(folder: Path, top: Path, skipped: tuple[int, int] | None) -> Iterator[Job]:
    """Sorted by name. Leaves out hidden files, links to folders and the `skipped` folder."""
    from ppocr6.sources import looks_readable

    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Job(path=folder, relative=folder.relative_to(top), problem=error.strerror)
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            if skipped is None or _identity(path) != skipped:
                yield from _walk(path, top, skipped)
        elif not is_folder(entry.path) and looks_readable(path):
            yield Job(path=path, relative=path.relative_to(top))


def without_earlier_outputs(jobs: list[Job], folder: Path, suffix: str) -> list[Job]:
    """When outputs lie among the inputs, a resumed run must not take them for new inputs."""
    outputs = set()
    for job in jobs:
        if not job.problem:
            names = (job.relative.with_suffix(""), job.relative)
            found = {_identity(folder / f"{name}{suffix}") for name in names}
            outputs |= found - {None, _identity(job.path)}
    return [job for job in jobs if _identity(job.path) not in outputs]


def place_in_folder(jobs: list[Job], folder: Path, suffix: str) -> list[Job]:
    """Give each job an output of its own, `<stem><suffix>`. Returns those that needed another."""
    jobs = [job for job in jobs if not job.problem]
    stems = names = [job.relative.with_suffix("") for job in jobs]
    for longer in ([job.relative for job in jobs], _below_common_folder(jobs)):
        uses = Counter(map(_folded, names))
        names = [
            other if uses[_folded(name)] > 1 else name
            for name, other in zip(names, longer, strict=True)
        ]

    owners: dict[str, Job] = {}
    for job, name in zip(jobs, names, strict=True):
        job.output = folder / f"{name}{suffix}"
        owner = owners.setdefault(_folded(name), job)
        if owner is not job:
            job.problem = f"it would share {owner.output} with {owner.name}; rename one of them"
    return [job for job, name, stem in zip(jobs, names, stems, strict=True) if name != stem]


def _below_common_folder(jobs: list[Job]) -> list[Path]:
    # Unlike `resolve`, `abspath` keeps the name that a link was given.
    paths = [Path(os.path.abspath(job.path or job.relative)) for job in jobs]  # noqa: PTH100
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [Path(*path.parts[max(depth, 1) :]) for path in paths]


def protect_inputs(jobs: list[Job]) -> None:
    """Refuse each job whose output is one of the inputs, under whatever name or link."""
    if not any(job.output for job in jobs):
        return
    inputs = {_identity(job.path) if job.path else _stdin_identity() for job in jobs} - {None}
    for job in jobs:
        if not job.problem and _identity(job.output) in inputs:
            job.problem = f"its output would replace the input {job.output}; choose another -o"


def _folded(path: Path) -> str:
    """Equal for names that macOS or Windows take for the same file."""
    return unicodedata.normalize("NFD", str(path)).casefold()


def _identity(path: Path | None) -> tuple[int, int] | None:
    try:
        status = path.stat() if path else None
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status else None


def _stdin_identity() -> tuple[int, int] | None:
    try:
        status = os.fstat(sys.stdin.fileno())
    except OSError:
        return None
    return status.st_dev, status.st_ino
