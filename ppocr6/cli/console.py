"""Standard error: messages of one line each, and a progress bar if it is a terminal."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ppocr6.formats.characters import printable


class Console(logging.Handler):
    def __init__(self, files: int) -> None:
        super().__init__(logging.WARNING)
        self._bar = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            # One file's length is not known beforehand, so its bar counts pages instead.
            total, unit = (files, "file") if files > 1 else (None, " pages")
            self._bar = tqdm(total=total, unit=unit, leave=False, miniters=0)

    def __enter__(self) -> "Console":
        logging.getLogger("ppocr6").addHandler(self)
        self._show_warning = warnings.showwarning
        warnings.showwarning = lambda message, *_, **__: self.say("Warning", str(message))
        return self

    def __exit__(self, *exception: object) -> None:
        logging.getLogger("ppocr6").removeHandler(self)
        warnings.showwarning = self._show_warning
        if self._bar is not None:
            self._bar.close()

    def emit(self, record: logging.LogRecord) -> None:
        self.say("Warning", record.getMessage())

    def say(self, label: str, message: str) -> None:
        with self.bar_hidden():
            click.echo(f"{label}: {printable(message)}", err=True)

    @contextmanager
    def bar_hidden(self) -> Iterator[None]:
        if self._bar is None:
            yield
        else:
            with self._bar.external_write_mode(sys.stderr):
                yield

    def page_done(self, name: str, number: int) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"{printable(name)}, page {number}", refresh=False)
            self._bar.update(0 if self._bar.total else 1)

    def file_done(self) -> None:
        if self._bar is not None and self._bar.total:
            self._bar.update()
