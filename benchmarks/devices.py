"""A device or back end against ONNX Runtime on the CPU: its text, its speed and its latency.

It needs no PDF, web or command-line library, so that it runs on a bare GPU machine.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean
from threading import Barrier
from unittest import mock

import numpy as np
from rapidfuzz.distance import Levenshtein

from ppocr6 import OCR, OCRError
from ppocr6.common.threads import usable_cores
from ppocr6.evaluation.tally import scores
from ppocr6.evaluation.text import tally_text
from ppocr6.evaluation.truth import Truth, load_set
from ppocr6.inference.devices import Device
from ppocr6.inference.onnxruntime_gpu import OnnxRuntimeGpuBackend
from ppocr6.options import BACKENDS

MOST_F1_LOST = 0.2
REFERENCE = "onnxruntime"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="labelled sets")
    parser.add_argument("--model", default="small")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--backend", default=REFERENCE, choices=BACKENDS)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--every", type=int, default=1, help="take every n-th page")
    parser.add_argument("--concurrency", type=int, nargs="*", default=[1, 2, 4, 8])
    parser.add_argument("--processes", action="store_true", help="one for each caller")
    parser.add_argument("--seconds", type=float, default=10, help="at least, for each concurrency")
    return parser.parse_args()


def open_rival(given: argparse.Namespace) -> OCR:
    """With the reference's own device and back end, that is the batched path on the CPU."""
    settings = {"model": given.model, "threads": given.threads, "fallback": False}
    if (given.device, given.backend) != ("cpu", REFERENCE):
        return OCR(device=given.device, backend=given.backend, **settings)
    batched = OnnxRuntimeGpuBackend(given.backend, Device("cpu"), given.threads or usable_cores())
    with mock.patch("ppocr6.pipeline.open_backend", return_value=batched):
        return OCR(**settings)


def timed(ocr: OCR, file: bytes) -> tuple[str, float]:
    start = time.perf_counter()
    return ocr.read(file).text, time.perf_counter() - start


def compare(pair: tuple[OCR, OCR], sets: dict[str, list[Truth]]) -> bool:
    """Each page on one and then the other, so that a drifting host favours neither."""
    print("| Set | Pages | Same text | Characters changed | Reference F1 | F1 | Speed ratio |")
    print("|---" * 7 + "|")
    reference_f1, rival_f1, seconds = [], [], np.zeros(2)
    for name, truths in sets.items():
        runs = [[timed(ocr, truth.image.read_bytes()) for ocr in pair] for truth in truths]
        texts = [[text for text, _ in run] for run in runs]
        spent = np.sum([[took for _, took in run] for run in runs], axis=0)
        first, second = (
            scores(*map(tally_text, truths, column))["word_f1"]
            for column in zip(*texts, strict=True)
        )
        reference_f1.append(first)
        rival_f1.append(second)
        seconds += spent
        changed = sum(Levenshtein.distance(a, b) for a, b in texts) / sum(len(a) for a, _ in texts)
        print(
            f"| {name} | {len(truths)} | {sum(a == b for a, b in texts)} | {changed:.2%} "
            f"| {first:.2f} | {second:.2f} | {spent[0] / spent[1]:.2f} |",
            flush=True,
        )
    print(
        f"| All | | | | {mean(reference_f1):.2f} | {mean(rival_f1):.2f} "
        f"| {seconds[0] / seconds[1]:.2f} |"
    )
    return mean(reference_f1) - mean(rival_f1) <= MOST_F1_LOST


def call_for(ocr: OCR, files: list[bytes], seconds: float, start: Barrier) -> list[float]:
    """One caller's latencies, from file to text. It reads all of `files` at least once."""
    ocr.read(files[0])
    start.wait()
    latencies: list[float] = []
    while len(latencies) < len(files) or sum(latencies) < seconds:
        latencies.append(timed(ocr, files[len(latencies) % len(files)])[1])
    return latencies


def call_with_own_engine(
    given: argparse.Namespace, files: list[bytes], seconds: float, start: Barrier
) -> list[float]:
    try:
        return call_for(open_rival(given), files, seconds, start)
    except BaseException:
        start.abort()
        raise


def load_test(given: argparse.Namespace, ocr: OCR, files: list[bytes], callers: int) -> str:
    spawning = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    pool: Executor
    if given.processes:
        pool, call = ProcessPoolExecutor(callers, spawning), partial(call_with_own_engine, given)
    else:
        pool, call = ThreadPoolExecutor(callers), partial(call_for, ocr)
    shares = [files[index % len(files) :: callers] for index in range(callers)]
    with pool, spawning.Manager() as manager:
        start = manager.Barrier(callers)
        runs = list(pool.map(partial(call, seconds=given.seconds, start=start), shares))
    latencies = np.concatenate(runs)
    percentiles = " | ".join(f"{1000 * s:.0f}" for s in np.percentile(latencies, (50, 95, 99)))
    speed = len(latencies) / max(map(sum, runs))
    return f"| {callers} | {len(latencies)} | {speed:.2f} | {percentiles} |"


def main() -> None:
    given = parse()
    try:
        sets = {path.resolve().name: load_set(path)[:: given.every] for path in given.folders}
        rival = open_rival(given)
        reference = OCR(model=given.model, backend=REFERENCE, threads=given.threads, fallback=False)
    except OCRError as error:
        raise SystemExit(str(error)) from error
    files = [truth.image.read_bytes() for truths in sets.values() for truth in truths]
    for ocr in (reference, rival):
        ocr.read(files[0])  # to warm it
    print(f"{given.model} on {rival.backend}, {rival.device}, with {rival.threads} threads\n")
    is_close = compare((reference, rival), sets)
    if given.concurrency:
        print("\n| Callers | Pages | Pages a second | p50 ms | p95 ms | p99 ms |")
        print("|---" * 6 + "|")
    for callers in given.concurrency:
        print(load_test(given, rival, files, callers), flush=True)
    if not is_close:
        raise SystemExit(f"word F1 is more than {MOST_F1_LOST} below the reference's")


if __name__ == "__main__":
    main()
