"""Cython kernels of the core. They trust their arguments: the modules that import them validate."""
