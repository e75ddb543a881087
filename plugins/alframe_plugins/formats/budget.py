"""One budget of time and memory for every reader of documents.

A small file can make a parser crash, or take all the time and memory that there is. So readers run in a second
process, which is watched, and is kept for the next file.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from alframe import AlframeError, Document, InputFile, limits

LOCKED = "it is locked with a password. Open it, and save a copy without the password."
ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a locked Office file
_idle: dict[int, "_Worker"] = {}  # by process, since a fork must not share its parent's


class Budgeted:
    """A format whose `parse` runs within the budget. Any error in it means that the file is damaged."""

    kind: str  # what the file should be, as in "a PDF"

    def parse(self, file: InputFile) -> Iterable[Document]:
        raise NotImplementedError

    def read(self, file: InputFile) -> Iterator[Document]:
        return within_budget(self.parse, file, self.kind)


def within_budget(parse: Callable[[InputFile], Iterable[Any]], file: InputFile, kind: str) -> Iterator[Any]:
    """What `parse` yields for the file."""
    seconds = limits.DOCUMENT_SECONDS + limits.DOCUMENT_SECONDS_PER_MEGABYTE * file.size / 1e6
    megabytes = limits.DOCUMENT_MEGABYTES + limits.DOCUMENT_MEGABYTES_PER_MEGABYTE * file.size / 1e6
    if not file.magic:
        raise file.error(None, "it is empty. Copy or download it again.")
    job, worker, is_done = (parse, file.portable(), kind), _idle.pop(os.getpid(), None), threading.Event()
    worker = worker if worker and worker.poll() is None else _Worker()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(job, worker.stdin)
        worker.stdin.flush()
        pickle.load(worker.stdout)  # it has started, which is not the file's cost
        threading.Thread(target=worker.watch, args=(seconds, megabytes, is_done), daemon=True).start()
        while (item := pickle.load(worker.stdout)) is not None:
            yield item
        counts, error = pickle.load(worker.stdout)
        _idle[os.getpid()] = worker
    except (EOFError, OSError, pickle.UnpicklingError):
        limit = f"the limit for its size, {seconds:.0f} seconds and {megabytes:,.0f} MB"
        raise file.error(None, f"it is damaged, or needs more than {limit}. Save it again, or split it.") from None
    finally:
        is_done.set()
    if error:
        raise error
    file.notes.counts.update(counts)


class _Worker:
    """The second process. It ends when nothing refers to it any more."""

    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-c", f"import {__name__} as b; b.serve()"], subprocess.PIPE
        settings = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=settings)
        self.stdin, self.stdout, self.poll, self._number = process.stdin, process.stdout, process.poll, process.pid
        weakref.finalize(self, _end, process)

    def watch(self, seconds: float, megabytes: float, is_done: threading.Event) -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self._number)
            if os.name == "nt":  # there, an environment's python.exe only starts the real one
                process = [process, *process.children()][-1]
            seconds, memory = seconds + sum(process.cpu_times()[:2]), megabytes * 1e6 + process.memory_info().rss
            while not is_done.wait(0.02):
                if sum(process.cpu_times()[:2]) > seconds or process.memory_info().rss > memory:
                    process.kill()


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError), process:  # closes the pipes, and waits
        pass


def serve() -> None:
    """For each job: a sign that it has begun, each item, None, and then the notes and any error."""
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no part of the answer
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        (parse, file, kind), error, size = pickle.load(sys.stdin.buffer), None, 0
        pickle.dump(True, out)
        out.flush()
        try:
            for item in parse(file):
                file.check_unpacked(size := size + out.write(pickle.dumps(item)))  # many rows can share one long text
        except AlframeError as refusal:
            error = refusal
        except ImportError as missing:
            error = AlframeError(f"{file.path}: a library that reads it is missing ({missing}). Install alframe again.")
        except BaseException as fault:  # each library has its own ways to fail, and Rust's panic is no Exception
            cause = f"it is damaged, or is not {kind} ({str(fault)[:200] or type(fault).__name__})"
            is_locked = file.magic.startswith(b"\xd0\xcf") and ENCRYPTED in file.data()
            error = file.error(None, LOCKED if is_locked else f"{cause}. Check its suffix, or copy or save it again.")
        out.write(pickle.dumps(None) + pickle.dumps((file.notes.counts, error)))
        out.flush()
