"""A job in a process of its own, so that its computing never holds up the screen."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from alframe import AlframeError

Inbox = queue.SimpleQueue[Any]
STOPPED = "The background work stopped, most likely for lack of memory. No answer is lost."


class Worker:
    """Runs the generator `job(inbox, *arguments)`. The process ends when this one does, however that ends."""

    def __init__(self, job: Callable[..., Iterator[Any]], *arguments: object) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],  # -P: no module from this folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Out of reach of Ctrl-C, which is for the parent to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._outbox: Inbox = queue.SimpleQueue()
        self._outbox.put((job, arguments))
        threading.Thread(target=self._deliver, daemon=True).start()

    def send(self, message: object) -> None:
        """Never waits."""
        self._outbox.put(message)

    def results(self) -> Iterator[Any]:
        """What the job yields, as it comes."""
        assert self._process.stdout
        with self._process.stdout as channel:
            for message in _messages(channel):
                if isinstance(message, AlframeError):
                    raise message
                yield message
        if self._process.wait():
            raise AlframeError(STOPPED)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._outbox.put(None)

    def _deliver(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as channel:
            for message in iter(self._outbox.get, None):
                _write(channel, message)


def serve() -> None:
    """The other end of a Worker."""
    incoming, channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plugin prints must stay out of the channel
    inbox: Inbox = queue.SimpleQueue()

    def listen() -> None:
        for message in _messages(incoming):
            inbox.put(message)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    job, arguments = inbox.get()
    with suppress(BrokenPipeError):
        try:
            for result in job(inbox, *arguments):
                _write(channel, result)
        except (AlframeError, OSError) as error:
            _write(channel, AlframeError(str(error)))
    os._exit(0)


def _messages(channel: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):  # the other end has gone, perhaps in mid-message
        while True:
            yield pickle.load(channel)


def _write(channel: IO[bytes], message: object) -> None:
    pickle.dump(message, channel)
    channel.flush()
