"""The text that a PDF page already has, which ours must not double."""

import io
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pikepdf
from pikepdf import ContentStreamInstruction, Name, Pdf
from rapidfuzz.fuzz import partial_ratio

from ppocr6.document import Line, Page, Word
from ppocr6.formats.geometry import extent
from ppocr6.formats.pdf.layer import apply
from ppocr6.options import Limits, ReadOptions
from ppocr6.sources import open_sheets

_INVISIBLE = 3  # a text rendering mode
_SHOWS = ("Tj", "TJ", "'", '"')
_MOVES = ("Td", "TD", "Tm", "T*", "'", '"', "ET")


def make_room(pdf: Pdf, page: Page, limits: Limits) -> list[Line]:
    """Take an earlier OCR's hidden text off the page, and return the lines that it then lacks."""
    words = [word for line in page.lines for word in line.words]
    if all(word.reader == "pdf" for word in words):
        return []
    target = pdf.pages[page.number - 1]
    sweep = _Sweep(pdf)
    sweep.content(target.obj, target.obj.get(Name.Resources), mode=0)
    if not sweep.found_visible:
        return list(page.lines)

    if not sweep.found_hidden and any(word.reader == "pdf" for word in words):
        present = [word.reader == "pdf" for word in words]
    else:
        present = _under_sound_text(words, target, page, limits)
    doubled = {id(word) for word, is_present in zip(words, present, strict=True) if is_present}
    lacking = (
        replace(line, words=tuple(word for word in line.words if id(word) not in doubled))
        for line in page.lines
    )
    return [line for line in lacking if line.words]


class _Sweep:
    """Empties the invisible strings of a page and of the forms that it draws."""

    def __init__(self, pdf: Pdf) -> None:
        self.found_hidden = self.found_visible = False
        self._pdf = pdf
        self._seen: set[tuple[int, int]] = set()

    def content(self, owner: pikepdf.Object, resources: Any, mode: int) -> None:
        steps: list[Any] = pikepdf.parse_content_stream(owner)
        saved_modes: list[int] = []
        hidden: list[int] = []
        pending: list[int] = []  # visible text that follows with no move depends on their width
        for index, step in enumerate(steps):
            operator, operands = str(step.operator), step.operands
            if operator in _MOVES:
                hidden += pending
                pending = []
            if operator == "q":
                saved_modes.append(mode)
            elif operator == "Q" and saved_modes:
                mode = saved_modes.pop()
            elif operator == "Tr" and operands:
                mode = operands[0]
            elif operator in _SHOWS and mode == _INVISIBLE:
                pending.append(index)
            elif operator in _SHOWS:
                self.found_visible, pending = True, []
            elif operator == "Do" and operands:
                self._form(operands[0], resources, mode)

        for index in hidden:  # the operators stay, since two of them also move to the next line
            operands, operator = list(steps[index].operands), steps[index].operator
            empty = pikepdf.Array() if str(operator) == "TJ" else pikepdf.String("")
            steps[index] = ContentStreamInstruction([*operands[:-1], empty], operator)
        if hidden:
            self.found_hidden = True
            data = zlib.compress(pikepdf.unparse_content_stream(steps))
            if isinstance(owner, pikepdf.Stream):
                owner.write(data, filter=Name.FlateDecode)
            else:
                owner.Contents = self._pdf.make_stream(data, Filter=Name.FlateDecode)

    def _form(self, name: Any, resources: Any, mode: int) -> None:
        form = resources
        for key in (Name.XObject, name):
            is_there = isinstance(form, pikepdf.Dictionary) and isinstance(key, Name)
            form = form.get(key) if is_there else None
        is_form = isinstance(form, pikepdf.Stream) and form.get(Name.Subtype) == Name.Form
        if is_form and form.objgen not in self._seen:
            self._seen.add(form.objgen)
            self.content(form, form.get(Name.Resources, resources), mode)


def _under_sound_text(
    words: Iterable[Word], target: pikepdf.Page, page: Page, limits: Limits
) -> list[bool]:
    """For each word, whether the page's own text covers it; for none, if that text is nonsense."""
    with Pdf.new() as alone:
        alone.pages.append(target)
        alone.save(file := io.BytesIO(), compress_streams=False)
    (sheet,) = open_sheets(file.getvalue(), ReadOptions(dpi=page.dpi), limits)
    assert page.transform and sheet.page.transform
    boxes = [extent(apply(sheet.page.transform, p) for p in line.quad) for line in sheet.lines]
    left, top, right, bottom = np.array(boxes).reshape(-1, 4).T

    covered, agreement = [], 0  # characters that both have, less those on which they differ
    for word in words:
        x, y = apply(page.transform, extent(word.quad).middle)
        over = np.flatnonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        covered.append(len(over) > 0)
        if len(over):
            agrees = any(partial_ratio(word.text, sheet.lines[i].text) >= 75 for i in over)
            agreement += len(word.text) if agrees else -len(word.text)
    return covered if agreement > 0 else [False] * len(covered)
