"""`ppocr6 synth`"""

from pathlib import Path
from typing import Literal

import click

EXISTING = click.Path(exists=True, path_type=Path)
CHARACTERS_SHOWN = 40


@click.command("synth")
@click.argument("kind", type=click.Choice(["lines", "pages"]))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new or empty folder.",
)
@click.option("-n", "--count", type=click.IntRange(1), default=100, show_default=True)
@click.option(
    "--font",
    "fonts",
    type=EXISTING,
    multiple=True,
    help="A font file or a folder of them; repeat for more. Default: the installed fonts.",
)
@click.option(
    "--text",
    "texts",
    type=EXISTING,
    multiple=True,
    help="Running text, a word list, or a folder of them; repeat for more. Default: English.",
)
@click.option(
    "--size",
    type=click.IntRange(32, 4096),
    default=640,
    show_default=True,
    help="The side of a page, in pixels.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(
    kind: Literal["lines", "pages"],
    output: Path,
    count: int,
    fonts: tuple[Path, ...],
    texts: tuple[Path, ...],
    size: int,
    seed: int,
) -> None:
    """Draw labelled lines or pages to train on.

    Writes pictures and a label file in PaddleOCR's format, and prints that file's path.
    """
    from tqdm import trange

    from ppocr6.training.synth import Synthesizer
    from ppocr6.training.synth.folders import write_samples

    synthesizer = Synthesizer(fonts, texts)
    if undrawn := synthesizer.undrawn():
        click.echo(
            f"Warning: {len(undrawn)} characters of the texts are left out, because no font has "
            f"them or they need shaping: {undrawn[:CHARACTERS_SHOWN]}",
            err=True,
        )
    try:
        with trange(count, unit=kind[:-1], disable=None) as numbers:
            click.echo(write_samples(synthesizer, kind, numbers, output, size, seed))
    except OSError as error:
        raise click.ClickException(f"cannot write to {output}: {error.strerror}") from error
