"""The model file: a zip of one JSON description and arrays of numbers. Nothing in it is code or a pickle."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from alframe.arrays import Arrays
from alframe.errors import AlframeError, PluginError, blame, require
from alframe.files.streams import InputFile, OutputFile
from alframe.framework.interfaces import Stored
from alframe.framework.registry import Spec
from alframe.limits import MAX_MODEL_BYTES

KIND, VERSION = "alframe model", 3
DESCRIPTION = "model.json"
NUMBERS = "biuf"
Place = str | os.PathLike[str] | IO[bytes]


def write_model(place: Place, description: Mapping[str, Any], parts: Mapping[str, Arrays]) -> None:
    """The same model always gives the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        described = {"kind": KIND, "version": VERSION, **description}
        archive.writestr(zipfile.ZipInfo(DESCRIPTION), json.dumps(described, indent=1, default=os.fspath))
        for part, arrays in parts.items():
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{part}/{name}.npy"), "w") as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    _check_size(packed.tell(), "The model")
    if isinstance(place, str | os.PathLike):
        with OutputFile(Path(place)).binary() as stream:
            stream.write(packed.getbuffer())
    else:
        place.write(packed.getbuffer())


def plugin_arrays(kind: str, spec: Spec, part: object) -> Arrays:
    """What a plugin saves, if the file can hold it."""
    if not isinstance(part, Stored):
        raise PluginError(f"The {kind} {spec.name!r} cannot be saved. Give it `save` and `restore`, or choose another.")
    with blame(kind, spec.name):
        json.dumps(dict(spec.options), default=os.fspath)
        arrays = {name: np.asarray(array) for name, array in part.save().items()}
    for name, array in arrays.items():
        require(array.dtype.kind in NUMBERS, kind, spec.name, f"saved {name!r} as {array.dtype}, not as numbers")
    return arrays


def read_model(place: Place, name: str) -> tuple[dict[str, Any], dict[str, Arrays]]:
    """The description, and each part's arrays. The zip's checksums show any damage."""
    packed = _contents(place, name)
    if packed.getbuffer()[:2] != b"PK":
        raise _foreign(name)
    try:
        with zipfile.ZipFile(packed) as archive:
            members = archive.infolist()
            if DESCRIPTION not in archive.namelist():
                raise _foreign(name)
            if sum(member.file_size for member in members) > packed.getbuffer().nbytes:
                raise ValueError("its parts were compressed")
            description = json.loads(archive.read(DESCRIPTION))
            if not isinstance(description, dict) or description.get("kind") != KIND:
                raise _foreign(name)
            if description["version"] not in range(1, VERSION + 1):
                raise AlframeError(
                    f"{name} is a model file of version {description['version']!r:.20}, and this alframe reads "
                    f"up to version {VERSION}. Upgrade alframe."
                )
            parts: dict[str, Arrays] = {}
            for member in members:
                if member.filename != DESCRIPTION:
                    part, _, key = member.filename.removesuffix(".npy").partition("/")
                    parts.setdefault(part, {})[key] = _array(archive.read(member))
    except AlframeError:
        raise
    except Exception as error:  # zipfile and NumPy each have many ways to say so
        raise damaged(name, error) from None
    return description, parts


def damaged(name: str, cause: object) -> AlframeError:
    detail = " ".join(str(cause).split())[:200].rstrip(".")
    return AlframeError(f"{name} is a truncated or damaged model file ({detail}). Copy or train it again.")


def _foreign(name: str) -> AlframeError:
    return AlframeError(f"{name} is not an alframe model. Give a file that `alframe train` or `tagger.save` wrote.")


def _check_size(size: int, name: str) -> None:
    if size > MAX_MODEL_BYTES:
        raise AlframeError(f"{name} is over the limit of {MAX_MODEL_BYTES:,} bytes. Use fewer labels or features.")


def _contents(place: Place, name: str) -> io.BytesIO:
    if not isinstance(place, str | os.PathLike):
        blocks = iter(lambda: place.read(2**20), b"")
    elif Path(place).is_file():
        blocks = InputFile(Path(place), name).unpacked()
    else:
        raise AlframeError(f"{name}: there is no such model file. Make one with `alframe train`.")
    packed = io.BytesIO(next(blocks, b""))
    if packed.read()[:2] == b"PK":
        for block in blocks:
            packed.write(block)
            _check_size(packed.tell(), name)
    return packed


def _array(data: bytes) -> Any:
    """A view of the bytes that are there, so that a false shape cannot claim memory."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, transposed, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in NUMBERS:
        raise ValueError(f"an array holds {dtype}, not numbers")
    array = np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape, order="F" if transposed else "C")
    if max(shape, default=0) > MAX_MODEL_BYTES // 8 and not array.size:
        raise ValueError(f"an array has the shape {shape}")
    return array.astype(dtype.newbyteorder("="), order="C")
