"""Taking texts out of a project, and bringing them back. Each keeps its number, whatever becomes of it."""

import shutil
from collections.abc import Collection, Iterable
from operator import index

from alframe.errors import AlframeError
from alframe.project.log.store import Out
from alframe.project.state import FLAG, State
from alframe.text.documents import Document

FORGETFUL = ("features", "guesser")  # the kinds of plugin that may keep something of a text


def remove_documents(project: State, numbers: Iterable[int]) -> int:
    with project.acting():
        if chosen := check_removable(project, numbers) - project.texts.removed:
            project.log_change("remove", texts=sorted(chosen))
            set_out(project, chosen, Out.REMOVED, True)
    return len(chosen)


def restore_documents(project: State, numbers: Iterable[int] | None) -> int:
    with project.acting():
        chosen = project.store.removed(Out.REMOVED) - project.store.removed(~Out.REMOVED)
        if chosen := chosen if numbers is None else chosen.intersection(numbers):
            project.log_change("restore", texts=sorted(chosen))
            set_out(project, chosen, Out.REMOVED, False)
    return len(chosen)


def erase_documents(project: State, numbers: Iterable[int], person: str = "") -> int:
    """What needs the text goes first, so that after a kill the same command can finish the work."""
    store, chosen = project.store, check_removable(project, numbers)
    new = chosen - store.removed(Out.ERASED)
    _forget(project, list(store.documents(new, even_removed=True)))
    with project.acting(person):
        if new:
            project.log_change("erase", texts=sorted(new))
            set_out(project, new, Out.ERASED, True)
            store.blank(new)
            project.places.measure(new)
            for key, flag in store.notes(FLAG).items():
                if flag["document"] in new:
                    store.set_note(FLAG, key, None)
            for counter in ("splits", "erasures"):
                project.count_change(counter)
    clear_caches(project)
    store.scrub()
    return len(new)


def clear_caches(project: State) -> None:
    """After an erasure. A model's process that was at work then does it again, since it may have written more."""
    _forget(project, [])
    if project.cache.exists():
        shutil.rmtree(project.cache)


def follow_additions(project: State) -> None:
    """A text is in the project while any of the actions that added it stands. Only while `writing`."""
    additions = [entry for entry in project.log.changes if entry.kind == "add"]
    unadded = {number for entry in additions for number in entry.details["new"]}
    unadded.difference_update(*(entry.details["texts"] for entry in additions if not project.log.undo_of(entry)))
    before = project.store.removed(Out.NOT_ADDED)
    set_out(project, unadded - before, Out.NOT_ADDED, True)
    set_out(project, before - unadded, Out.NOT_ADDED, False)


def follow_removals(project: State, numbers: Collection[int]) -> None:
    """Each of these texts is as the last removal or return that stands left it. Only while `writing`."""
    is_out, wanted = dict[int, bool](), set(numbers)
    for entry in (entry for entry in project.log.changes if entry.kind in ("remove", "restore")):
        stands = not project.log.undo_of(entry)
        for number in wanted.intersection(entry.details["texts"]):
            is_out.setdefault(number, entry.kind == "restore")  # an earlier release's removal is in no action
            if stands:
                is_out[number] = entry.kind == "remove"
    before, out = project.store.removed(Out.REMOVED), {number for number in wanted if is_out[number]}
    set_out(project, (wanted - out) & before, Out.REMOVED, False)
    set_out(project, out - before, Out.REMOVED, True)


def check_numbers(project: State, documents: Iterable[int]) -> None:
    count = project.store.count_documents()
    if wrong := [number for number in documents if not 0 <= number < count]:
        raise AlframeError(f"The project has no document {wrong[0]}. They are numbered from 0.")


def check_present(project: State, document: int) -> None:
    if document in project.texts.removed:
        raise AlframeError("That text has been removed from the project. Reload the page, or choose another.")


def set_out(project: State, numbers: Collection[int], why: Out, is_out: bool) -> None:
    if not numbers:
        return
    with project.changing():
        if is_out:
            check_removable(project, numbers)
        project.refresh()
        # Sentences are about to get other numbers, and must keep their lots for the audit and for blind labelling.
        lots, sentences = project.audit.lots, project.layout.sentences
        project.store.save_lots({number: lots[sentences(number)] for number in project.pooled()})
        project.store.mark_removed(numbers, why, is_out)
        project.places.draw()
        project.count_change("splits")


def check_removable(project: State, numbers: Iterable[int]) -> set[int]:
    project.refresh()
    check_numbers(project, chosen := set(map(index, numbers)))
    if chosen and project.places.size(chosen - project.texts.removed).words >= project.size.words:
        raise AlframeError("That would leave the project with no text. Add the right texts first.")
    return chosen


def _forget(project: State, documents: Collection[Document]) -> None:
    """Have the plugins delete what they keep of these texts, such as vectors and an LLM's replies."""
    for entry in (entry for kind in FORGETFUL for entry in project.registry.entries(kind)):
        if hasattr(entry.factory, "forget"):
            entry.factory.forget(documents, project.folder)
