"""Adapts the small recogniser to your lines, and scores it before and after on held-out ones.

python examples/finetune.py train/rec_gt.txt held_out/rec_gt.txt runs/mine [steps=400 ...]

Needs the train extra. docs/training.md describes the label files and the settings.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

RECIPE = Path(__file__).parents[1] / "models/finetune_rec.yml"


def ppocr6(*arguments: str | Path) -> bytes:
    done = subprocess.run([sys.executable, "-m", "ppocr6", *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)  # it has said why
    return done.stdout


def error_rate(model: str | Path, labels: Path) -> float:
    (result,) = json.loads(ppocr6("eval", labels, "--model", model, "--json"))["sets"].values()
    return result["scores"]["cer"]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("labels", type=Path)
parser.add_argument("held_out", type=Path)
parser.add_argument("run", type=Path, help="a folder; repeat the command to resume in it")
parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
arguments = parser.parse_args()
model = arguments.run / "model"

before = error_rate("small", arguments.held_out)
ppocr6("train", RECIPE, f"labels={arguments.labels}", *arguments.settings, "-o", arguments.run)
ppocr6("export", arguments.run, "-o", model)
after = error_rate(model, arguments.held_out)
print(f"Character error rate: {before:g}% before, {after:g}% after")
print(f"To use it: ppocr6 read --model {model} page.png")
