"""From anything that a user may call a model to a network."""

from pathlib import Path

from torch import Tensor

from ppocr6.errors import ModelError
from ppocr6.nets import official
from ppocr6.nets.files import AnyNetwork, assemble, read_tensors, task_of
from ppocr6.nets.tiers import Spec
from ppocr6.weights.model import CONFIG_FILE

WEIGHTS = "model.safetensors"


def read_weights(path: Path, task: str | None = None) -> tuple[Spec, dict[str, Tensor]]:
    """Read a checkpoint, or the folder of a run, an export or an official repository."""
    if path.is_dir():
        folders = [path, *(path / each for each in ([task] if task else ["det", "rec", "cls"]))]
        found = [folder / WEIGHTS for folder in folders if (folder / WEIGHTS).is_file()]
        if len(found) != 1:
            raise ModelError(f"{path} holds {len(found)} files called {WEIGHTS}; name one file")
        path = found[0]
    spec, tensors, _ = read_tensors(path)
    if spec is None:
        spec = official.read_spec(path.with_name(CONFIG_FILE))
        tensors = official.translate(tensors)
    if task not in (None, task_of(spec)):
        raise ModelError(f"{path} holds a {task_of(spec)} model, where {task} is needed")
    return spec, tensors


def load(path: Path, task: str | None = None) -> AnyNetwork:
    """The network at `path`, in evaluation mode and as far folded as it was stored."""
    return assemble(*read_weights(path, task))
