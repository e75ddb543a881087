from click.testing import CliRunner

import alframe
from alframe.cli import main


def test_the_practice_texts_are_the_labelled_ones_as_prose(tmp_path):
    assert CliRunner().invoke(main, ["sample", str(tmp_path / "practice")]).exit_code == 0
    for texts, labelled in (("articles", "pool.conll"), ("new", "test.conll")):
        prose, tokens = (list(alframe.read_documents(tmp_path / "practice" / name)) for name in (texts, labelled))
        assert ["".join(each.text.split()) for each in prose] == ["".join(each.text.split()) for each in tokens]
        assert not any(" ." in each.text for each in prose)


def test_a_users_file_is_never_replaced(tmp_path):
    (tmp_path / "places.txt").write_text("mine")
    result = CliRunner().invoke(main, ["sample", str(tmp_path)])
    assert result.exit_code == 1
    assert "would replace" in result.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"places.txt": "mine"}
