"""Inputs for the stand-in engine, and the command that has it."""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]


def draw(name, *widths):
    """A file with a page of each width, which the stand-in reads as "<width>×10"."""
    first, *rest = (Image.new("L", (width, 10), 255) for width in widths)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    first.save(name, "TIFF", save_all=True, append_images=rest)
    return name


def files_in(folder, pattern="*"):
    paths = (path for path in Path(folder).rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def start(*arguments, **more):
    command = [sys.executable, "-m", "tests.cli.read_stand_in", "read", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **more.pop("env", {})}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **more}
    return subprocess.Popen(command, env=environment, **streams)
