"""The advice to stop, in projects of real size that an oracle labels."""

from itertools import pairwise

import pytest
from attrs import evolve

import alframe
from alframe.learning.outlook import search_advice
from alframe.project import Answer, Project
from alframe.project.training.following import ProjectLoop

pytestmark = pytest.mark.slow
QUESTIONS, AUDITS = 25, 5  # in a round


@pytest.fixture(scope="module")
def abstracts(shared):
    return alframe.read(shared / "corpora/jnlpba/train.tsv.gz").documents


def count(document, label):
    return sum(span.label == label for span in document.spans)


def rounds(folder, documents, labels):
    """The project and its loop after each round of answers, until nothing is left to ask."""
    gold = alframe.Corpus.from_documents(documents)
    spans = gold.spans.only(labels)
    truth = [spans.touching(start, end).triples(start) for start, end in pairwise(gold.sentence_offsets.tolist())]
    with Project.create(folder, [evolve(text, spans=(), labelled=()) for text in documents], labels) as project:
        model, layout = ProjectLoop(project, held_out=project.audit.held_out), project.layout
        while True:
            model.catch_up(project)
            places = [(question.sentence, question.start, question.end) for question in model.ask(QUESTIONS)]
            yield project, model.loop
            if not places:
                return
            audits = project.audit.waiting(project.standing)[:AUDITS].tolist()
            answers = []
            for sentence, *place in (*places, *((audit, 0, len(gold.tokens(audit))) for audit in audits)):
                start, end = alframe.widened(*place, truth[sentence])
                inside = [span for span in truth[sentence] if start <= span[0] < end]
                found = [(*layout.characters(sentence, *span[:2]), span[2]) for span in inside]
                where = layout.document_of(sentence), [layout.characters(sentence, start, end)]
                answers.append(Answer("oracle", project.log.last + len(answers), *where, found))
            project.answer(*answers)


def test_a_pool_of_42_abstracts_gets_a_signal_before_it_is_spent(abstracts, tmp_path):
    labels = ["protein", "DNA", "RNA", "cell_type", "cell_line"]
    for project, loop in rounds(tmp_path, abstracts[:42], labels):
        if loop.stop_reason:
            assert "doubt" in loop.stop_reason and 0.3 < project.standing.settled.mean() < 0.8
            return
    pytest.fail("It never advised to stop.")


def test_a_large_pool_with_68_spans_gets_a_signal_once_most_are_found(abstracts, tmp_path):
    documents, spans = [], 0
    for document in abstracts[:450]:
        if spans + count(document, "RNA") <= 68:
            documents.append(document)
            spans += count(document, "RNA")
    assert spans == 68
    for project, loop in rounds(tmp_path, documents, ["RNA"]):
        if loop.stop_reason:
            assert project.standing.counts["RNA"] > spans / 2 and project.standing.settled.mean() < 0.3
            return
    pytest.fail("It never advised to stop.")


def test_a_label_with_no_example_yet_is_named_and_holds_the_signal_back(abstracts, tmp_path):
    documents = [document for document in abstracts if not count(document, "RNA")][:215]
    alone = rounds(tmp_path / "alone", documents, ["cell_line"])
    enough = next(project.log.answers for project, loop in alone if loop.stop_reason)
    for project, loop in rounds(tmp_path / "both", documents, ["RNA", "cell_line"]):
        assert loop.stop_reason is None
        assert project.log.answers < 100 or "RNA" in search_advice(loop.labels)
        if project.log.answers > enough + 100:
            return
    pytest.fail("The pool was spent too soon to tell.")
