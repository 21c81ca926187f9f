"""What can be known from here about other systems."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.training import toys

ROOT = Path(__file__).parents[2]
SOURCES = sorted([*ROOT.glob("ppocr6/**/*.py"), *ROOT.glob("examples/*.py")])


@pytest.mark.heavy
@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-manylinux_2_28",
        "aarch64-manylinux_2_28",
        "aarch64-apple-darwin",
        "x86_64-pc-windows-msvc",
    ],
)
def test_the_plain_install_is_all_wheels(uv, monkeypatch, platform):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")
    target = ["--python-platform", platform, "--python-version", "3.11"]
    pins = uv("pip", "compile", "pyproject.toml", "--only-binary=:all:", *target)
    assert "onnxruntime==" in pins and "torch==" not in pins


@pytest.mark.heavy
def test_nothing_is_used_that_windows_lacks(tmp_path):
    """mypy knows which names of the standard library each system has, and follows our guards."""
    pytest.importorskip("mypy")
    (sample := tmp_path / "sample.py").write_text("import os\nos.getuid()\n", "utf-8")
    command = [sys.executable, "-m", "mypy", "--platform=win32", "--no-site-packages"]
    command += ["--cache-dir", tmp_path, "ppocr6", sample]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8").stdout
    lacking = re.findall(r'.*error: Module (?!"ppocr6).*has no attribute.*', said)
    assert len(lacking) == 1 and "sample.py" in lacking[0], lacking or said


def depends_on_the_locale(call):
    """Windows has a code page as its default encoding, also for OpenCV's file names."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    if "encoding" in keywords:
        return False
    if name == "open":
        words = [getattr(given, "value", None) for given in [*call.args, keywords.get("mode")]]
        is_built_in = isinstance(call.func, ast.Name)
        return not {"rb", "wb", "ab", "xb", "r+b", "w+b"} & set(words) and (
            is_built_in or bool({"r", "w", "a", "x"} & set(words))
        )
    if name in ("run", "Popen", "check_output"):
        return "text" in keywords
    arguments_without_encoding = {"read_text": 0, "write_text": 1}.get(name)
    return len(call.args) == arguments_without_encoding or name in ("imread", "imwrite")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("open(name)", True),
        ("open(name, 'rb')", False),
        ("path.open('w')", True),
        ("path.open('w', encoding='utf-8')", False),
        ("Image.open(stream)", False),
        ("path.read_text()", True),
        ("path.write_text(text)", True),
        ("path.write_text(text, 'utf-8')", False),
        ("subprocess.run(command, text=True)", True),
        ("cv2.imread(name)", True),
    ],
)
def test_calls_that_depend_on_the_locale_are_recognised(code, expected):
    assert depends_on_the_locale(ast.parse(code, mode="eval").body) == expected


def test_no_call_depends_on_the_locale():
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and depends_on_the_locale(node)
    ]
    assert not found


def test_a_path_outside_the_code_page_can_be_printed(tmp_path):
    """A redirected standard output has such an encoding on Windows."""
    command = [sys.executable, "-m", "ppocr6", "eval", "样本", "--model", "builtin"]
    toys.write_lines(tmp_path / "样本", 1)
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output(command, cwd=tmp_path, env=variables)
    assert said.decode().startswith("样本: 1 image")
