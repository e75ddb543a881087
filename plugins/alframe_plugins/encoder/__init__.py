"""Frozen token vectors from a Hugging Face encoder. Its runtime is imported only once vectors are wanted."""

from alframe import Register, hookimpl
from alframe_plugins.encoder.features import EncoderFeatures


@hookimpl
def alframe_register(register: Register) -> None:
    register("features", "encoder", EncoderFeatures)
