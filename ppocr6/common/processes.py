"""A child process that runs calls, and can be stopped in the middle of one.

It is a fresh interpreter that imports nothing of the main script, so it works from a notebook and
from a script with no main guard.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

import psutil
from loky import ProcessPoolExecutor
from loky.backend import resource_tracker
from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess

Result = TypeVar("Result")

_WATCH_INTERVAL = 0.05  # seconds between looks at a busy child
_PARENT_INTERVAL = 0.5  # and between a child's looks for its parent
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # the cores are shared with other children
    "OPENCV_FOR_THREADS_NUM": "1",
    "PYTHONSAFEPATH": "1",  # a module in the folder of the user's files is never imported
    "PYTHONFAULTHANDLER": "",  # the parent reports a crash, in one line
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(1 << 60),  # else loky swaps a child that holds an open file
}

_starting = threading.Lock()


class ChildDied(Exception):
    """It crashed, or was killed from outside."""


class Child:
    def __init__(self) -> None:
        _start_tracker()
        self._executor = ProcessPoolExecutor(
            1,
            context=_Context(),
            initializer=_follow,
            initargs=(os.getpid(),),
            env=_ENVIRONMENT,
        )
        self._is_stopped = False
        try:
            self.process = psutil.Process(self._executor.submit(os.getpid).result())
        except (BrokenExecutor, psutil.Error) as error:
            raise ChildDied from error
        # With our end open, a child that dies halfway through an answer is waited for for ever.
        self._executor._result_queue._writer.close()

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            return not self._is_stopped and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    def call(
        self, function: Callable[..., Result], *arguments: Any, watch: Callable[[], object] = bool
    ) -> Result:
        """`watch` is called now and then. If it raises, or Ctrl-C does, the child is killed."""
        try:
            future = self._executor.submit(function, *arguments)
            try:
                while wait([future], _WATCH_INTERVAL).not_done:
                    with suppress(psutil.Error):  # it has just died, as the future will say
                        watch()
            except BaseException:
                self.stop()
                raise
            return future.result()
        except BrokenExecutor as error:
            self.stop()
            raise ChildDied from error

    def stop(self) -> None:
        self._is_stopped = True
        with suppress(psutil.Error):
            self.process.kill()
        self._executor.shutdown(wait=False)


class _Process(LokyProcess):  # type: ignore[misc]
    """A daemon, so that no exit waits for it, even where its parent is a daemon too."""

    def start(self) -> None:
        parent = multiprocessing.current_process()
        with _starting:
            was_daemon, parent.daemon, self.daemon = parent.daemon, False, True
            try:
                super().start()
            finally:
                parent.daemon = was_daemon


class _Context(LokyContext):  # type: ignore[misc]
    Process = _Process


def _start_tracker() -> None:
    """Loky's helper process frees what a killed child leaves behind. It need not say so."""
    with _starting:
        sys.warnoptions.append("ignore:resource_tracker")  # which its interpreter is given
        try:
            resource_tracker.ensure_running()
        finally:
            sys.warnoptions.pop()


def _follow(parent_id: int) -> None:
    """In the child: leave Ctrl-C to the parent, and end with it however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_PARENT_INTERVAL)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


if hasattr(os, "register_at_fork"):  # a fork must not inherit the lock while it is held
    os.register_at_fork(
        before=_starting.acquire,
        after_in_parent=_starting.release,
        after_in_child=_starting.release,
    )
