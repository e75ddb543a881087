"""The bundled sample as files to practise on. The manual's tutorials use them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfile

import alframe
from alframe.simulation.case_reports import write_case_reports
from alframe.simulation.demo import SAMPLE

LISTED_PLACES = 15
FIRST_ARTICLES = 8


def write_practice_files(folder: Path) -> None:
    """Into a folder that is new or empty, so that nothing of the user's is replaced."""
    if folder.exists() and any(folder.iterdir()):
        raise alframe.AlframeError(f"{folder} is not empty. Name a new folder.")
    pool = write_documents(folder)
    copyfile(SAMPLE / "pool.conll", folder / "pool.conll")
    copyfile(SAMPLE / "test.conll", folder / "test.conll")
    poor = alframe.Loop(alframe.Corpus.from_documents(pool[:FIRST_ARTICLES]), ["LOC", "ORG", "PER"])
    poor.teach_pool()
    texts = alframe.read_documents(folder / "articles")
    alframe.write(poor.tagger().annotate(texts), folder / "guesses.jsonl")


def write_documents(folder: Path) -> list[alframe.Document]:
    """The texts and word lists, which are all that the screen needs. Gives the articles, with their labels."""
    pool, test = (list(alframe.read_documents(SAMPLE / name)) for name in ("pool.conll", "test.conll"))
    _write_texts(pool, folder / "articles", first=1)
    _write_texts(test, folder / "new", first=len(pool) + 1)
    copyfile(SAMPLE / "README.txt", folder / "README.txt")
    places = Counter(each.text[start:end] for each in pool for start, end, label in each.spans if label == "LOC")
    (folder / "places.txt").write_text("".join(f"{name}\n" for name, _ in places.most_common(LISTED_PLACES)), "utf-8")
    write_case_reports(folder)
    return pool


def _write_texts(documents: Sequence[alframe.Document], folder: Path, first: int) -> None:
    folder.mkdir(parents=True)
    for number, document in enumerate(documents, first):
        prose = re.sub(r" (?=[.,]|'s\b)", "", re.sub(r'" (.*?) "', r'"\1"', document.text.replace("\n", " ")))
        (folder / f"article-{number:02}.txt").write_text(f"{prose}\n", "utf-8")
