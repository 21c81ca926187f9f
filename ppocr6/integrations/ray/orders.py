"""What travels from the driver to the workers, and what comes back."""

import hashlib
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ppocr6.atomic import replacing
from ppocr6.batch.conversion import Conversion
from ppocr6.errors import ModelError, OCRError, OptionError
from ppocr6.model import CONFIG_FILE, Model
from ppocr6.weights.choice import Choice, choose

if TYPE_CHECKING:
    from ppocr6.ocr import OCR


@dataclass(frozen=True)
class Outcome:
    """Of one job. With neither an error nor an output, the worker has put that in a store."""

    number: int
    warnings: tuple[str, ...] = ()
    error: str | None = None
    output: bytes | None = None


def from_this_worker(error: OCRError) -> OCRError:
    """What ends the run, with the machine's name. A wrong call keeps its exit status."""
    kind = OptionError if isinstance(error, OptionError) else OCRError
    return kind(f"the worker on {socket.gethostname()}: {error}")


@dataclass(frozen=True)
class Weights:
    """The driver's networks. Workers that chose for themselves might not all choose the same."""

    choice: Choice  # with paths that are keys of `files`
    files: dict[Path, bytes]

    @classmethod
    def pack(cls, choice: Choice, for_torch: bool) -> Self:
        files: dict[Path, bytes] = {}

        def packed(model: Model) -> Model:
            folder = model.onnx.parent
            paths = [model.onnx, folder / CONFIG_FILE]
            if for_torch:
                paths += folder.glob("*.safetensors")
                paths += filter(Path.is_file, folder.parent.glob(f"{model.name}_safetensors/*"))
            try:
                own = {path.relative_to(folder.parent): path.read_bytes() for path in paths}
            except OSError as error:
                raise ModelError(f"cannot read {error.filename}: {error.strerror}") from error
            digest = hashlib.sha256(b"".join(own.values())).hexdigest()[:32]
            files.update({digest / path: data for path, data in own.items()})
            return replace(model, onnx=Path(digest, folder.name, model.onnx.name))

        return cls(_with_each(packed, choice), files)

    def unpack(self, root: Path) -> Choice:
        """Paths name their content, so the workers of a machine share one copy across runs."""
        for path, data in self.files.items():
            if not (root / path).is_file():
                with replacing(root / path) as draft:
                    draft.write_bytes(data)
        return _with_each(lambda model: replace(model, onnx=root / model.onnx), self.choice)


def _with_each(change: Callable[[Model], Model], choice: Choice) -> Choice:
    return Choice(tuple(map(change, choice.detectors)), tuple(map(change, choice.readers)))


@dataclass(frozen=True, repr=False)  # it holds the PDF password and the VLM's key
class Orders:
    conversion: Conversion
    weights: Weights
    engine_class: "type[OCR]"
    engine: dict[str, Any]  # its keywords, but for the model
    version: str = field(default_factory=lambda: metadata.version("ppocr6"))

    @classmethod
    def of(cls, conversion: Conversion, engine: dict[str, Any]) -> Self:
        from ppocr6.ocr import OCR

        keywords = dict(engine)
        choice = choose(keywords.pop("model"), keywords.pop("lang"))
        return cls(conversion, Weights.pack(choice, engine["backend"] == "torch"), OCR, keywords)

    def start_engine(self, scratch: Path, threads: int) -> "OCR":
        if (here := metadata.version("ppocr6")) != self.version:
            raise OCRError(f"it has ppocr6 {here}, and this machine has {self.version}")
        keywords = {**self.engine, "model": self.weights.unpack(scratch), "threads": threads}
        return self.engine_class(**keywords)
