"""From a picture, through the built-in model and a server on loopback, to each output."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont

from ppocr6.cli import main
from tests.vlm.mock import prompt_in, serving

ROWS = ("Fruit", "Crates", "Price"), ("Apples", "12", "3.50"), ("Pears", "", "4.25")
ANSWER = """<fcel>Fruit<fcel>Crates<fcel>Price<nl><fcel>Apples<fcel>12<fcel>3.50<nl>
<fcel>Pears<lcel><fcel>4.25<nl>"""


@pytest.fixture
def picture(tmp_path):
    image = Image.new("RGB", (520, 200), "white")
    pen = ImageDraw.Draw(image)
    for r, row in enumerate(ROWS):
        for c, text in enumerate(row):
            left, top = 20 + 160 * c, 25 + 50 * r
            pen.rectangle((left, top, left + 160, top + 50), outline="black", width=2)
            pen.text((left + 15, top + 10), text, "black", ImageFont.load_default(26))
    image.save(path := tmp_path / "table.png")
    return path


def read(picture, server, *arguments):
    options = ["--model", "builtin", "--threads", "1", "--vlm", server.url, *arguments]
    result = CliRunner().invoke(main, ["read", str(picture), *options])
    assert result.exit_code == 0, result.output
    return result


def test_the_command_line_merges_a_table_and_shows_what_it_replaced(picture):
    with serving(ANSWER) as server:
        (page,) = json.loads(read(picture, server, "-f", "json").stdout)["pages"]
        searchable = pypdfium2.PdfDocument(read(picture, server, "-f", "pdf").stdout_bytes)
    assert prompt_in(server.requests[0]) == "Table Recognition:"
    assert len(page["blocks"][0]["cells"]) == 8
    assert len(page["vlm"]["referrals"][0]["local"]["cells"]) == 9
    assert "Pears" in searchable[0].get_textpage().get_text_range()


def test_a_bad_answer_is_a_warning_and_no_failure(picture):
    with serving("I cannot read this.") as server:
        result = read(picture, server)
    assert "Apples 12 3.50" in result.stdout
    assert "declined" in result.stderr


def test_the_example(picture):
    script = Path(__file__).parents[2] / "examples/vlm.py"
    with serving(ANSWER) as server:
        done = subprocess.run(
            [sys.executable, script, picture, server.url],
            env=os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
    assert '<td colspan="2">Pears</td>' in done.stdout, done.stderr
    assert "replaced" in done.stderr
