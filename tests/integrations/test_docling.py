"""docling's real pipeline, but for its layout network, whose regions each test gives."""

from functools import partial
from typing import ClassVar
from unittest.mock import patch

import pytest
from PIL import Image, ImageOps

import ppocr6
from tests.reading.drawing import PROSE, draw

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore::DeprecationWarning")]

DPI = 144  # two pixels to a point
UPPER, LOWER = (20, 30, 360, 110), (40, 200, 380, 280)  # regions, in points


@pytest.fixture(scope="module", autouse=True)
def plugin():
    pytest.importorskip("docling")
    from ppocr6.integrations import docling

    return docling


@pytest.fixture(scope="module")
def convert(plugin, models_folder):
    from docling.datamodel.accelerator_options import AcceleratorOptions
    from docling.datamodel.base_models import Cluster, LayoutPrediction
    from docling.datamodel.pipeline_options import BaseLayoutOptions, PdfPipelineOptions
    from docling.document_converter import DocumentConverter, ImageFormatOption, PdfFormatOption
    from docling.models.base_layout_model import BaseLayoutModel
    from docling.models.factories import get_layout_factory, get_table_structure_factory
    from docling.models.plugins import defaults
    from docling.models.stages.table_structure.table_structure_model import TableStructureModel
    from docling_core.types.doc import BoundingBox

    class Regions(BaseLayoutOptions):
        kind: ClassVar[str] = "given"
        boxes: list[tuple]

    class GivenLayout(BaseLayoutModel):
        def __init__(self, options, **_):
            self.boxes = [BoundingBox.from_tuple(box, "TOPLEFT") for box in options.boxes]

        @classmethod
        def get_options_type(cls):
            return Regions

        def predict_layout(self, conv_res, pages):
            clusters = [Cluster(id=i, label="text", bbox=box) for i, box in enumerate(self.boxes)]
            return [LayoutPrediction(clusters=clusters).model_copy(deep=True) for _ in pages]

    get_layout_factory(allow_external_plugins=True).register(GivenLayout, "tests", __name__)
    # Its other table models import torchvision, even with tables turned off.
    tables = {"table_structure_engines": [TableStructureModel]}
    with patch.object(defaults, "table_structure_engines", lambda: tables):
        get_table_structure_factory(allow_external_plugins=True)

    def run(source, regions, **ocr_options):
        options = PdfPipelineOptions(
            allow_external_plugins=True,
            ocr_options=plugin.PPOCR6Options(model="tiny", **ocr_options),
            layout_options=Regions(boxes=regions),
            accelerator_options=AcceleratorOptions(num_threads=1),
            do_table_structure=False,
            generate_parsed_pages=True,
        )
        formats = {
            "pdf": PdfFormatOption(pipeline_options=options),
            "image": ImageFormatOption(pipeline_options=options),
        }
        return DocumentConverter(format_options=formats).convert(source)

    return run


@pytest.fixture
def engine_keywords(plugin, monkeypatch):
    """What `OCR` is given for these settings."""
    from docling.datamodel.accelerator_options import AcceleratorOptions

    monkeypatch.setattr(ppocr6, "OCR", dict)

    def make(accelerator=None, artifacts_path=None, **options):
        return plugin.PPOCR6Model(
            enabled=True,
            artifacts_path=artifacts_path,
            options=plugin.PPOCR6Options(**options),
            accelerator_options=AcceleratorOptions(**accelerator or {}),
        )._ocr

    return make


def two_paragraphs():
    page = Image.new("L", (800, 600), 255)
    page.paste(draw(PROSE[:2], 28, margin=0), (70, 100))
    page.paste(draw(PROSE[2:], 28, margin=0), (110, 440))
    return page


def saved(path, first, *others):
    first.save(path, dpi=(DPI, DPI), save_all=bool(others), append_images=others, quality=95)
    return path


def texts(result):
    return [item.text for item in result.document.texts]


@pytest.mark.parametrize("name", ["scan.pdf", "scan.png"])
def test_regions_are_read_and_placed(convert, tmp_path, name):
    page = two_paragraphs()
    result = convert(saved(tmp_path / name, page), [UPPER, LOWER])
    assert texts(result) == [" ".join(PROSE[:2]), " ".join(PROSE[2:])]
    assert result.confidence.pages[1].ocr_score > 0.9
    cells = result.pages[0].cells
    assert all(cell.from_ocr and cell.rect.angle_360 in (359, 360, 0, 1) for cell in cells)
    boxes = [cell.rect.to_bounding_box() for cell in cells]
    around = type(boxes[0]).enclosing_bbox(boxes).scaled(2).as_tuple()
    assert around == pytest.approx(ImageOps.invert(page).getbbox(), abs=12)


def test_only_full_page_mode_reads_outside_the_regions(convert, tmp_path):
    source = saved(tmp_path / "scan.pdf", two_paragraphs(), Image.new("L", (800, 600), 255))
    assert texts(convert(source, [UPPER])) == [" ".join(PROSE[:2])]
    assert " ".join(texts(convert(source, [UPPER], mode="full_page", scale=2))) == " ".join(PROSE)


def test_a_large_photo_is_not_enlarged_past_the_limit(convert, plugin, tmp_path, monkeypatch):
    two_paragraphs().save(photo := tmp_path / "photo.png")  # with no resolution
    monkeypatch.setattr(plugin, "MAX_PIXELS", 600_000)
    monkeypatch.setattr(ppocr6, "OCR", partial(ppocr6.OCR, limits=ppocr6.Limits(max_pixels=10**6)))
    assert " ".join(texts(convert(photo, [(0, 0, 800, 600)]))) == " ".join(PROSE)


def test_a_sideways_page_keeps_its_order_and_tells_its_angle(convert, tmp_path):
    source = saved(tmp_path / "scan.png", two_paragraphs().rotate(90, expand=True))
    result = convert(source, [(0, 0, 300, 400)])
    assert texts(result) == [" ".join(PROSE)]
    assert [cell.rect.angle_360 for cell in result.pages[0].cells] == pytest.approx([90] * 4, abs=1)


@pytest.mark.parametrize(
    ("given", "ours"),
    [
        ([], None),
        (["deu", "iso:fr-CA"], "deu+fr"),
        (["iso:zh-CN"], "zh"),
        (["iso:zh-TW"], "zh-hant"),
        (["iso:sr"], "sr"),
        (["iso:sr-Latn"], "Latn"),
        (["iso:az-Arab"], "arabic"),
    ],
)
def test_languages(engine_keywords, given, ours):
    assert engine_keywords(lang=given)["lang"] == ours


@pytest.mark.parametrize("lang", ["iso:he", "iso:ka", "iso:mn-Mong", "iso:de-Latf", "jpn"])
def test_a_language_that_cannot_be_read_is_refused(convert, tmp_path, lang):
    with pytest.raises(ppocr6.OptionError, match=r"no model is known|spell"):
        convert(saved(tmp_path / "scan.png", two_paragraphs()), [UPPER], lang=[lang])


def test_the_accelerator_options_are_followed(engine_keywords):
    from docling.datamodel.accelerator_options import AcceleratorDevice

    assert engine_keywords({"num_threads": 3})["threads"] == 3
    for theirs, ours in [("auto", "cpu"), ("mps", "cpu"), ("cuda:1", "cuda:1")]:
        assert engine_keywords({"device": theirs})["device"] == ours
    assert engine_keywords({"device": AcceleratorDevice.CUDA})["device"] == "cuda"
    assert engine_keywords({"device": "cuda"}, device="cpu")["device"] == "cpu"


def test_models_may_lie_among_doclings(engine_keywords, tmp_path):
    assert engine_keywords(artifacts_path=tmp_path)["model"] == "auto"
    (tmp_path / "ppocr6").mkdir()
    assert engine_keywords(artifacts_path=tmp_path)["model"] == tmp_path / "ppocr6"
    assert engine_keywords(artifacts_path=tmp_path, model="builtin")["model"] == "builtin"


def test_a_misspelt_option_is_refused(plugin):
    with pytest.raises(ValueError, match="modle"):
        plugin.PPOCR6Options(modle="tiny")


def test_docling_finds_the_engine_only_when_plugins_are_allowed():
    from docling.models.factories import get_ocr_factory

    assert "ppocr6" not in get_ocr_factory(allow_external_plugins=False).registered_kind
    assert "ppocr6" in get_ocr_factory(allow_external_plugins=True).registered_kind


def test_with_ocr_turned_off_no_model_is_loaded(plugin):
    options = plugin.PPOCR6Options(model="nonsense")
    stage = plugin.PPOCR6Model(
        enabled=False, artifacts_path=None, options=options, accelerator_options=None
    )
    assert list(stage(None, ["a page"])) == ["a page"]
