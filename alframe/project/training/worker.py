"""A job in a process of its own, so that its computing never holds up the screen."""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

import loky.backend

from alframe.errors import AlframeError
from alframe.parallel import become_worker, deaf_to_interrupts

Inbox = queue.SimpleQueue[Any]
STOPPED = "The background work stopped, most likely for lack of memory. No answer is lost."


class Worker:
    """Runs the generator `job(inbox, *arguments)`. The process ends when this one does, however that ends."""

    def __init__(self, job: Callable[..., Iterator[Any]], *arguments: object) -> None:
        context = loky.backend.get_context()
        (incoming, orders), (self._results, outgoing) = context.Pipe(duplex=False), context.Pipe(duplex=False)
        # The safe path keeps it from importing a module that lies in the current folder.
        self._process = context.Process(
            target=_work, args=(incoming, outgoing), daemon=True, env={"PYTHONSAFEPATH": "1"}
        )
        with deaf_to_interrupts(), closing(incoming), closing(outgoing):
            self._process.start()
        self._outbox: Inbox = queue.SimpleQueue()
        self._outbox.put((job, arguments))
        threading.Thread(target=self._deliver, args=(orders,), daemon=True).start()

    def send(self, message: object) -> None:
        """Never waits."""
        self._outbox.put(message)

    def results(self) -> Iterator[Any]:
        """What the job yields, as it comes."""
        with self._results as channel:
            for message in _messages(channel):
                if isinstance(message, AlframeError):
                    raise message
                if isinstance(message, StopIteration):
                    return
                yield message
        raise AlframeError(STOPPED)

    def close(self) -> None:
        self._process.terminate()
        self._process.join()
        self._outbox.put(None)

    def _deliver(self, orders: Connection) -> None:
        with suppress(OSError), orders:
            for message in iter(self._outbox.get, None):
                orders.send(message)


def news_in(inbox: Inbox, seconds: float | None) -> list[object]:
    """All that is in the inbox, after waiting up to `seconds` for something."""
    news = []
    with suppress(queue.Empty):
        news.append(inbox.get(timeout=seconds))
        while True:
            news.append(inbox.get_nowait())
    return news


def _work(incoming: Connection, outgoing: Connection) -> None:
    """The other end of a Worker."""
    become_worker()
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
                outgoing.send(result)
            outgoing.send(StopIteration())
        except (AlframeError, OSError) as error:
            outgoing.send(AlframeError(str(error)))
    os._exit(0)


def _messages(channel: Connection) -> Iterator[Any]:
    with suppress(EOFError, OSError):  # the other end has gone, perhaps in mid-message
        while True:
            yield channel.recv()
