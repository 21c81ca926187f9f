"""Sizing the actor pool, and seeing every job through it exactly once."""

import logging
import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
import ray.data

from ppocr6.batch.jobs import Job
from ppocr6.errors import DeviceError, OCRError
from ppocr6.integrations.ray.depot import Depot
from ppocr6.integrations.ray.orders import Orders, Outcome
from ppocr6.integrations.ray.worker import COLUMN, Parcel, Worker

_LARGEST_PARCEL = 16  # files; in a parcel they overlap, which keeps a GPU's batches full
_PARCELS_A_WORKER = 8  # at least, so that all end at about the same time

logger = logging.getLogger("ppocr6")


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


def run(jobs: list[Job], orders: Orders) -> Iterator[tuple[Job, Outcome]]:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    size = size_for(nodes, len(jobs), orders.engine["threads"], orders.engine["device"] != "cpu")
    free = ray.available_resources()
    if free.get("CPU", 0) < size.cpus or free.get("GPU", 0) < size.gpus:
        logger.warning("the Ray cluster is busy; waiting for room")

    waiting = dict(enumerate(jobs))
    try:
        for result in _results(_parcels(jobs, size.workers), orders, size):
            if isinstance(result, OCRError):
                raise result
            if job := waiting.pop(result.number, None):
                yield job, result
    except ray.exceptions.RayError as error:
        raise OCRError(f"Ray gave up with {len(waiting)} input(s) left: {_gist(error)}") from error
    for number, job in waiting.items():
        yield job, Outcome(number, error=f"{job.name}: Ray lost its result")


def _parcels(jobs: list[Job], workers: int) -> list[Parcel]:
    step = max(1, min(len(jobs) // (workers * _PARCELS_A_WORKER), _LARGEST_PARCEL))
    return [dict(enumerate(jobs[at : at + step], at)) for at in range(0, len(jobs), step)]


def _results(parcels: list[Parcel], orders: Orders, size: Size) -> Iterator[Outcome | OCRError]:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.execution_no_progress_timeout_s = -1  # a long book takes more than its half hour
    context.max_consecutive_actor_init_deaths = size.workers  # a machine may go at any time
    context.execution_options.preserve_order = parcels[0][0].output is None

    depot = (
        ray.remote(Depot)
        .options(
            num_cpus=0,
            max_concurrency=8,
            max_restarts=3,
            max_task_retries=3,
            label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
        )
        .remote(Path.cwd())
    )
    pool = ray.data.ActorPoolStrategy(
        min_size=1,
        initial_size=size.workers,
        max_size=len(parcels),  # a cluster that can grow, does
        # A parcel in reserve hides the scheduler's delay, but of a few it would starve others.
        max_tasks_in_flight_per_actor=2 if len(parcels) > 4 * size.workers else 1,
    )
    rows = [{COLUMN: pickle.dumps(parcel)} for parcel in parcels]
    results = ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
        Worker,
        fn_constructor_args=(depot, [ray.put(orders)], size.cpus),
        compute=pool,
        num_cpus=size.cpus,
        num_gpus=size.gpus,
        batch_size=1,
        batch_format="pyarrow",
    )
    table: Any
    for table in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from map(pickle.loads, table[COLUMN].to_pylist())


def _gist(error: Exception) -> str:
    """Ray's messages are tracebacks, with the cause last."""
    return str(error).strip().rpartition("\n")[2]
