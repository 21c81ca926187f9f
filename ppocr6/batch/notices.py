"""Warnings, whether logged or raised, as plain messages."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def warnings_to(tell: Callable[[str], None]) -> Iterator[None]:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(record.getMessage())

    logger, handler = logging.getLogger("ppocr6"), Handler(logging.WARNING)
    logger.addHandler(handler)
    show_warning = warnings.showwarning
    warnings.showwarning = lambda message, *_, **__: tell(str(message))
    try:
        yield
    finally:
        logger.removeHandler(handler)
        warnings.showwarning = show_warning
