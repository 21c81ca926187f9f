"""The networks that routing by script needs. Each is loaded when a page first calls for it."""

import threading

from ppocr6.common.scripts import SCRIPTS
from ppocr6.inference.backend import Backend
from ppocr6.inference.cpu import CpuBackend
from ppocr6.inference.onnxruntime import OnnxRuntimeBackend
from ppocr6.recognition import RecognitionModel
from ppocr6.recognition.classifier import LineClassifier
from ppocr6.weights.choice import builtin
from ppocr6.weights.model import Model
from ppocr6.weights.scripts import OtherScripts


class ScriptModels:
    """Those that it loads run on the CPU, as a GPU's shapes are all planned at the start."""

    def __init__(
        self, backend: Backend, official: OtherScripts, loaded: RecognitionModel | None
    ) -> None:
        self._backend = backend if isinstance(backend, CpuBackend) else OnnxRuntimeBackend(1)
        self._official = official
        self._lock = threading.Lock()
        self._loaded = {loaded.name: loaded} if loaded else {}
        self._found: dict[str, Model | None] = {}  # by script
        self._tried: set[str] = set()  # the scripts for which a download was allowed
        model = builtin("cls")
        config = model.classifier_config()
        self.classifier = LineClassifier(self._backend.classifier(model, config), config)

    def recognizer_for(self, script: str, may_download: bool) -> RecognitionModel | None:
        """The official one, or else the built-in one if that has the script."""
        with self._lock:
            if script not in self._found or (may_download and script not in self._tried):
                self._found[script] = self._official.find(script, may_download) or _builtin(script)
                self._tried |= {script} if may_download else set()
            if not (model := self._found[script]):
                return None
            if model.name not in self._loaded:
                self._loaded[model.name] = load_recognizer(self._backend, model, lazy=False)
            return self._loaded[model.name]


def load_recognizer(backend: Backend, model: Model, lazy: bool) -> RecognitionModel:
    config = model.recognizer_config()
    network = backend.recognizer(model, config, lazy)
    return RecognitionModel(network, config, model.name, model.label)


def _builtin(script: str) -> Model | None:
    model = builtin("rec")
    return model if SCRIPTS[script] in model.recognizer_config().characters else None
