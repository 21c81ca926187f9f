"""Rebuild the shipped files of the built-in model from its checkpoints. Needs the train extra.

python export/builtin.py
"""

import shutil
import tempfile
from pathlib import Path

from ppocr6.training.export import export

ROOT = Path(__file__).resolve().parents[1]
CHECKPOINTS = ROOT / "models" / "builtin"
SHIPPED = ROOT / "ppocr6" / "weights" / "builtin"


def main() -> None:
    for task in ("det", "rec"):
        (SHIPPED / task).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            exported = export(CHECKPOINTS / f"{task}.safetensors", Path(scratch))
            for name in ("inference.onnx", "inference.yml"):  # the wheel needs no safetensors
                print(shutil.copyfile(exported / name, SHIPPED / task / name))


if __name__ == "__main__":
    main()
