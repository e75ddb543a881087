"""A linear-chain conditional random field."""

from alframe import Register, hookimpl
from alframe_plugins.crf.learner import CRF


@hookimpl
def alframe_register(register: Register) -> None:
    register("learner", "crf", CRF)
