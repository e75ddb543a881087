"""Keeps a project in line with the tasks and annotations in Label Studio."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from attrs import Factory, asdict, define

from alframe.errors import AlframeError
from alframe.project import Outside
from alframe.serving.label_studio.config import Config, parse
from alframe.serving.label_studio.payloads import Annotation, Event, Project, Task, User
from alframe.serving.served import ServedProject
from alframe.text.documents import Document
from alframe.text.notes import logger
from alframe.text.statements import Source, Statement

Item = TypeVar("Item")
NOTES = "label-studio"  # the project keeps what is known of each remote, so that a restart can catch up at once
ANNOTATED = ("ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_CREATED")


@define(eq=False)
class Remote:
    """One of Label Studio's projects. An answer from it is named `prefix`, its task's id, "/" and its own id."""

    id: int
    prefix: str
    created: int | None = None  # tells it from a project with the same id in a new Label Studio
    label_config: str = ""
    people: dict[str, str] = Factory(dict)  # each user's name, by id
    is_ordered: bool = False  # its sampling was set once, and is the user's to change from then on


class Mirror:
    """`open_tasks` has, for each remote, the text of each task that is still to be labelled."""

    def __init__(self, service: ServedProject) -> None:
        self.service = service
        self.on_set_up: Callable[[str | None], None] = lambda token: None
        self.on_gap: Callable[[], None] = lambda: None  # the webhooks have not told all
        with service.project() as project:
            self.remotes = {note["id"]: Remote(**note) for note in project.notes(NOTES).values()}
        self.open_tasks: dict[Remote, dict[int, str]] = {}
        self._heard_of: set[int] = set()  # the tasks that webhooks have touched since a catch-up began
        self._codec = service.registry.create("format", "label-studio")

    def set_up(self, project: Project, token: str | None) -> None:
        self.remote(project)
        self.on_set_up(token)

    def remote(self, project: Project) -> Remote:
        """The project as now configured. It takes no lock unless something has changed."""
        created = int(project.created_at.timestamp()) if project.created_at else None
        remote = self.remotes.get(project.id)
        if not remote or (None not in (created, remote.created) and created != remote.created):
            remote = Remote(project.id, f"label-studio/{project.id}.{created or 0}/")
        now = created or remote.created, project.label_config or remote.label_config
        if now != (remote.created, remote.label_config):
            with self.service.project():
                self.service.take({}, labels=list(parse(now[1]).controls))
                remote.created, remote.label_config = now
                self.save(remote)
            self.on_gap()
        return remote

    def save(self, remote: Remote) -> None:
        with self.service.project() as project:
            project.set_note(NOTES, str(remote.id), asdict(remote))
            self.remotes[remote.id] = remote

    def forget(self, remote: Remote) -> None:
        """Stop following a project that was deleted. Its answers stay."""
        logger.warning("Label Studio no longer has its project %s. The labels from it are kept.", remote.id)
        with self.service.project() as project:
            project.set_note(NOTES, str(remote.id), None)
            self.remotes.pop(remote.id, None)
            self.open_tasks.pop(remote, None)

    def name_people(self, remote: Remote, users: Iterable[User]) -> None:
        if (people := remote.people | {str(user.id): user.email for user in users if user.email}) != remote.people:
            remote.people = people
            self.save(remote)

    def hear(self, event: Event) -> None:
        """Events about anything else are ignored, such as the PROJECT_UPDATED that follows each new model."""
        if not event.project:
            return
        tasks = _listed(event.task) + event.tasks
        if event.action in ANNOTATED:
            self._annotated(self.remote(event.project), tasks, _listed(event.annotation) + event.annotations)
        elif event.action == "TASKS_CREATED":
            self._take(self.remote(event.project), tasks)
        elif event.action in ("ANNOTATIONS_DELETED", "ANNOTATION_DELETED"):
            gone = {annotation.id for annotation in _listed(event.annotation) + event.annotations}
            self._deleted(self.remote(event.project), lambda task, annotation: annotation in gone)
            self.on_gap()  # it does not say which tasks are open again
        elif event.action == "TASKS_DELETED":
            gone = {task.id for task in tasks}
            self._deleted(self.remote(event.project), lambda task, annotation: task in gone, gone)
        elif event.action == "START_TRAINING":
            self.remote(event.project)
            self.service.train()
            self.on_gap()

    def see(self, project: Project, tasks: Sequence[Task]) -> None:
        """Take in tasks that were sent to be predicted."""
        self._take(self.remote(project), tasks, is_news=False)

    def catch_up(self, remote: Remote, fetch: Callable[[], tuple[list[Task], bool]]) -> None:
        """`fetch` gives all the tasks, and whether the list is sure to be whole. A webhook in the meantime wins."""
        with self.service.project():
            self._heard_of.clear()
        tasks, is_whole = fetch()
        with self.service.project():
            fresh = self._heard_of
            read = {task.id for task in tasks}
            there = {(task.id, annotation.id) for task in tasks for annotation in task.annotations}

            def is_gone(task: int, annotation: int) -> bool:
                return (task, annotation) not in there and task not in fresh and (is_whole or task in read)

            known = self.open_tasks.get(remote, {})
            self.open_tasks[remote] = {task: text for task, text in known.items() if task in fresh}
            self._take(remote, [task for task in tasks if task.id not in fresh], is_gone, is_news=False)

    def _annotated(self, remote: Remote, tasks: list[Task], annotations: list[Annotation]) -> None:
        by_id = {task.id: task.model_copy(update={"annotations": []}) for task in tasks}
        for annotation in annotations:
            task = by_id.get(annotation.task or (tasks[0].id if len(tasks) == 1 else -1))
            if task:
                task.annotations.append(annotation)
            if not task or _user(annotation) not in remote.people:
                self.on_gap()
        self._take(remote, list(by_id.values()))

    def _deleted(self, remote: Remote, is_deleted: Callable[[int, int], bool], tasks: Iterable[int] = ()) -> None:
        def is_gone(task: int, annotation: int) -> bool:
            if gone := is_deleted(task, annotation):
                self._heard_of.add(task)
            return gone

        with self.service.project():
            self._take(remote, [], is_gone)
            for task in tasks:
                self._heard_of.add(task)
                self.open_tasks[remote].pop(task, None)

    def _take(
        self,
        remote: Remote,
        tasks: Sequence[Task],
        is_gone: Callable[[int, int], bool] = lambda task, annotation: False,
        is_news: bool = True,
    ) -> None:
        config = parse(remote.label_config)
        self.name_people(remote, (_named(annotation) for task in tasks for annotation in task.annotations))
        texts = {task.id: Document(text, meta={"id": task.id}) for task in tasks if (text := config.text(task.data))}
        given = [(task.id, annotation) for task in tasks if task.id in texts for annotation in task.annotations]
        skipped = {(task, annotation.id) for task, annotation in given if annotation.was_cancelled}
        answers = {
            f"{remote.prefix}{task}/{annotation.id}": answer
            for task, annotation in given
            if not annotation.was_cancelled and (answer := self._answer(remote, config, texts[task], annotation))
        }

        def is_withdrawn(name: str) -> bool:
            task, annotation = map(int, name.split("/")[-2:])
            return (task, annotation) in skipped or is_gone(task, annotation)

        with self.service.project():
            self.service.take(answers, list(texts.values()), prefix=remote.prefix, is_gone=is_withdrawn)
            self._heard_of.update(texts if is_news else ())
            waiting = self.open_tasks.setdefault(remote, {})
            for task in tasks:
                waiting.pop(task.id, None)
                if task.id and task.id in texts and not task.is_labeled:
                    waiting[task.id] = texts[task.id].text

    def _answer(self, remote: Remote, config: Config, document: Document, annotation: Annotation) -> Outside | None:
        """None for one that cannot be read, which must not hold up the others."""
        regions = [region for region in annotation.result or () if config.is_ours(region)]
        try:
            read = self._codec.document({"data": {"text": document.text}, "annotations": [{"result": regions}]})
        except AlframeError as error:
            logger.warning("Annotation %s of task %s is left out: %s", annotation.id, document.meta["id"], error)
            return None
        user = _user(annotation)
        person = Source(remote.people.get(user, f"Label Studio user {user}"), "person")
        labels = {*config.controls, *(span.label for span in read.spans)}
        seconds = max(annotation.lead_time or 0, 0)
        statement = Statement(person, [(0, len(document.text))], read.spans, labels, seconds=seconds)
        return Outside(document, statement, settles=annotation.ground_truth)


def _listed(items: Item | list[Item]) -> list[Item]:
    return items if isinstance(items, list) else [items]


def _user(annotation: Annotation) -> str:
    return str(_named(annotation).id)


def _named(annotation: Annotation) -> User:
    """Its author, with their address if the annotation has it."""
    if isinstance(annotation.completed_by, User):
        return annotation.completed_by
    email = annotation.created_username.rpartition(",")[0].rpartition(" ")[2]
    return User(id=annotation.completed_by or 0, email=email)
