"""A text layer gives what its page shows: the right characters, and the marks that go with them."""

import zlib
from pathlib import Path

import pytest

from ppocr6 import InputError
from tests.reading.drawing import EUROPEAN, font
from tests.sources.drawing import Pdf, page_input, page_inputs, pdf_of, show

PROSE = "The quick brown fox jumps over the lazy dog"


def texts(source):
    return [line.text for line in page_input(source).lines]


@pytest.mark.parametrize(
    ("drawn", "meanings"),
    [
        ("Amount due: 1,250.00 by Friday", {str(n): str((n + 1) % 10) for n in range(10)}),
        ("The total is 7,408 for now", {"7": "3"}),
        ("It fell to +18 degrees", {"+": "2"}),
        ("Rate = 45 percent", {"=": "5"}),
    ],
)
def test_glyphs_that_are_mapped_wrongly_are_read_as_drawn(ocr, drawn, meanings):
    content = show(PROSE, font="M") + show(drawn, y=235, font="M")
    (page,) = ocr.read(Pdf().font("M", meanings).page(content).bytes()).pages
    assert page.text == f"{PROSE}\n{drawn}"
    assert {word.reader for word in page.lines[0].words} == {"pdf"}


@pytest.mark.parametrize("claim", ["5", "f", "Ɵ"])
def test_a_ligature_that_is_mapped_wrongly_is_read_as_drawn(ocr, claim):
    pdf = Pdf().font("M", {"\1": claim}, base="Times-Roman")
    pdf.objects[-1] = pdf.objects[-1].replace(b"/WinAnsiEncoding", b"<</Differences[1/fi]>>")
    content = show("The of\1ce con\1rmed the \1rst \1gure", font="M")
    assert ocr.read(pdf.page(content).bytes()).text == "The office confirmed the first figure"


def test_russian_that_claims_to_be_western_letters_is_read_as_drawn(ocr):
    lines = ["Поезд отправляется в семь часов утра", "Билеты продаются у главного входа"]
    claims = [line.encode("cp1251").decode("latin-1") for line in lines]
    face, pdf = font(100, EUROPEAN), Pdf()
    letters = bytes(range(32, 256)).decode("cp1251", "replace")
    file = pdf.add("", Path(face.path).read_bytes())
    pdf.font("M", {letter: letter for letter in "".join(claims)}, base="Embedded")
    names = "".join(f"/uni{ord(letter):04X}" for letter in letters[-64:])
    widths = " ".join(str(round(10 * face.getlength(letter))) for letter in letters)
    entries = f"<</BaseEncoding/WinAnsiEncoding/Differences[192{names}]>>/FirstChar 32/LastChar 255"
    entries += f"/Widths[{widths}]/FontDescriptor<</Flags 32/FontFile2 {file}>>"
    embedded = pdf.objects[-1].replace(b"/WinAnsiEncoding", entries.encode())
    pdf.objects[-1] = embedded.replace(b"/Type1", b"/TrueType")
    content = show(claims[0], font="M") + show(claims[1], y=235, font="M")
    assert ocr.read(pdf.page(content).bytes()).text.split("\n") == lines


def test_each_glyph_is_checked_once_for_the_document(ocr):
    def crops_for(pages):
        pdf, crops = Pdf(), []
        for _ in range(pages):
            pdf.page(show(PROSE))
        page_inputs(
            pdf.bytes(), recognize=lambda some, quick: crops.extend(some) or ocr.recognize(some)
        )
        return len(crops)

    assert crops_for(5) == crops_for(1) > 0


@pytest.mark.parametrize(("accent", "expected"), [("¨", "Bär und"), ("˛", "Bąr und")])
def test_an_accent_that_is_drawn_last_joins_its_letter(accent, expected):
    content = show("Bar und") + show("¨", 39.4, font="M")
    assert texts(Pdf().font("M", {"¨": accent}).page(content).bytes()) == [expected]


def test_a_right_to_left_ligature_keeps_its_letters_in_order():
    meanings = {"a": "س", "b": "لا", "c": "م"}
    assert texts(Pdf().font("M", meanings).page(show("\\(cba\\)", font="M")).bytes()) == ["(سلام)"]


def test_raised_digits_and_signs_are_superscripts():
    content = "BT /F 12 Tf 30 250 Td (leak 10) Tj /F 8 Tf 5 Ts (-3) Tj /F 12 Tf 0 Ts ( l) Tj ET"
    assert texts(pdf_of(content)) == ["leak 10⁻³ l"]


@pytest.mark.parametrize(
    ("rule", "struck"),
    [("55 253.5 20 0.6", ["900"]), ("55 248 20 0.6", []), ("0 253.5 400 0.6", [])],
    ids=["through", "under", "across the page"],
)
def test_only_a_line_through_a_word_strikes_it(rule, struck):
    (line,) = page_input(pdf_of(show("now 900 750 due") + f"{rule} re f")).lines
    assert [word.text for word in line.words if word.struck] == struck


def test_a_value_takes_the_place_of_the_underscores_under_it():
    content = show("Name: ______________") + show("Date: ______", y=230) + show("Oak Farm", 72, 251)
    assert sorted(texts(pdf_of(content))) == ["Date: ______", "Name: Oak Farm"]


@pytest.mark.parametrize(("state", "sign"), [("Yes", "☒"), ("Off", "☐")])
def test_a_check_box_has_the_state_that_its_form_gives(state, sign):
    pdf = Pdf()
    look = pdf.add("/Subtype/Form/BBox[0 0 10 10]", "0 0 10 10 re S")
    box = pdf.add(
        f"/Subtype/Widget/FT/Btn/T(a)/V/{state}/AS/{state}/Rect[16 249 26 259]/F 4"
        f"/AP<</N<</Yes {look}/Off {look}>>>>"
    )
    pdf.catalogue = f"/AcroForm<</Fields[{box}]>>"
    found = page_input(pdf.page(show("Gift wrap"), f"/Annots[{box}]").bytes())
    assert ([line.text for line in found.lines], found.pictures) == ([f"{sign} Gift wrap"], ())


@pytest.mark.parametrize("damage", ["none", "cut", "overwritten"])
def test_a_page_says_if_its_content_is_damaged(damage):
    rows = "".join(show(f"Row {n * n} of {PROSE}", y=290 - 7 * n, size=6) for n in range(40))
    data = zlib.compress(rows.encode())
    data = {"none": data, "cut": data[:200], "overwritten": data[:200] + b"\xff" * 30 + data[230:]}
    pdf = Pdf().page("")
    pdf.add("/Filter/FlateDecode", data[damage])
    pdf.objects[-2] = pdf.objects.pop()
    warnings = page_input(pdf.bytes()).page.warnings
    assert any("incomplete" in warning for warning in warnings) == (damage != "none")


def test_a_portfolio_is_refused_by_cause():
    pdf = Pdf().page(show("Open this in a viewer"))
    file = pdf.add(f"/Type/Filespec/F(a.pdf)/EF<</F {pdf.add('', pdf_of(show(PROSE)))}>>")
    pdf.catalogue = f"/Collection<<>>/Names<</EmbeddedFiles<</Names[(a.pdf){file}]>>>>"
    with pytest.raises(InputError, match="portfolio"):
        page_input(pdf.bytes())


def test_spaces_in_a_font_that_is_not_embedded_give_no_warning():
    assert page_input(pdf_of(show(PROSE) + show(" ", y=100))).page.warnings == ()
