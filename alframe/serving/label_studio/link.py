"""The calls to Label Studio, in a thread of their own: catching up, and handing it each new model's order."""

import heapq
import threading
import time
from datetime import timedelta
from itertools import pairwise

from alframe.errors import AlframeError
from alframe.serving.label_studio.client import Client, Missing
from alframe.serving.label_studio.config import parse
from alframe.serving.label_studio.mirror import Mirror, Remote
from alframe.serving.label_studio.payloads import Project, Task, User, Version, Versions
from alframe.serving.label_studio.predictions import predictions
from alframe.serving.service import VERSION_PREFIX, Model, fingerprint

PREDICTED_TASKS = 200  # the first in each model's order. All tasks each time would swamp Label Studio's database.
# Label Studio refuses an annotation whose prediction was deleted while its task was open, so old ones stay a while.
KEPT_FOR = timedelta(hours=6)
CATCH_UP_EVERY, RETRY_AFTER = 60, 5  # seconds. A lost webhook is never sent again.
SPARING = 20  # a catch-up that took long is followed by a pause this many times as long


class Link:
    def __init__(self, mirror: Mirror, client: Client) -> None:
        self._mirror, self._client, self._service = mirror, client, mirror.service
        self._woken, self._has_gap, self._is_closed = threading.Event(), True, False
        self._published: dict[Remote, str] = {}
        self._fetching = 0.0  # the seconds that the last catch-up took
        mirror.on_set_up, mirror.on_gap, self._service.on_new_model = self._set_up, self._gap, self._woken.set
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        self._woken.set()

    def _set_up(self, token: str | None) -> None:
        had_token = self._client.token
        self._client.offer(token)
        if self._client.token != had_token:
            self._gap()

    def _gap(self) -> None:
        self._has_gap = True
        self._woken.set()

    def _run(self) -> None:
        due = 0.0
        while not self._is_closed:
            self._woken.clear()
            began, problems = time.monotonic(), []
            is_due, self._has_gap = self._has_gap or began >= due, False
            for remote in list(self._mirror.remotes.values()):
                try:
                    self._update(remote, is_due)
                except AlframeError as error:
                    problems.append(str(error))
            if not self._is_closed:
                self._service.report("Label Studio", " ".join(dict.fromkeys(problems)) or None)
            if is_due or problems:
                due = time.monotonic() + max(RETRY_AFTER if problems else CATCH_UP_EVERY, SPARING * self._fetching)
            self._woken.wait(due - time.monotonic())

    def _update(self, remote: Remote, is_due: bool) -> None:
        if is_due:
            began, users = time.monotonic(), self._client.get("users/", list[User])
            try:
                remote = self._mirror.remote(self._client.get(f"projects/{remote.id}/", Project))
            except Missing:
                self._mirror.forget(remote)
                return
            self._mirror.name_people(remote, users)
            self._mirror.catch_up(remote, lambda: self._tasks(remote))
            self._fetching = time.monotonic() - began
        if (model := self._service.model) and self._published.get(remote) != model.version:
            self._publish(remote, model)

    def _tasks(self, remote: Remote) -> tuple[list[Task], bool]:
        """A deletion between two pages would hide a task, and changes the total."""
        pages = list(self._client.pages(remote.id))
        tasks = [task for page in pages for task in page.tasks]
        return tasks, {page.total for page in pages} == {len({task.id for task in tasks})}

    def _publish(self, remote: Remote, model: Model) -> None:
        """Label Studio offers the task with the lowest score among the predictions of the project's version."""
        with self._service.project():
            waiting = dict(self._mirror.open_tasks.get(remote, {}))
        if not waiting:
            return
        project, last = f"projects/{remote.id}/", len(model.places)
        versions = self._client.get(f"{project}model-versions/?extended=true", Versions).static
        there = sum(version.count for version in versions if version.model_version == model.version)
        if there < min(len(waiting), PREDICTED_TASKS):  # Label Studio may have asked for some or all of them itself
            first = heapq.nsmallest(
                PREDICTED_TASKS, waiting, key=lambda task: model.places.get(fingerprint(waiting[task]), last)
            )
            found = predictions(self._service, model, parse(remote.label_config), [waiting[task] for task in first])
            listed = [prediction | {"task": task} for task, prediction in zip(first, found, strict=True)]
            self._client.call("POST", f"{project}import/predictions", listed)
        sampling = {} if remote.is_ordered else {"sampling": "Uncertainty sampling"}
        self._client.call("PATCH", project, {"model_version": model.version} | sampling)
        self._published[remote] = model.version
        if sampling:
            remote.is_ordered = True
            self._mirror.save(remote)
        for version in _outdated(versions):
            if version != model.version:
                self._client.call("DELETE", f"{project}model-versions/", {"model_version": version})


def _outdated(versions: list[Version]) -> list[str]:
    """Those of ours that gave way to the next long before the latest came. So a night's pause outdates none."""
    ours = sorted(
        (v.latest, v.model_version) for v in versions if v.model_version and v.model_version.startswith(VERSION_PREFIX)
    )
    return [name for (_, name), (replaced, _) in pairwise(ours) if ours[-1][0] - replaced > KEPT_FOR]
