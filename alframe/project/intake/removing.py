"""Taking texts out of a project, and bringing them back. Each keeps its number, and the log keeps what was said."""

from collections.abc import Collection, Iterable
from operator import index

from alframe.errors import AlframeError
from alframe.project.state import State


def remove_documents(project: State, numbers: Iterable[int]) -> int:
    with project.writing():
        project.refresh()
        documents, chosen = project.texts.documents, set(map(index, numbers)) - project.texts.removed
        if wrong := [number for number in chosen if not 0 <= number < len(documents)]:
            raise AlframeError(f"The project has no document {wrong[0]}. They are numbered from 0.")
        if chosen and not any(document.text.strip() for number, document in project.present() if number not in chosen):
            raise AlframeError("That would leave the project with no text. Add the right texts first.")
        _mark(project, chosen, removed=True)
    return len(chosen)


def restore_documents(project: State, numbers: Iterable[int]) -> int:
    """Only while `writing`."""
    chosen = project.texts.removed.intersection(numbers)
    _mark(project, chosen, removed=False)
    return len(chosen)


def check_present(project: State, document: int) -> None:
    if document in project.texts.removed:
        raise AlframeError("That text has been removed from the project. Reload the page, or choose another.")


def _mark(project: State, numbers: Collection[int], removed: bool) -> None:
    if not numbers:
        return
    with project.changing():
        project.refresh()
        # Sentences are about to get other numbers, and must keep their lots for the audit and for blind labelling.
        lots, sentences = project.audit.lots, project.layout.sentences
        project.store.save_lots({number: lots[sentences(number)] for number, _ in project.present()})
        project.store.mark_removed(numbers, removed)
        project.count_change("splits")
