"""An expert's way from a folder to results in a real browser, and a large upload beside their labelling.

To try a wheel, install it in an environment of its own, and set ALFRAME_COMMAND to its `alframe`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import docx
import openpyxl
import psutil
from harness import SHARED, Figure
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate
from screen_tools import browsing

import alframe
from alframe.project import Project

FILES, NEW, ANSWERS = 50, 10, 30
MANY, FILE_BYTES = 2_000, 500_000
READING_MS = 350  # the page takes no answer sooner


@contextmanager
def home_page(projects):
    """The server's process, and a page. A wheel's server has nothing but its own folder on the path."""
    command, settings = [sys.executable, "-m", "alframe"], dict(os.environ)
    if installed := os.environ.get("ALFRAME_COMMAND"):
        command, settings = [installed], settings | {"PATH": str(Path(installed).parent), "PYTHONPATH": ""}
    command += ["annotate", "--port", "0", "--projects", str(projects)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=settings, text=True) as server, browsing("A") as page:
        try:
            page.set_default_timeout(300_000)
            page.goto(server.stdout.readline().split()[-1])
            yield psutil.Process(server.pid), page
        finally:
            server.terminate()


def processor_seconds(server):
    seconds = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def write_files(folder):
    abstracts = alframe.read(SHARED / "corpora/jnlpba/train.tsv.gz").documents
    for number, abstract in enumerate(abstracts[: FILES + NEW]):
        (place := folder / ("papers" if number < FILES else "new")).mkdir(exist_ok=True)
        text = " ".join(abstract.text.split())
        if number % 2:
            paragraph = Paragraph(text.replace("&", "&amp;").replace("<", "&lt;"), getSampleStyleSheet()["Normal"])
            SimpleDocTemplate(str(place / f"{number}.pdf")).build([paragraph])
        else:
            (document := docx.Document()).add_paragraph(text)
            document.save(place / f"{number}.docx")
    names = {
        each.text[start:end] for each in abstracts[100:200] for start, end, label in each.spans if label == "protein"
    }
    book = openpyxl.Workbook()
    for name in ("name", *sorted(names)):
        book.active.append([name])
    book.save(folder / "proteins.xlsx")


def accept(page):
    """Takes the suggestions as they are. Gives the seconds until the answer is counted."""
    before = page.locator("#answers").inner_text()
    while True:
        page.wait_for_timeout(READING_MS)
        began = time.perf_counter()
        page.keyboard.press("Enter")
        with suppress(Exception):  # a long question is scrolled first
            page.wait_for_function(
                "before => document.querySelector('#answers').innerText != before", arg=before, timeout=5000
            )
            return time.perf_counter() - began


def rows_of_workbook(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the workbook").click()
    download.value.save_as(path)
    return openpyxl.load_workbook(path)["Documents"].max_row - 1


def journey(folder):
    write_files(folder)
    given = f"{FILES} Word and PDF abstracts, and an Excel dictionary"
    with home_page(folder / "projects") as (server, page):
        page.get_by_role("link", name="New project").click()
        page.get_by_label("Label", exact=True).fill("protein")
        page.get_by_label("The project's name").fill("Proteins")
        began, spent = time.perf_counter(), processor_seconds(server)
        page.locator("#documents [webkitdirectory]").set_input_files(folder / "papers")
        page.locator(".dictionary [type=file]").set_input_files(folder / "proteins.xlsx")
        for text in (f"{FILES} texts", "entries, such as"):
            page.get_by_text(text).wait_for()
        page.get_by_role("button", name="Start labelling").click()
        page.wait_for_selector(".area .range")
        yield Figure("From the drop to the first question", given, time.perf_counter() - began, "s", 10)
        yield Figure("The same, in the server's processor time", given, processor_seconds(server) - spent, "s")
        for _ in range(ANSWERS):
            accept(page)
        began = time.perf_counter()
        page.get_by_role("link", name="Results").click()
        page.wait_for_selector(".named")
        yield Figure(
            "Results, with the encoder", f"The same, after {ANSWERS} answers", time.perf_counter() - began, "s"
        )
        assert rows_of_workbook(page, folder / "all.xlsx") == FILES
        page.get_by_role("link", name="New documents").click()
        began = time.perf_counter()
        page.locator(".drop [webkitdirectory]").set_input_files(folder / "new")
        page.wait_for_selector(".named")
        yield Figure("From the drop to the marks", f"{NEW} new files", time.perf_counter() - began, "s")
        assert rows_of_workbook(page, folder / "new.xlsx") == NEW


def large_upload(folder):
    (many := folder / "many").mkdir()
    words = "Mira rode from Tartu to Riga, and it rained all the way. "
    for number in range(MANY):
        (many / f"{number}.txt").write_text(f"{number} {words * (FILE_BYTES // len(words))}")
    texts = [alframe.Document(f"On day {number}, Mira rode to Tartu.") for number in range(2000)]
    Project.create(folder / "projects" / "Small", texts, ["PER"]).close()
    given = f"{MANY:,} files, {MANY * FILE_BYTES / 1e9:.0f} GB"
    with home_page(folder / "projects") as (server, page):
        page.get_by_role("link", name="Small").click()
        page.get_by_text("up to date").wait_for()
        page.evaluate("location.hash = 'files'")
        before, others, peaks, is_done = server.memory_info().rss, server.children(), [0, 0], threading.Event()

        def watch():
            while not is_done.wait(0.2):
                with suppress(psutil.Error):
                    jobs = [child.memory_info().rss for child in server.children() if child not in others]
                    peaks[:] = max(peaks[0], server.memory_info().rss), max(peaks[1], *jobs, 0)

        threading.Thread(target=watch, daemon=True).start()
        began = time.perf_counter()
        page.locator(".drop [webkitdirectory]").set_input_files(many)
        page.get_by_role("link", name="Label", exact=True).click()
        page.get_by_text("Sending:").wait_for()
        waits = []
        while page.get_by_text("Sending:").count():
            waits.append(accept(page))
        yield Figure("An upload", given, time.perf_counter() - began, "s")
        yield Figure(
            "An answer meanwhile, in the same tab", f"Median of {len(waits)}", 1000 * statistics.median(waits), "ms"
        )
        page.evaluate("location.hash = 'files'")
        page.get_by_text(f"{MANY:,} texts").wait_for()
        is_done.set()
        yield Figure("The server's growth in memory", given, (peaks[0] - before) / 1e6, "MB", 100)
        yield Figure("Memory of the job that reads them", given, peaks[1] / 1e6, "MB", 500)


def run():
    for part in (journey, large_upload):
        with tempfile.TemporaryDirectory() as scratch:
            yield from part(Path(scratch))
