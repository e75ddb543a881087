import io
import threading
import time

import pytest

from alframe.waiting import counted, working


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def wait_for(self, text):
        deadline = time.monotonic() + 30
        while text not in self.getvalue() and time.monotonic() < deadline:
            time.sleep(0.05)
        return text in self.getvalue()


def test_a_clock_runs_during_silent_work_and_stops_with_an_error(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with pytest.raises(KeyError), working("Training"):
        shown, tickers = terminal.wait_for("Training [00:0"), [t for t in threading.enumerate() if "tick" in t.name]
        raise KeyError
    assert shown and [ticker.is_alive() for ticker in tickers] == [False]


def test_only_a_terminal_is_shown_a_count(monkeypatch):
    shown = []
    for stream in (Terminal(), io.StringIO()):
        monkeypatch.setattr("sys.stderr", stream)
        for _ in counted(range(2), "Reading"):
            time.sleep(0.6)
        shown.append("Reading" in stream.getvalue())
    assert shown == [True, False]
