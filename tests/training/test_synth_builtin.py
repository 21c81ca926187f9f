"""The shipped model, against its checkpoints and its recipes."""

from pathlib import Path

import pytest
import yaml
from PIL import Image, ImageDraw, ImageFont

from ppocr6 import OCR
from ppocr6.training.synth import LATIN

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "ppocr6/weights/builtin"
SOURCES = ROOT / "models/builtin"


def test_the_shipped_files_fit_in_six_megabytes():
    files = list(SHIPPED.glob("*/inference.*"))
    assert len(files) == 6 and sum(file.stat().st_size for file in files) <= 6_000_000


def test_the_dictionary_is_the_recipes_and_spells_the_generators_letters():
    settings = yaml.safe_load((SHIPPED / "rec/inference.yml").read_bytes())
    characters = settings["PostProcess"]["character_dict"]
    assert characters == (SOURCES / "dictionary.txt").read_text("utf-8").split()
    assert set(LATIN) < set(characters)


def test_it_reads_a_font_that_it_was_not_trained_on():
    text = "The harbour opens at seven\nTotal due 1,284.50"
    page = Image.new("RGB", (640, 240), "white")
    ImageDraw.Draw(page).text((40, 60), text, "black", ImageFont.load_default(28), spacing=20)
    with OCR(model="builtin", threads=1) as ocr:
        assert ocr.read(page).text.split() == text.split()


@pytest.mark.heavy
@pytest.mark.parametrize("task", ["det", "rec", "cls"])
def test_the_shipped_network_is_the_checkpoint_and_the_recipe_describes_it(task):
    pytest.importorskip("torch")
    from ppocr6.nets.loading import load
    from ppocr6.training.export import check
    from ppocr6.training.recipe import read_recipe

    network, recipe = load(SOURCES / f"{task}.safetensors"), read_recipe(SOURCES / f"{task}.yml")
    check((SHIPPED / task / "inference.onnx").read_bytes(), network)
    assert (recipe.tier, recipe.branches) == (network.spec.tier, network.spec.branches)
