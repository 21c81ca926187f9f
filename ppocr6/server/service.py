"""OCR as a request runs it: within its slot, cancellable, and counted in the metrics."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from prometheus_client import CollectorRegistry, Counter

from ppocr6.common import heap
from ppocr6.document import Page
from ppocr6.ocr import OCR
from ppocr6.options import ReadOptions
from ppocr6.server.advice import for_clients
from ppocr6.server.http import Slot
from ppocr6.sources import Source


class OCRService:
    def __init__(self, ocr: OCR, registry: CollectorRegistry) -> None:
        self.limits = ocr.limits
        self._ocr = ocr
        self._pages = Counter("ppocr6_pages", "Pages that were read.", registry=registry)

    def pages(
        self, source: Source, slot: Slot, options: ReadOptions
    ) -> Generator[Page, None, None]:
        options = replace(options, cancel=slot.cancel, download=False)
        with closing(self._ocr.stream_many([source], **vars(options))) as files:
            for index, page in enumerate(next(files)):
                self._pages.inc()
                heap.trim_now_and_then()
                yield replace(page, warnings=tuple(map(for_clients, page.warnings)))
                if index:  # a lone page should not queue again just to learn that it was the last
                    slot.yield_if_due()
