"""The scripts in examples/, run as a user would. Those that need a server are tested with it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from tests.training import toys

EXAMPLES = Path(__file__).parents[1] / "examples"
TITLE = "The Tide Mill Turns Again"


@pytest.fixture
def run(tmp_path):
    def run(script, *arguments, status=0):
        done = subprocess.run(
            [sys.executable, EXAMPLES / script, *arguments],
            cwd=tmp_path,
            env=os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def scan(tmp_path):
    """The head of the example page."""
    (tmp_path / "scans/1964").mkdir(parents=True)
    with Image.open(EXAMPLES / "page.jpg") as page:
        page.crop((0, 0, page.width, 340)).save(path := tmp_path / "scans/1964/mill.png")
    return path


def test_folder_to_markdown_goes_on_after_a_bad_file(run, scan, tmp_path):
    (tmp_path / "scans/0.pdf").write_bytes(b"not a PDF")
    shutil.copy(scan, scan.with_suffix(".JPG"))
    assert "0.pdf" in run("folder_to_markdown.py", "scans", "notes", status=1).stderr
    notes = {note.name: note.read_text("utf-8") for note in tmp_path.glob("notes/**/*.md")}
    assert notes.keys() == {"mill.png.md", "mill.JPG.md"}
    assert all(TITLE in note for note in notes.values())


def test_searchable_pdf(run, scan, tmp_path):
    assert "page 1: 14 words" in run("searchable_pdf.py", scan, "mill.pdf").stderr
    (page,) = pypdfium2.PdfDocument((tmp_path / "mill.pdf").read_bytes())
    assert TITLE in page.get_textpage().get_text_range()


@pytest.mark.heavy
def test_finetune(run, models_folder, tmp_path):
    pytest.importorskip("torch")
    labels = toys.write_lines(tmp_path / "train", 4)
    held_out = toys.write_lines(tmp_path / "held_out", 4, seed=1)
    said = run("finetune.py", labels, held_out, "run", "steps=2", "batch_size=2", "synthetic=0")
    rates = re.search(r"([\d.]+)% before, ([\d.]+)% after", said.stdout).groups()
    assert max(map(float, rates)) < 20
    assert (tmp_path / "run/model/rec/inference.onnx").is_file()


def test_the_index_lists_every_script():
    listed = re.findall(r"\]\((\w+\.py)\)", (EXAMPLES / "README.md").read_text("utf-8"))
    assert sorted(listed) == sorted(script.name for script in EXAMPLES.glob("*.py"))
