"""Seeded property tests, and fixtures for the tests that need the official weights."""

import os

import pytest
from hypothesis import settings

from ppocr6 import OCR, ModelError
from ppocr6.weights import locate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A skip for want of weights says "lacks". Where they were promised, it is a failure."""
    report = yield
    promised = os.environ.get("PPOCR6_TESTS_NEED_WEIGHTS")
    if promised and report.skipped and "Skipped: lacks " in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def ocr():
    try:
        engine = OCR(fallback=False)
    except ModelError as error:
        pytest.skip(f"lacks the official weights: {error}")
    with engine:
        yield engine


@pytest.fixture(scope="session")
def models_folder():
    """The folder that `PPOCR6_MODELS` names."""
    if not os.environ.get("PPOCR6_MODELS"):
        pytest.skip("lacks the official weights: PPOCR6_MODELS is not set")
    try:
        return locate("PP-OCRv6_tiny_det_onnx").parent
    except ModelError as error:
        pytest.skip(f"lacks the official weights: {error}")
