"""How a cluster is divided into workers, and the jobs into parcels for them."""

from dataclasses import dataclass
from typing import TypeAlias

from ppocr6.batch.jobs import Job
from ppocr6.errors import DeviceError

Parcel: TypeAlias = dict[int, Job]  # by their numbers in the whole run

_LARGEST_PARCEL = 16  # files; in a parcel they overlap, which keeps a GPU's batches full
_PARCELS_A_WORKER = 8  # at least, so that all end at about the same time


@dataclass(frozen=True)
class Size:
    workers: int  # that the cluster has room for now
    cpus: int  # of each
    gpus: int


def size_for(nodes: list[dict[str, float]], files: int, threads: int | None, gpu: bool) -> Size:
    """`nodes` are Ray's resources of each machine."""
    cores = [int(node.get("CPU", 0)) for node in nodes]
    places = [int(node.get("GPU", 0)) for node in nodes] if gpu else cores
    usable = [(cpus, most) for cpus, most in zip(cores, places, strict=True) if cpus and most]
    if gpu and not usable:
        raise DeviceError("no node of the Ray cluster has a GPU")
    if threads is None and gpu:
        threads = min(cpus // most for cpus, most in usable)
    elif threads is None:  # a core each is the least waste, unless that leaves cores without files
        threads = min([sum(cores) // files, *(cpus for cpus, _ in usable)])
    threads = max(threads, 1)
    if not (workers := sum(min(cpus // threads, most) for cpus, most in usable)):
        raise DeviceError(f"no node of the Ray cluster has the {threads} CPU(s) for a worker")
    return Size(min(workers, files), threads, int(gpu))


def parcels_of(jobs: list[Job], workers: int) -> list[Parcel]:
    step = max(1, min(len(jobs) // (workers * _PARCELS_A_WORKER), _LARGEST_PARCEL))
    return [dict(enumerate(jobs[at : at + step], at)) for at in range(0, len(jobs), step)]
