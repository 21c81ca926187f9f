"""The threads that run networks: one a core, shared by every page and every call."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Threads start when there is work, also after `close` and in a forked child."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._lock = threading.Lock()
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork inherits no threads

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        cost: Callable[[Item], float],
    ) -> list[Result]:
        """Results in the order of `items`. The costliest go first, so that all end together."""
        order = sorted(range(len(items)), key=lambda index: -cost(items[index]))
        with self._lock:
            if (pool := self._pools.get(os.getpid())) is None:
                pool = self._pools[os.getpid()] = ThreadPoolExecutor(self.count, "ppocr6-worker")
            futures = {index: pool.submit(function, items[index]) for index in order}
        try:
            if order:
                futures[order[-1]].exception()  # sleep until near the end, not once an item
            return [futures[index].result() for index in range(len(items))]
        finally:
            for future in futures.values():
                future.cancel()

    def close(self) -> None:
        with self._lock:
            pool = self._pools.pop(os.getpid(), None)
        if pool:
            pool.shutdown()


class Job:
    """One call's use of the workers. Once it is cancelled, its work stops at the next item."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._cancelled = False

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        cost: Callable[[Item], float] = lambda _: 0,
    ) -> list[Result]:
        def unless_cancelled(item: Item) -> Result:
            self._check()
            return function(item)

        self._check()
        return self._workers.map(unless_cancelled, items, cost)

    def cancel(self) -> None:
        self._cancelled = True

    def _check(self) -> None:
        if self._cancelled:
            raise CancelledError
