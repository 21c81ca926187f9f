"""`ppocr6 download`"""

from pathlib import Path

import click


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--model",
    "models",
    multiple=True,
    default=["auto"],
    show_default=True,
    help="auto, tiny, small, medium or a repository's name. May be repeated.",
)
@click.option(
    "--lang", "langs", multiple=True, help="Add this language's recogniser. May be repeated."
)
def command(folder: Path | None, models: tuple[str, ...], langs: tuple[str, ...]) -> None:
    """Fetch official weights ahead of time, and check their hashes.

    They go to FOLDER, or else to the folder in PPOCR6_MODELS, or else to the cache. On a machine
    without a network, point PPOCR6_MODELS or --model at a copy of FOLDER.
    """
    from ppocr6.weights.mirror import mirror, repositories_for
    from ppocr6.weights.store import named_root

    root = folder or named_root(must_exist=False)
    for repository in repositories_for(models, langs):
        click.echo(click.format_filename(mirror(repository, root)))
