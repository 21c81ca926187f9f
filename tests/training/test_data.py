import dataclasses
import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torch")

import torch

from ppocr6.detection.db import find_quads
from ppocr6.errors import InputError
from ppocr6.nets.tiers import RecognizerSpec
from ppocr6.training import augment, dictionaries, examples
from ppocr6.training.data import TextStream
from ppocr6.training.objectives import db_loss
from ppocr6.training.recipe import RecognitionRecipe
from ppocr6.training.targets import Outline, draw_targets
from ppocr6.weights.model import DetectorConfig
from tests.training import toys

pytestmark = pytest.mark.heavy

RECIPE = RecognitionRecipe(tier="tiny", steps=8, batch_size=2, labels=("given apart",))
SPEC = RecognizerSpec("tiny", toys.DIGITS)


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def targets(*outlines, shrink_ratio=None):
    return draw_targets(
        outlines, 256, shrink_ratio=shrink_ratio, unclip_ratio=1.4, min_text_size=8, borders=True
    )


@pytest.mark.parametrize("quad", [box(10, 20, 240, 44), box(50, 50, 90, 90), box(30, 9, 50, 200)])
def test_decoding_a_target_gives_its_outline_back(quad):
    core = (targets(Outline(quad))["text"] * 255).astype(np.uint8)
    (found,) = find_quads(core, DetectorConfig((0, 0, 0), (1, 1, 1), 0.2, 0.4, 1.4))
    np.testing.assert_allclose(found, quad, atol=1.5)


def test_the_official_shrink_and_threshold_targets():
    maps = targets(Outline(box(20, 100, 220, 150)), shrink_ratio=0.4)  # an offset of 16.8
    assert np.flatnonzero(maps["text"][:, 120])[[0, -1]].tolist() == [116, 133]
    assert np.flatnonzero(maps["near_border"][:, 120])[[0, -1]].tolist() == [83, 166]
    expected = [0.3, 0.7 - 0.4 * 8.5 / 16.8, 0.7 - 0.4 * 0.5 / 16.8, 0.3]
    np.testing.assert_allclose(maps["threshold"][[70, 91, 100, 125], 120], expected, atol=1e-5)


def test_illegible_and_tiny_text_costs_nothing():
    maps = targets(
        Outline(box(10, 10, 100, 40), ignore=True),
        Outline(box(10, 60, 100, 65)),
        Outline(box(10, 100, 100, 130)),
    )
    assert not maps["text"][:90].any()
    batch = {name: torch.from_numpy(values) for name, values in maps.items()}
    ignored, wrong = batch["text"].clone(), batch["text"].clone()
    ignored[15:35, 20:90] = ignored[61:64, 20:90] = wrong[200:220, 20:90] = 1
    assert db_loss(ignored, None, batch) < 1e-3 < 1 < db_loss(wrong, None, batch)


@pytest.mark.parametrize("seed", range(12))
def test_outlines_follow_the_page_through_augmentation(seed):
    page = np.full((300, 400, 3), (0, 0, 255), np.uint8)
    page[100:130, 150:260] = (255, 0, 0)
    square, outlines = augment.crop_page(
        page, [Outline(box(150, 100, 260, 130))], 256, np.random.default_rng(seed), vary=True
    )
    y, x = np.nonzero(square[..., 0].astype(int) - square[..., 2] > 0)
    ((points, _),) = outlines
    np.testing.assert_allclose(points.min(0), (x.min(), y.min()), atol=2.5)
    np.testing.assert_allclose(points.max(0), (x.max() + 1, y.max() + 1), atol=2.5)


def test_processes_share_out_each_epoch_whole():
    streams = [TextStream(RECIPE, SPEC, [], rank, processes=2) for rank in range(2)]
    rows = [row for n in range(3) for stream in streams for row in stream.draw(n, rows=48)[1]]
    assert Counter(rows[:48]) == Counter(rows[48:]) == Counter(range(48))
    assert rows[:48] != rows[48:]


def test_synthetic_lines_take_their_share():
    stream = TextStream(dataclasses.replace(RECIPE, synthetic=0.3), SPEC, [])
    rows = [row for n in range(10) for row in stream.draw(n, rows=5)[1]]
    assert (len(rows), rows.count(None)) == (160, 48)


def test_a_long_or_crowded_line_keeps_all_its_text(tmp_path):
    Image.new("L", (900, 20), 255).save(tmp_path / "long.png")
    Image.new("L", (20, 20), 255).save(tmp_path / "crowded.png")
    (tmp_path / "gt.txt").write_text(f"long.png\t{toys.DIGITS * 12}\ncrowded.png\t{'1' * 10}\n")
    lines = examples.load_lines([str(tmp_path / "gt.txt")])
    batches = TextStream(RECIPE, SPEC, lines)[0]
    assert Counter(n for b in batches for n in b["lengths"].tolist()) == {120: 8, 10: 8}
    for batch in batches:
        assert batch["images"].shape[3] >= (1600 if batch["lengths"].max() == 120 else 19 * 8)


def test_lines_are_cut_from_page_labels(tmp_path):
    lines = examples.load_lines([str(toys.write_pages(tmp_path / "pages", 1))])
    page, regions = toys.page(np.random.default_rng(0))
    assert [line.text for line in lines] == [region["transcription"] for region in regions]
    (left, top), _, (right, bottom), _ = regions[0]["points"]
    np.testing.assert_array_equal(lines[0].picture(), np.asarray(page)[top:bottom, left:right])


def test_a_slanted_line_is_cut_level(tmp_path):
    page = Image.new("L", (300, 300), 255)
    page.paste(0, (50, 140, 150, 160))  # the left half of a line through the middle
    page.rotate(20, fillcolor=255).save(tmp_path / "page.png")
    cos, sin = np.cos(np.radians(20)), np.sin(np.radians(20))
    points = box(-100, -10, 100, 10) @ [[cos, -sin], [sin, cos]] + 150
    line = examples.cut_line(tmp_path / "page.png", "", tuple(map(tuple, points)))
    assert line.shape == (20, 200, 3)
    assert line[2:-2, 2:98].max() < 50 and line[:, 103:].min() > 200


def test_rows_that_cannot_be_learnt_are_reported_by_line(tmp_path, caplog):
    labels = toys.write_lines(tmp_path, 4)
    texts = [" 1\u00a0 2 ", "TEMPORARY", "", "3€"]
    labels.write_text("".join(f"crop_img/{i}.png\t{t}\n" for i, t in enumerate(texts)), "utf-8")
    lines = examples.load_lines([str(labels)])
    assert [line.text for line in lines] == ["1 2", "3€"]
    assert f"{labels}:2; {labels}:3" in caplog.text
    with pytest.raises(InputError, match=r"rec_gt\.txt:4: '€'"):
        dictionaries.choose(RECIPE, toys.DIGITS, lines)
    with pytest.raises(InputError, match="no outlines"):
        examples.load_pages([str(labels)])
    (tmp_path / "crop_img/3.png").write_bytes(b"not a picture")
    with pytest.raises(InputError, match=r"rec_gt\.txt:4"):
        lines[1].picture()
    labels.write_text("crop_img/0.png\tone\x85two", "utf-8")
    with pytest.raises(InputError, match=r"control character: .*:1"):
        examples.load_lines([str(labels)])


def test_labels_of_a_page_that_was_resized_are_refused(tmp_path):
    Image.new("L", (50, 50)).save(tmp_path / "page.png")
    regions = [{"transcription": "1", "points": box(60, 10, 90, 20).tolist()}]
    (tmp_path / "Label.txt").write_text(f"page.png\t{json.dumps(regions)}")
    with pytest.raises(InputError, match=r"Label\.txt:1: an outline lies outside"):
        examples.read_page(examples.load_pages([str(tmp_path / "Label.txt")])[0])


def test_a_dictionary_file_keeps_odd_characters_and_refuses_words(tmp_path):
    path = tmp_path / "dict.txt"
    path.write_text("a\n\u3000\n\u2028\nb \ne\u0301\n\n \na\n", "utf-8-sig", newline="\r\n")
    assert dictionaries.read_dictionary(path) == "a\u3000\u2028bé"
    path.write_text("a\nbc\n")
    with pytest.raises(InputError, match=r"dict\.txt:2"):
        dictionaries.read_dictionary(path)
