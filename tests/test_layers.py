"""The core imports nothing that is built on it, and plugins use only its public names."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import alframe
from alframe.api import TOOL_MODULES

ROOT = Path(__file__).parents[1]
# Each part of the package that is not the core, with the others that it may import.
LAYERS = {
    "testing": set(),
    "simulation": set(),
    "project": set(),
    "web": {"project", "simulation"},
    "serving": {"project", "web"},
    "cli": {"simulation", "project", "web", "serving"},
    "__main__": {"cli"},
}
# The core's parts, each of which may import only those before it. Its other modules lie below them all.
CORE = (
    "text",
    "tags",
    "features",
    "framework",
    "files",
    "facts",
    "redaction",
    "models",
    "learning",
    "tagging",
    "jobs",
    "integrations",
    "api",
    "__init__",
)
SOURCES = sorted(
    path.relative_to(ROOT)
    for folder in ("alframe", "plugins/alframe_plugins", "plugins/examples/alframe_examples")
    for path in (ROOT / folder).rglob("*.py")
)


def names_used(source, package):
    """The dotted name of all that a module imports, or reaches as `alframe.name`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "alframe":
            yield f"alframe.{node.attr}"


def trespasses(path, source):
    parts = path.with_suffix("").parts
    layer = parts[1] if parts[0] == "alframe" else None
    for name in names_used(source, parts[:-1]):
        package, first, *rest = [*name.split("."), ""]
        if package in ("alframe_plugins", "alframe_examples"):
            allowed = package in parts
        elif package != "alframe" or not first or first == layer:
            allowed = True
        elif layer and layer not in LAYERS:
            allowed = first not in {*LAYERS, *CORE[CORE.index(layer) if layer in CORE else 0 :]}
        elif layer:
            allowed = first not in LAYERS.keys() - LAYERS[layer]
        else:
            public = first in {*alframe.__all__, *TOOL_MODULES, "__version__"}
            allowed = public and not any(part.startswith("_") for part in rest)
        if not allowed:
            yield name


def test_no_module_reaches_past_its_layer():
    assert {path.parts[1] for path in SOURCES} >= {"learning", "cli", "alframe_plugins", "examples"}
    found = {path.as_posix(): list(trespasses(path, (ROOT / path).read_text("utf-8"))) for path in SOURCES}
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("alframe/learning/loop.py", "from alframe_plugins.svm import learner"),
        ("alframe/learning/loop.py", "def late():\n    from alframe import project"),
        ("alframe/learning/loop.py", "from ..cli import main"),
        ("alframe/text/corpus.py", "from alframe.models.tagger import Tagger"),
        ("alframe/project/store.py", "import alframe.web"),
        ("plugins/alframe_plugins/svm/learner.py", "from alframe.learning.selection import Selector"),
        ("plugins/alframe_plugins/svm/learner.py", "from alframe._native import keys"),
        ("plugins/alframe_plugins/svm/learner.py", "import alframe\nalframe.labels.UNKNOWN"),
        ("plugins/alframe_plugins/svm/learner.py", "from alframe.arrays import _hidden"),
        ("plugins/examples/alframe_examples/selection.py", "import alframe_plugins.svm"),
    ],
)
def test_a_trespass_is_noticed(path, source):
    assert len(list(trespasses(Path(path), source))) == 1


def test_a_plugins_kernels_use_only_the_cores_public_declarations():
    kernels = "".join(path.read_text("utf-8") for path in (ROOT / "plugins/alframe_plugins").rglob("*.pyx"))
    assert set(re.findall(r"^(?:from|c?import) (alframe\b[\w.]*)", kernels, re.MULTILINE)) == {"alframe.compiled"}


def imported_by(code):
    script = f"import sys, alframe; {code}; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_importing_alframe_and_listing_plugins_load_no_heavy_library():
    heavy = {"sklearn", "torch", "transformers", "matplotlib", "flask", "dask"}
    assert not imported_by("pass") & {*heavy, "scipy", "alframe_plugins", *(f"alframe.{name}" for name in LAYERS)}
    assert not imported_by("[entry.describe() for entry in alframe.Registry().entries()]") & heavy


def test_the_help_loads_no_numpy():
    assert "numpy" not in imported_by("from alframe.cli import main; main(['--help'], standalone_mode=False)")
