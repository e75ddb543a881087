"""What a question costs a person."""

from alframe import Register, hookimpl
from alframe_plugins.costs.pace import Pace, careful, skimmer


@hookimpl
def alframe_register(register: Register) -> None:
    register("cost", "pace", Pace)
    register("cost", "skimmer", skimmer)
    register("cost", "careful", careful)
