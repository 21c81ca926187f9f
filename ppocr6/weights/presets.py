"""Which official networks make up each model."""

from typing import NamedTuple


class Preset(NamedTuple):
    """Names of hub repositories."""

    detector: str
    readers: tuple[str, ...]  # cheapest first

    @property
    def repositories(self) -> tuple[str, ...]:
        return (self.detector, *self.readers)


def _preset(detector: str, *readers: str) -> Preset:
    return Preset(
        f"PP-OCRv6_{detector}_det_onnx", tuple(f"PP-OCRv6_{tier}_rec_onnx" for tier in readers)
    )


# Of the models that a folder holds whole, the first in this table is used.
PRESETS = {
    "auto": _preset("tiny", "tiny", "small"),
    "medium": _preset("medium", "medium"),
    "small": _preset("small", "small"),
    "tiny": _preset("tiny", "tiny"),
}
