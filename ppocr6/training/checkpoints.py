"""A run's folder: the weights to use, and the state that lets a killed run go on."""

from collections import defaultdict
from collections.abc import Sequence

from torch import Tensor
from torch.optim import Optimizer

from ppocr6.nets.files import TRAINING_ONLY, Tensors, prefixed, under
from ppocr6.training.objectives import Objective

STATE = "state.safetensors"
BEST = "best.safetensors"
LOG = "log.jsonl"

AVERAGE = f"{TRAINING_ONLY}average."
OPTIMIZERS = f"{TRAINING_ONLY}optimizers."


def weights_of(objective: Objective) -> dict[str, Tensor]:
    """The network under its own names, and the heads that only training uses."""
    heads = objective.heads.state_dict() if objective.heads else {}
    return objective.network.state_dict() | prefixed(TRAINING_ONLY, heads)


def state_of(
    objective: Objective, average: Objective, optimizers: Sequence[Optimizer]
) -> dict[str, Tensor]:
    tensors = weights_of(objective) | prefixed(AVERAGE, average.state_dict())
    for i, optimizer in enumerate(optimizers):
        for parameter, state in optimizer.state_dict()["state"].items():
            tensors |= prefixed(f"{OPTIMIZERS}{i}.{parameter}.", state)
    return tensors


def restore(state: Tensors, average: Objective, optimizers: Sequence[Optimizer]) -> None:
    """Undo `state_of`, but for the objective, which was built from `state`."""
    average.load_state_dict(under(AVERAGE, state))
    for i, optimizer in enumerate(optimizers):
        nested: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name, tensor in under(f"{OPTIMIZERS}{i}.", state).items():
            parameter, key = name.split(".")
            nested[int(parameter)][key] = tensor
        optimizer.load_state_dict(optimizer.state_dict() | {"state": nested})
        # Files hold tensors in plain order, and the fused step needs them in their weight's.
        for weight, kept in optimizer.state.items():
            for key, tensor in kept.items():
                if tensor.ndim:
                    kept[key] = weight.detach().clone().copy_(tensor)
