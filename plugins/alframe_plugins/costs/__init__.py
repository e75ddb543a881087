"""What a question costs a person."""

from alframe import Register, hookimpl
from alframe_plugins.costs.pace import Careful, Pace, Skimmer


@hookimpl
def alframe_register(register: Register) -> None:
    register("cost", "pace", Pace)
    register("cost", "skimmer", Skimmer)
    register("cost", "careful", Careful)
