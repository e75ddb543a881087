"""A small network over the recipe's word vectors, trained in NumPy once the labelling is done."""

from alframe import Register, hookimpl
from alframe_plugins.network.released import Lstm
from alframe_plugins.network.step import Networks, TrainNetworks


@hookimpl
def alframe_register(register: Register) -> None:
    register("step", "network", TrainNetworks)
    register("stage", "network", Networks)
    register("stage", "lstm", Lstm)
