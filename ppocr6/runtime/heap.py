"""glibc keeps the memory that a process frees, in a heap for each thread. A small device has none
to spare. With any other C library, these do nothing."""

import ctypes
import platform

_ARENA_MAX = -8  # mallopt's name for the number of heaps


def _call_glibc(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        getattr(ctypes.CDLL(None), function)(*arguments)


def trim() -> None:
    """Give what is free back to the system."""
    _call_glibc("malloc_trim", 0)


def share_between_threads() -> None:
    """Let one thread use what another has freed. This binds the whole process."""
    _call_glibc("mallopt", _ARENA_MAX, 1)
