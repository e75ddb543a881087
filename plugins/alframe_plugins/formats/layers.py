"""The layers that INCEpTION and WebAnno have built in."""

from alframe import Task

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
BUILT_IN = {
    "entity": (f"{DKPRO}.ner.type.NamedEntity", "value"),
    "chunk": (f"{DKPRO}.syntax.type.chunk.Chunk", "chunkValue"),
    "pos": (f"{DKPRO}.lexmorph.type.pos.POS", "PosValue"),
}


def built_in(task: Task) -> tuple[str, str]:
    """The UIMA type of the task's layer, and the feature that holds its label."""
    return BUILT_IN.get(task.column, BUILT_IN["entity"])
