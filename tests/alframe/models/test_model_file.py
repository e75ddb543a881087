import io
import json
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import alframe
from alframe import AlframeError, PluginError

TEXT = "Anu saw sun-lit Oslo. Kai left Bergen."
ROUNDS = int(os.environ.get("ALFRAME_FUZZ", 60))


def saved(tagger):
    tagger.save(file := io.BytesIO())
    return file.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return io.BytesIO(file.getvalue())


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(("recipe", "task"), [("default", "ner"), ("default", "pos"), ("shen-bio", "ner")])
def test_a_fresh_process_gives_the_same_tags(labelled_file, tmp_path, recipe, task):
    tagger = alframe.train(labelled_file, task=task, recipe=recipe)
    tagger.save(tmp_path / "model.gz")
    script = "import alframe, sys; t = alframe.load('model.gz'); print(t.tag(alframe.read(sys.argv[1], t.task)))"
    output = subprocess.check_output([sys.executable, "-c", script, labelled_file], cwd=tmp_path, text=True)
    tags = tagger.tag(alframe.read(labelled_file, task))
    assert output.strip() == str(tags)
    assert len(set(tags[0])) > 2


def test_the_file_is_plain_data_and_always_the_same(tagger, model_file):
    data = model_file.read_bytes()
    assert saved(alframe.load(model_file)) == saved(tagger) == data
    parts = members(data)
    assert json.loads(parts.pop("model.json"))["version"] == 3
    assert all(np.load(io.BytesIO(part), allow_pickle=False).dtype.kind in "biuf" for part in parts.values())


def test_local_files_are_not_needed_to_load(labelled_file, tmp_path):
    alframe.train(labelled_file, task="pos").save(tmp_path / "pos.alf")
    (tmp_path / "triggers.txt").write_text("left")
    options = {"name": "shen-bio", "pos_model": str(tmp_path / "pos.alf"), "triggers": str(tmp_path / "triggers.txt")}
    tagger = alframe.train(labelled_file, recipe={"extends": "shen-bio", "features": [options]})
    data = saved(tagger)
    for path in tmp_path.iterdir():
        path.unlink()
    assert alframe.load(io.BytesIO(data))(TEXT) == tagger(TEXT) != []


class Forgetful:
    def fit(self, features, labels, rng):
        self.tags = len(labels.scheme)

    def scores(self, features):
        return np.zeros((len(features), self.tags))


@pytest.mark.parametrize(("learner", "message"), [("forgetful", "cannot be saved"), (Forgetful(), "as an object")])
def test_a_part_that_cannot_be_stored_is_refused_at_save(labelled_file, tmp_path, learner, message):
    registry = alframe.Registry()
    registry.register("learner", "forgetful", Forgetful)
    tagger = alframe.Loop(alframe.read(labelled_file), ["PER"], learner=learner, registry=registry).tagger()
    with pytest.raises(PluginError, match=message):
        tagger.save(tmp_path / "model.alf")
    assert not list(tmp_path.iterdir())


def test_truncated_foreign_and_newer_files(model_file):
    data = model_file.read_bytes()
    parts = members(data)
    description = json.loads(parts["model.json"])

    def described(**changes):
        return packed(parts | {"model.json": json.dumps(description | changes)})

    middle = len(data) // 2
    for file, message in [
        (io.BytesIO(data[:middle]), "truncated or damaged"),
        (io.BytesIO(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]), "truncated or damaged"),
        (packed(parts | {"learner/weights.npy": as_npy(np.array([print]))}), "not numbers"),
        (described(labels=["one"]), "truncated or damaged"),
        (io.BytesIO(b""), "not an alframe model"),
        (io.BytesIO(pickle.dumps(description)), "not an alframe model"),
        (packed({"word/document.xml": "<a/>"}), "not an alframe model"),
        (described(version=4), "version 4.*Upgrade"),
        (described(learner={"name": "absent", "options": {}}), "no learner named 'absent'"),
    ]:
        with pytest.raises(AlframeError, match=message):
            alframe.load(file)


def reshaped(array, rng):
    flat = array.reshape(-1)
    wild = rng.choice([-2, -1, 0, 1, 2**31 - 1, -(2**31), 10**6], flat.shape).astype(array.dtype)
    forms = [
        flat[:0],
        flat,
        array.T,
        array[None],
        np.atleast_1d(array)[:-1],
        np.atleast_1d(array)[..., :-1],
        np.concatenate([np.atleast_1d(array)] * 2),
        array.astype(rng.choice(["i1", "u1", "i4", "u8", "f2", "f8", "?"])),
        np.where(rng.random(flat.shape) < 0.2, wild, flat).reshape(array.shape),
        np.full(array.shape, np.nan),
        np.array(3),
    ]
    return forms[rng.integers(len(forms))]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "recipe", ["default", "shen-bio", {"extends": "shen-news", "learner": {"name": "kernel-svm", "kernel": "rbf"}}]
)
def test_fuzzed_models_give_a_result_or_our_error(labelled_file, recipe):
    """The checksums are made good again, so the damage reaches the plugins and, unless they stop it, the kernels."""
    registry, rng, corpus = alframe.Registry(), np.random.default_rng(0), alframe.read(labelled_file)
    data = saved(alframe.train(labelled_file, recipe=recipe))
    parts, refused = members(data), 0
    for _ in range(3 * ROUNDS):
        name, change = rng.choice(list(parts)), rng.random()
        if change < 0.15:
            at = rng.choice([rng.integers(200), len(data) - 1 - rng.integers(400)])
            file = io.BytesIO(data[:at] + rng.bytes(1) + data[at + 1 :])
        elif change < 0.3:
            description = json.loads(parts["model.json"])
            values = [None, 1, "io", "plain", [], ["a"], {}, [{}], {"name": "svm"}, [{"name": "spelling"}]]
            description[rng.choice(list(description))] = values[rng.integers(len(values))]
            file = packed(parts | {"model.json": json.dumps(description)})
        elif name == "model.json" or change < 0.35:
            file = packed({key: part for key, part in parts.items() if key != name})
        else:
            file = packed(parts | {name: as_npy(reshaped(np.load(io.BytesIO(parts[name])), rng))})
        try:
            assert len(alframe.load(file, registry).tag(corpus)) == len(corpus)
        except AlframeError:
            refused += 1
    assert 0 < refused < 3 * ROUNDS
