from itertools import product

import pytest

import alframe


@pytest.fixture(scope="session")
def labelled_file(tmp_path_factory):
    """Columns of tokens, parts of speech and entities, a document for each person."""
    blocks = []
    for person, verb in product(["Mira", "Ode", "Anu", "Jaan", "Liis"], ["left", "saw", "loves"]):
        blocks.append("-DOCSTART- -X- O\n")
        for place in ("Tartu", "Riga", "Oslo", "Lund"):
            blocks.append(f"{person} NNP B-PER\n{verb} VBD O\nsun-lit JJ O\n{place} NNP B-LOC\n. . O\n")
    path = tmp_path_factory.mktemp("labelled") / "train.conll"
    path.write_text("\n".join(blocks))
    return path


@pytest.fixture(scope="session")
def tagger(labelled_file):
    return alframe.train(labelled_file)


@pytest.fixture(scope="session")
def model_file(tagger, labelled_file):
    tagger.save(labelled_file.with_name("model.alf"))
    return labelled_file.with_name("model.alf")
