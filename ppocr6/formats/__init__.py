"""Pages → files. Each format is the module with its name, imported when it is first used."""

import importlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ppocr6.atomic import replacing
from ppocr6.document import Document, Page
from ppocr6.errors import OptionError
from ppocr6.options import Limits

if TYPE_CHECKING:
    from ppocr6.sources import Source

SUFFIXES = {
    "text": ".txt",
    "layout": ".txt",
    "json": ".json",
    "md": ".md",
    "hocr": ".hocr",
    "alto": ".xml",
    "tsv": ".tsv",
    "pdf": ".pdf",
    "overlay": ".overlay.png",
}
PICTORIAL = ("pdf", "overlay")  # these show the original, which pages do not hold


def write(
    pages: Document | Iterable[Page],
    format: str,
    target: str | os.PathLike[str] | IO[bytes],
    *,
    source: "Source | None" = None,
    password: str | None = None,
    limits: Limits | None = None,
    break_signature: bool = False,
) -> None:
    """Write pages as they come, to a binary file or to a path, which appears whole or not at all.

    `format` is text, layout, json, md, hocr, alto, tsv, pdf or overlay. `source` is what the pages
    were read from: json, hocr and alto name it, and pdf and overlay open it again, with `password`
    and within `limits`. A digitally signed PDF is refused unless `break_signature` is set.
    """
    if format not in SUFFIXES:
        raise OptionError(f"unknown format {format!r}; choose from {', '.join(SUFFIXES)}")
    if format in PICTORIAL and source is None:
        raise OptionError(f"the {format} format shows the original: pass it as source=")
    name = _name_of(source)
    if isinstance(target, str | os.PathLike):
        if name and Path(name).is_file() and Path(target).exists() and Path(target).samefile(name):
            raise OptionError(f"{name}: the output would replace the input; name another file")
        with replacing(Path(target)) as draft, draft.open("wb") as file:
            return write(
                pages,
                format,
                file,
                source=source,
                password=password,
                limits=limits,
                break_signature=break_signature,
            )

    pages = pages.pages if isinstance(pages, Document) else pages
    module = importlib.import_module(f"{__name__}.{format}")
    if format in PICTORIAL:
        from ppocr6.formats.original import Original

        assert source is not None
        with Original(source, name, password, limits or Limits(), break_signature) as original:
            module.write(pages, target, original)
    else:
        for piece in module.render(pages, name):
            target.write(piece.encode())
            target.flush()
    return None


def _name_of(source: object) -> str | None:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else None
