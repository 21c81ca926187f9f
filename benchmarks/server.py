"""`ppocr6 serve` on loopback: its speed against the library's, and how it bears an overload.

The exit status is 1 if a target is missed.
"""

import base64
import io
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from statistics import median
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import click
from engines import OURS, confine
from PIL import Image

from ppocr6 import OCR
from ppocr6.evaluation.truth import load_set
from ppocr6.server.settings import LIMITS

SPEED_CLIENTS, LOAD_CLIENTS = 8, 64
PAUSE = 0.5  # seconds after a 503: less than Retry-After asks, to keep the queue full
LEVEL = 1.1  # most that memory may grow from the second quarter of the run to the last

OPENER = build_opener(ProxyHandler({}))


@dataclass(frozen=True)
class Call:
    """Made beforehand and sent with urllib, as the clients share their cores with the server."""

    path: str
    body: bytes | None = None
    kind: str = "application/json"

    def send(self, url: str) -> str:
        with OPENER.open(
            Request(url + self.path, self.body, {"Content-Type": self.kind})
        ) as answer:
            return answer.read().decode()


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(["speed", "load"]))
@click.option("--model", type=click.Choice(OURS), default="auto", show_default=True)
@click.option("--every", type=click.IntRange(min=1), default=1, help="Take every n-th page.")
@click.option("--seconds", type=click.IntRange(min=8), default=120, help="Of overload.")
@click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")
def main(
    folders: tuple[Path, ...],
    only: str | None,
    model: str,
    every: int,
    seconds: int,
    threads: int | None,
) -> None:
    pages = [truth.image.read_bytes() for folder in folders for truth in load_set(folder)[::every]]
    threads = confine(threads)
    is_met = True
    if only != "load":
        with (
            OCR(model=model, threads=threads, fallback=False) as ocr,
            served(model, threads) as url,
        ):
            is_met &= compare_speed(ocr, url, pages)
    if only != "speed":
        with served(model, threads) as url:
            is_met &= overload(url, pages, seconds)
    sys.exit(not is_met)


@contextmanager
def served(model: str, threads: int) -> Iterator[str]:
    command = [sys.executable, "-m", "ppocr6", "serve", "--host=127.0.0.1", "--port=0"]
    command += [f"--model={model}", f"--threads={threads}"]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        with log.open("wb") as file, subprocess.Popen(command, stderr=file) as server:
            try:
                while not (found := re.search(r"serving at (\S+)\n", log.read_text("utf-8"))):
                    if server.poll() is not None:
                        raise click.ClickException(log.read_text("utf-8"))
                    time.sleep(0.1)
                yield found[1]
            finally:
                server.terminate()
        if "Traceback" in (text := log.read_text("utf-8")):
            raise click.ClickException(text[text.index("Traceback") :][:4000])


def compare_speed(ocr: OCR, url: str, pages: list[bytes]) -> bool:
    """Library, server, server, library, so that a drift in the machine's speed cancels out."""

    def by_library(files: list[bytes]) -> list[str]:
        return ["\f".join(page.text for page in file) for file in ocr.stream_many(files)]

    def ask(file: bytes) -> str:
        result = json.loads(form(file).send(url))
        return "\f".join(page["text"] for page in result["pages"])

    def by_server(files: list[bytes]) -> list[str]:
        with ThreadPoolExecutor(SPEED_CLIENTS) as clients:
            return list(clients.map(ask, files))

    spent = {by_library: 0.0, by_server: 0.0}
    for read in spent:
        read(pages[:4])  # to warm it
    runs = []
    for read in (by_library, by_server, by_server, by_library):
        start = time.perf_counter()
        runs.append(read(pages))
        spent[read] += time.perf_counter() - start
    library, server = (2 * len(pages) / seconds for seconds in spent.values())
    same = sum(len(set(texts)) == 1 for texts in zip(*runs, strict=True))
    click.echo(f"library: {library:.2f} pages a second")
    click.echo(f"server, {SPEED_CLIENTS} clients: {server:.2f}, which is {server / library:.0%}")
    click.echo(f"the same text: {same} of {len(pages)} pages")
    return server >= 0.9 * library and same == len(pages)


def overload(url: str, pages: list[bytes], seconds: int) -> bool:
    good, bad = good_requests(pages), bad_requests(pages[0])
    done = threading.Event()

    def client(number: int) -> Iterator[tuple[bool, int | str]]:
        is_good, dice = number % 10 != 0, random.Random(number)
        while not done.is_set():
            status = status_of(dice.choice(good if is_good else bad), url)
            yield is_good, status
            done.wait(PAUSE if status == 503 else 0)

    latencies, memory = [], []
    with ThreadPoolExecutor(LOAD_CLIENTS) as pool:
        clients = [pool.submit(list, client(number)) for number in range(LOAD_CLIENTS)]
        try:
            end = time.perf_counter() + seconds
            while (start := time.perf_counter()) < end:
                Call("/health").send(url)
                latencies.append(time.perf_counter() - start)
                memory.append(resident_megabytes(url))
                time.sleep(0.2)
        finally:
            done.set()
    seen = Counter(outcome for client in clients for outcome in client.result())

    for is_good, name in ((True, "good"), (False, "bad")):
        counts = sorted((str(status), n) for (kind, status), n in seen.items() if kind == is_good)
        click.echo(f"{name} files: " + ", ".join(f"{n} × {status}" for status, n in counts))
    click.echo(f"/health: median {median(latencies):.3f} s, worst {max(latencies):.3f} s")
    quarters = [memory[n * len(memory) // 4 : (n + 1) * len(memory) // 4] for n in range(4)]
    levels = [median(quarter) for quarter in quarters]
    click.echo(f"resident MB, median by quarter: {', '.join(f'{level:.0f}' for level in levels)}")
    click.echo(f"resident MB: peak {max(memory):.0f}, idle after {resident_megabytes(url):.0f}")
    is_right = all(
        status in ((200, 503) if is_good else (*range(400, 500), 503)) for is_good, status in seen
    )
    return is_right and max(latencies) < 1 and levels[3] <= LEVEL * levels[1]


def status_of(call: Call, url: str) -> int | str:
    try:
        last_line = call.send(url).splitlines()[-1]
    except HTTPError as refusal:
        with refusal:
            return refusal.code
    except (OSError, HTTPException) as error:
        return type(error).__name__
    return "a broken stream" if last_line.startswith('{"error"') else 200


def resident_megabytes(url: str) -> float:
    found = re.search(r"^process_resident_memory_bytes (\S+)", Call("/metrics").send(url), re.M)
    if not found:
        raise click.ClickException("the server reports its memory only on Linux")
    return float(found[1]) / 2**20


def good_requests(pages: list[bytes]) -> list[Call]:
    """Mostly single pages as JSON, with some of PaddleOCR's protocol and some streamed PDFs."""
    requests = [form(page) for page in pages]
    for page in pages[::5]:
        body = json.dumps({"file": base64.b64encode(page).decode(), "fileType": 1})
        requests.append(Call("/ocr", body.encode()))
    for start in range(0, len(pages), 20):
        first, *more = (Image.open(io.BytesIO(page)) for page in pages[start : start + 3])
        pdf = saved(first, "PDF", resolution=150, save_all=True, append_images=more)
        requests.append(form(pdf, "?stream=true"))
    return requests


def bad_requests(page: bytes) -> list[Call]:
    picture = Image.open(io.BytesIO(page)).convert("RGB")
    whole = [saved(picture, kind) for kind in ("PNG", "JPEG", "TIFF", "PDF")]
    files = [
        b"",
        random.Random(0).randbytes(100_000),
        b"<!doctype html><title>Not found</title>",
        *(file[: len(file) // 2] for file in whole),
        saved(Image.new("1", (20_000, 20_000)), "PNG"),
        page.ljust(LIMITS.max_bytes + 1_000_000),
    ]
    return [*map(form, files), Call("/ocr", b'{"file": "not base64!"}')]


def form(file: bytes, query: str = "") -> Call:
    boundary = uuid.uuid4().hex
    head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="page"\r\n\r\n'
    body = head.encode() + file + f"\r\n--{boundary}--\r\n".encode()
    return Call(f"/v1/ocr{query}", body, f"multipart/form-data; boundary={boundary}")


def saved(picture: Image.Image, kind: str, **settings: Any) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


if __name__ == "__main__":
    main()
