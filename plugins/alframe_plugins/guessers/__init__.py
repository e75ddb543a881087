"""Sources of guesses."""

from alframe import Register, hookimpl


@hookimpl
def alframe_register(register: Register) -> None:
    pass
