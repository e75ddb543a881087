"""The built-in tasks."""

from alframe import Register, Task, hookimpl


def ner() -> Task:
    """Named entities: labelled spans, with unlabelled words between them."""
    return Task(spans=True, column="entity")


def nested() -> Task:
    """Named entities that may lie inside each other."""
    return Task(spans=True, column="entity", nested=True)


def chunk() -> Task:
    """Flat phrases, such as noun and verb groups."""
    return Task(spans=True, column="chunk")


def pos() -> Task:
    """Parts of speech: a label for every word."""
    return Task(spans=False, column="pos")


@hookimpl
def alframe_register(register: Register) -> None:
    for task in (ner, nested, chunk, pos):
        register("task", task.__name__, task)
