"""Rules that say when more labels are not worth it."""

from alframe import Register, hookimpl
from alframe_plugins.stopping.rules import MarginExhaustion, StablePredictions, SupportVectorChange


@hookimpl
def alframe_register(register: Register) -> None:
    register("stopping", "margin", MarginExhaustion)
    register("stopping", "support-vectors", SupportVectorChange)
    register("stopping", "stable", StablePredictions)
