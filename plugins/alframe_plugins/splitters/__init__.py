"""Ways to split raw text into words and sentences."""

from alframe import Register, hookimpl


@hookimpl
def alframe_register(register: Register) -> None:
    pass
