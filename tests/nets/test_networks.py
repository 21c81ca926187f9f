import pytest

pytest.importorskip("torch")

import torch

from ppocr6.errors import ModelError
from ppocr6.nets import files
from ppocr6.nets.detector import TrainingHeads
from ppocr6.nets.layers import Foldable, fold
from ppocr6.nets.loading import load
from ppocr6.nets.nrtr import NRTR
from ppocr6.nets.tiers import DetectorSpec, RecognizerSpec
from tests.nets.helpers import ALL_SIX, sample_for, seasoned, spec_of

pytestmark = pytest.mark.heavy


def size(network):
    return sum(parameter.numel() for parameter in network.parameters())


@pytest.mark.parametrize(
    ("tier", "fused", "training"),
    [
        ("tiny", 428_405, 512_980),
        ("small", 2_453_353, 2_650_004),
        ("medium", 15_487_329, 16_774_984),
    ],
)
def test_detectors_have_the_published_size(tier, fused, training):
    network = files.build(DetectorSpec(tier))
    assert size(fold(network)) == fused
    assert size(network) + size(TrainingHeads(network.spec, deep_supervision=True)) == training


@pytest.mark.parametrize(
    ("tier", "characters", "fused", "training"),
    [
        ("tiny", 6_904, 1_103_318, 1_109_774),
        ("small", 18_708, 5_266_550, 5_284_070),
        ("medium", 18_708, 19_113_430, 19_155_318),
    ],
)
def test_recognisers_have_the_published_size(tier, characters, fused, training):
    network = files.build(RecognizerSpec(tier, "x" * characters))
    assert (size(fold(network)), size(network)) == (fused, training)


@pytest.mark.parametrize(
    ("task", "tier", "branches"),
    [*((*pair, True) for pair in ALL_SIX), ("det", "tiny", False), ("rec", "tiny", False)],
)
def test_folding_changes_nothing_but_the_form(task, tier, branches):
    network = seasoned(spec_of(task, tier, branches=branches)).double()
    fused, x = fold(network), sample_for(task).double()
    assert network(x).std() > 0.01
    torch.testing.assert_close(fused(x), network(x), atol=1e-6, rtol=0)
    assert not any(isinstance(m, Foldable | torch.nn.BatchNorm2d) for m in fused.modules())
    assert any(isinstance(m, Foldable) for m in network.modules())


@pytest.mark.parametrize(
    ("height", "width", "step", "steps"), [(48, 320, 8, 40), (48, 325, 8, 41), (32, 100, 4, 25)]
)
def test_a_line_of_any_size_gets_its_share_of_steps(height, width, step, steps):
    network = files.build(RecognizerSpec("tiny", "abc", step=step)).eval()
    assert network(torch.zeros(1, 3, height, width)).shape == (1, steps, 5)


def test_nrtr_cannot_see_ahead_and_ignores_padding():
    decoder = NRTR(RecognizerSpec("tiny", "abc")).eval()
    features = torch.randn(1, 160, 1, 10)
    first, second = (decoder(features, torch.tensor([[2, 4, last]])) for last in (5, 6))
    torch.testing.assert_close(first[:, :2], second[:, :2])
    assert not torch.allclose(first[:, 2], second[:, 2])
    plain, padded = (
        decoder.loss(features, torch.tensor([classes]), torch.tensor([2]))
        for classes in ([1, 2], [1, 2, 0, 0])
    )
    torch.testing.assert_close(plain, padded)


@pytest.mark.parametrize("where", [lambda _: False, lambda name: "mix" in name, lambda _: True])
def test_a_file_loads_as_far_folded_as_it_was_saved(tmp_path, where):
    network = fold(seasoned(RecognizerSpec("tiny", "é'\u3000𠀀", height=32, step=4)), where)
    files.write_tensors(tmp_path / "model.safetensors", network.spec, network.state_dict())
    loaded, x = load(tmp_path), sample_for("rec")
    assert loaded.spec == network.spec
    assert torch.equal(loaded(x), network(x))


def test_unusable_files_are_refused_with_the_reason(tmp_path, monkeypatch):
    path, tensors = tmp_path / "model.safetensors", files.build(DetectorSpec("tiny")).state_dict()
    with pytest.raises(ModelError, match="holds 0 files"):
        load(tmp_path)
    files.write_tensors(path, DetectorSpec("small"), tensors)
    with pytest.raises(ModelError, match="do not fit small det"):
        load(path)
    with pytest.raises(ModelError, match="holds a det model"):
        load(path, "rec")
    monkeypatch.setattr(files, "FORMAT_VERSION", 0)
    with pytest.raises(ModelError, match="upgrade"):
        load(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ModelError, match="cannot be read"):
        load(path)
