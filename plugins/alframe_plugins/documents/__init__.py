"""Documents as people keep them: Word, PDF, HTML, Excel and others."""

from alframe import Register, hookimpl


@hookimpl
def alframe_register(register: Register) -> None:
    pass
