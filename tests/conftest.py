"""Fixtures for the tests that need the official weights."""

import os

import pytest
from hypothesis import settings

from ppocr6 import OCR, ModelError
from ppocr6.weights import locate

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def lacking_weights(error):
    """Skip, unless the run has promised to provide the weights."""
    stop = pytest.fail if os.environ.get("PPOCR6_TESTS_NEED_WEIGHTS") else pytest.skip
    stop(f"lacks the official weights: {error}")


@pytest.fixture(scope="session")
def ocr():
    try:
        engine = OCR(fallback=False)
    except ModelError as error:
        lacking_weights(error)
    with engine:
        yield engine


@pytest.fixture(scope="session")
def models_folder():
    """The folder that `PPOCR6_MODELS` names."""
    if not os.environ.get("PPOCR6_MODELS"):
        lacking_weights("PPOCR6_MODELS is not set")
    try:
        return locate("PP-OCRv6_tiny_det_onnx").parent
    except ModelError as error:
        lacking_weights(error)
