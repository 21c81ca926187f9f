import numpy as np
import pytest
from click.testing import CliRunner

pytest.importorskip("torch")

from ppocr6 import OCR
from ppocr6.cli import main
from ppocr6.nets.files import read_tensors
from tests.training import toys

pytestmark = pytest.mark.heavy

COMMON = "tier: tiny\nbranches: false\noptimizer: muon\nlearning_rate: 5e-3\nwarmup: 10\nema: 0.9\n"
RECIPES = {
    "rec": "labels: lines/rec_gt.txt\nvalidation: unseen_lines/rec_gt.txt\n"
    "dictionary: lines/digits.txt\nheight: 32\nsteps: 220\nbatch_size: 12\n",
    "det": "labels: pages/Label.txt\nvalidation: unseen_pages/Label.txt\n"
    "size: 128\ndeep_supervision: false\nsteps: 200\nbatch_size: 4\n",
}


def ppocr6(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_models_learn_from_scratch_and_read_unseen_pages(tmp_path):
    toys.write_lines(tmp_path / "lines", 400)
    toys.write_lines(tmp_path / "unseen_lines", 20, seed=1)
    toys.write_pages(tmp_path / "pages", 20)
    toys.write_pages(tmp_path / "unseen_pages", 3, seed=1)
    for task, settings in RECIPES.items():
        recipe, run = tmp_path / f"{task}.yml", tmp_path / task
        recipe.write_text(f"task: {task}\n{COMMON}{settings}")
        ppocr6("train", recipe, "-o", run, "--device", "cpu")
        assert read_tensors(run / "best.safetensors")[2]["score"] >= 90
        ppocr6("export", run, "-o", tmp_path / "model")

    rng = np.random.default_rng(2)
    with OCR(model=tmp_path / "model", threads=1) as ocr:
        pages = [toys.page(rng) for _ in range(4)]
        read = [line.text for image, _ in pages for line in ocr.read(image).pages[0].lines]
    printed = [region["transcription"] for _, regions in pages for region in regions]
    assert len(read) == len(printed) == 20
    assert len(set(read) & set(printed)) >= 18
