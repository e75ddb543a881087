"""How a call is declared, and how what it is sent is checked."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

from flask import request
from pydantic import AfterValidator, BaseModel, Field, ValidationError
from werkzeug.exceptions import UnsupportedMediaType

from alframe.errors import AlframeError
from alframe.limits import MAX_NAME_CHARS
from alframe.project.log.labels import checked_name

Json = dict[str, Any]
View = TypeVar("View", bound=Callable[..., Any])
Model = TypeVar("Model", bound=BaseModel)

Number = Annotated[int, Field(ge=0, lt=2**31)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Key = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]
Phrase = Annotated[str, Field(max_length=MAX_NAME_CHARS)]
Person = Annotated[str, AfterValidator(lambda name: checked_name(name, "a person"))]
Marks = list[tuple[Number, Number, Number]]  # start, end and label id


class Nothing(BaseModel):
    pass


class ByPerson(BaseModel):
    person: Person


class Keyed(BaseModel):
    """A change that is stored once, however often it is sent with this key. A program may leave both out."""

    person: Person = ""
    key: Key | None = None


class Paged(ByPerson):
    page: Number = 0


class Call(NamedTuple):
    method: str
    path: str
    view: Callable[..., Any]
    given: type[BaseModel] | None
    is_locked: bool


class ConflictError(AlframeError):
    """Somebody changed the same thing meanwhile. `reply` has what they made of it."""

    def __init__(self, message: str, **reply: Any) -> None:
        super().__init__(message)
        self.reply = reply


CALLS: list[Call] = []


def call(method: str, path: str, locked: bool = True) -> Callable[[View], View]:
    """A view takes the Screen and, as `given`, a model of the body or the query string.

    One that is not `locked` runs beside the others, so it must not read the open project.
    """

    def register(view: View) -> View:
        CALLS.append(Call(method, path, view, get_type_hints(view).get("given"), locked))
        return view

    return register


def read_request(model: type[Model]) -> Model:
    try:
        if request.method == "GET":
            return model.model_validate({name: value for name, value in request.args.items() if value})
        if not request.is_json:
            raise UnsupportedMediaType("The request is not JSON. Send it as application/json.")
        return model.model_validate_json(request.get_data(), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise AlframeError(f"{f'`{where}`' if where else 'The request'} is not valid. {first['msg']}.") from None
