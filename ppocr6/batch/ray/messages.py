"""What travels from the driver to the workers, and what comes back."""

import hashlib
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ppocr6.batch.conversion import Conversion
from ppocr6.common.atomic import replacing
from ppocr6.errors import ModelError, OCRError, OptionError
from ppocr6.options import OCROptions
from ppocr6.weights.choice import ModelSet, choose
from ppocr6.weights.model import CONFIG_FILE, Model

if TYPE_CHECKING:
    from ppocr6.pipeline import Pipeline


@dataclass(frozen=True)
class Outcome:
    """How a job ended. Without an error or an output, the worker wrote to an object store."""

    number: int
    warnings: tuple[str, ...] = ()
    error: str | None = None
    output: bytes | None = None


def from_this_worker(error: OCRError) -> OCRError:
    """What ends the run, with the machine's name. A wrong call keeps its exit status."""
    kind = OptionError if isinstance(error, OptionError) else OCRError
    return kind(f"the worker on {socket.gethostname()}: {error}")


@dataclass(frozen=True)
class PackedModels:
    """The driver's networks. Workers that chose for themselves might not all choose the same."""

    model_set: ModelSet  # with paths that are keys of `files`
    files: dict[Path, bytes]

    @classmethod
    def pack(cls, model_set: ModelSet, for_torch: bool) -> Self:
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

        return cls(_with_each(packed, model_set), files)

    def unpack(self, root: Path) -> ModelSet:
        """Paths name their content, so the workers of a machine share one copy across runs."""
        for path, data in self.files.items():
            if not (root / path).is_file():
                with replacing(root / path) as temporary:
                    temporary.write_bytes(data)
        return _with_each(lambda model: replace(model, onnx=root / model.onnx), self.model_set)


def _with_each(change: Callable[[Model], Model], models: ModelSet) -> ModelSet:
    detectors, recognizers = map(change, models.detectors), map(change, models.recognizers)
    if latin := models.latin_recognizer:
        models = replace(models, latin_recognizer=change(latin))
    if others := models.other_scripts:
        held = {script: change(model) for script, model in others.held.items()}
        models = replace(models, other_scripts=replace(others, held=held))
    return replace(models, detectors=tuple(detectors), recognizers=tuple(recognizers))


@dataclass(frozen=True, repr=False)  # it holds the PDF password and the VLM's key
class RunConfig:
    conversion: Conversion
    options: OCROptions
    models: PackedModels
    pipeline_class: "type[Pipeline]"
    version: str = field(default_factory=lambda: metadata.version("ppocr6"))

    @classmethod
    def of(cls, conversion: Conversion, options: OCROptions) -> Self:
        from ppocr6.pipeline import Pipeline

        models = PackedModels.pack(choose(options.model, options.lang), options.backend == "torch")
        return cls(conversion, options, models, Pipeline)

    def start_pipeline(self, scratch: Path, threads: int) -> "Pipeline":
        if (here := metadata.version("ppocr6")) != self.version:
            raise OCRError(f"it has ppocr6 {here}, and this machine has {self.version}")
        options = replace(self.options, threads=threads)
        return self.pipeline_class(options, self.models.unpack(scratch))
