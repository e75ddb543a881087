"""Frozen token vectors from a Hugging Face encoder. Its runtime is imported only once vectors are wanted."""

import os

from alframe import Register, hookimpl
from alframe_plugins.encoder.features import EncoderFeatures

# ONNX Runtime and the hub's client report on their use unless these are set by the time that they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@hookimpl
def alframe_register(register: Register) -> None:
    register("features", "encoder", EncoderFeatures)
