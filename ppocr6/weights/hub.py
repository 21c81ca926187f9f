"""Downloads from the hub. A file reaches its place only after its hash has been checked."""

import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from ppocr6.errors import ModelError, one_line
from ppocr6.weights.catalogue import OWNER, File, Repository

PATIENCE = 2.5  # seconds for the hub's first answer

T = TypeVar("T")


class UnavailableError(ModelError):
    """Weights are not here and cannot be had. The only fault that `auto` may fall back on."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}"


def sha256(path: Path) -> str:
    import hashlib  # it loads OpenSSL, 4 MB that most runs do not need

    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_intact(path: Path, file: File) -> bool:
    return path.is_file() and sha256(path) == file.sha256


def fetch(repository: Repository, file: File, folder: Path) -> None:
    """Download `file` into `folder`, with a progress bar."""
    import huggingface_hub as hub  # takes longer to import than a page takes to read
    from huggingface_hub.utils.tqdm import tqdm

    class Progress(tqdm):
        def __init__(self, **settings: Any) -> None:  # the files' own names are all alike
            super().__init__(**settings | {"desc": f"{repository.name}/{file.name}"})

    repo_id = f"{OWNER}/{repository.name}"
    url = hub.hf_hub_url(repo_id, file.name, revision=repository.revision)
    try:
        _check_reachable(url)
    except Exception as error:  # of the socket, the HTTP client or the hub: the advice is the same
        raise _unavailable(repo_id, error) from error
    try:
        folder.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".download-", dir=folder)
    except OSError as error:
        raise UnavailableError(
            f"cannot write to {folder}: {error.strerror}",
            "Name a folder that can be written to; the cache follows HF_HOME",
        ) from error
    with drafts:
        try:
            draft = hub.hf_hub_download(
                repo_id,
                file.name,
                revision=repository.revision,
                local_dir=drafts.name,
                tqdm_class=Progress,
            )
        except Exception as error:
            raise _unavailable(repo_id, error) from error
        if (digest := sha256(Path(draft))) != file.sha256:
            raise ModelError(
                f"{repo_id}/{file.name} came with the wrong hash (SHA-256 {digest}, not "
                f"{file.sha256}) and was thrown away. Try again; if it recurs, check your "
                "proxy or the mirror in HF_ENDPOINT"
            )
        try:
            Path(draft).replace(folder / file.name)
        except PermissionError:  # on Windows, if another process came first and has it open
            if not is_intact(folder / file.name, file):
                raise


def _check_reachable(url: str) -> None:
    """Ask once, since the download itself retries a dead hub for about a minute."""
    import huggingface_hub as hub

    location = _promptly(lambda: hub.get_hf_file_metadata(url, timeout=PATIENCE)).location
    if location != url:  # large files lie on another host, which firewalls often block
        _promptly(lambda: hub.get_session().head(location, timeout=PATIENCE))


def _promptly(request: Callable[[], T]) -> T:
    """A socket's timeout covers neither a stalled name lookup nor a host with many addresses."""
    answer: Future[T] = Future()

    def ask() -> None:
        try:
            answer.set_result(request())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(PATIENCE)


def _unavailable(repo_id: str, error: Exception) -> UnavailableError:
    from huggingface_hub import constants

    if (response := getattr(error, "response", None)) is not None:
        reason = f"HTTP {response.status_code}"
    elif constants.HF_HUB_OFFLINE:
        reason = "HF_HUB_OFFLINE is set"
    else:
        reason = one_line(error) or "timed out"
    return UnavailableError(
        f"cannot fetch {repo_id} from {constants.ENDPOINT} ({reason})",
        "Check the connection, name a mirror in HF_ENDPOINT, or run `ppocr6 download FOLDER` "
        "on a connected machine and set PPOCR6_MODELS to a copy of that folder",
    )
