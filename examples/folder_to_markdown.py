"""Turns the scans in a folder into Markdown. A file that cannot be read does not stop the rest.

python examples/folder_to_markdown.py scans/ notes/
"""

import argparse
import sys
from pathlib import Path

from ppocr6 import OCR, InputError, write

SUFFIXES = {".jpeg", ".jpg", ".pdf", ".png", ".tif", ".tiff"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scans", type=Path)
parser.add_argument("notes", type=Path)
arguments = parser.parse_args()

scans = sorted(path for path in arguments.scans.rglob("*") if path.suffix.lower() in SUFFIXES)
if not scans:
    sys.exit(f"there are no scans in {arguments.scans}")

failed = False
with OCR() as ocr:
    # While one file is being written, `stream_many` is already reading the next.
    for scan, pages in zip(scans, ocr.stream_many(scans), strict=True):
        # The scan's suffix stays in the name, so that a.png and a.pdf do not collide.
        note = arguments.notes / f"{scan.relative_to(arguments.scans)}.md"
        try:
            write(pages, "md", note)
        except InputError as error:
            print(error, file=sys.stderr)
            failed = True
sys.exit(failed)
