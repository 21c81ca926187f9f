import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont

import ppocr6
from ppocr6 import Block, InputError, Line, Page, Word
from ppocr6.cli import main
from ppocr6.evaluation.run import evaluate
from ppocr6.evaluation.tally import scores
from ppocr6.evaluation.truth import load_set

QUAD = ((0, 0), (90, 0), (90, 20), (0, 20))
LINE = Line(words=(Word(text="Total", confidence=1, quad=QUAD, reader="fake"),), quad=QUAD)


class FakeOCR:
    """Reads "Total" everywhere."""

    models = ("fake",)

    def __init__(self, **settings):
        assert settings["fallback"] is False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def stream_many(self, sources):
        block = Block(kind="rows", quad=QUAD, rows=((LINE,),))
        return (iter([Page(number=1, width=90, height=20, blocks=(block,))]) for _ in sources)

    def detect(self, image):
        return [QUAD]

    def recognize(self, crops):
        return [LINE for _ in crops]


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setitem(vars(ppocr6), "OCR", FakeOCR)
    return lambda *arguments: CliRunner().invoke(main, ["eval", *map(str, arguments)])


def labelled(folder, stem, label):
    (folder / f"{stem}.PNG").touch()
    (folder / f"{stem}.json").write_text(json.dumps(label), "utf-8-sig")


def test_json_labels(run, tmp_path):
    for stem, text in ("a.1", "TOTAL"), ("b", "Totem"):
        labelled(tmp_path, stem, {"case_sensitive": False, "lines": [{"text": text, "quad": QUAD}]})
    report = json.loads(run(tmp_path, "--json").stdout)
    result = report["sets"][str(tmp_path)]
    assert (report["schema_version"], report["models"]) == (1, ["fake"])
    assert result["scores"] == {"hmean": 100, "line_accuracy": 50, "line_cer": 20, "word_f1": 50}
    assert [image["word_f1"] for image in result["images"]] == [100, 0]


def test_it_takes_the_engine_options_of_read(run, tmp_path, monkeypatch):
    given = {}
    monkeypatch.setattr(FakeOCR, "__init__", lambda _, **settings: given.update(settings))
    labelled(tmp_path, "a", {"text": "Total"})
    flags = "--device cuda --backend torch --vlm http://127.0.0.1:8000/v1 --max-pixels 9"
    assert run(tmp_path, *flags.split()).exit_code == 0
    assert (given["device"], given["backend"]) == ("cuda", "torch")
    assert (given["vlm"].url, given["limits"].max_pixels) == ("http://127.0.0.1:8000/v1", 9)


def test_cropped_lines(run, tmp_path):
    (tmp_path / "a.png").touch()
    (tmp_path / "labels.tsv").write_text("a.png\tTo tal\n" * 75 + "a.png\ttotal\n" * 25)
    printed = " ".join(run(tmp_path).stdout.split())
    assert "100 images Line accuracy 75 CER 5 " in printed


def test_a_ppocrlabel_folder_and_its_file_score_alike(run, tmp_path):
    (tmp_path / "a.png").touch()
    regions = json.dumps([{"transcription": "Total", "points": QUAD}])
    (tmp_path / "Label.txt").write_text(f"{tmp_path.name}/a.png\t{regions}\n")
    by_folder, by_file = json.loads(run(tmp_path, tmp_path / "Label.txt", "--json").stdout)[
        "sets"
    ].values()
    assert by_folder == by_file
    assert by_file["scores"]["hmean"] == by_file["scores"]["word_f1"] == 100


def test_a_missed_table_scores_nothing(run, tmp_path):
    labelled(tmp_path, "a", {"tables": ["<table><tr><td>Total</td></tr></table>"]})
    assert "Word F1 100 TEDS 0 Surplus tables 0" in " ".join(run(tmp_path).stdout.split())


def test_a_folder_without_labels_is_told_the_formats(run, tmp_path):
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "labels.tsv" in result.stderr


def test_what_is_left_out_is_reported(tmp_path, caplog):
    labelled(tmp_path, "a", {"text": "x"})
    (tmp_path / "unlabelled.jpg").touch()
    (tmp_path / "orphan.json").touch()
    assert len(load_set(tmp_path)) == 1
    assert "orphan.json" in caplog.text
    assert "1 image(s) without a label" in caplog.text


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ([], "must be an object"),
        ({"txt": "x"}, "none of"),
        ({"text": 5}, "must be a string"),
        ({"text": "x", "case_sensitive": "false"}, "true or false"),
        ({"lines": [{"text": "x", "quad": [0, 0, 9, 9]}]}, "four or more"),
        ({"lines": ["x"]}, "must be an object"),
        ({"lines": [], "unit": "block"}, "unit"),
        ({"tables": "<table>"}, "must be a list"),
    ],
)
def test_a_bad_label_is_named_with_its_cause(tmp_path, label, cause):
    labelled(tmp_path, "a", label)
    with pytest.raises(InputError, match=rf"a\.json: .*{cause}"):
        load_set(tmp_path)


def test_a_label_that_fits_two_images_is_refused(tmp_path):
    labelled(tmp_path, "a", {"text": "x"})
    (tmp_path / "a.jpg").touch()
    with pytest.raises(InputError, match="could be the label of"):
        load_set(tmp_path)


def test_the_real_engine_on_a_line_and_on_the_sample_page(ocr, tmp_path):
    crop = Image.new("L", (220, 48), "white")
    ImageDraw.Draw(crop).text((6, 4), "Total 12.50", font=ImageFont.load_default(34))
    crop.save(tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_text("a.png\tTotal 12.50")
    assert scores(*evaluate(ocr, load_set(tmp_path)))["line_accuracy"] == 100
    page = scores(*evaluate(ocr, load_set(Path(__file__).parents[2] / "examples")))
    assert page["word_f1"] > 98
