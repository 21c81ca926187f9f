"""OCRmyPDF's engine: `ocrmypdf --plugin ppocr6.integrations.ocrmypdf in.pdf out.pdf`.

It has no entry point, as OCRmyPDF would then load it for every run.
"""
# mypy: allow-subclassing-any, allow-untyped-decorators

import io
import logging
import math
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pikepdf
from ocrmypdf import OcrEngine, OcrOptions, OrientationConfidence, hookimpl
from ocrmypdf.builtin_plugins import tesseract_ocr
from ocrmypdf.exceptions import BadArgsError, MissingDependencyError
from PIL import Image
from pluggy import PluginManager
from pydantic import BaseModel, create_model

from ppocr6 import OCR, Limits, OCRError, OptionError, Page, write
from ppocr6.common.geometry import angle_of
from ppocr6.options import OCROptions, text_options

SURE = 15  # OCRmyPDF's scale for orientation; by default it turns a page from 14
NO_LIMITS = Limits(max_pixels=sys.maxsize)  # OCRmyPDF has applied its own

logger = logging.getLogger("ocrmypdf.ppocr6")  # so that warnings get their page's number


# Keywords of `OCR`, as `--ppocr6-model` or `ppocr6_model=` and so on. OCRmyPDF has the others.
OPTIONS = [each for each in text_options(OCROptions) if each.name in ("model", "device", "backend")]
_FIELDS: dict[str, Any] = {each.name: (each.type, each.default) for each in OPTIONS}
Settings = create_model("Settings", **_FIELDS)


@hookimpl
def initialize(plugin_manager: PluginManager) -> None:
    """Tesseract's plug-in demands its program, whichever engine is to run."""
    plugin_manager.set_blocked(tesseract_ocr.__name__)


@hookimpl
def register_options() -> dict[str, type[BaseModel]]:
    """OCRmyPDF reads Tesseract's settings even so."""
    return {"ppocr6": Settings, **tesseract_ocr.register_options()}


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("ppocr6")
    for name, _, default, metavar, help in OPTIONS:
        group.add_argument(f"--ppocr6-{name}", metavar=metavar, help=f"{help} Default: {default}.")


@hookimpl
def check_options(options: OcrOptions) -> None:
    if options.ocr_engine == "none" or options.work_folder:  # or the folder holds finished hOCR
        return
    if options.ocr_engine == "tesseract":
        raise BadArgsError("the ppocr6 plug-in replaces Tesseract: leave it out to use Tesseract")
    if options.ppocr6.device != "cpu" and not options.use_threads:
        raise BadArgsError("processes cannot share a GPU's models: leave out --no-use-threads")
    if options.pdf_renderer == "auto":
        options.pdf_renderer = "sandwich"  # our layer keeps slanting words and CJK lines whole
    try:
        _ocr(options)  # download and refuse once, before any page is drawn
    except OptionError as error:
        raise BadArgsError(str(error)) from error
    except OCRError as error:
        raise MissingDependencyError(str(error)) from error


@hookimpl
def get_ocr_engine(options: OcrOptions | None) -> OcrEngine | None:
    return None if options and options.ocr_engine == "none" else PPOCR6Engine()


class PPOCR6Engine(OcrEngine):
    """OCRmyPDF makes one for each step, so it holds nothing."""

    def __str__(self) -> str:
        return f"ppocr6 {self.version()}"

    @staticmethod
    def version() -> str:
        return version("ppocr6")

    @staticmethod
    def creator_tag(options: OcrOptions) -> str:
        return str(PPOCR6Engine())

    @staticmethod
    def languages(options: OcrOptions) -> set[str]:
        """`check_options` has refused those that we cannot read."""
        return set(options.languages)

    @staticmethod
    def get_orientation(input_file: Path, options: OcrOptions) -> OrientationConfidence:
        """Sure once three quarters of the text agree, if that is more than a word or two."""
        (page,) = _ocr(options).read(input_file).pages
        angle = -page.rotation % 360
        lead = total = 0  # characters
        for line in page.lines:
            agrees = round(math.degrees(angle_of(line.quad)) / 90) * 90 % 360 == angle
            lead += len(line.text) if agrees else -len(line.text)
            total += len(line.text)
        return OrientationConfidence(angle, SURE * min(max(2 * lead / (total + 16), 0), 1))

    @staticmethod
    def get_deskew(input_file: Path, options: OcrOptions) -> float:
        """Degrees counter-clockwise: the median slant, to which long lines count the most."""
        quads = _ocr(options).detect(input_file)
        if not quads:
            return 0.0
        slants = [(math.degrees(angle_of(quad)) + 45) % 90 - 45 for quad in quads]
        weights = [math.dist(quad[0], quad[2]) ** 2 for quad in quads]
        return float(np.quantile(slants, 0.5, weights=weights, method="inverted_cdf"))

    @staticmethod
    def generate_hocr(
        input_file: Path, output_hocr: Path, output_text: Path, options: OcrOptions
    ) -> None:
        write([_read(input_file, output_text, options)], "hocr", output_hocr)

    @staticmethod
    def generate_pdf(
        input_file: Path, output_pdf: Path, output_text: Path, options: OcrOptions
    ) -> None:
        with Image.open(input_file) as image:
            dpi = image.info["dpi"]
        _write_text_only(_read(input_file, output_text, options), dpi, output_pdf)


def _read(picture: Path, sidecar: Path, options: OcrOptions) -> Page:
    (page,) = _ocr(options).read(picture).pages
    for warning in page.warnings:
        logger.warning("%s", warning)
    write([page], "text", sidecar)
    return page


def _write_text_only(page: Page, dpi: tuple[float, float], target: Path) -> None:
    """A searchable blank page, in the shape that OCRmyPDF knows from Tesseract."""
    across, down = 72 / dpi[0], 72 / dpi[1]  # points in a pixel
    with pikepdf.new() as blank:
        blank.add_blank_page().MediaBox = [0, 0, page.width * across, page.height * down]
        blank.save(original := io.BytesIO())
    placed = replace(page, transform=(across, 0, 0, -down, 0, page.height * down))
    write([placed], "pdf", searchable := io.BytesIO(), source=original.getvalue())
    with pikepdf.open(searchable) as pdf:
        # It takes one stream and one font, which must be called F1.
        layer = pdf.pages[0]
        layer.contents_coalesce()
        for name, font in layer.Resources.get("/Font", {}).items():
            layer.Contents.write(layer.Contents.read_bytes().replace(name.encode(), b"/F1"))
            layer.Resources.Font = pikepdf.Dictionary(F1=font)
        pdf.save(target)


def _ocr(options: OcrOptions) -> OCR:
    """Threads share one engine with `--jobs` workers. Each process has its own, with one."""
    named = "+".join(options.languages)
    lang = None if named == "eng" else named  # OCRmyPDF's default, so it says nothing
    threads = (options.jobs or None) if options.use_threads else 1
    return _load(os.getpid(), lang=lang, threads=threads, **options.ppocr6.model_dump())


@cache
def _load(process: int, **keywords: Any) -> OCR:
    """`process` is only a key: an engine's threads do not survive a fork."""
    return OCR(limits=NO_LIMITS, **keywords)
