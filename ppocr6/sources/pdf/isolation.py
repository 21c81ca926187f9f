"""PDFium runs in child processes, where a page that crashes it or never ends harms no other.

A child is borrowed for one call, so a reader that pauses between pages holds none.
"""

import os
import pkgutil
import threading
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

from ppocr6.common.processes import Child, ChildDied
from ppocr6.errors import InputError, LimitError
from ppocr6.options import Limits, ReadOptions

_MOST_IDLE = 4  # children that are kept for later files
_BYTES_PER_PIXEL = 12  # of room for the bitmaps, if the caller names a dpi


class _Drawer(Child):
    holds: str | None = None  # the token of the file that it has open


_idle: list[_Drawer] = []  # the last used comes last
_lock = threading.RLock()  # the garbage collector may close an abandoned reader at any moment


class IsolatedPdf:
    def __init__(self, content: Path | bytes, options: ReadOptions, limits: Limits) -> None:
        self._content = content
        self._options = options
        self._limits = limits
        self._token = uuid.uuid4().hex

    def call(self, subject: str, function: str, *arguments: Any) -> Any:
        """Runs a function of `drawing`, within the limits. `subject` names the page in messages."""
        drawer = None
        try:
            drawer = _borrow(self._token) or _Drawer()
            is_open, drawer.holds = drawer.holds == self._token, self._token
            file = None if is_open else (self._content, self._options.password)
            started = _cpu_seconds(drawer)
            return drawer.call(
                _run, file, function, arguments, watch=lambda: self._check(drawer, started, subject)
            )
        except ChildDied as error:
            raise InputError(f"{subject} is damaged: drawing it crashed") from error
        finally:
            if drawer:
                _give_back(drawer)

    def close(self) -> None:
        """Frees all that PDFium has parsed. The file can be used again."""
        while drawer := _borrow(self._token, only_holders=True):
            drawer.holds = None
            with suppress(ChildDied, RuntimeError):  # the second: Python is shutting down
                drawer.call(_run, None, "close", ())
            _give_back(drawer)

    def _check(self, drawer: _Drawer, started: float, subject: str) -> None:
        if self._options.cancel and self._options.cancel.is_set():
            raise CancelledError
        limits = self._limits
        if _cpu_seconds(drawer) - started > limits.max_drawing_seconds:
            raise LimitError(
                f"{subject} takes more than {limits.max_drawing_seconds:g} seconds to draw; "
                "raise max_drawing_seconds"
            )
        bitmaps = _BYTES_PER_PIXEL * limits.max_pixels if self._options.dpi else 0
        if drawer.process.memory_info().rss > limits.max_drawing_bytes + bitmaps:
            raise LimitError(
                f"{subject} takes more than {limits.max_drawing_bytes:,} bytes of memory to draw; "
                "raise max_drawing_bytes"
            )


def _run(
    file: tuple[Path | bytes, str | None] | None, function: str, arguments: tuple[Any, ...]
) -> Any:
    """In the child. Only there is PDFium ever loaded."""
    drawing = pkgutil.resolve_name("ppocr6.sources.pdf.drawing")
    if file:
        drawing.open_file(*file)
    return getattr(drawing, function)(*arguments)


def _cpu_seconds(drawer: _Drawer) -> float:
    """Not the clock's, so that a busy machine refuses no more than a quiet one."""
    return sum(drawer.process.cpu_times()[:2])


def _borrow(token: str, only_holders: bool = False) -> _Drawer | None:
    """An idle child: one that has this file open, or else one that has none, or else any."""
    with _lock:
        _idle[:] = [drawer for drawer in _idle if drawer.is_alive]
        choices = [drawer for drawer in _idle if drawer.holds == token]
        if not only_holders:
            choices = choices or [drawer for drawer in _idle if not drawer.holds] or _idle[:1]
        if choices:
            _idle.remove(choices[-1])
        return choices[-1] if choices else None


def _give_back(drawer: _Drawer) -> None:
    with _lock:
        if drawer.is_alive:
            _idle.append(drawer)
        if len(_idle) > _MOST_IDLE:
            _idle.pop(0).stop()


def _forget_children() -> None:
    """They belong to the process from which this one was forked."""
    global _lock
    _lock = threading.RLock()
    _inherited.extend(_idle)  # if they were collected, they would be told to end
    _idle.clear()


_inherited: list[_Drawer] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_children)
