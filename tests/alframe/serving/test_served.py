import io
import json
import shutil
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

import alframe
from alframe import Source, Statement
from alframe.project import Outside, Project
from alframe.project.training.worker import Inbox
from alframe.serving import training
from alframe_plugins.encoder.testing import tiny_encoder

TEXT = "yesterday Mira rode to Tartu by train ."


def teach(served, documents):
    said = {one.text: Statement(Source("anna", "person"), one.labelled, one.spans) for one in documents}
    served.service.take({one.text: Outside(one, said[one.text]) for one in documents})


def use_encoder(served, folder, model):
    (recipe := folder / "tiny.toml").write_text(
        f'extends = "encoder"\noptions.encoder = {{ model = {str(model)!r}, layers = [2] }}'
    )
    with served.service.project() as project:
        project.set_recipe(recipe)


def features(served):
    model = served.service.model
    return [spec.name for spec, _ in model.tagger.features.parts] if model else []


def test_labels_that_another_program_adds_are_learned_even_after_the_trainer_dies(served, labelled, registry, wait_for):
    with Project.open(served.project.folder, registry) as other:
        other.add_labels(["PER", "LOC"])
        other.add(labelled)
        assert served.service.newest().tagger(TEXT) == [(10, 14, "PER"), (23, 28, "LOC")]
        served.service._trainer._worker._process.terminate()
        wait_for(lambda: served.service.problem)
        other.edit_label("LOC", name="place")
    wait_for(lambda: "place" in served.service.model.tagger.labels and not served.service.problem)


def test_the_stand_in_is_served_with_no_network_but_not_when_the_encoder_is_broken(
    served, labelled, tmp_path, wait_for, monkeypatch
):
    for name, value in {"HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": tmp_path / "hub", "ALFRAME_CACHE": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    use_encoder(served, tmp_path, "nobody/nothing")
    teach(served, labelled)
    wait_for(lambda: "stands in for" in (served.client.get("/health").json["problem"] or ""))
    assert features(served) == ["spelling", "pool"]
    (folder := tmp_path / "encoder").mkdir()
    use_encoder(served, tmp_path, folder)
    wait_for(lambda: "failed" in (served.service.problem or ""))
    assert str(folder) in served.post("/tag", {"texts": [TEXT]}, 503)["error"]


@pytest.mark.slow
def test_a_slow_recipe_takes_over_from_its_stand_in(served, labelled, tmp_path, wait_for):
    tiny_encoder(folder := tmp_path / "encoder")
    use_encoder(served, tmp_path, folder)
    teach(served, labelled)
    wait_for(lambda: "encoder" in features(served) and not served.service.problem)


def test_a_quick_model_follows_each_answer_and_a_complete_one_a_break(labelled, registry, tmp_path, monkeypatch):
    def is_complete():
        return "calibrate" in alframe.load(io.BytesIO(next(reports).served[0]), registry).card["steps"]

    monkeypatch.setattr(training, "BREAK_SECONDS", 0.01)
    with Project.create(tmp_path / "p", labelled[:50], ["PER", "LOC"], registry=registry) as project:
        reports = training.models(project, inbox := Inbox())
        assert is_complete()
        project.add(labelled[50:])
        inbox.put("changed")
        assert not is_complete()
        assert is_complete()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_terminated_server_leaves_all_in_the_database_itself(registry, inception, tmp_path):
    Project.create(tmp_path / "p", [], [], registry=registry, allow_empty=True).close()
    command = [sys.executable, "-m", "alframe", "serve", str(tmp_path / "p"), "--port", "0"]
    request = json.dumps(inception.request(documents=[inception.document(TEXT, [(10, 14, "PER")])])).encode()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            build_opener(ProxyHandler({})).open(f"{address}inception/train", request).close()
        finally:
            process.terminate()
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "p" / "project.db", tmp_path / "copy")
    with Project.open(tmp_path / "copy", registry) as project:
        assert (process.returncode, project.documents()[0].spans) == (0, [(10, 14, "PER")])
