"""Real worker processes, with the built-in model."""

import io
import pickle
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from ppocr6 import OCR, InputError, LimitError, Limits, OCRError
from ppocr6.cli import main
from ppocr6.pipeline.sizing import workers_for
from ppocr6.server.app import create_app
from tests.cli.running import files_in
from tests.reading.drawing import PROSE, draw
from tests.server.running import running, wait_until
from tests.sources.drawing import encode, endless_pdf

PAGES = [draw([PROSE[index % 4], f"Page {index + 1} of the log"]) for index in range(9)]
BOOK = encode(PAGES[0], "TIFF", save_all=True, append_images=PAGES[1:])


@pytest.fixture(scope="module")
def alone():
    with OCR(model="builtin") as ocr:
        yield ocr


@pytest.fixture(scope="module")
def pool():
    with OCR(model="builtin", workers=2, threads=1, limits=Limits(max_drawing_seconds=1)) as ocr:
        yield ocr


def processes_of(ocr):
    return [child.process for child in list(ocr._pipeline._idle.queue) if child]


def test_every_kind_of_source_gives_what_one_process_gives(alone, pool):
    for source in BOOK, io.BytesIO(BOOK), PAGES[0], np.array(PAGES[1]):
        assert pool.read(source).to_json() == alone.read(source).to_json()
    assert [page.number for page in pool.stream(BOOK, pages="2,7-")] == [2, 7, 8, 9]
    assert pool.detect(PAGES[0]) == alone.detect(PAGES[0])
    assert pool.recognize([draw(["Quay"], margin=6)]) == alone.recognize([draw(["Quay"], margin=6)])
    assert (pool.workers, pool.threads, pool.models) == (2, 2, alone.models)


def test_a_bad_file_alone_fails_and_by_name(pool, tmp_path):
    (endless := tmp_path / "endless.pdf").write_bytes(endless_pdf())
    files = pool.stream_many([BOOK, endless, tmp_path / "missing.png", BOOK])
    assert len(list(next(files))) == 9
    for kind, name in (LimitError, "endless.pdf"), (InputError, "missing.png"):
        with pytest.raises(kind) as failure:
            list(next(files))
        assert str(failure.value).count(name) == 1
    assert len(list(next(files))) == 9


@pytest.mark.parametrize("format", ["md", "json"])
def test_what_workers_write_is_what_one_process_writes(tmp_path, format):
    (folder := tmp_path / "in").mkdir()
    (folder / "book.tif").write_bytes(BOOK)  # too long for one worker
    (folder / "cut.png").write_bytes(encode(PAGES[0], "PNG")[:200])
    for index, page in enumerate(PAGES[:2]):
        page.save(folder / f"{index}.png")
    results = []
    for workers in "1", "2":
        options = ["--model", "builtin", "--workers", workers, "--threads", "1", "-f", format]
        output = tmp_path / workers
        result = CliRunner().invoke(main, ["read", str(folder), *options, "-o", f"{output}/"])
        results.append((result.exit_code, result.stderr, files_in(output)))
    assert results[0] == results[1]
    assert len(files_in(output)) == 3 and result.stderr.count("cut.png") == 1


def test_among_sixteen_clients_only_the_endless_files_fail(pool):
    good = encode(PAGES[0], "PDF")
    files = [
        ("endless.pdf", endless_pdf()) if i % 8 == 3 else ("good.pdf", good) for i in range(16)
    ]
    with running(create_app(pool)) as client, ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(lambda f: client.post("/v1/ocr", files={"file": f}), files))
        assert client.get("/health").status_code == 200
    for (name, _), answer in zip(files, answers, strict=True):
        assert ("seconds to draw" if name == "endless.pdf" else "harbour") in answer.text


def test_a_killed_worker_loses_and_doubles_nothing(alone, pool):
    victim = processes_of(pool)[0]
    pages = pool.stream(BOOK)
    first = next(pages)
    victim.kill()
    assert (first, *pages) == alone.read(BOOK).pages


def test_cancelling_ends_the_call_and_spares_the_next(pool):
    cancel = threading.Event()
    pages = pool.stream(BOOK, cancel=cancel)
    next(pages)
    cancel.set()
    with pytest.raises(CancelledError):
        list(pages)
    assert len(pool.read(BOOK).pages) == 9


def test_health_tells_when_no_worker_can_start_and_none_outlives_the_engine(monkeypatch):
    with OCR(model="builtin", workers=2, threads=1) as ocr, running(create_app(ocr)) as client:
        assert client.get("/health").json()["workers"] == 2
        for process in processes_of(ocr):
            process.kill()
        with monkeypatch.context() as patch, pytest.raises(OCRError, match="cannot be started"):
            patch.setattr("ppocr6.pipeline.pool.Child", lambda: open("/no/such/python"))  # noqa: SIM115, PTH123
            ocr.read(PAGES[0])
        assert client.get("/health").status_code == 503
        assert ocr.read(PAGES[0]).text and client.get("/health").status_code == 200
        started = processes_of(ocr)
    wait_until(lambda: not psutil.wait_procs(started, 0.1)[1])


def test_an_engine_pickles_as_its_settings(alone):
    data = pickle.dumps(alone)
    with pickle.loads(data) as copy:
        assert len(data) < 2000 and copy.read(PAGES[0]) == alone.read(PAGES[0])


@pytest.mark.parametrize(
    ("cores", "gigabytes", "on_gpu", "count"),
    [
        (2, 64, False, 1),
        (64, 256, False, 32),
        (64, 8, False, 8),
        (16, 128, True, 8),
        (1, 0, True, 1),
    ],
)
def test_workers_suit_the_machine(cores, gigabytes, on_gpu, count):
    assert workers_for(cores, gigabytes << 30, on_gpu) == count
