"""The proof that the architecture is right: official weights give the official graphs' output."""

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont

pytest.importorskip("torch")

import torch

from ppocr6.errors import ModelError
from ppocr6.nets import official
from ppocr6.nets.layers import fold
from ppocr6.nets.loading import load
from ppocr6.training.data import line_tensor, page_tensor

pytestmark = pytest.mark.heavy


def printed(width, height):
    image = Image.new("RGB", (width, height), (250, 240, 215))
    text = "Invoice 2041: 17 boxes at 3.50\nPayment is due in May.\n\nThank you!"
    ImageDraw.Draw(image).text((8, 6), text, (20, 20, 90), ImageFont.load_default(28), spacing=20)
    return np.asarray(image)


@pytest.mark.parametrize("task", ["det", "rec"])
def test_small_weights_reproduce_the_official_graph(models_folder, task):
    weights = models_folder / f"PP-OCRv6_small_{task}_safetensors"
    if not weights.is_dir():
        pytest.skip(f"lacks {weights.name}")
    graph = models_folder / f"PP-OCRv6_small_{task}_onnx" / "inference.onnx"
    x = page_tensor([printed(448, 224)]) if task == "det" else line_tensor([printed(421, 48)], 421)
    (expected,) = onnxruntime.InferenceSession(graph).run(None, {"x": x.numpy()})
    assert (expected[..., 1:] > 0.9).sum() > 20  # it sees text
    with torch.no_grad():
        for network in (load(weights), fold(load(weights))):
            np.testing.assert_allclose(network(x), expected, atol=1e-3)


def test_the_medium_detectors_dense_kernels_come_apart():
    depthwise, pointwise = torch.randn(1, 8, 9, 9), torch.randn(4, 8, 1, 1)
    stored, name = depthwise * pointwise, "model.neck.input_feature_projection_convolution.2"
    tensors = official.translate({f"{name}.weight": stored, f"{name}.bias": torch.ones(4)})
    product = tensors["neck.reduce.2.0.weight"].transpose(0, 1) * tensors["neck.reduce.2.1.weight"]
    torch.testing.assert_close(product, stored, atol=1e-4, rtol=0)
    assert tensors["neck.reduce.2.1.bias"].tolist() == [1] * 4
    with pytest.raises(ModelError, match="separable"):
        official.separate(torch.randn(4, 8, 9, 9))
