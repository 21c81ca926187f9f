"""Makes a scan searchable, and lists the words that are worth checking by eye.

python examples/searchable_pdf.py examples/page.jpg page.pdf
"""

import argparse
import sys
from collections.abc import Iterable, Iterator

from ppocr6 import OCR, Page, write

DOUBTFUL = 0.9  # words with less confidence than this


def reporting(pages: Iterable[Page]) -> Iterator[Page]:
    """Pass the pages on one by one, so that a whole book is never in memory."""
    for page in pages:
        words = [word for line in page.lines for word in line.words]
        doubts = [word.text for word in words if word.confidence < DOUBTFUL]
        tally = f"{len(words)} words; doubtful: {' '.join(doubts) or 'none'}"
        for note in tally, *page.warnings:
            print(f"page {page.number}: {note}", file=sys.stderr)
        yield page


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scan", help="a picture or a PDF")
parser.add_argument("pdf")
arguments = parser.parse_args()

with OCR() as ocr:
    # Pages hold no pixels, so the writer opens the scan again and lays the text over it.
    write(reporting(ocr.stream(arguments.scan)), "pdf", arguments.pdf, source=arguments.scan)
