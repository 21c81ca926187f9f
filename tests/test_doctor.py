import sys

import pytest

from ppocr6 import doctor

CLEAN = {"onnxruntime": "1.22", "opencv-python-headless": "4.10", "onnxruntime-extensions": "0.1"}


@pytest.fixture
def fixes(monkeypatch, tmp_path):
    def examine(wheels):
        monkeypatch.setenv("PPOCR6_MODELS", str(tmp_path))
        monkeypatch.setattr(doctor, "installed_wheels", lambda: wheels)
        return [each.fix for each in doctor.examine() if each.fix and "pip" in each.fix]

    return examine


def test_one_wheel_of_each_family_is_healthy(fixes):
    assert fixes(CLEAN) == []


def test_clashing_wheels_are_all_removed_and_the_added_one_comes_back(fixes):
    assert fixes(CLEAN | {"onnxruntime-gpu": "1.22", "opencv-python": "4.10"}) == [
        "pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu",
        "pip uninstall -y opencv-python opencv-python-headless && pip install opencv-python",
    ]


def test_an_opencv_that_cannot_be_imported_gives_way_to_the_headless_one(fixes, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert fixes({"onnxruntime": "1.22", "opencv-python": "4.10"}) == [
        "pip uninstall -y opencv-python && pip install opencv-python-headless"
    ]


def test_wheels_are_listed_by_their_normal_names():
    assert "huggingface-hub" in doctor.installed_wheels()
