"""hOCR, ALTO and TSV, through readers that are not ours."""

import csv
import io
import math

import lxml.html
import pytest
from lxml import etree
from pytesseract.pytesseract import file_to_dict

from tests.formats.pages import block, line, page, table, text_of, written

ALTO = {"a": "http://www.loc.gov/standards/alto/ns-v3#"}
HOSTILE = '<script>]]>&amp;"'
PAGES = [
    page(
        block([line("Total due", confidence=0.5), line("12.50", x=400)], kind="rows"),
        block(line(HOSTILE, y=60), line("中文", y=90, spaced=False)),
        table(["a", ""], ["b", "c"], y=200),
        dpi=300,
    ),
    page(number=2),
    page(block(line("over the edge", x=700, y=-5)), number=5),
]
WORDS = ["Total", "due", "12.50", HOSTILE, "中", "文", "a", "b", "c", "over", "the", "edge"]


def properties(element):
    return dict(part.strip().split(" ", 1) for part in element.get("title").split(";"))


def bbox(element):
    return [int(value) for value in properties(element)["bbox"].split()]


@pytest.mark.parametrize("parse", [etree.fromstring, lxml.html.fromstring])
def test_hocr_is_both_xml_and_html(parse):
    tree = parse(written(PAGES, "hocr", source='a;"b".png'))
    words = tree.xpath("//*[@class='ocrx_word']")
    assert [word.text for word in words] == WORDS
    assert properties(words[0]) == {"bbox": "20 20 70 40", "x_wconf": "50"}
    lines = ["".join(each.itertext()) for each in tree.xpath("//*[@class='ocr_line']")]
    assert lines[:3] == ["Total due 12.50", HOSTILE, "中文"]
    pages = [properties(each) for each in tree.xpath("//*[@class='ocr_page']")]
    assert [each["ppageno"] for each in pages] == ["0", "1", "4"]
    assert (pages[0]["image"], pages[0]["scan_res"]) == ('"a%3B%22b%22.png"', "300 300")


def test_hocr_nests_its_classes_and_boxes_and_has_unique_ids():
    tree = etree.fromstring(written(PAGES, "hocr"))
    for word in tree.xpath("//*[@class='ocrx_word']"):
        parents = list(word.iterancestors())[:4]
        assert [p.get("class") for p in parents] == ["ocr_line", "ocr_par", "ocr_carea", "ocr_page"]
        for inner, outer in zip([word, *parents], parents, strict=False):
            (left, top, right, bottom), around = bbox(inner), bbox(outer)
            assert around[0] <= left < right <= around[2] and around[1] <= top < bottom <= around[3]
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(
    ("degrees", "key", "value"),
    [
        (0, "baseline", "0.000 -4"),
        (5, "baseline", "0.087 -13"),
        (90, "textangle", "270"),
        (-90, "textangle", "90"),
    ],
)
def test_hocr_gives_each_line_its_direction(degrees, key, value):
    turned = page(block(line("ten spaces", 300, 300, angle=math.radians(degrees))))
    (element,) = etree.fromstring(written(turned, "hocr")).xpath("//*[@class='ocr_line']")
    assert (properties(element)[key], properties(element)["x_size"]) == (value, "20")


def test_alto_holds_the_words_their_places_and_spaces():
    tree = etree.fromstring(written(PAGES, "alto", source="a&b.png"))
    path = "a:Layout/a:Page/a:PrintSpace/a:ComposedBlock/a:TextBlock/a:TextLine/a:String"
    words = tree.findall(path, ALTO)
    assert [word.get("CONTENT") for word in words] == WORDS
    first = [words[0].get(key) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT", "WC")]
    assert first == ["20", "20", "50", "20", "0.50"]
    spaces = [len(each.findall("a:SP", ALTO)) for each in tree.iterfind(".//a:TextLine", ALTO)]
    assert spaces[:3] == [2, 0, 0]
    assert tree.xpath("//a:Page/@PHYSICAL_IMG_NR", namespaces=ALTO) == ["1", "2", "5"]
    assert tree.findtext(".//a:fileName", namespaces=ALTO) == "a&b.png"
    ids = tree.xpath("//@ID")
    assert len(ids) == len(set(ids))


def test_pytesseract_reads_the_tsv():
    data = file_to_dict(text_of(PAGES, "tsv"), "\t", -1)
    rows = [dict(zip(data, values, strict=True)) for values in zip(*data.values(), strict=True)]
    assert [row["text"] for row in rows if row["level"] == 5] == WORDS
    assert [list(row.values()) for row in rows[:5]] == [
        [1, 1, 0, 0, 0, 0, 0, 0, 800, 600, -1, ""],
        [2, 1, 1, 0, 0, 0, 20, 20, 430, 20, -1, ""],
        [3, 1, 1, 1, 0, 0, 20, 20, 430, 20, -1, ""],
        [4, 1, 1, 1, 1, 0, 20, 20, 430, 20, -1, ""],
        [5, 1, 1, 1, 1, 1, 20, 20, 50, 20, 50, "Total"],
    ]


def tsv_words(text):
    file = io.StringIO(text_of(page(block(text)), "tsv"))
    rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row["text"] for row in rows if row["level"] == "5"]


@pytest.mark.parametrize("word", ["=1+1", "+1+1", "-2+3", "@SUM(A1)", '"=A1"', "=cmd|'x'!A0"])
def test_a_formula_stays_text_in_tsv(word):
    assert tsv_words(word) == ["'" + word]


def test_numbers_and_signs_are_untouched_in_tsv():
    text = "-12.50 +3% -$1,000.00 - = @ a=b"
    assert tsv_words(text) == text.split()
