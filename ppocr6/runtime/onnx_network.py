"""A network on ONNX Runtime."""

import os
import threading
from pathlib import Path
from typing import Any

from ppocr6.arrays import Floats
from ppocr6.errors import ModelError


class OnnxNetwork:
    """Concurrent calls share one copy of the weights. If `lazy`, it loads at its first call."""

    def __init__(self, path: Path, threads: int = 1, lazy: bool = False) -> None:
        self._path = path
        self._threads = threads
        self._loading = threading.Lock()
        self._session = None if lazy else _open_session(path, threads)

    def __call__(self, batch: Floats) -> Floats:
        session = self._loaded()
        try:
            return session.run(None, {session.get_inputs()[0].name: batch})[0]
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            raise ModelError(f"cannot run {self._path}: {_one_line(error)}") from error

    def _loaded(self) -> Any:
        with self._loading:
            if self._session is None:
                self._session = _open_session(self._path, self._threads)
            return self._session


def import_onnxruntime() -> Any:
    """Import it with its telemetry off, which has to be asked for before it starts."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _open_session(path: Path, threads: int) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # others need the core
    options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    except Exception as error:
        raise ModelError(
            f"cannot load {path}: {_one_line(error)}; download or export it again"
        ) from error


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
