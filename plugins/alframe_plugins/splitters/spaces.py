"""Text that has been split already."""

import re

import numpy as np

from alframe.arrays import Ints


class Spaces:
    """For text that is split already: spaces part the words, and each line is a sentence."""

    def split(self, text: str) -> tuple[Ints, Ints]:
        tokens = np.array([word.span() for word in re.finditer(r"\S+", text)], np.int64).reshape(-1, 2)
        lines = tokens[:, 0].searchsorted([end.start() for end in re.finditer(r"[\r\n]", text)])
        return tokens, np.union1d(lines, [0, len(tokens)])
