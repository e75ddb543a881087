"""Lists the Cython extensions. Set ALFRAME_CHECKED=1 to build them with bounds checks."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = {".": "alframe", "plugins": "alframe_plugins"}
# Some Pythons are built with -O2, under which GCC leaves the kernels' loops scalar.
FLAGS = [] if os.name == "nt" else ["-O3"]
CHECKED = bool(os.environ.get("ALFRAME_CHECKED"))

extensions = [
    Extension(".".join(path.relative_to(root).with_suffix("").parts), [path.as_posix()], extra_compile_args=FLAGS)
    for root, package in SOURCES.items()
    for path in sorted(Path(root, package).rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}
setup(
    ext_modules=cythonize(extensions, build_dir="build", compiler_directives=directives),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
