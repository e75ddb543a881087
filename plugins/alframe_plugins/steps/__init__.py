"""The steps from a learner of the answers to a finished tagger, and the guide that learns from guesses."""

from alframe import Register, hookimpl
from alframe_plugins.steps.calibrating import Calibrate
from alframe_plugins.steps.characters import Characters
from alframe_plugins.steps.imitation import Imitation
from alframe_plugins.steps.raw_text import Boundaries, Caseless, Footnotes
from alframe_plugins.steps.students import Spare, Student
from alframe_plugins.steps.teaching import SelfTrain


@hookimpl
def alframe_register(register: Register) -> None:
    register("guide", "imitation", Imitation)
    register("step", "self-train", SelfTrain)
    register("step", "student", Student)
    register("step", "spare", Spare)
    register("step", "boundaries", Boundaries)
    register("step", "calibrate", Calibrate)
    for name, step in (("footnotes", Footnotes), ("caseless", Caseless), ("characters", Characters)):
        register("step", name, step)
        register("route", name, step)
