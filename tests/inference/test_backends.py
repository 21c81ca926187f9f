"""Every back end against the plain one. Batching knows no device, so it runs on the CPU here."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ppocr6 import OCR, DeviceError, ModelError
from ppocr6.common.threads.workers import TaskGroup
from ppocr6.inference import open_backend
from ppocr6.inference.devices import Device
from ppocr6.inference.native import availability
from ppocr6.inference.onnxruntime_gpu import OnnxRuntimeGpuBackend
from ppocr6.weights import choose
from ppocr6.weights.choice import BUILTIN

PAGE = Path(__file__).parents[2] / "examples" / "page.jpg"
PLAIN = open_backend("onnxruntime", "cpu", 1)


def needing(module):
    # Not `importorskip`: importing OpenVINO in the usual way reports that to its maker.
    absent = pytest.mark.skipif(not find_spec(module), reason=f"needs {module}")
    return pytest.param(module, marks=[pytest.mark.heavy, absent])


NATIVE = pytest.param(
    "native", marks=pytest.mark.skipif(not availability().variant, reason="not built")
)
EVERY_OTHER = [
    NATIVE,
    "batched",
    "batched in half precision",
    needing("torch"),
    needing("openvino"),
]


def backend_called(name):
    if not name.startswith("batched"):
        return open_backend(name, "cpu", 2)
    backend = OnnxRuntimeGpuBackend("onnxruntime", Device("cpu"), 2)
    backend.halves = name.endswith("half precision")
    return backend


def engine_on(name, model="builtin"):
    with mock.patch("ppocr6.pipeline.open_backend", return_value=backend_called(name)):
        return OCR(model=model)


@pytest.fixture(scope="module")
def picture():
    with Image.open(PAGE) as page:
        return np.asarray(page.crop((0, 0, page.width, page.height // 3)))


@pytest.fixture(scope="module")
def expected(picture):
    return OCR(model="builtin", backend="onnxruntime").read(picture)


@pytest.fixture(scope="module", params=EVERY_OTHER)
def engine(request):
    with engine_on(request.param) as ocr:
        yield ocr


def test_the_text_is_the_plain_back_ends(engine, picture, expected):
    document = engine.read(picture)
    assert len(document.pages[0].lines) == len(expected.pages[0].lines) > 5
    # Padding may tip a character that was in doubt.
    tolerance = 0 if engine.backend in ("native", "openvino") else 0.01
    assert Levenshtein.normalized_distance(document.text, expected.text) <= tolerance


def test_a_call_is_not_affected_by_those_it_shares_batches_with(engine, picture, expected):
    crops = [
        picture[round(top) : round(bottom), round(left) :][:, : 40 * (index + 1)]
        for index, line in enumerate(expected.pages[0].lines[:6])
        for (left, top), _, (_, bottom), _ in [line.quad]
    ]

    def texts(allowed):
        return [line.text for line in engine.recognize(crops, allowed=allowed)]

    calls = [None, "aeiou", None, "the"]
    alone = [texts(allowed) for allowed in calls]
    assert {"e"} <= set("".join(alone[1])) <= set("aeiou ")
    with ThreadPoolExecutor(len(calls)) as callers:
        assert list(callers.map(texts, calls)) == alone


@pytest.mark.heavy
@pytest.mark.parametrize("name", EVERY_OTHER)
def test_the_official_recogniser_ranks_alike(name, models_folder, picture, expected):
    [model] = choose("small").recognizers
    (left, top), _, (_, bottom), _ = expected.pages[0].lines[0].quad
    crop = Image.fromarray(picture).crop((left, top, left + 4 * (bottom - top), bottom))
    line = np.asarray(crop.convert("RGB").resize((192, 48)))

    def top2(backend):
        network = backend.recognizer(model, model.recognizer_config(), lazy=False)
        return TaskGroup(backend.workers).map(lambda x: network(x, None), [line.copy()])[0]

    ours, plain = top2(backend_called(name)), top2(PLAIN)
    assert ours.best.tolist() == plain.best.tolist()
    assert len(set(plain.best)) > 3
    assert ours.probabilities == pytest.approx(plain.probabilities, abs=0.02)


@pytest.mark.parametrize("name", ["onnxruntime", *EVERY_OTHER])
def test_a_dictionary_of_another_size_is_refused(name, tmp_path, picture):
    shutil.copytree(BUILTIN, tmp_path / "model")
    config = tmp_path / "model" / "rec" / "inference.yml"
    config.write_bytes(config.read_bytes().replace(b"  - A\n", b""))
    with pytest.raises(ModelError, match=r"527 classes|do not fit"):
        engine_on(name, tmp_path / "model").recognize([picture[:40, :200]])


@pytest.mark.parametrize("name", [needing("torch")])
def test_a_folder_with_an_official_name_is_not_given_the_official_weights(name, tmp_path):
    folder = shutil.copytree(BUILTIN / "rec", tmp_path / "PP-OCRv6_small" / "rec")
    shutil.copytree(BUILTIN / "det", folder.with_name("det"))
    config = folder / "inference.yml"
    config.write_bytes(config.read_bytes().replace(b"ppocr6:", b"not_ours:"))
    with pytest.raises(ModelError, match="PP-OCRv6_small_rec has no weights for torch"):
        engine_on(name, folder.parent)


@pytest.mark.parametrize("module", [needing("openvino")])
def test_openvino_is_imported_without_its_telemetry(module):
    script = (
        "import sys; from ppocr6 import OCR; OCR(model='builtin', backend='openvino');"
        "assert 'openvino' in sys.modules and 'openvino_telemetry' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_network_that_overflows_is_no_empty_page(picture):
    def overflowing(self, inputs):
        return [np.full((len(inputs[0]), 1, *inputs[0].shape[2:]), np.nan, np.float32)]

    batched = OnnxRuntimeGpuBackend("onnxruntime", Device("cpu"), 1)
    with (
        mock.patch("ppocr6.pipeline.open_backend", return_value=batched),
        mock.patch("ppocr6.inference.onnxruntime_gpu.OnnxRunner.__call__", overflowing),
        pytest.raises(DeviceError, match="NaN"),
    ):
        OCR(model="builtin").read(picture)
