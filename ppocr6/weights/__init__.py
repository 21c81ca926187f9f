"""From a model's name to files on disk: the catalogue, the hub, folders and the built-in model."""

from ppocr6.weights.choice import Choice, choose
from ppocr6.weights.store import locate

__all__ = ["Choice", "choose", "locate"]
