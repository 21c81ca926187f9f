"""Lines go to a recogniser that can spell them, or else say that they were not read."""

import io

import pytest
from PIL import Image, features

from ppocr6 import OCR, Document, write
from ppocr6.weights import scripts
from tests.reading.drawing import CJK, EUROPEAN, PROSE, draw

RUSSIAN = ["Поезд уходит в семь часов.", "Билеты продают у входа."]
GREEK = ["Το πλοίο φεύγει στις επτά.", "Τα εισιτήρια είναι στην είσοδο."]
VIETNAMESE = ["Tàu rời ga lúc bảy giờ sáng.", "Vé được bán ở cửa trước."]
KOREAN = ["기차는 일곱 시에 떠납니다", "표는 입구에서 팝니다", "짐은 창구에 맡기세요"]
HEBREW = ["הרכבת יוצאת בשעה שבע בבוקר", "את הכרטיסים מוכרים בכניסה", "המזוודות נשארות בתחנה"]
ARMENIAN = ["Գնացքը մեկնում է ժամը յոթին", "Տոմսերը վաճառվում են մուտքի մոտ"]
GEORGIAN = ["მატარებელი შვიდ საათზე გადის", "ბილეთები შესასვლელთან იყიდება"]


@pytest.fixture(scope="module", params=["builtin", "auto"])
def engine(request):
    if request.param == "auto":
        yield request.getfixturevalue("ocr")
    else:
        with OCR(model="builtin") as builtin:
            yield builtin


def read(engine, image, **options):
    return engine.read(image, download=False, **options).pages[0]


@pytest.mark.parametrize(
    ("lines", "script"),
    [
        (RUSSIAN, "cyrillic"),
        (GREEK, "greek"),
        (VIETNAMESE, "vietnamese"),
        (["ТОВАРНЫЙ ЧЕК", "СМЕТАНА 64.00", "ХЛЕБ 31.50", "ВСЕГО К ОПЛАТЕ 95.50"], "cyrillic"),
    ],
    ids=["Russian", "Greek", "Vietnamese", "capitals that look Latin"],
)
@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_no_language_need_be_named(engine, lines, script, degrees):
    page = read(engine, draw(lines, 28, EUROPEAN).rotate(degrees, expand=True))
    assert (page.text, page.scripts[0], page.warnings) == ("\n".join(lines), script, ())
    assert page.rotation == degrees


def test_each_line_of_a_mixed_page_keeps_its_script(engine):
    lines = [*PROSE, "Управление торгового порта", *PROSE[:2], GREEK[1]]
    page = read(engine, draw(lines, 28, EUROPEAN))
    assert page.text == "\n".join(lines)
    assert page.scripts[0] == "latin" and set(page.scripts) == {"latin", "cyrillic", "greek"}
    assert "builtin_rec" in page.models


@pytest.mark.parametrize(
    ("lines", "name", "script"),
    [
        (KOREAN, CJK, "hangul"),
        (HEBREW, EUROPEAN, "hebrew"),
        (ARMENIAN, EUROPEAN, "armenian"),
        (GEORGIAN, EUROPEAN, "georgian"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.islower() else "",
)
def test_what_no_model_can_read_keeps_its_box_and_gives_no_look_alikes(engine, lines, name, script):
    if script == "hebrew" and not features.check("raqm"):
        lines = [line[::-1] for line in lines]
    image = draw(lines, 28, name)
    page = read(engine, image)
    assert page.text.split() == ["\ufffd"] * len(lines)
    assert (page.scripts, page.rotation) == ((script,), 0)
    [warning] = page.warnings
    assert f"{len(lines)} lines are in the {script.title()} script" in warning
    widest = max(line.words[0].quad[1][0] - line.words[0].quad[0][0] for line in page.lines)
    assert widest == pytest.approx(image.width - 80, abs=12)
    assert all(line.confidence == 0 for line in page.lines)
    document = Document(pages=(page,))
    assert Document.from_json(document.to_json()) == document
    write(document, "pdf", io.BytesIO(), source=image)


def test_english_beside_an_unreadable_script_is_still_read(engine):
    page = read(engine, draw([*GEORGIAN, PROSE[0], *GEORGIAN], 28, EUROPEAN))
    assert page.text.split("\n") == [*"\ufffd\ufffd", PROSE[0], *"\ufffd\ufffd"]


def test_the_builtin_model_gives_no_latin_for_chinese():
    with OCR(model="builtin") as ocr:
        page = read(ocr, draw(["山下的小路通向湖边", "老人每天在那里钓鱼"], 30, CJK))
    assert (set(page.text), page.scripts) == ({"\ufffd", "\n"}, ("han",))


def test_a_named_language_settles_words_that_could_be_either():
    image = draw(["ТОРТ 120"], 28, EUROPEAN)
    for lang, text in ("ru", "ТОРТ 120"), ("en", "TOPT 120"):
        with OCR(model="builtin", lang=lang) as ocr:
            assert read(ocr, image).text == text


def test_allowed_letters_are_given_and_not_their_twins():
    with OCR(model="builtin") as ocr:
        page = read(ocr, draw(["А123ВС"], 28, EUROPEAN), allowed="АВЕКМНОРСТУХ0123456789")
    assert page.text == "А123ВС"


def test_only_a_call_that_may_download_asks_for_the_official_recogniser(monkeypatch):
    asked = []

    def find(self, script, may_download):
        asked.extend([script] * may_download)

    monkeypatch.setattr(scripts.OtherScripts, "find", find)
    image = draw(KOREAN, 28, CJK)
    with OCR(model="builtin") as ocr:
        ocr.read(Image.new("L", (200, 200), 255))
        ocr.read(draw(PROSE))
        read(ocr, image)
        assert asked == []
        ocr.read(image)
        ocr.read(image)
    assert asked == ["hangul"]


def readers(page):
    return {word.reader for line in page.lines for word in line.words}


def test_the_builtin_recogniser_drafts_latin_pages_only(ocr):
    assert readers(read(ocr, draw(PROSE, 28, EUROPEAN))) & {"builtin", "tiny"} == {"builtin"}
    chinese = ["山下的小路通向湖边", "老人每天在那里钓鱼", "孩子们在岸上玩耍", "Lake Road"]
    assert "builtin" not in readers(read(ocr, draw(chinese, 30, CJK)))
    assert "builtin" not in readers(read(ocr, draw(PROSE[:1], 28, EUROPEAN)))  # too little to tell


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("The sign over the door says 茶 in red paint.", CJK),
        ("Turn left at the gate ← and follow the wall.", EUROPEAN),
        ("We flew home from Tōkyō with the choir.", EUROPEAN),
    ],
    ids=["Han", "arrow", "macron"],
)
def test_what_the_builtin_recogniser_lacks_is_not_lost_from_a_latin_page(ocr, line, name):
    page = read(ocr, draw([*PROSE, line, *PROSE], 28, name))
    assert page.text.split("\n")[len(PROSE)].replace(" ", "") == line.replace(" ", "")


def test_the_builtin_model_marks_a_character_that_it_lacks():
    with OCR(model="builtin") as ocr:
        page = read(ocr, draw([*PROSE, "The sign over the door says 茶 in red paint."], 28, CJK))
    assert page.lines[-1].text.replace(" ", "") == "Thesignoverthedoorsays\ufffdinredpaint."
    assert [word.confidence for word in page.lines[-1].words if "\ufffd" in word.text] == [0]


def test_a_first_letter_has_the_case_that_its_height_shows(ocr):
    lines = ["Winter care", "Choosing a site", "soil and water", "Summer rain", "winter oats"]
    assert read(ocr, draw(lines, 30, "LiberationMono-Regular.ttf")).text == "\n".join(lines)
