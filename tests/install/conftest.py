import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def uv():
    """Runs uv in the checkout, and gives what it prints."""
    if not shutil.which("uv"):
        pytest.skip("uv is not installed")

    def run(*arguments):
        done = subprocess.run(["uv", *arguments], cwd=ROOT, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
