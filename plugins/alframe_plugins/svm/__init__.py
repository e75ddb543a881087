"""Support vector machines, trained by SMO in NumPy."""

from alframe import Register, hookimpl
from alframe_plugins.svm.kernel_learner import KernelSVM
from alframe_plugins.svm.learner import SVM


@hookimpl
def alframe_register(register: Register) -> None:
    register("learner", "svm", SVM)
    register("learner", "kernel-svm", KernelSVM)
