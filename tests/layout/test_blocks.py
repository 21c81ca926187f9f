from dataclasses import replace

import pytest
from PIL import ImageDraw

from benchmarks.typeset import Proof
from tests.layout.pages import blank, blocks_of, kinds_of, put_rows


@pytest.mark.parametrize(("indent", "space"), [(30, 0), (0, 20)])
def test_an_indent_or_a_space_starts_a_paragraph(indent, space):
    proof, y = blank(), 300
    texts = [proof.sentences(4) for _ in range(4)]
    for text in texts:
        y = proof.paragraph(text, 80, y, 700, indent) + space
    blocks = blocks_of(proof)
    assert kinds_of(blocks) == ["paragraph"] * 4
    assert [block.text.replace("\n", " ") for block in blocks] == texts


def test_headings_take_their_level_from_size_and_number():
    proof, y = blank(), 200
    headings = [("Harbour Notes", 44), ("Winter Trade", 30), ("2 Ferries", 20), ("2.1 Timber", 20)]
    for text, size in headings:
        proof.put(text, 80, y, size=size)
        y = proof.paragraph(proof.sentences(5), 80, y + 2 * size, 900) + 40
    levels = [block.level for block in blocks_of(proof) if block.kind == "heading"]
    assert levels == [1, 2, 3, 4]


@pytest.mark.parametrize(("bold", "kind"), [(True, "heading"), (False, "paragraph")])
def test_a_bold_line_is_a_heading(bold, kind):
    proof = Proof(1000, 700)
    y = proof.paragraph(proof.sentences(5), 80, 80, 800)
    proof.put("Winter trade", 80, y + 30, bold=bold)
    proof.paragraph(proof.sentences(5), 80, y + 80, 800)
    assert kinds_of(blocks_of(proof)) == ["paragraph", kind, "paragraph"]


def test_list_items_nest_and_keep_their_wrapped_lines():
    proof = blank()
    proof.put("1.", 80, 300)
    y = proof.paragraph(proof.sentences(2), 115, 300, 500)
    put_rows(proof, [["(a) copper pipes"], ["(b) oak shelves"]], [130], top=y, step=27)
    proof.put("2. Lanterns.", 80, y + 54)
    blocks = blocks_of(proof)
    assert kinds_of(blocks) == ["list_item"] * 4
    assert [block.level for block in blocks] == [1, 2, 2, 1]
    assert blocks[0].text.startswith("1. ")
    assert len(blocks[0].rows) > 1


def test_bullets_that_were_not_read_are_seen():
    proof = Proof(600, 300)
    put_rows(proof, [["copper pipes"], ["oak shelves"], ["paper lanterns"]], [100])
    for y in (89, 123, 157):
        ImageDraw.Draw(proof.image).ellipse((76, y, 84, y + 8), 0)
    assert kinds_of(blocks_of(proof)) == ["list_item"] * 3


def stretch_box(proof, index, left=None, right=None):
    """Widen a line's box but not its words, as when ink beside them is found and not read."""
    line = proof.lines[index]
    (x0, top), _, (x1, bottom), _ = line.quad
    x0, x1 = left or x0, right or x1
    proof.lines[index] = replace(line, quad=((x0, top), (x1, top), (x1, bottom), (x0, bottom)))


def test_items_are_level_whether_their_bullet_was_read_or_only_boxed():
    proof = Proof(600, 300)
    put_rows(proof, [["copper pipes"], ["oak shelves"], ["paper lanterns"]], [100])
    for y in (89, 123, 157):
        ImageDraw.Draw(proof.image).ellipse((70, y, 78, y + 8), 0)
    stretch_box(proof, 0, left=66)
    stretch_box(proof, 1, left=82)
    proof.put("• winter timber", 70, 182)
    assert [(block.kind, block.level) for block in blocks_of(proof)] == [("list_item", 1)] * 4


def test_leaders_that_were_not_read_do_not_hide_a_heading():
    proof = blank()
    proof.put("Contents", 80, 300, size=34)
    for index, title in enumerate(["Harbour", "Winter trade", "Ferries", "Timber"]):
        proof.put(title, 80, 400 + 34 * index)
        stretch_box(proof, -1, right=1000)
        proof.put(str(7 + 9 * index), 1020, 400 + 34 * index)
    assert kinds_of(blocks_of(proof))[0] == "heading"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Figure 3. The harbour at dusk.", "caption"),
        ("Table 2: Ferries by month", "caption"),
        ("图 6-3 沟道面积", "caption"),
        ("Table 2 shows the ferries.", "paragraph"),
    ],
)
def test_captions(text, kind):
    proof = blank()
    proof.put(text, 80, 400)
    assert kinds_of(blocks_of(proof)) == [kind]


@pytest.mark.parametrize(
    "rows",
    [
        ["def total(rows):", "out = []", "for row in rows:", "out.append(row)", "return sum(out)"],
        ["Harbour Office", "12 Ferry Road", "Northtown"],
        ["The ferry waits at dawn,", "And all the lamps are low,", "The clerk is gone", "To sea."],
        ["Getting started ........ 3", "Choosing a site ........ 11", "Index ........ 108"],
    ],
    ids=["code", "address", "verse", "contents"],
)
def test_line_breaks_that_matter_are_kept(rows):
    proof = blank()
    put_rows(proof, [[row] for row in rows], [80], top=400, step=27)
    (block,) = blocks_of(proof)
    assert (block.kind, block.text.splitlines()) == ("rows", rows)


def test_running_heads_and_page_numbers_are_kept_and_marked():
    proof = blank()
    proof.put("Notes from the harbour", 80, 80)
    proof.put("41", 1130, 80)
    proof.column(80, 160, 1080, 1550)
    proof.put("Northern Press", 80, 1680, size=15)
    blocks = blocks_of(proof)
    marked = [(block.kind, block.text) for block in blocks if block.kind.startswith("page")]
    assert marked == [
        ("page_header", "Notes from the harbour"),
        ("page_number", "41"),
        ("page_footer", "Northern Press"),
    ]


def test_a_title_and_a_footnote_are_not_running_lines():
    proof = blank()
    proof.put("Notes from the harbour", 80, 60)
    proof.column(80, 140, 1080, 1550)
    proof.put("See the winter ledger.", 80, 1680, size=15)
    assert not [kind for kind in kinds_of(blocks_of(proof)) if kind.startswith("page")]


def test_the_last_line_of_a_form_is_not_a_footer():
    proof = blank()
    put_rows(proof, [("Crates", "12"), ("Pipes", "7"), ("Lanterns", "30")], [80, 900], top=1400)
    put_rows(proof, [("Total", "49")], [80, 900], top=1650)
    assert set(kinds_of(blocks_of(proof))) == {"rows"}
