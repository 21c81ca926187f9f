"""glibc keeps the memory that a process frees, in a heap for each thread.

With any other C library, these functions do nothing.
"""

import ctypes
import gc
import platform
import time

OBJECTS_A_COLLECTION = 50_000
_ARENA_MAX = -8  # mallopt's name for the number of heaps
_INTERVAL = 2.0  # seconds

_next_trim = time.monotonic() + _INTERVAL


def _call_glibc(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function)(*arguments)


def trim() -> None:
    """Give what is free back to the system."""
    _call_glibc("malloc_trim", 0)


def trim_now_and_then() -> None:
    """For a server, whose many threads would each keep the room of their largest page.

    It costs about 4% in speed, as what is given back must be mapped again.
    """
    global _next_trim
    if (now := time.monotonic()) >= _next_trim:
        _next_trim = now + _INTERVAL
        trim()


def share_between_threads() -> None:
    """Let one thread use what another has freed. This binds the whole process."""
    _call_glibc("mallopt", _ARENA_MAX, 1)


def collect_seldom() -> None:
    """For a command that only passes pages on. Each is thousands of objects, and has no cycle."""
    gc.set_threshold(OBJECTS_A_COLLECTION)
