import numpy as np
import pytest

from alframe import Corpus, Document, Spans, score
from alframe.project.training.following import ProjectLoop
from alframe.project.views.audit import Audit, estimate, on_the_pool

TEXTS = [f"Person{i} rode to Tartu." for i in range(100)]


def label(project, say, sentences, origin="audit"):
    for sentence in sentences.tolist():
        say(project, sentence, 0, 5, [(0, 1, "PER")], origin=origin)


def test_audit_sentences_and_their_copies_are_never_taught_or_asked(make, say):
    project = make(*TEXTS, " ".join(TEXTS[:50]))
    audit = project.audit
    drawn = {tuple(project.pool.tokens(sentence)) for sentence in audit.order}
    assert len(drawn) == 20
    assert audit.held_out.tolist() == [tuple(project.pool.tokens(i)) in drawn for i in range(150)]
    label(project, say, np.flatnonzero(audit.held_out))
    model = ProjectLoop(project, "default", audit.held_out)
    model.catch_up(project)
    assert not len(model.loop.labels.taught())
    asked = [question.sentence for question in model.ask(1000)]
    assert asked and not audit.held_out[asked].any()


def test_sentences_labelled_out_of_turn_do_not_count(make, say):
    project = make(*TEXTS)
    order = project.audit.order
    label(project, say, order[10:15], origin="search")
    label(project, say, order[[0, 1, 3]])  # the third is still on someone's screen
    assert project.audit.sample(project.standing).tolist() == order[[0, 1, 3]].tolist()
    assert project.audit.waiting(project.standing)[0] == order[2]


def test_a_new_label_reopens_the_audit(make, say):
    project = make(*TEXTS)
    label(project, say, project.audit.order)
    assert len(project.audit.sample(project.standing)) == 20
    project.add_labels(["ORG"])
    assert (len(project.audit.sample(project.standing)), len(project.audit.waiting(project.standing))) == (0, 20)


def test_added_texts_get_their_share_of_the_audit():
    pool = Corpus.from_tokens([[f"w{i}"] for i in range(20_000)])
    before, after = (Audit(own, 0, np.empty(0, int)).order for own in (pool.select(range(10_000)), pool))
    kept = after[after < 10_000]
    assert kept.tolist() == before[: len(kept)].tolist()
    assert 200 < len(kept) < 300


@pytest.mark.parametrize(("size", "error_rate"), [(15, 0.03), (40, 0.3), (200, 0.15)])
def test_the_interval_holds_the_true_score(size, error_rate):
    rng = np.random.default_rng(0)
    pool = Corpus.from_tokens([["w"] * 4] * 3000)
    starts = np.flatnonzero(rng.random(12_000) < 0.3)
    wrong = (rng.random(3000) < error_rate)[starts // 4]  # errors come by the sentence
    gold = Spans(starts, starts + 1, np.zeros(len(starts), int), ("A", "B"))
    predicted = Spans(starts, starts + 1, wrong.astype(int), gold.names)[rng.random(len(starts)) > error_rate / 2]
    truth = score(gold, predicted)
    estimates = [estimate(pool, rng.choice(3000, size, replace=False), gold, predicted) for _ in range(60)]
    for name in ("precision", "recall", "f1"):
        value = getattr(truth, name)
        assert np.mean([e[name]["low"] <= value <= e[name]["high"] for e in estimates]) >= 0.9
        assert np.mean([e[name]["value"] for e in estimates]) == pytest.approx(value, abs=0.03)
        assert np.mean([e[name]["high"] - e[name]["low"] for e in estimates]) < 2.5 / np.sqrt(size)


def test_sentences_of_wholly_labelled_documents_count_out_of_turn(make):
    texts = [Document(text, [], [(0, len(text))] if number % 2 else []) for number, text in enumerate(TEXTS)]
    project = make(*texts, complete=True)
    assert project.audit.sample(project.standing).tolist() == [own for own in project.audit.order.tolist() if own % 2]


def test_on_the_pool_itself_answers_count_as_right():
    assert on_the_pool({"value": 0.5, "low": 0.3}, given=20, guessed=20) == {"value": 30 / 40, "low": 26 / 40}
