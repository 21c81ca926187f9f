"""The real OCRmyPDF makes the PDFs, and poppler reads them."""

import io
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import entry_points

import pikepdf
import pytest
from PIL import Image, ImageChops, ImageOps

from ppocr6 import OCR, write
from tests.reading.drawing import CJK, PROSE, draw, draw_grid

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("models_folder")]

PLUGIN = "ppocr6.integrations.ocrmypdf"
COMMAND = [sys.executable, "-m", "ocrmypdf", "--plugin", PLUGIN]
DPI = 144  # two pixels to a point
LINES = PROSE[:2]
WORDS = " ".join(LINES).split()
PAGE = draw(LINES, 28, margin=60)
BLANK = Image.new("L", (300, 200), 255)


@pytest.fixture(autouse=True)
def ocrmypdf():
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler")
    return pytest.importorskip("ocrmypdf")


@pytest.fixture
def scan(tmp_path):
    def save(*pictures):
        import img2pdf

        files = [io.BytesIO() for _ in pictures]
        for picture, file in zip(pictures, files, strict=True):
            picture.save(file, "png", dpi=(DPI, DPI))
        (tmp_path / "in.pdf").write_bytes(img2pdf.convert([file.getvalue() for file in files]))
        return tmp_path / "in.pdf"

    return save


@pytest.fixture
def convert(ocrmypdf):
    def run(source, **options):
        target = source.with_stem(f"{source.stem}-out")
        usual = {"ppocr6_model": "tiny", "output_type": "pdf", "optimize": 0, "jobs": 1}
        ocrmypdf.ocr(source, target, plugins=[PLUGIN], progress_bar=False, **(usual | options))
        return target

    return run


def turned(picture, degrees):
    return picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def poppler(pdf, *options):
    command = ["pdftotext", *options, pdf, "-"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def shown(pdf, number=1):
    command = ["pdftoppm", "-gray", "-r", str(DPI), "-f", str(number), "-l", str(number), pdf]
    return Image.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))


def word_boxes(pdf, number=1):
    """Each word with its left, top, right and bottom, in pixels."""
    html = poppler(pdf, "-bbox", "-f", str(number), "-l", str(number))
    found = re.findall(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.+?)<', html)
    return [(text, [round(2 * float(side)) for side in box]) for *box, text in found]


def assert_words_lie_on_the_ink(pdf, number=1):
    boxes, ink = word_boxes(pdf, number), ImageOps.invert(shown(pdf, number))
    assert sorted(text for text, _ in boxes) == sorted(WORDS)
    cover = Image.new("L", ink.size)
    for _, box in boxes:
        assert ink.crop(box).getbbox()
        cover.paste(255, box)
    covered = ImageChops.darker(ink, cover)
    assert sum(covered.tobytes()) > 0.85 * sum(ink.tobytes())
    assert sum(cover.tobytes()) < 0.4 * 255 * cover.width * cover.height


def test_installing_changes_nothing_for_ocrmypdf(ocrmypdf):
    assert not [each for each in entry_points(group="ocrmypdf") if "ppocr6" in each.module]
    engine = ocrmypdf.api.get_plugin_manager().get_ocr_engine()
    assert type(engine).__name__ == "TesseractOcrEngine"


def test_the_command_needs_no_other_program_and_runs_in_processes(scan, tmp_path):
    source, target = scan(PAGE, BLANK, draw(PROSE[2:3], 28)), tmp_path / "out.pdf"
    options = ["--ppocr6-model", "tiny", "-l", "eng+deu", "--jobs", "2", "--no-use-threads"]
    done = subprocess.run(
        [*COMMAND, *options, "--sidecar", "-", source, target],
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"{LINES[0]}\n{LINES[1]}\n\f\f{PROSE[2]}\n"
    assert [page.split() for page in poppler(target).split("\f")[:3]] == [
        WORDS,
        [],
        PROSE[2].split(),
    ]
    with pikepdf.open(target) as pdf:
        assert "ppocr6" in str(pdf.docinfo.Creator)
        assert pdf.open_metadata().pdfa_status == "2B"  # so OCRmyPDF's validator took our font


def test_level_slanting_and_sideways_words_lie_on_their_ink(scan, convert):
    angles = (0, 3, -8, 90, 180)
    source = scan(*(turned(PAGE, angle) for angle in angles))
    target = convert(source, jobs=2)
    for number in range(1, len(angles) + 1):
        assert_words_lie_on_the_ink(target, number)
    assert shown(target).tobytes() == shown(source).tobytes()


def test_ocrmypdfs_own_renderer_can_be_chosen(scan, convert):
    target = convert(scan(PAGE, turned(PAGE, 90), BLANK), pdf_renderer="fpdf2")
    assert_words_lie_on_the_ink(target, 1)
    assert_words_lie_on_the_ink(target, 2)


def test_pages_are_turned_upright(scan, convert):
    pictures = [turned(PAGE, angle) for angle in (0, 90, 180, 270)]
    target = convert(scan(*pictures, BLANK, turned(draw(["Notes"]), 90)), rotate_pages=True)
    with pikepdf.open(target) as pdf:
        assert [page.get("/Rotate", 0) for page in pdf.pages] == [0, 90, 180, 270, 0, 0]
    for number in (2, 3, 4):
        assert_words_lie_on_the_ink(target, number)


def test_pages_are_deskewed(scan, convert):
    target = convert(scan(turned(PAGE, 4), turned(PAGE, -2), BLANK), deskew=True)
    _, top, _, bottom = ImageOps.invert(PAGE).getbbox()
    for number in (1, 2):
        ink = shown(target, number).point(lambda grey: 255 * (grey < 128)).getbbox()
        assert ink[3] - ink[1] == pytest.approx(bottom - top, abs=6)
        assert_words_lie_on_the_ink(target, number)


@pytest.mark.parametrize("mode", ["redo_ocr", "force_ocr", "skip_text"])
def test_a_second_run_does_not_double_the_text(scan, convert, mode):
    assert_words_lie_on_the_ink(convert(convert(scan(PAGE)), **{mode: True}))


def test_our_own_searchable_pdf_can_be_redone(scan, convert, tmp_path):
    source = scan(PAGE)
    write(OCR(model="tiny", threads=1).read(source), "pdf", tmp_path / "a.pdf", source=source)
    assert_words_lie_on_the_ink(convert(tmp_path / "a.pdf", redo_ocr=True))


@pytest.mark.usefixtures("ocr")
def test_chinese_gains_no_spaces_across_or_down(scan, convert):
    line, columns = "第3章港口办公室在早上7点开门", ["春眠不觉晓处处闻", "夜来风雨声花落知"]
    source = scan(
        draw([line], 28, CJK), draw_grid([*zip(*columns, strict=True)], 32, (64, 34), CJK)
    )
    target = convert(source, ppocr6_model="auto", language=["chi_sim", "chi_sim_vert"])
    assert sorted(poppler(target).split()) == sorted([line, *columns])


def test_hocr_can_be_kept_for_editing(ocrmypdf, scan, tmp_path):
    work, target = tmp_path / "work", tmp_path / "out.pdf"
    work.mkdir()
    ocrmypdf.api._pdf_to_hocr(scan(PAGE), work, plugins=[PLUGIN], ppocr6_model="tiny", jobs=1)
    ocrmypdf.api._hocr_to_ocr_pdf(work, target, plugins=[PLUGIN], optimize=0)
    assert_words_lie_on_the_ink(target)


def test_no_engine_means_no_text(scan, convert):
    assert not poppler(convert(scan(PAGE), ocr_engine="none", ppocr6_model="nonsense")).split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": ["heb"]}, "no model is known for the language 'heb'"),
        ({"language": ["heb"]}, "no model is known"),
        ({"language": ["deu", "rus"]}, "different recognisers"),
        ({"language": ["jpn"]}, "tiny cannot spell Japanese"),
        ({"ppocr6_model": "huge"}, "model must be"),
        ({"ppocr6_device": "cuda", "use_threads": False}, "--no-use-threads"),
        ({"ocr_engine": "tesseract"}, "replaces Tesseract"),
    ],
)
def test_refusals(ocrmypdf, scan, convert, options, message):
    with pytest.raises(ocrmypdf.BadArgsError, match=message):
        convert(scan(BLANK), **options)


def test_a_missing_model_is_a_missing_dependency(ocrmypdf, scan, convert, tmp_path):
    with pytest.raises(ocrmypdf.MissingDependencyError, match="holds no model"):
        convert(scan(BLANK), ppocr6_model=tmp_path)
