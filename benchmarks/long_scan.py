"""Does a long scan cost only its length? Time and peak memory for 10 pages and for 100.

The scans are drawn here: letter-size grey pages at 200 dpi, each a different noisy JPEG, in a PDF
or a TIFF. A fresh process reads each scan, and its timing starts once the models are loaded.
"""

import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
from engines import OURS, confine, megabytes
from PIL import Image, ImageDraw, ImageFont, TiffImagePlugin

from ppocr6 import OCR

DPI = 200
WORDS = "the ferry brought forty crates of tea and our baker counted them before noon".split()  # noqa: SIM905


@click.command(help=__doc__)
@click.option("--model", type=click.Choice(OURS), default="auto", show_default=True)
@click.option(
    "--format", "suffix", type=click.Choice(["pdf", "tif"]), default="pdf", show_default=True
)
@click.option("--lines", type=click.IntRange(1, 36), default=30, show_default=True, help="A page.")
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
def main(model: str, suffix: str, lines: int, threads: int | None) -> None:
    threads = confine(threads)
    results = []
    for count in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"scan.{suffix}"
            write_scan(path, count, lines)
            size = path.stat().st_size / 2**20
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                results.append(fresh.submit(measure, path, count, model, threads).result())
        wall, cpu, peak = results[-1]
        click.echo(
            f"{count:>3} pages, {size:3.0f} MB: "
            f"{wall:6.1f} s, {cpu:6.1f} s of CPU, {peak:4.0f} MB at the peak"
        )
    wall, cpu, peak = (long / short for short, long in zip(*results, strict=True))
    click.echo(f"100 against 10: {wall:.1f}x the time, {cpu:.1f}x the CPU, {peak:.2f}x the memory")


def draw_page(number: int, lines: int) -> Image.Image:
    paper = np.random.default_rng(number).integers(232, 248, (11 * DPI, 17 * DPI // 2), np.uint8)
    page, chance = Image.fromarray(paper), random.Random(number)
    rows = [f"Page {number}", *(" ".join(chance.choices(WORDS, k=12)) for _ in range(lines - 1))]
    font = ImageFont.load_default(30)
    ImageDraw.Draw(page).text((DPI, DPI), "\n".join(rows), fill=20, font=font, spacing=20)
    return page


def write_scan(path: Path, count: int, lines: int) -> None:
    pages = (draw_page(number, lines) for number in range(1, count + 1))
    if path.suffix == ".pdf":
        next(pages).save(path, resolution=DPI, save_all=True, append_images=list(pages))
        return
    with TiffImagePlugin.AppendingTiffWriter(path, new=True) as writer:
        for page in pages:
            page.save(writer, "TIFF", compression="jpeg", dpi=(DPI, DPI))
            writer.newFrame()


def measure(path: Path, count: int, model: str, threads: int) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and megabytes at the peak (NaN except on Linux)."""
    with OCR(model=model, threads=threads, fallback=False) as ocr:
        ocr.read(path, pages=1)
        wall, cpu = time.perf_counter(), time.process_time()
        right = sum(
            page.text.split()[:2] == ["Page", str(page.number)] for page in ocr.stream(path)
        )
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if right < count:
        click.echo(f"only {right} of {count} pages began with their own number")
    return wall, cpu, megabytes("VmHWM") or float("nan")


if __name__ == "__main__":
    main()
