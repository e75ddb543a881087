"""Vectors on disk, a file for each window. Files appear whole or not at all, so processes need no lock."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from alframe.arrays import Floats
from alframe.disk import replacing
from alframe_plugins.encoder.windows import Window

FORMAT = 1


class VectorCache:
    """`settings` names all that the vectors depend on, other than the window. `limit` is in bytes."""

    def __init__(self, folder: Path, settings: str, width: int, limit: float) -> None:
        self._folder, self._settings, self._width, self._limit = folder, f"{FORMAT} {settings}".encode(), width, limit
        self._unchecked = limit  # bytes written since the folder was last measured; the first write measures it

    def get(self, window: Window) -> Floats | None:
        """The window's vectors, or None if they are missing or damaged."""
        path = self._path(window)
        try:
            stored = path.read_bytes()
            path.touch()
        except OSError:
            return None
        if len(stored) != 4 + 2 * self._width * len(window.sizes) or stored[:4] != _checksum(path, stored[4:]):
            return None
        return np.frombuffer(stored, "<f2", offset=4).reshape(-1, self._width)

    def put(self, window: Window, vectors: Floats) -> Floats:
        """Store the vectors, and return them rounded as `get` will."""
        path, stored = self._path(window), rounded(vectors)
        with suppress(PermissionError, FileNotFoundError), replacing(path) as draft:  # another process is at this file
            draft.write_bytes(_checksum(path, stored.tobytes()) + stored.tobytes())
        self._unchecked += stored.nbytes
        if self._unchecked > self._limit / 20:
            self._trim()
        return stored

    def room_for(self, words: int) -> float:
        """The bytes that so many words will take."""
        return min(2 * self._width * words, self._limit)

    def _trim(self) -> None:
        """Drop the least recently used files, leaving room for what may be written before the next check."""
        self._unchecked, files = 0, []
        for entry in os.scandir(self._folder):
            with suppress(OSError):
                files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        excess = sum(size for _, size, _ in files) - 0.9 * self._limit
        for _, size, path in sorted(files):
            if excess <= 0:
                break
            with suppress(OSError):
                Path(path).unlink()
            excess -= size

    def _path(self, window: Window) -> Path:
        text = window.sizes.astype("u1").tobytes() + b"\0" + window.pieces.astype("<i4").tobytes()
        return self._folder / hashlib.sha256(self._settings + b"\0" + text).hexdigest()[:32]


def rounded(vectors: Floats) -> Floats:
    """As the cache holds them, so that no tag depends on what it has."""
    return vectors.clip(-6e4, 6e4).astype("<f2")


def _checksum(path: Path, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(path.name.encode())).to_bytes(4, "little")
