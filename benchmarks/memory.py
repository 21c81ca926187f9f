"""Does memory creep? One engine reads many pages of mixed sizes, and is measured on the way.

Each round takes the same pages in another order and a few pixels smaller, so that no size
comes twice, while the largest page has been seen by the first measurement.
"""

import io
import random
import sys
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import click
from engines import OURS, confine, megabytes
from PIL import Image

from ppocr6 import OCR
from ppocr6.evaluation.truth import load_set


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", type=click.Choice(OURS), default="auto", show_default=True)
@click.option("--pages", type=click.IntRange(min=10), default=500, show_default=True)
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
def main(folders: tuple[Path, ...], model: str, pages: int, threads: int | None) -> None:
    if sys.platform != "linux":
        raise click.ClickException("this benchmark reads /proc, and so needs Linux")
    step = pages // 10
    images = [truth.image for folder in folders for truth in load_set(folder)]
    chosen = random.Random(0).sample(images, min(step, len(images)))
    samples: list[tuple[float, float]] = []
    with OCR(model=model, threads=confine(threads), fallback=False) as ocr:
        for number, page in enumerate(islice(rounds(chosen), 10 * step), 1):
            ocr.read(page)
            if number % step == 0:
                now, peak = megabytes("VmRSS") or 0, megabytes("VmHWM") or 0
                samples.append((now, peak))
                click.echo(f"{number:>5} pages: {now:.0f} MB resident, peak {peak:.0f} MB")
    resident, peak = (last / first - 1 for first, last in zip(samples[0], samples[-1], strict=True))
    click.echo(f"from {step} to {10 * step} pages: resident {resident:+.1%}, peak {peak:+.1%}")


def rounds(images: list[Path]) -> Iterator[bytes]:
    for trim in count(0, 7):
        for path in random.Random(trim).sample(images, len(images)):
            with Image.open(path) as image:
                width, height = (side - trim % (side // 8 + 1) for side in image.size)
                file = io.BytesIO()
                image.crop((0, 0, width, height)).save(file, image.format)
            yield file.getvalue()


if __name__ == "__main__":
    main()
