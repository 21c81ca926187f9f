"""`POST /ocr`, as PaddleOCR's clients use it."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.pipeline.fakes import FakeRecognizer
from tests.server.files import LEFT, PAGE, TOP, book, picture, saved, torn_tiff, toy_client

ENCODED = base64.b64encode(PAGE).decode()


@pytest.fixture(scope="module")
def client():
    with toy_client() as client:
        yield client


def call(client, content=PAGE, **fields):
    return client.post("/ocr", json={"file": base64.b64encode(content).decode(), **fields})


def first_page(answer):
    return answer.json()["result"]["ocrResults"][0]


def opened(text):
    return Image.open(io.BytesIO(base64.b64decode(text)))


def test_the_answer_has_paddles_shape(client):
    answer = call(client, fileType=1, logId="job-7").json()
    assert (answer["logId"], answer["errorCode"], answer["errorMsg"]) == ("job-7", 0, "Success")
    assert answer["result"]["dataInfo"] == {"width": 400, "height": 240, "type": "image"}
    (page,) = answer["result"]["ocrResults"]
    assert opened(page["ocrImage"]).format == opened(page["inputImage"]).format == "JPEG"
    pruned = page["prunedResult"]
    assert pruned["rec_texts"] == ["abc de", "bead cab"]
    assert pruned["rec_scores"] == pytest.approx([1, 1])
    assert pruned["textline_orientation_angles"] == [-1, -1]
    left, top, right, bottom = pruned["rec_boxes"][0]
    assert pruned["rec_polys"][0] == [[left, top], [right, top], [right, bottom], [left, bottom]]
    assert (left, top, bottom) == pytest.approx((LEFT, TOP, TOP + 24), abs=8)
    assert np.array(pruned["dt_polys"]).dtype.kind == "i"
    assert "text_word" not in pruned


def test_nulls_and_spelled_out_defaults_change_nothing(client):
    plain = first_page(call(client, visualize=False))
    assert list(plain) == ["prunedResult"]
    defaults = {
        **dict.fromkeys(["fileType", "textRecScoreThresh", "textDetThresh", "logId"]),
        **dict.fromkeys(["useDocUnwarping", "useTextlineOrientation", "returnWordBox"], False),
        "textDetLimitSideLen": 64,
        "useChartRecognition": False,
    }
    assert first_page(call(client, visualize=False, **defaults)) == plain


@pytest.mark.parametrize(
    "option",
    [
        {"useDocUnwarping": True},
        {"textDetThresh": 0},
        {"textDetLimitType": "max"},
        {"useTableRecognition": True},
        {"fileType": 2},
        {"textRecScoreThresh": 7},
    ],
)
def test_what_we_lack_is_refused_by_name(client, option):
    answer = call(client, logId="job-7", **option)
    assert (answer.status_code, answer.json()["errorCode"]) == (422, 422)
    assert answer.json()["logId"] == "job-7"
    assert next(iter(option)) in answer.json()["errorMsg"]
    assert "result" not in answer.json()


@pytest.mark.parametrize(
    "text",
    [
        base64.encodebytes(PAGE).decode().replace("\n", "\r\n"),
        f"data:image/png;base64,{ENCODED}",
        base64.urlsafe_b64encode(PAGE + b"\xff" * (4 - len(PAGE) % 3)).decode().rstrip("="),
    ],
    ids=["wrapped", "data URL", "URL-safe"],
)
def test_base64_as_people_make_it(client, text):
    answer = client.post("/ocr", json={"file": text})
    assert first_page(answer)["prunedResult"]["rec_texts"] == ["abc de", "bead cab"]


def test_a_wrong_request_gets_its_cause(client, tmp_path):
    (tmp_path / "page.png").write_bytes(PAGE)
    for request, cause in [
        ({"json": {"file": "http://localhost/page.png"}}, "URLs are never fetched"),
        ({"json": {"file": str(tmp_path / "page.png")}}, "paths are never opened"),
        ({"json": {"file": f"b'{ENCODED}'"}}, "not base64"),
        ({"json": {"file": ""}}, "empty"),
        ({"json": {"file": [ENCODED]}}, "string"),
        ({"json": {"images": [ENCODED]}}, "file: Field required"),
        ({"json": {"file": ENCODED}, "params": {"visualize": "false"}}, "visualize"),
        ({"content": b"[" * 100_000}, "JSON object"),
        ({"files": {"file": PAGE}}, "/v1/ocr"),
    ]:
        answer = client.post("/ocr", **request).json()
        assert answer["errorCode"] == 422
        assert cause in answer["errorMsg"]


def test_the_limit_is_on_the_file_and_not_on_its_base64(client):
    assert call(client, PAGE.ljust(300_000)).status_code == 200
    assert call(client, PAGE.ljust(300_001)).json()["errorCode"] == 413
    assert call(client, PAGE.ljust(900_000)).json()["errorCode"] == 413
    assert call(client, torn_tiff()).json()["errorCode"] == 413


def test_a_pdf_is_measured_at_144_dpi(client):
    answer = call(client, book("PDF", "abc", ""), fileType=0)
    size = {"width": 288, "height": 173}
    assert answer.json()["result"]["dataInfo"] == {
        "numPages": 2,
        "pages": [size] * 2,
        "type": "pdf",
    }
    text, blank = answer.json()["result"]["ocrResults"]
    assert opened(text["inputImage"]).size == (288, 173)
    left, top, _, _ = text["prunedResult"]["rec_boxes"][0]
    assert (left, top) == pytest.approx((0.72 * LEFT, 0.72 * TOP), abs=6)
    assert blank["prunedResult"]["rec_boxes"] == blank["prunedResult"]["rec_texts"] == []


def test_pages_past_the_tenth_are_read_too(client):
    result = call(client, book("TIFF", *[""] * 10, "cab"), visualize=False).json()["result"]
    assert (result["dataInfo"]["type"], result["dataInfo"]["numPages"]) == ("tiff", 11)
    assert result["ocrResults"][10]["prunedResult"]["rec_texts"] == ["cab"]


def test_word_boxes_and_the_score_threshold():
    client = toy_client(FakeRecognizer(misreads={"d": ("d", 0.7)}))
    file = saved(picture("abc ea", "dddd"))
    assert len(first_page(call(client, file))["prunedResult"]["rec_texts"]) == 2
    pruned = first_page(call(client, file, textRecScoreThresh=0.9, returnWordBox=True))[
        "prunedResult"
    ]
    assert (pruned["text_word"], pruned["text_rec_score_thresh"]) == ([["abc", "ea"]], 0.9)
    ((first, second),) = pruned["text_word_boxes"]
    assert first[0] < first[2] <= second[0] < second[2]


@pytest.mark.parametrize("clockwise", [90, 180, 270])
def test_a_turned_page(client, clockwise):
    upright = first_page(call(client))["prunedResult"]
    file = saved(picture("abc de", "bead cab").rotate(-clockwise, expand=True))

    page = first_page(call(client, file, useDocOrientationClassify=True))
    assert page["prunedResult"]["doc_preprocessor_res"]["angle"] == clockwise
    assert page["prunedResult"]["rec_polys"] == upright["rec_polys"]
    shown = np.array(opened(page["docPreprocessingImage"]).convert("L"), int)
    assert np.abs(shown - np.array(picture("abc de", "bead cab"))).mean() < 3

    pruned = first_page(call(client, file, useTextlineOrientation=True))["prunedResult"]
    assert pruned["rec_polys"][0][0] == pruned["rec_boxes"][0][:2]
    assert pruned["textline_orientation_angles"] == [int(clockwise > 90)] * 2
