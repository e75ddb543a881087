"""A request's JSON, checked."""

from codecs import BOM_UTF8
from typing import TypeVar

from flask import abort, request
from pydantic import BaseModel, ValidationError

from alframe.errors import AlframeError
from alframe.limits import MAX_BACKEND_REQUEST_BYTES

Shape = TypeVar("Shape", bound=BaseModel)
TOOL_REMEDY = "Check that the tool has the address that alframe printed for it."


def body(shape: type[Shape], most: int = MAX_BACKEND_REQUEST_BYTES, remedy: str = TOOL_REMEDY) -> Shape:
    """Whatever the request's content type says, since `curl -d` calls JSON a form. Windows may add a BOM."""
    if (request.content_length or 0) > most:
        abort(413, f"The request is over the limit of {most:,} bytes. Send fewer texts at a time.")
    try:
        return shape.model_validate_json(request.get_data(cache=False).removeprefix(BOM_UTF8))
    except ValidationError as error:
        first = error.errors()[0]
        place = f"`{'.'.join(map(str, first['loc']))[:100]}`" if first["loc"] else "The request"
        raise AlframeError(f"{place}: {first['msg']}. {remedy}") from None
