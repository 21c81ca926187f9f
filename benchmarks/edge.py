"""Peak memory of `ppocr6 read --threads 1` on A4 pages at 300 dpi, in each form. Linux only."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
from PIL import Image, ImageOps

A4 = (2480, 3508)
MOST_MEGABYTES = 200
# A child's own count starts from its parent's size, so the child reads the system's.
MEASURED_READ = """
import atexit, pathlib, sys
from ppocr6.cli import main
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(status.read_text().split("VmHWM:")[1].split()[0]))
main(["read", "--threads", "1", *sys.argv[1:]])
"""
FORMS: dict[str, Callable[[Image.Image, Path], None]] = {
    "colour.jpg": lambda page, path: page.save(path, quality=90),
    "sideways.jpg": lambda page, path: page.rotate(90, expand=True).save(path, quality=90),
    "grey.png": lambda page, path: page.convert("L").save(path, compress_level=1),
    "colour.tif": lambda page, path: page.save(path, compression="tiff_lzw"),
    "colour.pdf": lambda page, path: page.save(path, resolution=300),
    "three-pages.pdf": lambda page, path: page.save(
        path, resolution=300, save_all=True, append_images=[page, page]
    ),
}


@click.command(help=__doc__)
@click.argument("images", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, default=("tiny", "builtin"), show_default=True)
@click.option("--form", "forms", multiple=True, type=click.Choice(FORMS), default=tuple(FORMS))
def main(images: tuple[Path, ...], models: tuple[str, ...], forms: tuple[str, ...]) -> None:
    worst = 0.0
    click.echo(f"| Page | File | {' | '.join(f'{model}, MB' for model in models)} |")
    click.echo("|---" * (2 + len(models)) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for image in images:
            page = on_cream_paper(image)
            for form in forms:
                FORMS[form](page, path := Path(scratch, form))
                peaks = [peak_megabytes(path, model) for model in models]
                click.echo(f"| {image.name} | {form} | {' | '.join(f'{p:.0f}' for p in peaks)} |")
                worst = max(worst, *peaks)
    if worst > MOST_MEGABYTES:
        raise click.ClickException(f"{worst:.0f} MB is over {MOST_MEGABYTES}")


def on_cream_paper(path: Path) -> Image.Image:
    """So that no decoder can take it for grey."""
    with Image.open(path) as image:
        page = ImageOps.pad(image.convert("L"), A4, color=255)
    return ImageOps.colorize(page, "black", "#fffaeb")


def peak_megabytes(path: Path, model: str) -> float:
    """In millions of bytes."""
    call = [sys.executable, "-c", MEASURED_READ, str(path), "--model", model, "-o", f"{path}.txt"]
    return int(subprocess.run(call, check=True, stdout=subprocess.PIPE).stdout) * 1024 / 1e6


if __name__ == "__main__":
    main()
