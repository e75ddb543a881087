"""One function over many items, on this machine's cores or on a Dask cluster."""

import ctypes
import os
import pickle
import queue
import signal
import tempfile
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from alframe.errors import AlframeError, missing_extra

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[Any], object]

AHEAD = 2  # items in flight for each worker
POLL_SECONDS = 0.2
CONNECT_SECONDS = 10
FEEDER_SECONDS = 1
RESTARTS = 3  # how often in a row workers may die with no item finished
KILLED = "Workers keep dying, most likely for lack of memory. Use fewer jobs or a smaller input."

_listener: ContextVar[Listener] = ContextVar("listener")


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    scheduler: str | None = None,
    jobs: int | None = None,
    *,
    ordered: bool = True,
    listener: Listener = lambda message: None,
) -> Generator[Result, None, None]:
    """`function(item)` for each item, lazily, with only a few items in flight.

    The work runs in `jobs` new processes (by default, one a core), or on the Dask cluster at `scheduler`. One job or
    one item runs in this process. `function` goes to each worker once, so bind large arguments to it with `partial`.
    The item of a worker that dies is run again. `listener` gets, in this thread, what `function` passes to `tell`.
    """
    import cloudpickle
    import loky

    if jobs is not None and jobs < 1:
        raise AlframeError(f"Cannot run {jobs} jobs at once. Give 1 or more.")
    items = iter(items)
    first = list(islice(items, jobs or loky.cpu_count()))
    items = chain(first, items)
    if not first or (len(first) == 1 and not scheduler):
        yield from (_call(function, item, listener) for item in items)
        return
    payload = cloudpickle.dumps(function)
    with closing(_Cluster(payload, scheduler) if scheduler else _Cores(payload, len(first))) as workers:
        yield from _results(workers, items, ordered, listener)


def tell(message: Any) -> None:
    """From within a mapped function, send plain data, such as progress, to the caller's `listener`."""
    if listener := _listener.get(None):
        listener(message)


def one_thread() -> AbstractContextManager[object]:
    """Keeps BLAS to one thread. More would slow our small products, and make their sums vary by machine."""
    return _thread_pools().limit(limits=1, user_api="blas")


_thread_pools = cache(ThreadpoolController)


def _call(function: Callable[[Item], Result], item: Item, listener: Listener) -> Result:
    token = _listener.set(listener)
    try:
        return function(item)
    finally:
        _listener.reset(token)


def _results(workers: "_Cores | _Cluster", items: Iterator[Any], ordered: bool, listener: Listener) -> Iterator[Any]:
    flying: list[tuple[Any, Future[Any]]] = []
    deaths = 0
    while True:
        flying += [(item, workers.submit(item)) for item in islice(items, AHEAD * workers.count - len(flying))]
        if not flying:
            return
        done = wait([future for _, future in (flying[:1] if ordered else flying)], POLL_SECONDS, FIRST_COMPLETED).done
        while not workers.messages.empty():
            listener(workers.messages.get())
        if any(future.cancelled() for future in done):
            raise AlframeError("The Dask scheduler has gone, or has cancelled the work. Check it, and run again.")
        finished = [
            future for _, future in flying if future in done and not isinstance(future.exception(), workers.death)
        ]
        if finished:
            flying, deaths = [pair for pair in flying if pair[1] is not finished[0]], 0
            yield finished[0].result()
        elif done:
            deaths += 1
            if deaths > RESTARTS:
                raise AlframeError(KILLED)
            workers.recover()
            flying = [(item, future if _succeeded(future) else workers.submit(item)) for item, future in flying]


def _succeeded(future: Future[Any]) -> bool:
    return future.done() and not future.exception()


class _Cores:
    """Fresh processes on this machine. Unlike multiprocessing's, loky's do not run the caller's script again."""

    death: type[Exception] = BrokenExecutor
    _executor: Any
    _started: bool

    def __init__(self, payload: bytes, count: int) -> None:
        self.count = self._processes = count
        # Through a file, since a large argument would make the workers start one after another.
        self._folder = tempfile.TemporaryDirectory(prefix="alframe-", ignore_cleanup_errors=True)
        self._path = Path(self._folder.name, "function")
        self._path.write_bytes(payload)
        if trim := getattr(ctypes.pythonapi, "malloc_trim", None):
            trim(0)  # glibc would keep from the workers what this process has freed: 700 MB after training
        self._start()

    def submit(self, item: Any) -> Future[Any]:
        try:
            if self._started:
                return self._executor.submit(_call_on_core, self._path, item)
            with deaf_to_interrupts():
                self._started = True
                return self._executor.submit(_call_on_core, self._path, item)
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def recover(self) -> None:
        """Start again with half as many processes, since the usual killer is a lack of memory."""
        self._stop()
        self._processes = max(1, self._processes // 2)
        self._start()

    def close(self) -> None:
        self._stop()
        self._folder.cleanup()

    def _start(self) -> None:
        import loky.backend

        context, threads = loky.backend.get_context(), str(max(1, loky.cpu_count() // self._processes))
        self.messages, self._lifeline = context.SimpleQueue(), context.Pipe(duplex=False)
        self._started, self._other_feeders = False, _feeders()
        self._executor = loky.ProcessPoolExecutor(
            self._processes,
            initializer=_start_core,
            initargs=(self.messages, self._lifeline[0]),
            env={name: os.environ.get(name, threads) for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")},
        )

    def _stop(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for channel in (self.messages, *self._lifeline):
            channel.close()
        # loky leaves this thread to free its queue's semaphores, and warns of a leak if the program ends meanwhile.
        # One that is stuck on a large item for a dead worker frees nothing, so the wait has a limit.
        for feeder in _feeders() - self._other_feeders:
            feeder.join(FEEDER_SECONDS)


def _feeders() -> set[threading.Thread]:
    """The daemon threads that send items to workers."""
    return {thread for thread in threading.enumerate() if thread.name == "QueueFeederThread"}


@contextmanager
def deaf_to_interrupts() -> Iterator[None]:
    """Processes started here ignore Ctrl-C from their first instruction, so that none prints a traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def become_worker() -> None:
    """Readies this process to be ended by its parent at any time, with nothing printed."""
    from tqdm import tqdm

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which would be reported as leaked


def _start_core(messages: Any, lifeline: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    become_worker()
    threading.Thread(target=end_with_parent, daemon=True).start()
    _listener.set(messages.put)


@cache
def _function_at(path: Path) -> Callable[[Any], Any]:
    return pickle.loads(path.read_bytes())


def _call_on_core(path: Path, item: Any) -> Any:
    return _function_at(path)(item)


class _Cluster:
    """A Dask cluster. Its scheduler moves the items of a dead worker, and gives up only when several have died."""

    def __init__(self, payload: bytes, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise missing_extra("A Dask scheduler", "dask") from None
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AlframeError(
                f"No Dask scheduler answers at {address!r}. Start one, and give its address as tcp://HOST:PORT."
            ) from error
        self.death: type[Exception] = distributed.KilledWorker
        self.count = max(1, sum(self._client.nthreads().values()))
        self.messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._topic = f"alframe-{uuid.uuid4().hex}"
        self._client.subscribe_topic(self._topic, lambda event: self.messages.put(event[1]))
        # A task, unlike scattered data, can be run again when the worker that held it dies.
        self._function = self._client.submit(pickle.loads, payload, pure=False)
        self._executor = self._client.get_executor(pure=False)

    def submit(self, item: Any) -> Future[Any]:
        # Within a partial, Dask does not search the item for tasks.
        return self._executor.submit(partial(_call_on_cluster, item, self._topic), self._function)

    def recover(self) -> None:
        raise AlframeError(KILLED)

    def close(self) -> None:
        self._client.close()


def _call_on_cluster(item: Any, topic: str, function: Callable[[Any], Any]) -> Any:
    import distributed

    return _call(function, item, partial(distributed.get_worker().log_event, topic))
