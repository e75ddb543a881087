"""Ways to improve a tagger once the labelling is done. PyTorch is imported only for training."""

from alframe import Register, hookimpl
from alframe_plugins.polish.lstm import LstmPolisher


@hookimpl
def alframe_register(register: Register) -> None:
    register("polisher", "lstm", LstmPolisher)
