"""A network on ONNX Runtime, on the CPU, at any shape."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ppocr6.arrays import Floats
from ppocr6.errors import DeviceError, ModelError, one_line


class OnnxNetwork:
    """Concurrent calls share one copy of the weights. Each has `threads` threads."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self._path = path
        onnxruntime = import_onnxruntime()
        options = session_options(threads)
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            raise ModelError(
                f"cannot load {path}: {one_line(error)}; download or export it again"
            ) from error
        self._input = self._session.get_inputs()[0]

    def __call__(self, batch: Floats) -> Floats:
        try:
            return self._session.run(None, {self._input.name: batch})[0]
        except Exception as error:
            raise ModelError(f"cannot run {self._path}: {one_line(error)}") from error

    def release_memory(self) -> None:
        """Free what earlier calls have set aside. It can be asked for only as part of a run."""
        options = import_onnxruntime().RunOptions()
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        least = [size if isinstance(size, int) else 32 for size in self._input.shape[1:]]
        self._session.run(None, {self._input.name: np.zeros((1, *least), np.float32)}, options)


def import_onnxruntime() -> Any:
    """Import it with its telemetry off, which has to be asked for before it starts."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
    except (ImportError, AttributeError) as error:  # as after removing one of two clashing wheels
        from ppocr6.runtime.wheels import mend_command

        raise DeviceError(
            f"ONNX Runtime cannot be imported ({one_line(error)}). "
            f"To mend that: {mend_command('onnxruntime')}"
        ) from error
    return onnxruntime


def session_options(threads: int) -> Any:
    options = import_onnxruntime().SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # others need the core
    options.log_severity_level = 3
    return options
