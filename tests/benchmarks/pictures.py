"""Takes the manual's pictures of the demo's report, and of the screen after two scripts have labelled its sample."""

import re
import tempfile
from importlib.resources import files
from pathlib import Path

from screen_tools import browsing, serving

import alframe
from alframe.project import Answer, Project
from alframe.simulation import write_report
from alframe.simulation.case_reports import write_case_reports
from alframe.simulation.demo import run_demo

IMAGES = Path(__file__).parents[2] / "docs" / "images"
NAMES = {"PER": "person", "ORG": "organisation", "LOC": "place"}
MEANINGS = ["Someone's name, without titles", "A company, club or public body", "A town, region or other named place"]
PEOPLE = ("Script A", "Script B")
# Each one's address, what to wait for, and the window's height.
PICTURES = {
    "progress": ("progress", "main:has(.gauge) #tradeoff", 1060),
    "screen": ("label", ".area mark.guess", 600),
    "document": ("document?id=0", ".sheet mark.guess", 620),
    "results": ("results", ".named", 560),
    "team": ("team", "table", 520),
    "dispute": ("label?run=disputes", ".version", 680),
}


def as_prose(document):
    """The sample has spaces around its punctuation, and a sentence a line."""
    spaces = re.finditer(r' (?=[,.;:?!]|\'s)|(?:(?<=^")|(?<=\n")) | (?=" [a-z]|"\n)', document.text)
    gone = [space.start() for space in spaces]

    def moved(position):
        return position - sum(space < position for space in gone)

    lines = "".join(letter for place, letter in enumerate(document.text) if place not in gone).split("\n")
    text = "".join(line + (" " if (number + 1) % 3 else "\n") for number, line in enumerate(lines))
    return text, [(moved(start), moved(end), NAMES[label]) for start, end, label in document.spans]


def answers(project, truth):
    layout = project.layout
    for sentence in range(layout.size[0]):
        document, (start, end) = layout.document_of(sentence), layout.extent(sentence)
        spans = [span for span in truth[document] if start <= span[0] and span[1] <= end]
        is_audit = project.audit.held_out[sentence]
        if is_audit or sentence < 3 or (sentence % 2 == 0 and document):
            yield Answer(PEOPLE[0], f"a{sentence}", document, [(start, end)], spans, seconds=6)
        if not is_audit and sentence % 6 == 0 and document:
            differing = [(*spans[0][:2], "place"), *spans[1:]] if spans and sentence % 48 == 0 else spans
            yield Answer(PEOPLE[1], f"b{sentence}", document, [(start, end)], differing, seconds=6)


def make_project(folder):
    sample = alframe.read(str(files("alframe.simulation") / "sample" / "pool.conll"))
    texts, truth = zip(*map(as_prose, sample.documents), strict=True)
    with Project.create(folder, map(alframe.Document, texts), list(NAMES.values())) as project:
        for name, meaning in zip(NAMES.values(), MEANINGS, strict=True):
            project.edit_label(name, definition=meaning)
        project.set_audit_every(0)
        project.answer(*answers(project, truth))


def picture_relation(folder):
    folder.mkdir()
    write_case_reports(folder)
    labelled = list(alframe.read_documents(folder / "abstracts-labelled.jsonl"))
    documents = [*labelled[:30], *(alframe.Document(one.text, meta=one.meta) for one in labelled[30:])]
    Project.create(folder / "effects", documents, ["drug", "effect"]).close()
    with serving(folder / "effects") as (_, url), browsing(PEOPLE[0], device_scale_factor=1.25) as page:
        page.set_viewport_size({"width": 1160, "height": 600})
        page.goto(f"{url}#progress")
        page.wait_for_selector("text=up to date", timeout=120_000)
        page.goto(f"{url}#label?run=facts&topic=causes")
        page.wait_for_selector(".fact-option.usual")
        page.screenshot(path=IMAGES / "relation.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make_project(folder := Path(scratch, "harbour"))
        with serving(folder) as (_, url), browsing(PEOPLE[0], device_scale_factor=1.25) as page:
            page.set_default_timeout(120_000)
            for name, (address, selector, height) in PICTURES.items():
                page.set_viewport_size({"width": 1160, "height": height})
                page.goto(f"{url}#{address}")
                page.wait_for_selector(selector)
                page.screenshot(path=IMAGES / f"{name}.png")
            write_report(run_demo(), scratch)
            page.set_viewport_size({"width": 1000, "height": 900})
            page.goto(Path(scratch, "report.html").as_uri())
            page.screenshot(path=IMAGES / "report.png", scale="css")
        picture_relation(Path(scratch, "reports"))
