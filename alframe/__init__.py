"""Train a tagger from few labels.

The public names are listed in `alframe.api`, and load on first use, so that `alframe --help` need not wait for NumPy.
"""

import importlib
from typing import TYPE_CHECKING

from alframe.errors import AlframeError as AlframeError

__version__ = "0.3.0"

if TYPE_CHECKING:
    from alframe.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        api = importlib.import_module("alframe.api")
        globals().update({public: getattr(api, public) for public in api.__all__}, __all__=api.__all__)
        if name not in globals():
            raise AttributeError(f"module 'alframe' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return __getattr__("__all__")
