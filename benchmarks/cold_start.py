"""From a new process to the text of one page: `ppocr6 read` against RapidOCR, taking turns."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import click
from engines import PEERS_ENVIRONMENT, confine, peers_python

from ppocr6.weights import choose

RAPIDOCR = """
import sys
from rapidocr import RapidOCR
engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": int(sys.argv[2])})
print(*engine(sys.argv[1]).txts, sep="\\n")
"""


@click.command(help=__doc__)
@click.argument("image", type=click.Path(exists=True, dir_okay=False))
@click.option("--runs", type=click.IntRange(min=1), default=7, show_default=True)
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
@click.option(
    "--peers",
    type=click.Path(path_type=Path),
    default=PEERS_ENVIRONMENT,
    help="The peers' virtual environment; it is made if it is not there.",
)
def main(image: str, runs: int, threads: int | None, peers: Path) -> None:
    choose("auto", fallback=False)  # so that the built-in model cannot stand in
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    cores = str(confine(threads))
    commands = {
        "ppocr6": [sys.executable, "-m", "ppocr6", "read", image, "--threads", cores],
        "rapidocr": [str(peers_python(peers)), "-c", RAPIDOCR, image, cores],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for command in commands.values():
        seconds(command)  # the first start compiles bytecode and fills the system's file cache
    for _ in range(runs):
        for name, command in commands.items():
            times[name].append(seconds(command))
    for name, each in times.items():
        click.echo(f"{name:<9} {median(each):.2f} s (median; {min(each):.2f} to {max(each):.2f})")
    click.echo(f"ratio     {median(times['ppocr6']) / median(times['rapidocr']):.2f}")


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True)
    if done.returncode or not done.stdout.strip():
        raise click.ClickException(f"no text from {command[0]}: {done.stderr.decode()}")
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
