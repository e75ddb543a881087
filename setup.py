"""Lists the Cython extensions. Set ALFRAME_CHECKED=1 to build them with bounds checks."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = {".": "alframe", "plugins": "alframe_plugins"}
CHECKED = bool(os.environ.get("ALFRAME_CHECKED"))
# Some Pythons are built with -O2, under which GCC leaves the kernels' loops scalar. Debugging symbols slow the build.
FLAGS = [] if os.name == "nt" else ["-O3", "-g" if CHECKED else "-g0"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}


def extension(root, path):
    return Extension(
        ".".join(path.relative_to(root).with_suffix("").parts), [path.as_posix()], extra_compile_args=FLAGS
    )


def kernels(root, package):
    """Most of a kernel's C would be Cython's own code for memoryviews, so a package's kernels share one copy."""
    shared = extension(root, Path(root, package, "_cython.c"))
    modules = [extension(root, path) for path in sorted(Path(root, package).rglob("*.pyx"))]
    return cythonize(
        [shared, *modules], build_dir="build", compiler_directives=DIRECTIVES, shared_utility_qualified_name=shared.name
    )


setup(
    ext_modules=[each for root, package in SOURCES.items() for each in kernels(root, package)],
    options={"build_ext": {"parallel": os.cpu_count()}},
)
