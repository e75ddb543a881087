"""The bundled sample as files to practise on. The manual's tutorials use them."""

import re
from collections import Counter
from collections.abc import Sequence
from filecmp import cmp
from pathlib import Path
from shutil import copyfile, copytree
from tempfile import TemporaryDirectory

import alframe
from alframe.simulation.case_reports import write_case_reports
from alframe.simulation.demo import SAMPLE

LISTED_PLACES = 15
FIRST_ARTICLES = 8


def write_practice_files(folder: Path) -> None:
    """It replaces nothing of the user's. Each tutorial starts with it, so the folder may have the sample already."""
    with TemporaryDirectory() as name:
        fresh = Path(name, "sample")
        _write_guesses(write_documents(fresh), fresh)
        for file in filter(Path.is_file, fresh.rglob("*")):
            if (there := folder / file.relative_to(fresh)).exists() and not cmp(file, there, shallow=False):
                raise alframe.AlframeError(f"The sample would replace {there}, which differs. Name a new folder.")
        copytree(fresh, folder, dirs_exist_ok=True)


def write_documents(folder: Path) -> list[alframe.Document]:
    """All but the guesses, which take a model to make. Gives the articles, with their labels."""
    pool, test = (list(alframe.read_documents(SAMPLE / name)) for name in ("pool.conll", "test.conll"))
    _write_texts(pool, folder / "articles", first=1)
    _write_texts(test, folder / "new", first=len(pool) + 1)
    for name in ("README.txt", "pool.conll", "test.conll"):
        copyfile(SAMPLE / name, folder / name)
    places = Counter(each.text[start:end] for each in pool for start, end, label in each.spans if label == "LOC")
    (folder / "places.txt").write_text("".join(f"{name}\n" for name, _ in places.most_common(LISTED_PLACES)), "utf-8")
    write_case_reports(folder)
    return pool


def _write_guesses(articles: Sequence[alframe.Document], folder: Path) -> None:
    poor = alframe.Loop(alframe.Corpus.from_documents(articles[:FIRST_ARTICLES]), ["LOC", "ORG", "PER"])
    poor.teach_pool()
    alframe.write(poor.tagger().annotate(alframe.read_documents(folder / "articles")), folder / "guesses.jsonl")


def _write_texts(documents: Sequence[alframe.Document], folder: Path, first: int) -> None:
    folder.mkdir(parents=True)
    for number, document in enumerate(documents, first):
        prose = re.sub(r" (?=[.,]|'s\b)", "", re.sub(r'" (.*?) "', r'"\1"', document.text.replace("\n", " ")))
        (folder / f"article-{number:02}.txt").write_text(f"{prose}\n", "utf-8")
