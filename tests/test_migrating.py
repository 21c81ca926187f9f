"""Our side of docs/migrating.md, run as it is printed."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import ppocr6
from ppocr6.weights import choose
from tests.reading.drawing import PROSE, draw

MANUAL = (Path(__file__).parents[1] / "docs" / "migrating.md").read_text("utf-8")
THEIRS = re.compile(r"^(from|import) (paddleocr|rapidocr|pytesseract)\b")
SCRIPTS = [s for s in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL) if not THEIRS.match(s)]
OUR_CELLS = "\n".join(re.findall(r"^\| [^|]*\| ([^|]*)\|$", MANUAL, re.MULTILINE))
CALLS = sorted(
    set(re.findall(r"`((?:OCR\(|write\(|ocr\.|document\.|page\.|line\.).*?)`", OUR_CELLS))
)


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    """What the page's scripts leave behind, in a folder with the files that they name."""
    with ppocr6.OCR(model="builtin", threads=1) as engine, pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("migrating"))
        page = draw(PROSE[:2], 28).convert("RGB")
        page.save("page.jpg", quality=95)
        page.save("scan.pdf", quality=95, resolution=288)
        draw(PROSE[:1], 28, margin=6).save("line.png")

        real = ppocr6.OCR

        def built_in(**keywords):
            """The page's keywords must exist, but need neither weights nor a GPU here."""
            inspect.signature(real).bind(**keywords)
            choose("builtin", keywords.get("lang"))
            return engine

        patch.setattr(ppocr6, "OCR", built_in)
        found = {}
        for script in SCRIPTS:
            exec(script, found)
        yield found


def test_the_scripts_give_what_the_other_tools_gave(names):
    assert names["texts"] == PROSE[:2] == names["text"].splitlines()
    assert names["boxes"].shape == (2, 4, 2) and min(names["scores"]) > 0.9
    text, confidence, left, top, width, height = names["words"][0]
    assert text == "The" and 90 < confidence <= 100
    assert np.allclose([left, top, width, height], [40, 40, 46, 26], atol=8)
    assert names["page"].lines[0].text == PROSE[0]


@pytest.mark.parametrize("call", CALLS)
def test_a_call_in_a_table_runs(names, call):
    names["page"] = names["document"].pages[0]
    result = eval(call, names)
    if target := re.match(r'write\(.*?, ".*?", "(.*?)"', call):
        assert Path(target[1]).stat().st_size
    else:
        assert result is not None
