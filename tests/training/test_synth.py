import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ImageFont, features

from ppocr6.cli import main
from ppocr6.errors import InputError, OptionError
from ppocr6.evaluation.labels import read_lines, read_pages
from ppocr6.training.synth import LATIN, Synthesizer, damage, marks
from ppocr6.training.synth.fonts import CAP, Font, ShapingFont
from ppocr6.training.synth.renderer import TextRenderer
from ppocr6.training.synth.rng import Rng
from ppocr6.training.synth.segments import draw_display
from ppocr6.training.synth.typeset import Style, stamp, typeset
from ppocr6.training.synth.vocabulary import load_vocabularies
from tests.reading import drawing as reading


@pytest.fixture(scope="module")
def font_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("fonts") / "plain.ttf"
    path.write_bytes(ImageFont.load_default(20).font_bytes)
    return path


@pytest.fixture(scope="module")
def synthesizer(font_file):
    return Synthesizer([font_file])


def bitmap_font(path, heights):
    """A BDF font of bars. `heights` gives each character's top and bottom, from the baseline."""
    rows = ["STARTFONT 2.1", "FONT bars", "SIZE 12 75 75", "FONTBOUNDINGBOX 8 12 0 -3"]
    rows += ["STARTPROPERTIES 5", "PIXEL_SIZE 12", "FONT_ASCENT 9", "FONT_DESCENT 3"]
    rows += ['CHARSET_REGISTRY "ISO10646"', 'CHARSET_ENCODING "1"', "ENDPROPERTIES"]
    rows += [f"CHARS {len(heights) + 1}"]
    for character, (top, bottom) in {"\0": (1, 0), **heights}.items():
        rows += [f"STARTCHAR u{ord(character)}", f"ENCODING {ord(character)}", "SWIDTH 500 0"]
        rows += ["DWIDTH 6 0", f"BBX 4 {top - bottom} 0 {bottom}", "BITMAP"]
        rows += [*["F0"] * (top - bottom), "ENDCHAR"]
    path.write_text("\n".join([*rows, "ENDFONT", ""]))
    return path


TEXT_FACE = {"H": (8, 0), "b": (8, 0), "x": (5, 0), "p": (5, -3), "y": (5, -3)}


def test_the_dictionary_has_each_character_once_and_no_space():
    assert len(set(LATIN)) == len(LATIN)
    assert " " not in LATIN
    assert set("Az09~éÉßñøłžőș€£“”") <= set(LATIN)


def test_it_imports_without_torch_or_click():
    code = "import sys, ppocr6.training.synth; sys.exit(bool({'torch', 'click'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_lines_are_rgb_and_their_labels_are_tidy(synthesizer):
    rng = np.random.default_rng(0)
    for _ in range(400):
        picture, text = synthesizer.line(rng)
        assert picture.dtype == np.uint8 and picture.shape[2] == 3 and picture.shape[0] >= 5
        assert text and text == " ".join(text.split())
        assert set(text) <= set(LATIN + " ")
        assert np.ptp(picture) > 15


def test_a_seed_gives_the_same_sample_whatever_was_drawn_before(font_file, synthesizer):
    synthesizer.page(np.random.default_rng(9), 128)
    fresh = Synthesizer([font_file])
    for seed in range(20):
        first, second = (s.line(np.random.default_rng(seed)) for s in (synthesizer, fresh))
        assert first[1] == second[1] and np.array_equal(first[0], second[0])


def test_lines_longer_than_the_stored_noise_are_drawn(synthesizer):
    rng = np.random.default_rng(1)
    assert all(len(synthesizer.line(rng, 150)[1]) > 100 for _ in range(20))


def test_labels_keep_to_the_charset(font_file):
    digits, rng = Synthesizer([font_file], charset="0123456789"), np.random.default_rng(2)
    assert all(digits.line(rng)[1].replace(" ", "").isdigit() for _ in range(100))


def test_with_a_replacement_sign_what_the_charset_lacks_is_drawn_and_labelled_as_that():
    renderer = TextRenderer([[Font(Path(reading.font(20, reading.EUROPEAN).path))]], [], "ab\ufffd")
    style = Style(renderer.fonts[0][0])
    marked, plain = (renderer.render(Rng(0), lambda t=t: t, style) for t in ("a←bc", "ab"))
    assert (marked.text, plain.text) == ("a\ufffdb", "ab")
    assert marked.ink.shape[1] > plain.ink.shape[1] + CAP / 2


def test_a_charset_that_cannot_be_drawn_is_an_error(font_file):
    with pytest.raises(InputError, match="draw none"):
        Synthesizer([font_file], charset="漢字").line(np.random.default_rng(0))
    with pytest.raises(OptionError, match="empty"):
        Synthesizer([font_file], charset="")


def test_characters_that_no_font_has_are_reported_and_never_labelled(font_file, tmp_path):
    (tmp_path / "text.txt").write_text("one 漢 two", encoding="utf-8")
    mixed, rng = Synthesizer([font_file], [tmp_path / "text.txt"]), np.random.default_rng(3)
    assert mixed.undrawn() == "漢"
    assert not any("漢" in mixed.line(rng)[1] for _ in range(50))


def test_quads_cover_all_the_text_and_nothing_else(synthesizer, monkeypatch):
    for name in ("solid", "picture", "overprint"):
        monkeypatch.setattr(marks, name, lambda *_: np.zeros((1, 1), np.uint8))
    monkeypatch.setattr(marks, "border", lambda *_: None)
    monkeypatch.setattr(marks, "invert", lambda *_: None)
    for name in ("wear", "blot"):
        monkeypatch.setattr(damage, name, lambda rng, ink: ink)
    monkeypatch.setattr(damage, "scan", lambda rng, ink, cap: (ink * 255).astype(np.uint8))
    seen = 0
    for seed in range(60):
        ink, lines = synthesizer.page(np.random.default_rng(seed), 160)
        covered = np.zeros_like(ink)
        for quad, _ in lines:
            inside = cv2.fillPoly(np.zeros_like(ink), [np.rint(quad - 0.5).astype(np.int32)], 1)
            assert ink[inside > 0].any()
            assert cv2.contourArea(quad, oriented=True) > 0  # clockwise, with y down
            covered |= inside
        assert ink[covered == 0].max() < 128
        seen += len(lines)
    assert seen > 200


@pytest.mark.parametrize("size", [32, 33, 100, 800])
def test_pages_have_the_size_asked_for(synthesizer, size):
    rng = np.random.default_rng(size)
    for _ in range(2 if size > 200 else 60):
        assert synthesizer.page(rng, size)[0].shape == (size, size, 3)


def test_capitals_have_the_common_height_in_every_kind_of_font(tmp_path):
    bars = Font(bitmap_font(tmp_path / "bars.bdf", TEXT_FACE))
    for font in (Font(), Font().coarsened(11), bars):
        assert abs(len(font.glyph("H").ink) - CAP) <= 3
    assert bars.glyph("z") is None


def test_a_folder_gives_only_fonts_whose_small_letters_are_small(tmp_path):
    capitals = bitmap_font(tmp_path / "capitals.bdf", dict.fromkeys(TEXT_FACE, (8, 0)))
    assert Font(bitmap_font(tmp_path / "text.fnt", TEXT_FACE)).is_text_face()
    with pytest.raises(InputError, match="no text font"):
        Synthesizer([tmp_path])
    assert Synthesizer([capitals]).line(np.random.default_rng(0))[1]


def test_letters_that_need_shaping_are_not_drawn(tmp_path):
    font = Font(bitmap_font(tmp_path / "bars.bdf", TEXT_FACE | dict.fromkeys("жש", (6, 0))))
    assert font.draws("ж") and not font.draws("ש")


def test_with_shaping_a_word_of_a_joined_script_is_drawn_whole():
    if not features.check("raqm"):
        pytest.skip("needs the FriBiDi library")
    face = ShapingFont(Path(reading.font(20, reading.EUROPEAN).path))
    assert face.units("ab سلام") == ["a", "b", " ", "سلام"]
    assert face.glyph("سلام").advance < 0.9 * sum(face.glyph(c).advance for c in "سلام")


def test_clutter_is_a_picture_and_a_display_shows_its_label(synthesizer):
    rng = np.random.default_rng(0)
    assert all(synthesizer.clutter(rng).shape[2] == 3 for _ in range(60))
    one, eight = (draw_display(Rng(0), digit).ink.sum() for digit in "18")
    assert eight / one == pytest.approx(7 / 2, rel=0.2)


def test_hinting_puts_letters_a_whole_number_of_screen_pixels_apart():
    short, long = (typeset(Rng(0), "H" * n, Style(Font(), grid=7)).ink.shape[1] for n in (1, 4))
    assert (long - short) % (3 * 7) == 0


def test_a_shifted_comma_leaves_the_other_characters_where_they_were():
    usual, shifted = (typeset(Rng(0), "1,0", Style(Font(), stop_shift=x)).ink for x in (0, 3))
    changed = np.flatnonzero((usual != shifted).any(axis=1))
    assert changed.min() > CAP / 2


def test_every_overprint_leaves_a_thin_mark():
    for seed in range(30):
        assert 0 < (marks.overprint(Rng(seed), 120, 50, 1) > 128).mean() < 0.2


def test_small_capitals_are_labelled_as_capitals():
    assert typeset(Rng(0), "Chapter i", Style(Font(), small_caps=True)).text == "CHAPTER I"


@pytest.mark.parametrize(
    ("x", "y", "inked"), [(1, 1, 4), (-1, -1, 1), (3, 0, 2), (-5, 0, 0), (0, 9, 0)]
)
def test_a_stamp_is_cut_at_the_edge_of_the_sheet(x, y, inked):
    canvas = np.zeros((4, 4), np.uint8)
    stamp(canvas, np.ones((2, 2), np.uint8), x, y)
    assert canvas.sum() == inked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_running_text_keeps_its_order_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("cafe\u0301 au lait,\r\nnoir\r\n".encode(encoding))
    (vocabulary,) = load_vocabularies(tmp_path)
    assert vocabulary.running and vocabulary.words == ["café", "au", "lait,", "noir"]


def test_counts_weigh_words(tmp_path):
    (tmp_path / "counts.tsv").write_text("often\t1000\nseldom\t1\n")
    (vocabulary,), rng = load_vocabularies(tmp_path / "counts.tsv"), Rng(0)
    assert [vocabulary.word(rng) for _ in range(100)].count("often") > 90


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [("--font", b"junk", "not a font"), ("--text", b"\n", "no text"), ("--text", b"\xe9", "UTF-8")],
)
def test_a_bad_file_is_named_with_the_cause(font_file, tmp_path, option, content, cause):
    (tmp_path / "bad").write_bytes(content)
    result = synth(font_file, "lines", "-o", tmp_path / "out", option, tmp_path / "bad")
    assert result.exit_code == 1 and "bad" in result.stderr and cause in result.stderr


def synth(font_file, *arguments):
    return CliRunner().invoke(main, ["synth", "--font", *map(str, (font_file, *arguments))])


def test_the_command_writes_labels_that_training_reads(font_file, tmp_path):
    assert synth(font_file, "lines", "-n", 30, "-o", tmp_path / "lines").exit_code == 0
    assert len(read_lines(tmp_path / "lines/rec_gt.txt")) == 30
    result = synth(font_file, "pages", "-n", 3, "--size", 256, "-o", tmp_path / "pages")
    assert result.stdout.strip() == str(tmp_path / "pages/Label.txt")
    pages = read_pages(tmp_path / "pages/Label.txt")
    assert len(pages) == 3 and any(page.regions for page in pages)


def test_the_command_leaves_a_used_folder_alone(font_file, tmp_path):
    (tmp_path / "rec_gt.txt").write_text("mine")
    assert synth(font_file, "lines", "-o", tmp_path).exit_code == 2
    assert (tmp_path / "rec_gt.txt").read_text() == "mine"


def test_it_works_with_whatever_the_machine_has():
    assert Synthesizer().line(np.random.default_rng(0))[1]
