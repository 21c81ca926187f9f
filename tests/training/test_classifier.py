"""The line classifier, from its recipe to an exported network."""

import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("torch")

from ppocr6.cli import main
from ppocr6.inference.onnxruntime import OnnxRuntimeBackend
from ppocr6.nets.files import read_tensors
from ppocr6.weights.model import Model
from tests.reading.drawing import EUROPEAN, draw

pytestmark = pytest.mark.heavy

WORDS = {"latin": "mill hill lilt till", "georgian": "გზა მზე ცხენი ხელი"}


def test_it_learns_two_scripts_and_exports(tmp_path):
    rows = []
    for word in " ".join(WORDS.values()).split():
        draw([word], 26, EUROPEAN, margin=5).save(tmp_path / f"{len(rows)}.png")
        rows.append(f"{len(rows)}.png\t{word}\n")
    (tmp_path / "lines.txt").write_text("".join(rows), "utf-8")
    (tmp_path / "cls.yml").write_text(
        "task: cls\ntier: tiny\nlabels: lines.txt\nvalidation: lines.txt\nsteps: 120\n"
        "batch_size: 8\nwarmup: 5\nema: 0.8\noptimizer: muon\nlearning_rate: 5e-3\n"
    )
    run, folder = tmp_path / "run", tmp_path / "model"
    for arguments in ("train", tmp_path / "cls.yml", "-o", run), ("export", run, "-o", folder):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert read_tensors(run / "best.safetensors")[2]["score"] >= 87

    model = Model("cls", "cls", folder / "cls" / "inference.onnx")
    config = model.classifier_config()
    line = np.array(draw(["მზე გზა"], 26, EUROPEAN, margin=5).resize((96, config.height)))
    probabilities = OnnxRuntimeBackend(1).classifier(model, config)(line)
    assert config.scripts[(probabilities.argmax() - 1) % len(config.scripts)] == "georgian"
