import cv2
import numpy as np
import pytest
from PIL import ImageDraw

from ppocr6.common.html_tables import HtmlCell
from ppocr6.evaluation.tables import from_block
from ppocr6.layout import arrange
from tests.layout.pages import blank, blocks_of, grids_of, kinds_of, put_rows, run_together

STYLES = ["grid", "rows", "journal", "zebra", "bare"]
XS = [80, 380, 540, 700, 860]
SCORES = [
    ["Team", "Won", "Drawn", "Lost"],
    ["Herons", "8", "1", "0"],
    ["Otters", "6", "", "3"],
    ["Badgers", "2", "7", "5"],
    ["Foxes", "0", "1", "9"],
]


def page_with(rows, style, xs=XS, seed=0):
    proof = blank(1000, 700, seed)
    cells = [[HtmlCell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    proof.table(cells, xs, 80, style)
    return proof


@pytest.mark.parametrize("degrees", [0, 4, 90])
@pytest.mark.parametrize("style", STYLES)
def test_lone_digits_and_empty_cells_keep_their_places(style, degrees):
    assert grids_of(blocks_of(page_with(SCORES, style), degrees)) == [SCORES]


@pytest.mark.parametrize("style", STYLES)
def test_headings_span_columns_and_rows(style):
    head = [[HtmlCell("Team", row_span=2), HtmlCell("Games played this winter", column_span=3)]]
    proof = page_with([*head, SCORES[0][1:], *SCORES[1:]], style)
    (table,) = blocks_of(proof)
    assert from_block(table) == proof.tables[0]


@pytest.mark.parametrize("style", STYLES)
def test_wrapped_lines_stay_in_their_cell(style):
    label = "Herons of the northern river and the early morning ferry"
    rows = [*SCORES[:2], [label, "4", "4", "1"], *SCORES[2:], [label, "3", "2", "6"]]
    assert grids_of(blocks_of(page_with(rows, style))) == [rows]


@pytest.mark.parametrize("style", STYLES)
def test_cells_of_prose_are_read_across(style):
    proof = blank()
    rows = [["Place", "Morning", "Evening"]]
    rows += [[proof.phrase(1), proof.sentences(1), proof.sentences(1)] for _ in range(5)]
    assert grids_of(blocks_of(page_with(rows, style, [40, 200, 580, 960]))) == [rows]


@pytest.mark.parametrize("style", STYLES)
def test_a_line_across_a_cell_border_is_cut(style):
    proof = page_with(SCORES, style)
    run_together(proof, "7", "5")
    run_together(proof, "Won", "Drawn")
    assert grids_of(blocks_of(proof)) == [SCORES]


def test_a_ruled_cell_spans_where_its_rules_are_missing():
    rows = [*SCORES[:2], ["Otters", HtmlCell("No games", column_span=3)], *SCORES[3:]]
    proof = page_with(rows, "grid")
    (table,) = blocks_of(proof)
    assert from_block(table) == proof.tables[0]


def test_columns_ruled_but_rows_not():
    proof = page_with(SCORES, "journal")
    for x in XS:
        proof.rule(x, 80, x, 80 + 37 * len(SCORES))
    assert grids_of(blocks_of(proof)) == [SCORES]


def test_light_rules_on_a_dark_colour_page():
    rows = [["Item", "Note"], ["Ferry", "Late"]]
    lines, pixels = page_with(rows, "grid", XS[:3]).scan()
    assert grids_of(arrange(lines, cv2.cvtColor(255 - pixels, cv2.COLOR_GRAY2RGB))) == [rows]


@pytest.mark.parametrize("degrees", [0, 6, 180])
@pytest.mark.parametrize("style", ["grid", "bare"])
def test_cells_are_boxes_round_their_text_on_the_page(style, degrees):
    (table,) = blocks_of(page_with(SCORES, style), degrees)
    for cell in table.cells:
        for line in cell.lines:
            centre = tuple(np.mean(line.quad, axis=0))
            assert cv2.pointPolygonTest(np.float32(cell.quad), centre, False) > 0


def test_a_ragged_table_has_less_confidence():
    def confidence(shift):
        proof = blank()
        put_rows(proof, SCORES, XS)
        put_rows(proof, [["Wrens", "1", "2", "6"]], [80, 380 + shift, 540 + shift, 700], top=250)
        return blocks_of(proof)[0].confidence

    assert 0 < confidence(30) < confidence(0) < 1


def test_two_tables_and_their_captions_stay_apart():
    proof, y = blank(), 300
    for number in (1, 2):
        proof.put(f"Table {number}. Games", 80, y)
        y = proof.table([list(map(HtmlCell, row)) for row in SCORES], XS, y + 32, "journal")
    blocks = blocks_of(proof)
    assert kinds_of(blocks) == ["caption", "table"] * 2
    assert grids_of(blocks) == [SCORES] * 2


def test_a_form_with_fields_in_line_is_no_table():
    proof = blank()
    rows = [("To:", "Ann", "From:", "Ben"), ("Fax:", "555", "Pages:", "3")] * 2
    put_rows(proof, rows, [80, 200, 600, 720], top=400)
    assert kinds_of(blocks_of(proof)) == ["rows"]


def test_a_framed_page_with_a_running_head_is_no_table():
    proof = blank()
    put_rows(proof, [("THE HARBOUR", "12")], [500, 1080], top=100)
    proof.column(120, 190, 1000, 1600)
    for y in (70, 150, 1650):
        proof.rule(80, y, 1160, y)
    for x in (80, 1160):
        proof.rule(x, 70, x, 1650)
    assert "table" not in kinds_of(blocks_of(proof))


def test_rules_are_found_on_grainy_paper():
    rows = [["Item", "Note"], ["Ferry", "Late"]]
    lines, pixels = page_with(rows, "grid", XS[:3]).scan(degrees=1)
    grain = np.random.default_rng(0).normal(0, 12, pixels.shape)
    assert grids_of(arrange(lines, (0.7 * pixels + 30 + grain).clip(0, 255).astype(np.uint8))) == [
        rows
    ]


def test_currency_signs_stay_with_their_amounts():
    proof = blank()
    rows = [["Fares", "$", "1,200", "$", "980"], ["Tolls", "$", "310", "$", "2,275"]] * 2
    put_rows(proof, [["Income", "Winter", "", "Summer"], *rows], [80, 300, 380, 450, 530])
    (grid,) = grids_of(blocks_of(proof))
    assert grid[1:] == [["Fares", "$ 1,200", "$ 980"], ["Tolls", "$ 310", "$ 2,275"]] * 2


@pytest.mark.parametrize("label_at", [0, 1], ids=["top", "middle"])
def test_a_label_spans_the_rows_that_it_groups(label_at):
    body = [
        [label if index == label_at else "", team, "4", "12"]
        for label in ("North", "South")
        for index, team in enumerate(["Herons", "Otters", "Foxes"])
    ]
    (table,) = blocks_of(page_with([["Region", "Team", "Won", "Goals"], *body], "journal"))
    stubs = [(cell.row, cell.row_span) for cell in table.cells if cell.column == 0]
    assert stubs == [(0, 1), (1, 3), (4, 3)]


def test_cells_centred_in_height_share_a_row():
    proof = page_with([["Team", "Ground", "Won"], *[[""] * 3] * 6], "journal", XS[:4])
    for index, team in enumerate(["Herons", "Otters", "Foxes"]):
        y = 125 + 70 * index
        put_rows(proof, [["Beside the old"], ["river ferry"]], [390], top=y, step=25)
        put_rows(proof, [[team, "7"]], [90, 600], top=y + 12)
    (grid,) = grids_of(blocks_of(proof))
    assert grid[1:] == [
        [team, "Beside the old river ferry", "7"] for team in ("Herons", "Otters", "Foxes")
    ]


def test_spaced_letters_are_no_table():
    proof = blank()
    put_rows(proof, ["NOTE", "WELL", "THIS"], [80, 180, 280, 380], top=400)
    assert "table" not in kinds_of(blocks_of(proof))


def test_items_with_several_lines_are_one_row_each():
    proof, xs = blank(), [80, 180, 800, 1000]
    put_rows(proof, [["No.", "Description", "Price", "Total"]], xs, top=300)
    for item in range(3):
        top = 350 + 110 * item
        put_rows(proof, [[str(item + 1), "Mooring", "12.50", "25.00"]], xs, top=top)
        put_rows(proof, [["Berth: north quay"], ["Two nights"]], xs[1:], top=top + 34)
    description = "Mooring Berth: north quay Two nights"
    assert grids_of(blocks_of(proof))[0][1:] == [[n, description, "12.50", "25.00"] for n in "123"]


def test_two_amounts_are_two_cells_however_close():
    proof = blank()
    rows = [["Rope", "4", "0.00 15.00%"], ["Tar", "2", "5.00 15.00%"], ["Oil", "9", "0.00 20.00%"]]
    put_rows(proof, [["Item", "Count"], *rows], [80, 400, 700], top=300)
    assert grids_of(blocks_of(proof))[0][2] == ["Tar", "2", "5.00", "15.00%"]


def test_rows_with_only_column_rules_stay_apart():
    proof, xs = blank(), [80, 200, 700, 820]
    rows = [["Sign", "Meaning", "Value"]]
    rows += [[sign, "Depth of the outer basin", f"{n}.5"] for n, sign in enumerate("abcde")]
    put_rows(proof, rows, [x + 10 for x in xs], top=305)
    pen = ImageDraw.Draw(proof.image)
    for x in xs:
        pen.line((x, 300, x, 506), 0, 2)
    for y in (300, 334, 506):
        pen.line((80, y, 820, y), 0, 2)
    assert grids_of(blocks_of(proof)) == [rows]


def test_a_caption_makes_a_table_of_one_column():
    proof, names = blank(), [["Vessel"], ["Tern"], ["Gull"], ["Skua"]]
    proof.put("Table 3. Boats in the basin", 80, 260)
    put_rows(proof, names, [90], top=305)
    for y in (300, 334, 440):
        ImageDraw.Draw(proof.image).line((80, y, 500, y), 0, 2)
    assert grids_of(blocks_of(proof)) == [names]


def put_under_tabs(proof, header, rows, top=200):
    """A header set as one line, with each cell of the rows starting under one of its headings."""
    proof.put(" ".join(header), 80, top, bold=True)
    words = proof.lines[-1].words
    firsts = np.cumsum([0, *(len(heading.split()) for heading in header[:-1])])
    put_rows(proof, rows, [words[index].quad[0][0] for index in firsts], top + 30, 30)


TABBED = ["Landing stage", "Water depth", "Longest vessel", "Nightly charge"]
BERTHS = [["North", "4 m", "18 m", "12.50"], ["South", "6 m", "30 m", "21.00"]]


@pytest.mark.parametrize("count", [1, 2])
def test_a_header_with_no_gaps_is_parted_at_the_tab_stops_of_its_rows(count):
    proof = blank(1000, 700)
    put_under_tabs(proof, TABBED, BERTHS[:count])
    assert grids_of(blocks_of(proof)) == [[TABBED, *BERTHS[:count]]]


def test_a_running_head_is_no_row_of_the_table_under_it():
    proof = blank(1000, 700)
    put_rows(proof, [["Harbour guide", "Part two"]], [80, 700], top=138)
    put_rows(proof, SCORES, XS, top=200, step=27)
    assert grids_of(blocks_of(proof)) == [SCORES]


def test_an_underline_does_not_part_a_ruled_cell():
    rows = [["Edition", "Where"], ["First", "Herons of the northern river"], ["Second", "Otters"]]
    proof = page_with(rows, "grid", [80, 260, 470])
    line = next(line for line in proof.lines if line.text.startswith("Herons"))
    (right, y), (left, _) = line.quad[2:]
    proof.rule(left, y, right, y)
    assert grids_of(blocks_of(proof)) == [rows]
