"""The manual's Python examples run, and its links lead somewhere. A `py` block is a fragment, and is not run."""

import importlib
import inspect
import re
import runpy
from pathlib import Path

import pytest

import alframe
from alframe.api import MODULES

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLE.findall(page.read_text("utf-8")))
    if "import spacy" in code:
        pytest.importorskip("spacy")
    Path("examples.py").write_text(code, "utf-8")
    runpy.run_path("examples.py")


def test_each_public_class_and_function_has_a_docstring_for_the_reference():
    bare = []
    for module in (alframe, *(importlib.import_module(f"alframe.{name}") for name in MODULES)):
        defined = [
            name for name, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__
        ]
        for name in getattr(module, "__all__", defined):
            value = getattr(module, name)
            if name[0] != "_" and (inspect.isclass(value) or inspect.isfunction(value)) and not value.__doc__:
                bare.append(f"{module.__name__}.{name}")
    assert bare == []


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
