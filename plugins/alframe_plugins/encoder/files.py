"""An encoder's files: a folder as given, or the copy on this machine, or a download from Hugging Face."""

import errno
import hashlib
import io
import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from alframe import AlframeError, OfflineError
from alframe.progress import reporting

WANTED = ["*.json", "*.txt", "*.model", "model*.safetensors"]
TOKENIZER_FILES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
GIGABYTES = {"FacebookAI/roberta-base": 0.5, "FacebookAI/xlm-roberta-base": 1.1}  # known without a connection
NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)
MOST_LETTERS = 700  # of another library's message


def model_folder(name: str, revision: str | None) -> Path:
    """The folder of an encoder that has all its files."""
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise AlframeError(f"The encoder's folder {name} does not exist. Put the encoder's files there.")
    folder = _local(name, revision) or _downloaded(name, revision)
    if lacking := _lacking(folder):
        raise AlframeError(f"The encoder {name!r} has no {lacking}. Add what is missing, or choose another model.")
    return folder


def pending_download(name: str, revision: str | None) -> str | None:
    """What `model_folder` would download, in words. It needs no connection."""
    if Path(name).is_absolute() or _local(name, revision):
        return None
    size = f" ({GIGABYTES[name]} GB)" if name in GIGABYTES else ""
    return f"the model {name}{size} from Hugging Face"


def read_config(name: str, folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise unloadable(name, error) from error


def fingerprint(folder: Path, vocabulary: Mapping[str, int]) -> str:
    """A hash of the weights and the vocabulary, the same wherever they were copied from."""
    digest = hashlib.sha256(repr(sorted(vocabulary.items())).encode())
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def unloadable(name: str, error: Exception) -> AlframeError:
    return AlframeError(
        f"The encoder {name!r} could not be loaded: {_one_line(error)}. "
        "Choose a model whose files are whole, and that needs no code of its own."
    )


def _lacking(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(folder.glob("*.safetensors")):
        return "weights in a .safetensors file"
    if not any(path for pattern in TOKENIZER_FILES for path in folder.glob(pattern)):
        return "tokenizer files, such as tokenizer.json"
    return None


def _local(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import snapshot_download

    if Path(name).is_dir():
        return Path(name)
    with suppress(Exception):  # not downloaded, or not a valid name, which the download will say
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=WANTED, local_files_only=True))
        return None if _lacking(folder) else folder
    return None


def _downloaded(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    with reporting(f"Downloading {name}", 0, "bytes") as report:

        class Relay(tqdm):
            """Stands in for the hub's own bars, and passes on the count of bytes written."""

            def __init__(self, *given: Any, name: str = "", **options: Any) -> None:
                self.counts_bytes = options.get("unit") == "B" and not name.endswith("transfer")
                super().__init__(*given, **options | {"file": io.StringIO(), "disable": False})

            def update(self, n: float | None = 1) -> None:
                super().update(n)
                if self.counts_bytes:
                    report(int(self.n), int(self.total or 0))

        try:
            return Path(snapshot_download(name, revision=revision, allow_patterns=WANTED, tqdm_class=Relay))
        except Exception as error:  # the hub's errors vary with its HTTP library
            failed = f"The encoder {name!r} is not a folder, and could not be downloaded"
            if lost := _lost_connection(error):
                raise OfflineError(
                    f"{failed}: there is no network ({_one_line(lost)}). Connect, and try again."
                ) from error
            raise AlframeError(f"{failed}: {_one_line(error)}.") from error  # the hub's own words give the remedy


def _lost_connection(error: BaseException | None) -> BaseException | None:
    """The system's error behind this one, if it says that the hub could not be reached."""
    while error is not None:
        unreachable = isinstance(error, OSError) and error.errno in NO_ROUTE
        if unreachable or isinstance(error, ConnectionError | TimeoutError | socket.gaierror):
            return error
        error = error.__cause__ or error.__context__
    return None


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:MOST_LETTERS].rstrip(".") or type(error).__name__
