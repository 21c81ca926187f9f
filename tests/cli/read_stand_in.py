"""An engine that needs no weights: it opens real files, and reads a page's size as its text.

As a script, it is the `ppocr6` command with that engine.
"""

import logging
import time
from dataclasses import replace

import ppocr6.ocr
from ppocr6.cli import main
from ppocr6.errors import InputError
from ppocr6.options import ReadOptions
from ppocr6.sources import open_sheets
from tests.formats.pages import block

# A page of such a width does more than be read.
DAMAGED, FAINT, ENDLESS, LONG = 13, 14, 15, 16


class StandIn:
    def __init__(self, *, model, limits, **_):
        self.limits = limits
        if model == "missing":
            logging.getLogger("ppocr6.weights").warning("using the\nbuilt-in model")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def stream_many(self, sources, **options):
        return (self._pages(source, ReadOptions(**options)) for source in sources)

    def _pages(self, source, options):
        for sheet in open_sheets(source, options, self.limits):
            page = sheet.page
            if page.width == DAMAGED:
                raise InputError(f"page {page.number} is damaged")
            if page.width == ENDLESS:
                logging.getLogger("ppocr6").warning("stuck")
                time.sleep(60)
            text = "long" * 50_000 if page.width == LONG else f"{page.width}×{page.height}"
            warnings = ("faint print",) * (page.width == FAINT)
            yield replace(page, blocks=(block(text),), warnings=warnings)


if __name__ == "__main__":
    ppocr6.ocr.OCR = StandIn
    main()
