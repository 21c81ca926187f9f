"""Plain text in reading order."""

from collections.abc import Iterable, Iterator

from ppocr6.document import Page
from ppocr6.formats.characters import printable


def render(pages: Iterable[Page], name: str | None = None) -> Iterator[str]:
    """`Page.text` with every line ended, and a form feed between pages."""
    for index, page in enumerate(pages):
        rows = page.text.split("\n")
        yield "\f" * (index > 0) + "".join(f"{printable(row)}\n" for row in rows if row)
