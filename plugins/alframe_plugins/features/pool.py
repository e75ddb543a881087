from alframe_plugins.features.spelling import SpellingFeatures as PoolFeatures

__all__ = ["PoolFeatures"]
