"""Rebuild the shipped files of the built-in model from its checkpoints. Needs the train extra.

python export/builtin.py
"""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import yaml

from ppocr6.training.export import export

ROOT = Path(__file__).resolve().parents[1]
CHECKPOINTS = ROOT / "models" / "builtin"
SHIPPED = ROOT / "ppocr6" / "weights" / "builtin"

# On real pages a line's core wavers, and the rectangle round it is thicker than in training, so it
# needs less unclipping than the recipe's targets assume. A high threshold keeps the cores of close
# lines apart.
DECODING = {"thresh": 0.6, "box_thresh": 0.7, "unclip_ratio": 1.2}
SETTINGS: dict[str, dict[str, Mapping[str, object]]] = {
    "det": {"PostProcess": DECODING},
    "rec": {"ppocr6": {"stretch": None}},  # each line then gets the width that its strokes need
    "cls": {},
}


def adjust(file: Path, changes: Mapping[str, Mapping[str, object]]) -> None:
    settings = yaml.safe_load(file.read_bytes())
    for section, values in changes.items():
        settings[section] |= values
    file.write_bytes(yaml.safe_dump(settings, encoding="utf-8", allow_unicode=True))


def main() -> None:
    for task, changes in SETTINGS.items():
        (SHIPPED / task).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            exported = export(CHECKPOINTS / f"{task}.safetensors", Path(scratch))
            adjust(exported / "inference.yml", changes)
            for name in ("inference.onnx", "inference.yml"):  # the wheel needs no safetensors
                print(shutil.copyfile(exported / name, SHIPPED / task / name))


if __name__ == "__main__":
    main()
