"""Data flows one way, and the imports show it."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "ppocr6"
SHARED = {"arrays", "atomic", "document", "errors", "geometry", "model", "options", "runtime"}
MAY_IMPORT = {
    "runtime": SHARED,
    "weights": SHARED,
    "sources": SHARED,
    "detection": SHARED,
    "recognition": SHARED,
    "layout": SHARED,
    "formats": SHARED | {"sources"},  # the PDF and the overlay open the original again
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


@pytest.mark.parametrize("stage", MAY_IMPORT)
def test_a_stage_imports_no_other_stage_and_no_torch(stage):
    names = [name for path in (PACKAGE / stage).rglob("*.py") for name in imported_by(path)]
    assert {name[1] for name in names if name[0] == "ppocr6"} <= MAY_IMPORT[stage] | {stage}
    assert "torch" not in {name[0] for name in names}
