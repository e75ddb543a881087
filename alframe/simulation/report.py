"""Writes the report of some runs: one page, and its figures and tables as files."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from alframe.disk import replacing
from alframe.simulation import results
from alframe.simulation.comparison import Comparison, Series, compare
from alframe.simulation.runs import Answered, Run
from alframe.simulation.tables import Table

SAMPLE_QUESTIONS = 6
OWN_FILES = re.compile(
    r"(figures|tables)/(\d+-[a-z0-9-]*-)?"
    r"(curves|curves-log|differences|effort|overview|scores|stopping|labels|summary)\.(svg|pdf|csv|tex)"
)


def write_report(
    runs: Iterable[Run], out: str | os.PathLike[str], baseline: str | None = None, by: str | None = None
) -> Path:
    """Write `report.html`, `curves.csv`, `figures/` and `tables/` in the folder `out`, and return the page's path."""
    from alframe.simulation.figures import draw, line_styles

    folder, comparisons = Path(out), compare(runs, baseline, by)
    summary = results.summary(comparisons) if len(comparisons) > 1 else None
    files = {"curves.csv": results.points(comparisons).csv().encode()}
    tables, sections = {"summary": summary} if summary else {}, []
    progress = tqdm(comparisons, desc="Drawing", unit="corpus", leave=False, disable=None)
    for comparison, prefix in zip(progress, _prefixes(comparisons), strict=True):
        drawings, own_tables = draw(comparison), results.corpus_tables(comparison)
        tables |= {prefix + table.name: table for table in own_tables}
        for name, drawing in drawings.items():
            files |= {f"figures/{prefix}{name}.{suffix}": data for suffix, data in drawing.files.items()}
        sections.append(
            {
                "comparison": comparison,
                "headline": results.headline(comparison),
                "figures": drawings,
                "tables": {table.name: table for table in own_tables},
                "styles": line_styles(comparison),
            }
        )
    for name, table in tables.items():
        files |= {f"tables/{name}.csv": table.csv().encode(), f"tables/{name}.tex": table.latex().encode()}

    files["report.html"] = _page(sections, summary).encode(errors="replace")
    _replace_files(folder, files)
    return folder / "report.html"


def text_report(runs: Iterable[Run], baseline: str | None = None, by: str | None = None) -> str:
    """The main tables, for a terminal."""
    comparisons = compare(runs, baseline, by)
    parts = [
        "\n".join(filter(None, [each.name, each.corpus.credit, *each.caveats, results.overview(each).text()]))
        for each in comparisons
    ]
    if len(comparisons) > 1:
        parts.append(f"Area on all corpora\n{results.summary(comparisons).text()}")
    return "\n\n".join(parts)


def _page(sections: list[dict[str, Any]], summary: Table | None) -> str:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("alframe.simulation", "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"thousands": "{:,}".format, "sample_questions": _sample_questions, "words": _words}
    pages.filters["plain_json"] = lambda value: json.dumps(value, ensure_ascii=False)
    return pages.get_template("report.html").render(sections=sections, summary=summary)


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """A figure or table that only an earlier report had is removed, or it would pass for one of these runs."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as draft:
            draft.write_bytes(data)
    for path in [*folder.glob("figures/*"), *folder.glob("tables/*")]:
        if (name := path.relative_to(folder).as_posix()) not in files and OWN_FILES.fullmatch(name):
            path.unlink()


def _prefixes(comparisons: list[Comparison]) -> list[str]:
    """What tells the files of several corpora apart, on any file system."""
    if len(comparisons) == 1:
        return [""]
    names = (re.sub(r"[^a-z0-9]+", "-", comparison.name.lower())[:40].strip("-") for comparison in comparisons)
    return [f"{number}-{name}-" for number, name in enumerate(names, 1)]


def _sample_questions(series: Series) -> list[Answered]:
    """The middle question of each part of the first seed's run."""
    asked = [question for question in series.runs[0].questions if question.round]
    places = {(2 * part + 1) * len(asked) // (2 * SAMPLE_QUESTIONS) for part in range(SAMPLE_QUESTIONS)}
    return [asked[place] for place in sorted(places) if asked]


def _words(question: Answered) -> list[tuple[int, str, bool, list[str]]]:
    """For each word: how many spans open there, the word, whether it is the focus, and the labels that close."""
    first, last = question.focus
    narrow, inner_first = last - first < len(question.text), sorted(question.answer, reverse=True)
    return [
        (
            sum(start == place for start, _, _ in question.answer),
            word,
            narrow and first <= place < last,
            [label for _, end, label in inner_first if end == place + 1],
        )
        for place, word in enumerate(question.text, question.start)
    ]
