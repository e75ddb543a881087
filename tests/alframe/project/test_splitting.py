"""Spans that lie inside a word or cross a sentence's end, and splitting a project again."""

import pytest

from alframe import AlframeError, Document
from alframe.project import Answer

TEXTS = [f"Give {dose}mg daily. See Lind. Tamm said so on day {dose}." for dose in range(10, 70)]


def mark(project, number, origin="model"):
    text = project.texts.documents[number].text
    spans = [(5, 7, "DOSE"), (text.index("Lind"), text.index(" said"), "CASE")]
    project.answer(Answer("ann", f"k{number}", number, [(0, len(text))], spans, origin=origin))
    return spans


@pytest.fixture
def project(make):
    project = make(*TEXTS, labels=["DOSE", "CASE"])
    assert project.pool.tokens(0)[1] == "10mg" and len(project.pool) == 3 * len(TEXTS)
    return project


def test_the_export_and_the_model_give_back_the_exact_characters(project):
    spans, *_ = (mark(project, number) for number in range(8))
    assert (list(project.documents()[0].spans), project.standing.counts["CASE"]) == (spans, 8)
    assert project.tagger()(TEXTS[-1]) == spans


def test_splitting_again_keeps_every_answer_and_the_audits_sample(project):
    for number in range(len(TEXTS) - 1):
        mark(project, number)
    before = [(document.spans, document.labelled) for document in project.documents()]
    audited = [sentence // 3 for sentence in project.audit.order.tolist() if sentence % 3 == 0]
    project.split_again()
    assert project.texts.documents[-1].words()[1:3] == ["69", "mg"]  # which nobody has labelled
    assert len(project.layout.touching(0, *project.documents()[0].spans[1][:2])) == 1
    assert [(document.spans, document.labelled) for document in project.documents()] == before
    layout = project.layout
    firsts = [
        layout.document_of(sentence) for sentence in project.audit.order.tolist() if layout.extent(sentence)[0] == 0
    ]
    assert firsts[:4] == audited[:4]


def test_a_named_splitter_also_splits_the_texts_that_come_later(project):
    project.split_again("spaces")
    project.add([Document("Stop, now")])
    assert project.pool.tokens(len(project.pool) - 1) == ["Stop,", "now"]


def test_tagged_words_are_not_split_again(make):
    with pytest.raises(AlframeError, match="must stay"):
        make("Mira left", task="pos").split_again()
