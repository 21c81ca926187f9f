from pathlib import Path

import pytest

from ppocr6.errors import OptionError
from ppocr6.training.recipe import read_recipe

MODELS = Path(__file__).parents[2] / "models"
PLAIN = "task: rec\ntier: tiny\nsteps: 10\nlabels: data/rec_gt.txt\nlearning_rate: 1e-3\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "recipe.yml").write_text(PLAIN)
    return tmp_path / "recipe.yml"


@pytest.mark.parametrize("shipped", sorted(MODELS.glob("*.yml")), ids=lambda path: path.stem)
def test_shipped_recipes_need_only_labels(shipped):
    assert read_recipe(shipped, ["labels=mine.txt"]).task == shipped.stem[-3:]


def test_paths_start_from_where_they_were_written(path):
    recipe = read_recipe(path, ["validation=a: #1.txt", "fonts=[x, y]", "init=official"])
    assert recipe.labels == (str(path.parent.resolve() / "data" / "rec_gt.txt"),)
    assert recipe.validation == (str(Path("a: #1.txt").resolve()),)
    assert recipe.fonts == (str(Path("x").resolve()), str(Path("y").resolve()))
    assert (recipe.init, recipe.learning_rate) == ("official", 0.001)


def test_an_empty_value_clears_a_setting(path):
    recipe = read_recipe(path, ["labels=", "synthetic=1", "init=null"])
    assert (recipe.labels, recipe.init) == ((), None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_reads_the_same(path, encoding):
    expected = read_recipe(path)
    path.write_text(PLAIN, encoding, newline="\r\n")
    assert read_recipe(path) == expected


def test_a_setting_written_twice_is_refused(path):
    path.write_text(PLAIN + "steps: 20\n")
    with pytest.raises(OptionError, match="sets steps twice"):
        read_recipe(path)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("stpes=3", "did you mean steps"),
        ("size=640", "size is no setting of this task"),
        ("steps", "KEY=VALUE"),
        ("steps=0", "above 0"),
        ("steps=1.5", "whole number"),
        ("steps=true", "whole number"),
        ("learning_rate=0,001", "must be a number"),
        ("learning_rate=nan", "above 0"),
        ("ema=2", "between 0 and 1"),
        ("tier=large", "tiny, small, medium"),
        ("step=6", "4, 8"),
        ("squeeze=[1, 0.5]", "least, most"),
        ("labels=[]", "no data"),
        ("synthetic=1", "would not be used"),
        ("format_version=2", "upgrade"),
    ],
)
def test_a_wrong_setting_is_named(path, setting, message):
    with pytest.raises(OptionError, match=message):
        read_recipe(path, [setting])
