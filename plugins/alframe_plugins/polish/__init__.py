"""Ways to improve a tagger once the labelling is done."""

from alframe import Register, hookimpl


@hookimpl
def alframe_register(register: Register) -> None:
    pass
