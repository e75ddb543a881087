"""What a question costs a person."""

from alframe import Register, hookimpl


@hookimpl
def alframe_register(register: Register) -> None:
    pass
