"""Builds the manual as a site: sphinx-build docs build/site"""

from pathlib import Path

import alframe
from alframe.api import MODULES

project, release = "alframe", alframe.__version__
html_title, html_theme, html_show_copyright = f"alframe {release}", "furo", False
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.viewcode"]
myst_heading_anchors = 4
suppress_warnings = ["misc.highlighting_failure"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
maximum_signature_line_length = 100


def section(module):
    return f"\n## {module}\n\n```{{eval-rst}}\n.. automodule:: {module}\n   :members:\n```\n"


def complete(app, name, source):
    """The pages stay plain Markdown, so what only Sphinx understands is added here."""
    if name == "reference":
        source[0] += "".join(map(section, ["alframe", *(f"alframe.{module}" for module in MODULES)]))
    if name == "index":
        for part in source[0].split("\n## ")[1:]:
            caption, links = part.split("\n")[0], (link.split(")")[0] for link in part.split("](")[1:])
            pages = "\n".join(link for link in links if Path(app.srcdir, link).is_file())
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n{pages}\n```\n"


def setup(app):
    app.connect("source-read", complete)
