import io
import threading
import time
from types import SimpleNamespace

import pytest

from alframe.progress import reporting, watching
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


def test_a_slow_start_does_not_count_in_the_time_left(monkeypatch, caplog):
    clock, heard = [0.0], []
    monkeypatch.setattr("alframe.progress.time", SimpleNamespace(monotonic=lambda: clock[0]))
    with watching(heard.append), reporting("Encoding", 1000, "words", disk=5e6) as report:
        for clock[0], done in ((600, 10), (603, 20)):
            report(done)
    assert heard[-1].seconds_left == 294
    assert caplog.messages == ["Encoding will take about 5 minutes and 5 MB of disk, for some 1,000 words."]
