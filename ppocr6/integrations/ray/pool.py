"""Seeing every job through the actor pool, exactly once."""

import logging
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ray
import ray.data

from ppocr6.batch.jobs import Job
from ppocr6.errors import OCRError
from ppocr6.integrations.ray.cluster import core_muted
from ppocr6.integrations.ray.depot import Depot
from ppocr6.integrations.ray.orders import Orders, Outcome
from ppocr6.integrations.ray.shares import Parcel, Size, parcels_of, size_for
from ppocr6.integrations.ray.worker import COLUMN, Worker

logger = logging.getLogger("ppocr6")


def run(jobs: list[Job], orders: Orders) -> Iterator[tuple[Job, Outcome]]:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    size = size_for(nodes, len(jobs), orders.engine["threads"], orders.engine["device"] != "cpu")
    free = ray.available_resources()
    if free.get("CPU", 0) < size.cpus or free.get("GPU", 0) < size.gpus:
        logger.warning("the Ray cluster is busy; waiting for room")

    waiting = dict(enumerate(jobs))
    try:
        for result in _results(parcels_of(jobs, size.workers), orders, size):
            if isinstance(result, OCRError):
                raise result
            if job := waiting.pop(result.number, None):
                yield job, result
    except ray.exceptions.RayError as error:
        raise OCRError(f"Ray gave up with {len(waiting)} input(s) left: {_gist(error)}") from error
    for number, job in waiting.items():
        yield job, Outcome(number, error=f"{job.name}: Ray lost its result")


def _results(parcels: list[Parcel], orders: Orders, size: Size) -> Iterator[Outcome | OCRError]:
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.execution_no_progress_timeout_s = -1  # a long book takes more than its half hour
    context.max_consecutive_actor_init_deaths = size.workers  # a machine may go at any time
    context.execution_options.preserve_order = parcels[0][0].output is None

    pool = ray.data.ActorPoolStrategy(
        min_size=1,
        initial_size=size.workers,
        max_size=len(parcels),  # a cluster that can grow, does
        # A parcel in reserve hides the scheduler's delay, but of a few it would starve others.
        max_tasks_in_flight_per_actor=2 if len(parcels) > 4 * size.workers else 1,
    )
    shared_orders = ray.put(orders)  # held here, so that it outlives a restart of the depot
    rows = [{COLUMN: pickle.dumps(parcel)} for parcel in parcels]
    results = ray.data.from_items(rows, override_num_blocks=len(rows)).map_batches(
        Worker,
        fn_constructor_args=(_start_depot(shared_orders), size.cpus),
        compute=pool,
        num_cpus=size.cpus,
        num_gpus=size.gpus,
        batch_size=1,
        batch_format="pyarrow",
    )
    table: Any  # pyarrow's; Ray declares it as any kind of batch
    for table in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from map(pickle.loads, table[COLUMN].to_pylist())


def _start_depot(orders: "ray.ObjectRef[Orders]") -> Any:
    depot = ray.remote(Depot).options(
        num_cpus=0,
        max_concurrency=8,
        max_restarts=3,
        max_task_retries=3,
        label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
    )
    # The first restartable actor that holds a reference, as Ray Data's all do, draws a false
    # alarm (ray-project/ray#57733).
    with core_muted():
        return depot.remote(Path.cwd(), [orders])


def _gist(error: Exception) -> str:
    """Ray's messages are tracebacks, with the cause last."""
    return str(error).strip().rpartition("\n")[2]
