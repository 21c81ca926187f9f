"""What routing by script does to pages that need none: its cost, and the lines that it misroutes.

Each page is read with routing and without, in turns, so that a drifting host favours neither.
"""

import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import click

from ppocr6 import OCR, Line
from ppocr6.common.scripts import HAN, LATIN, UNREADABLE, script_of
from ppocr6.evaluation.truth import load_set
from ppocr6.weights import choose


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--model", default="auto", show_default=True)
def main(folders: tuple[Path, ...], model: str) -> None:
    paths = [truth.image for folder in folders for truth in load_set(folder)]
    routed = OCR(model=model, fallback=False)
    unrouted = replace(choose(model, fallback=False), other_scripts=None)
    with mock.patch("ppocr6.pipeline.choose", return_value=unrouted):
        plain = OCR(model=model)
    seconds = dict.fromkeys((routed, plain), 0.0)
    count = wrong = 0
    for index, path in enumerate([paths[0], *paths]):  # the first warms both
        texts = {}
        for ocr in (routed, plain) if index % 2 else (plain, routed):
            start = time.process_time()
            texts[ocr] = ocr.read(path, download=False).pages[0].lines
            seconds[ocr] += (time.process_time() - start) * bool(index)
        known = {line.text for line in texts[plain]}
        count += len(texts[routed]) * bool(index)
        wrong += sum(is_foreign(line) and line.text not in known for line in texts[routed])
    click.echo(
        f"{len(paths)} pages: routing adds {seconds[routed] / seconds[plain] - 1:.1%} CPU time"
    )
    click.echo(f"{wrong} of {count} lines went to another script")


def is_foreign(line: Line) -> bool:
    return UNREADABLE in line.text or script_of(line.text) not in (LATIN, HAN)


if __name__ == "__main__":
    main()
