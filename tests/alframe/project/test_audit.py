import numpy as np
import pytest

from alframe import Corpus, Spans, score
from alframe.project.training.following import ProjectLoop
from alframe.project.views.audit import Audit
from alframe.project.views.intervals import scores, tally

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
    pool = Corpus.from_tokens([[f"w{i}"] for i in range(20_000)], range(20_000))
    before = Audit(pool.select(range(5_000)), 0, np.empty(0, int), {}, np.arange(5_000), np.ones(5_000)).order
    after = Audit(pool, 0, np.empty(0, int), {"0": [], "5000": []}, np.arange(20_000), np.ones(20_000)).order
    assert after[after < 5_000].tolist() == before[:125].tolist()
    assert (len(after), np.count_nonzero(after[:40] < 5_000)) == (500, 10)


@pytest.mark.parametrize(
    ("documents", "sentences", "error_rate"), [(15, 1, 0.03), (40, 1, 0.3), (200, 1, 0.15), (6, 30, 0.3), (30, 10, 0.2)]
)
def test_the_interval_holds_the_true_score(documents, sentences, error_rate):
    rng = np.random.default_rng(0)
    pool = Corpus.from_tokens([["w"] * 4] * 9000)
    starts = np.flatnonzero(rng.random(36_000) < 0.3)
    rates = rng.beta(error_rate * 4, (1 - error_rate) * 4, 300).repeat(30)  # errors come by the document and sentence
    wrong = (rng.random(9000) < rates)[starts // 4]
    gold = Spans(starts, starts + 1, np.zeros(len(starts), int), ("A", "B"))
    predicted = Spans(starts, starts + 1, wrong.astype(int), gold.names)[rng.random(len(starts)) > error_rate / 2]
    truth, counts, estimates = score(gold, predicted), tally(pool, np.arange(9000), gold, predicted).sum(axis=1), []
    for _ in range(60):
        chosen = (30 * rng.choice(300, (documents, 1), replace=False) + rng.permutation(30)[:sentences]).ravel()
        estimates.append(scores(counts[chosen], np.ones(len(chosen)), chosen // 30))
    for name in ("precision", "recall", "f1"):
        value = getattr(truth, name)
        assert np.mean([e[name]["low"] <= value <= e[name]["high"] for e in estimates]) >= 0.9
        assert np.mean([e[name]["value"] for e in estimates]) == pytest.approx(value, abs=0.03)
        assert np.mean([e[name]["high"] - e[name]["low"] for e in estimates]) < 2.5 / np.sqrt(documents)


def test_nothing_marked_is_no_precision_and_a_skip_lowers_the_bound():
    ones, groups = np.ones(20), np.arange(20)
    assert scores(np.tile([0, 0, 1], (20, 1)), ones, groups)["precision"]["value"] is None
    fair, skipping = (scores(np.ones((20, 3)), ones, groups, skipped)["f1"] for skipped in (0, 8))
    assert fair["value"] == skipping["value"] and skipping["low"] < fair["low"] - 0.2


def test_documents_that_were_labelled_from_top_to_bottom_stand_only_for_themselves(make, say):
    project = make(*(" ".join(TEXTS[first : first + 10]) for first in range(0, 100, 10)))
    label(project, say, np.arange(30), origin="document")
    sample = project.audit.test(project.standing)
    assert (sample.stands_for, sample.sentences.tolist()) == ("tested", list(range(30)))
    label(project, say, project.audit.waiting(project.standing)[:7])
    sample = project.audit.test(project.standing)
    assert (sample.stands_for, sample.weights.tolist()) == ("all", [1] * 30 + [10] * 7)
