import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import huggingface_hub
import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from ppocr6.cli import main
from ppocr6.errors import ModelError
from ppocr6.weights import choose, locate
from ppocr6.weights import hub as client
from ppocr6.weights.catalogue import CATALOGUE
from ppocr6.weights.presets import PRESETS
from ppocr6.weights.store import STAMP, cache_root

TINY = "PP-OCRv6_tiny_det_onnx"


def ppocr6(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def damage(path):
    """Change the bytes but not the size, some time after the download."""
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path.with_name(STAMP), (0, 0))


def test_a_repository_is_fetched_at_its_pinned_revision(hub):
    folder = locate(TINY)
    assert (folder / "inference.onnx").read_bytes() == hub.files[hub.path(TINY, "inference.onnx")]
    assert {path.name for path in folder.iterdir()} == {"inference.onnx", "inference.yml", STAMP}


def test_once_cached_there_is_no_request_and_no_hashing(hub, monkeypatch):
    first = choose("auto")
    hub.requests.clear()
    monkeypatch.delattr(client, "sha256")
    assert choose("auto") == first
    assert hub.requests == []


def test_a_wrong_hash_is_an_error_every_time_and_is_not_kept(hub):
    path = hub.path(PRESETS["auto"].detectors[0], "inference.onnx")
    right, hub.files[path] = hub.files[path], hub.files[path][::-1]
    for _ in range(2):
        with pytest.raises(ModelError, match=r"wrong hash.*HF_ENDPOINT"):
            choose("auto")
    assert list(cache_root().parent.parent.rglob("*.onnx")) == []
    hub.files[path] = right
    assert choose("auto").detectors[0].onnx.read_bytes() == right


def test_a_file_damaged_in_the_cache_is_restored():
    path = locate(TINY) / "inference.onnx"
    right = path.read_bytes()
    damage(path)
    assert (locate(TINY) / "inference.onnx").read_bytes() == right


def test_a_damaged_file_that_cannot_be_mended_is_no_reason_to_fall_back(hub):
    damage(choose("auto").detectors[0].onnx)
    shutil.rmtree(constants.HF_HUB_CACHE)
    hub.status = 403
    for _ in range(2):
        with pytest.raises(ModelError, match="wrong hash"):
            choose("auto")


@pytest.mark.parametrize("status", [401, 403, 404, 429])
def test_a_refusal_is_not_retried_and_says_what_to_do(hub, status):
    hub.status = status
    with pytest.raises(ModelError, match=f"{TINY}.*HTTP {status}.*ppocr6 download") as caught:
        locate(TINY)
    assert len(hub.requests) == 1
    assert "\n" not in str(caught.value)


def test_without_a_network_there_is_one_attempt(monkeypatch):
    monkeypatch.delattr("time.sleep")
    with socket.socket() as closed:  # bound, but not listening
        closed.bind(("127.0.0.1", 0))
        template = f"http://127.0.0.1:{closed.getsockname()[1]}/{{repo_id}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        with pytest.raises(ModelError, match=r"cannot fetch.*refused"):
            locate(TINY)


def test_a_fault_of_the_hubs_own_is_retried(hub):
    hub.failures = 3
    assert (locate(TINY) / "inference.onnx").is_file()
    hub.status = 503
    with pytest.raises(ModelError, match="HTTP 503"):
        locate("PP-OCRv6_tiny_rec_onnx")


@pytest.mark.heavy
def test_a_slow_link_works(hub):
    hub.delay = 2.6
    entry = CATALOGUE[TINY]
    client.fetch(entry, entry.config, cache_root())
    assert client.is_intact(cache_root() / entry.config.name, entry.config)


def test_a_silent_hub_gets_the_librarys_timeout_once(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
    hub.silent = True
    with pytest.raises(ModelError, match="timed out"):
        locate(TINY)
    assert len(hub.requests) <= 1


@pytest.fixture(params=[False, True], ids=["Xet on", "Xet off"])
def xet(request, hub, monkeypatch):
    """The hub offers Xet, and the program's own setting is left as it was."""
    hub.xet_at = hub.url
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", request.param)
    yield
    assert constants.HF_HUB_DISABLE_XET is request.param
    assert not any("xet" in path for _, path in hub.requests)


def test_a_stalled_body_is_retried_and_then_given_up(hub, xet, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.1)
    hub.stalls = 99
    with pytest.raises(ModelError, match="timed out"):
        locate(TINY)
    hub.stalls = len(hub.downloads()) + 1
    assert (locate(TINY) / "inference.onnx").is_file()


@pytest.mark.parametrize("is_listening", [False, True], ids=["refusing", "silent"])
def test_a_blocked_storage_host_is_given_up(hub, xet, monkeypatch, is_listening):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.05)
    with socket.socket() as storage:
        storage.bind(("127.0.0.1", 0))
        if is_listening:
            storage.listen()
        hub.redirect_to = f"http://127.0.0.1:{storage.getsockname()[1]}"
        with pytest.raises(ModelError, match="cannot fetch"):
            locate(TINY)


def test_what_another_program_downloaded_is_used_offline_if_it_is_intact(hub, monkeypatch):
    entry = CATALOGUE[TINY]
    *_, theirs = (
        huggingface_hub.hf_hub_download(f"PaddlePaddle/{TINY}", file.name, revision=entry.revision)
        for file in entry.files
    )
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert client.is_intact(locate(TINY) / "inference.onnx", entry.weights)
    shutil.rmtree(cache_root())
    Path(theirs).write_bytes(b"damaged")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert client.is_intact(locate(TINY) / "inference.onnx", entry.weights)


def test_each_download_is_hashed_once(monkeypatch):
    monkeypatch.setattr(client, "sha256", sha256 := Mock(wraps=client.sha256))
    locate(TINY)
    assert sha256.call_count == 2


def test_download_into_a_folder_needs_no_cache(tmp_path):
    (tmp_path / "hf").touch()
    assert ppocr6("download", tmp_path / "copy", "--model", TINY).exit_code == 0


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE"):
        locate(TINY)
    assert hub.requests == []


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "hf").touch()
    with pytest.raises(ModelError, match=r"cannot write.*HF_HOME"):
        locate(TINY)


def test_first_uses_may_race(hub):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(locate, [TINY] * 3))
    assert (folder / "inference.onnx").read_bytes() == hub.files[hub.path(TINY, "inference.onnx")]


def test_losing_the_race_is_no_error_where_open_files_cannot_be_replaced(hub, monkeypatch):
    def as_on_windows(draft, target):
        target.write_bytes(draft.read_bytes())  # the winner's copy
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.replace", as_on_windows)
    folder = locate(TINY)
    assert (folder / "inference.onnx").read_bytes() == hub.files[hub.path(TINY, "inference.onnx")]


def test_a_downloaded_folder_serves_without_the_hub(hub, tmp_path, monkeypatch):
    folder = tmp_path / "air gap"
    assert ppocr6("download", folder, "--lang", "ru").exit_code == 0
    assert {path.name for path in folder.glob("*/*")} == {"inference.onnx", "inference.yml"}
    hub.requests.clear()
    by_argument = choose(folder), choose(folder, "ru")
    monkeypatch.setenv("PPOCR6_MODELS", str(folder))
    assert (choose("auto"), choose("auto", "ru")) == by_argument
    assert hub.requests == []


def test_download_fetches_nothing_twice(hub, tmp_path):
    for arguments in [], [tmp_path / "copy"], [tmp_path / "copy"]:
        assert ppocr6("download", "--model", "tiny", *arguments).exit_code == 0
    assert len(hub.downloads()) == 4
    assert len(list((tmp_path / "copy").glob("*/*"))) == 4


def test_download_fills_the_folder_in_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PPOCR6_MODELS", str(tmp_path / "new"))
    assert ppocr6("download", "--model", "PP-OCRv6_small_rec_safetensors").exit_code == 0
    assert (locate("PP-OCRv6_small_rec_safetensors") / "model.safetensors").is_file()


def test_download_does_not_overwrite_a_file_of_the_users(tmp_path):
    own = tmp_path / TINY / "inference.onnx"
    own.parent.mkdir()
    own.write_bytes(b"fine-tuned")
    result = ppocr6("download", tmp_path, "--model", "tiny")
    assert (result.exit_code, own.read_bytes()) == (1, b"fine-tuned")
    assert str(own) in result.stderr


def test_download_checks_its_arguments_before_it_starts(hub):
    assert ppocr6("download", "--model", "tiny", "--model", "huge").exit_code == 2
    assert ppocr6("download", "--lang", "he").exit_code == 2
    assert hub.requests == []


def test_doctor_lists_models_and_finds_a_damaged_one(hub):
    path = choose("tiny").detectors[0].onnx
    hub.requests.clear()
    report = " ".join(ppocr6("doctor").stdout.split())
    assert "CPUExecutionProvider" in report
    assert "Model tiny ready" in report
    assert "Model medium not here" in report
    damage(path)
    result = ppocr6("doctor")
    assert result.exit_code == 1
    assert f"ppocr6 download --model {TINY}" in result.stdout
    assert hub.requests == []
