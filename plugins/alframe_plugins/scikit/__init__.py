"""Any scikit-learn classifier as a learner. scikit-learn is imported only when one is asked for."""

import importlib
from typing import Any

from alframe import Learner, Register, choices, hookimpl, missing_extra
from alframe_plugins.scikit.learners import Classifier, LinearClassifier

# A name from a recipe or model file is looked up in these modules of scikit-learn alone, so it can load no other code.
MODULES = (
    *("linear_model", "svm", "ensemble", "tree", "naive_bayes", "neighbors", "neural_network"),
    *("discriminant_analysis", "gaussian_process", "calibration", "dummy"),
)


def named(classifier: str = "LogisticRegression", parameters: dict[str, Any] | None = None) -> Learner:
    """A scikit-learn classifier, by its class name, with a table of its `parameters`."""
    try:
        from sklearn.base import ClassifierMixin
    except ImportError:
        raise missing_extra("The learner 'sklearn'", "sklearn") from None
    classes: dict[str, type] = {}
    for module in MODULES:
        members = vars(importlib.import_module(f"sklearn.{module}")).items()
        classes |= {name: each for name, each in members if isinstance(each, type) and ClassifierMixin in each.__mro__}
        if classifier in classes:
            break
    else:
        raise ValueError(f"scikit-learn has no classifier {classifier!r}. {choices(classifier, classes)}")
    try:
        return _learner(classes[classifier](**(parameters or {})))
    except TypeError as error:
        raise ValueError(f"{error}. Correct `parameters`, or give Loop the classifier as an object.") from None


def adapt(model: object) -> Learner | None:
    """Lets `Loop` take any classifier or pipeline that follows scikit-learn's interface."""
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__"):
        return None
    from sklearn.base import is_classifier

    return _learner(model) if is_classifier(model) else None


def _learner(model: Any) -> Learner:
    return LinearClassifier(model) if LinearClassifier.suits(model) else Classifier(model)


@hookimpl
def alframe_register(register: Register) -> None:
    register("learner", "sklearn", named)
    register("adapter", "sklearn", adapt)
