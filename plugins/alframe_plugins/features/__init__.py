"""Features that need no pretrained model."""

from alframe import Register, hookimpl
from alframe_plugins.features.pool.features import PoolFeatures
from alframe_plugins.features.shen.biomedical import BiomedicalFeatures
from alframe_plugins.features.shen.newswire import NewswireFeatures
from alframe_plugins.features.spelling import SpellingFeatures


@hookimpl
def alframe_register(register: Register) -> None:
    register("features", "spelling", SpellingFeatures)
    register("features", "pool", PoolFeatures)
    register("features", "shen-news", NewswireFeatures)
    register("features", "shen-bio", BiomedicalFeatures)
