"""`POST /v1/ocr`, and the routes round it."""

import ast
import base64
import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import ppocr6
from ppocr6 import Document, InputError, write
from ppocr6.common.extras import needs_extra
from ppocr6.formats import SUFFIXES
from ppocr6.recognition import legibility
from ppocr6.server.advice import for_clients
from ppocr6.server.app import create_app
from ppocr6.server.http import queue
from ppocr6.server.output import MEDIA_TYPES
from ppocr6.server.settings import Settings
from tests.pipeline.fakes import FakeRecognizer
from tests.server.files import (
    PAGE,
    book,
    locked,
    picture,
    saved,
    signed,
    text_layers,
    torn_tiff,
    toy_client,
    toy_engine,
)
from tests.server.running import PATIENCE, metric, raw_post, running, wait_until

FORM = {"Content-Type": "multipart/form-data; boundary=b"}


@pytest.fixture(scope="module")
def client():
    with toy_client() as client:
        yield client


def post(client, content=PAGE, query="", name="page.png", **fields):
    return client.post(f"/v1/ocr?{query}", files={"file": (name, content)}, data=fields)


def form_of(content, name=b"page.png"):
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="' + name + b'"\r\n\r\n'
    return head + content + b"\r\n--b--\r\n"


def test_the_default_is_the_librarys_json(client):
    answer = post(client)
    assert answer.json()["source"] == "page.png"
    assert Document.from_json(answer.content) == toy_engine().read(PAGE)
    assert Document.from_json(answer.content).text == "abc de\nbead cab"


@pytest.mark.parametrize("format", [name for name in SUFFIXES if name not in ("csv", "xlsx")])
def test_each_format_is_what_the_library_writes(client, format):
    source, expected = io.BytesIO(PAGE), io.BytesIO()
    source.name = "page.png"
    write(toy_engine().read(PAGE), format, expected, source=source)
    answer = post(client, query=f"format={format}")
    assert answer.headers["Content-Type"].startswith(MEDIA_TYPES[format])
    assert answer.headers["X-Content-Type-Options"] == "nosniff"
    assert answer.headers["Content-Disposition"].endswith(SUFFIXES[format])
    assert int(answer.headers["Content-Length"]) == len(answer.content)
    if format == "pdf":  # it holds the time of its making
        assert toy_engine().read(answer.content).text == "abc de\nbead cab"
    else:
        assert answer.content == expected.getvalue()


def test_options_come_in_the_query_or_the_form(client):
    pdf = locked(book("PDF", "abc", "dead", "cab"), "sésame")
    assert "locked" in post(client, pdf).json()["error"]["message"]
    in_form = post(client, pdf, "format=text", password="sésame", pages="2-", allowed="")
    in_query = post(client, pdf, "password=sésame&pages=2-", format="text")
    assert in_form.text == in_query.text == "dead\n\fcab\n"
    assert post(client, pdf, "format=pdf", password="sésame").content.startswith(b"%PDF")
    assert post(client, pdf, "dpi=100", password="sésame").json()["pages"][0]["width"] == 200


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("format=docx", "choose from json, text"),
        ("lang=ja", "unknown option 'lang'"),
        ("file=/etc/hostname", "given 2 times"),
        ("pages=1&pages=2", "pages is given 2 times"),
        ("pages=last", "1-3,7,10-"),
        ("pages=2", "no page 2"),
        ("pages=0&stream=true", "counted from 1"),
        ("dpi=nan", "dpi"),
        ("min_confidence=50", "from 0 to 1"),
        ("force_ocr=perhaps", "force_ocr"),
        ("stream=true&format=md", "format=md"),
        ("pictures=true", "stream=true"),
    ],
)
def test_a_wrong_option_is_named(client, query, cause):
    error = post(client, query=query).json()["error"]
    assert error["status"] == 422
    assert cause in error["message"]


@pytest.mark.parametrize("query", ["", "stream=true&pictures=true", "format=pdf"])
def test_a_bad_file_gets_its_cause(client, query):
    for content, status, cause in [
        (b"", 422, "empty"),
        (b"<html>Not found</html>", 422, "web page"),
        (PAGE[:200], 422, "PNG"),
        (book("PDF", "abc")[:-400], 422, "truncated"),
        (saved(Image.new("1", (2000, 2000))), 413, "pixels"),
        (book("TIFF", *[""] * 13), 413, "pages"),
        (PAGE + bytes(300_000), 413, "300,000 bytes"),
        (PAGE + bytes(900_000), 413, "300,000 bytes"),
    ]:
        answer = post(client, content, query)
        assert (answer.status_code, answer.json()["error"]["status"]) == (status, status)
        assert cause in answer.json()["error"]["message"]


def test_a_request_without_one_whole_file_is_told_how_to_send_it(client, tmp_path):
    (tmp_path / "page.png").write_bytes(PAGE)
    for request in [
        {"content": PAGE},
        {"json": {"file": "page.png"}},
        {"files": {"image": PAGE}},
        {"files": {"file": (None, str(tmp_path / "page.png"))}},
        {"content": form_of(PAGE)[:-40], "headers": FORM},
    ]:
        answer = client.post("/v1/ocr", **request)
        assert answer.status_code == 422
        assert "curl -F file=@" in answer.text
    assert client.post("/v1/ocr", files=[("file", PAGE), ("file", PAGE)]).status_code == 400
    assert client.post("/v1/ocr", content=b"junk", headers=FORM).status_code == 400


def test_a_name_is_only_ever_a_name(client, tmp_path):
    (tmp_path / "other.png").write_bytes(saved(picture("dead")))
    assert "bead" in post(client, query="format=text", name=str(tmp_path / "other.png")).text
    answer = post(client, query="format=pdf", name="C:\\scans\\発票 1.pdf")
    assert answer.headers["Content-Disposition"] == (
        "attachment; filename=\"__ 1.ocr.pdf\"; filename*=UTF-8''%E7%99%BA%E7%A5%A8%201.ocr.pdf"
    )


@settings(max_examples=25)
@given(st.binary(max_size=30) | st.text('/\\.;"\t\x7f%é', max_size=6).map(str.encode))
def test_no_name_breaks_the_answer(client, name):
    answer = client.post(
        "/v1/ocr?format=hocr", content=form_of(saved(Image.new("L", (8, 8))), name), headers=FORM
    )
    assert answer.status_code in (200, 400, 422)
    assert answer.headers.get("Content-Disposition", "").isprintable()


def test_warnings_come_in_a_header_of_bounded_length(client, monkeypatch):
    def warnings(content):
        header = post(client, content, "format=md").headers.get("X-OCR-Warnings")
        return header and json.loads(header)

    assert warnings(PAGE) is None
    monkeypatch.setattr("ppocr6.recognition.legibility.warnings_for", lambda _: ("délavé\r\n",))
    assert warnings(book("TIFF", "abc", "cab")) == ["page 1: délavé\r\n", "page 2: délavé\r\n"]
    monkeypatch.setattr("ppocr6.recognition.legibility.warnings_for", lambda _: ("x" * 900,) * 5)
    assert warnings(PAGE)[2:] == ["3 more, which format=json gives"]


def test_no_request_may_download_a_recogniser(client, monkeypatch):
    allowed = []

    def for_page(self, picture, quads, may_download, tasks):
        allowed.append(may_download)
        return self

    monkeypatch.setattr("ppocr6.recognition.Recognizer.for_page", for_page)
    assert post(client, query="download=true").status_code == 422
    assert (post(client).status_code, allowed) == (200, [False])


def test_a_stream_has_a_result_for_each_page(client):
    answer = post(client, book("TIFF", "abc", "", "cab"), "stream=true")
    assert answer.headers["Content-Type"] == "application/x-ndjson"
    pages = [Document.from_json(line).pages for line in answer.iter_lines()]
    assert [(page.number, page.text) for (page,) in pages] == [(1, "abc"), (2, ""), (3, "cab")]


@pytest.mark.parametrize(
    ("content", "pages", "numbers", "in_file"),
    [
        (PAGE, "", [1], 1),
        (book("PDF", "a", "b", "c"), " All ", [1, 2, 3], 3),
        (book("PDF", *[""] * 13), "2,12-20", [2, 12, 13], 13),
        (book("TIFF", "a", "b", "c"), "2", [2], 3),
        (book("GIF", "a", "b"), "", [1], 2),
        (book("GIF", "a", "b"), "all", [1, 2], 2),
    ],
    ids=range(6),
)
def test_a_stream_says_how_many_pages_to_expect(client, content, pages, numbers, in_file):
    lines = list(map(json.loads, post(client, content, "stream=true", pages=pages).iter_lines()))
    assert [line["pages"][0]["number"] for line in lines] == numbers
    assert {(each["pages_selected"], each["pages_in_file"]) for each in lines} == {
        (len(numbers), in_file)
    }


def test_advice_is_what_a_client_can_do(client):
    def message(*request, **fields):
        return post(client, *request, **fields).json()["error"]["message"]

    assert message(saved(Image.new("1", (2000, 2000)))).endswith("; send a smaller picture")
    assert message(PAGE + bytes(300_000)).endswith("; send a smaller file")
    assert message(book("TIFF", *[""] * 13)).endswith("; set pages to fewer at a time")
    pdf = signed(book("PDF", "abc"))
    assert message(pdf, "format=pdf").endswith("allow that with break_signature=true")
    assert text_layers(post(client, pdf, "format=pdf&break_signature=true").content) == ["abc"]
    (warning,) = post(client, book("GIF", "a", "b")).json()["pages"][0]["warnings"]
    assert warning.endswith('; set pages to "all" to read the others')
    assert for_clients(legibility.ADVICE).endswith("whoever runs this server to set its language")
    with pytest.raises(InputError) as missing, needs_extra("heic", InputError):
        raise ModuleNotFoundError(name="pillow_heif")
    assert for_clients(str(missing.value)).endswith("send a JPEG or PNG")


@pytest.mark.parametrize(
    "package", ["sources", "detection", "recognition", "layout", "formats/pdf"]
)
def test_no_message_about_a_file_gives_a_client_a_flag(package):
    for path in (Path(ppocr6.__file__).parent / package).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                advice = re.search(r" --[a-z]|raise max_", for_clients(node.value))
                assert not advice, f"{path.name}: reword this in server/advice.py"


def test_a_fault_on_a_later_page_is_never_a_short_success(client):
    first, last = map(json.loads, post(client, torn_tiff(), "stream=true").iter_lines())
    assert first["pages"][0]["text"] == "abc"
    assert last["error"]["status"] == 413
    assert post(client, torn_tiff(), "format=text").status_code == 413


def test_the_picture_is_the_page_that_the_boxes_are_on(client):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = saved(picture("abc de").rotate(90, expand=True), "JPEG", exif=exif, quality=100)
    line = post(client, photo, "stream=true&pictures=true").json()
    shown = Image.open(io.BytesIO(base64.b64decode(line["picture"].split(",")[1])))
    (left, top), _, (right, bottom), _ = line["pages"][0]["blocks"][0]["quad"]
    assert shown.size == (400, 240)
    assert shown.crop((left, top, right, bottom)).convert("L").getextrema()[0] < 30


def test_health_metrics_and_docs():
    client = toy_client()
    health = client.get("/health").json()
    assert (health["models"], health["device"]) == (["det", "first"], "cpu")
    assert (health["errorCode"], health["errorMsg"]) == (0, "Healthy")
    post(client, book("TIFF", "abc", "cab"))
    assert metric(client, "ppocr6_pages_total") == 2
    assert metric(client, 'ppocr6_request_seconds_count{path="/v1/ocr"}') == 1
    assert {"/v1/ocr", "/v1/convert", "/ocr", "/health", "/metrics"} == set(
        client.get("/openapi.json").json()["paths"]
    )
    docs = client.get("/openapi.json").text
    assert all(name in docs for name in ("min_confidence", "hocr", "textRecScoreThresh"))


def test_it_can_be_mounted_under_a_prefix():
    outer = FastAPI()
    outer.mount("/tools", create_app(toy_engine(), Settings(api_key="sesame")))
    client = TestClient(outer)
    assert client.get("/tools/").status_code == client.get("/tools/health").status_code == 200
    assert client.post("/tools/ocr").json()["errorCode"] == 401
    answer = client.post("/tools/v1/ocr", files={"file": PAGE}, headers={"X-API-Key": "sesame"})
    assert answer.json()["pages"][0]["text"] == "abc de\nbead cab"


class Gated(FakeRecognizer):
    """Reads nothing until it is let go."""

    def __init__(self):
        super().__init__()
        self.began, self.go = threading.Event(), threading.Event()
        self.is_loaded = False

    def probabilities(self, pixels):
        if self.is_loaded:
            self.began.set()
            assert self.go.wait(PATIENCE)
        self.is_loaded = True  # the first call only counts its classes
        return super().probabilities(pixels)


def test_a_client_that_leaves_stops_the_engine():
    gate, body = Gated(), form_of(book("TIFF", *["abc"] * 12))
    with running(create_app(toy_engine(gate))) as client:
        with raw_post(client, "/v1/ocr", {**FORM, "Content-Length": str(len(body))}, body):
            assert gate.began.wait(PATIENCE)
        # Two round trips, by which time the server has seen the socket close.
        assert client.get("/health").is_success and metric(client, "ppocr6_requests_working") == 1
        gate.go.set()
        wait_until(lambda: metric(client, 'ppocr6_requests_total{path="/v1/ocr",status="499"}'))
        assert metric(client, "ppocr6_pages_total") <= 1


def test_a_small_file_overtakes_a_long_one(monkeypatch):
    monkeypatch.setattr(queue, "TIME_SLICE", 0)
    gate = Gated()
    app = create_app(toy_engine(gate), Settings(concurrency=1))
    with running(app) as client, ThreadPoolExecutor() as pool:
        long = pool.submit(post, client, book("TIFF", *["abc"] * 6), "format=text")
        assert gate.began.wait(PATIENCE)
        small = pool.submit(post, client, saved(picture("abcdeabcde")), "format=text")
        wait_until(lambda: metric(client, "ppocr6_requests_queued") == 1)
        gate.go.set()
        assert small.result().text == "abcdeabcde\n"
        assert long.result().text == "\f".join(["abc\n"] * 6)
    assert gate.widths[-1] < max(gate.widths)  # the long file's lines were the last to be read
