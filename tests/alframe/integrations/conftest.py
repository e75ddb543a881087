import pytest


@pytest.fixture(scope="session")
def model(toy, tmp_path_factory):
    people = toy(60)
    people.teach(loop := people.loop(), range(60))
    loop.tagger().save(path := tmp_path_factory.mktemp("model") / "m.alf")
    return path
