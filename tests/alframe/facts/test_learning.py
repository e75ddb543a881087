"""Learning attributes, relations and identifiers, and asking about them."""

import io
from itertools import permutations

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import alframe
from alframe import Corpus, Document, Fact, Loop, Mention, Spans, Topic
from alframe.facts.choices import Choice
from alframe.facts.identifiers import Named, linked, names_by_label
from alframe.facts.placing import facts_in
from alframe.limits import MAX_SPANS_APART
from alframe.text.renaming import renamed

LABELS = ["drug", "effect"]


def trained(documents, **options):
    loop = Loop(Corpus.from_documents(documents), LABELS, **options)
    loop.teach_pool()
    return loop.tagger()


@pytest.fixture(scope="module")
def tagger(reports):
    return trained(reports(60))


def test_a_saved_model_gives_the_facts_of_new_text(tagger, reports, facts_of):
    tagger.save(stream := io.BytesIO())
    truth = reports(30, seed=1)
    for true, found in zip(
        truth, alframe.load(io.BytesIO(stream.getvalue())).annotate(one.text for one in truth), strict=True
    ):
        assert facts_of(found) == facts_of(true)
        assert [span.identifier for span in found.spans] == [span.identifier for span in true.spans]
        assert all(fact.is_guess for fact in found.facts) and all(0.35 < f.confidence <= 1 for f in found.relations)


def test_they_are_scored_under_mapped_labels(tagger, reports):
    truth = reports(30, seed=1)
    theirs = [renamed(one, {"drug": "chemical"}) for one in truth]
    expected = alframe.evaluate(tagger, truth).facts
    assert expected.from_text["causes"].f1 == expected.given_spans["identifier"].f1 == 1
    for mapping in ({"chemical": "drug"}, {"drug": "chemical"}):
        assert alframe.evaluate(tagger, theirs, mapping=mapping).facts == expected


def test_filling_keeps_what_was_answered(tagger, reports):
    one = next(one for one in reports(9, seed=1) if one.relations)
    drug, effect = one.relations[0].spans
    answers = [Fact("negation", (effect,), "negated"), Fact("", (drug, effect), False)]
    bare, answered = tagger.annotate([evolve(one, facts=()), evolve(one, facts=answers)], fill=True)
    assert [fact[:3] for fact in bare.relations] == [one.relations[0][:3]]
    assert not answered.relations and answered.attributes[effect]["negation"][2:] == ("negated", None, None)


def test_a_texts_facts_do_not_depend_on_the_others(tagger, reports):
    texts = [one.text for one in reports(8, seed=2)]
    assert [one.facts for one in tagger.annotate(texts)] == [next(tagger.annotate([text])).facts for text in texts]


def test_facts_change_no_span_and_one_value_teaches_nothing(tagger, reports):
    one_sided = [evolve(one, facts=[f for f in one.facts if f.value in ("negated", True)]) for one in reports(60)]
    for one in one_sided:
        one.facts[:] = [fact for fact in one.facts if fact.name != "treats"]
    plain, texts = trained(one_sided), [one.text for one in reports(20, seed=1)]
    assert not plain.facts.topics
    rated = [[(*span, span.confidence) for text in texts for span in model(text)] for model in (tagger, plain)]
    assert rated[0] == rated[1]


def test_pandas_and_spacy_give_them(tagger, tmp_path):
    text = "On day 5, lithium led to severe tremor at night."
    (row,) = alframe.relations(tagger, [text]).to_dict("records")
    assert (row["head_mention"], row["relation"], row["tail_identifier"], row["tail_negation"]) == (
        ("lithium", "causes", "E3", "affirmed")
    )
    assert alframe.relations(tagger, ["", None]).empty
    tagger.save(tmp_path / "m.alf")
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("alframe", config={"model": str(tmp_path / "m.alf")})
    doc = nlp(text)
    assert doc.ents[1]._.attributes["negation"]["value"] == "affirmed"
    assert [(link["head"], link["label"]) for link in doc._.relations] == [((10, 17, "drug"), "causes")]


@pytest.mark.parametrize("strategy", ["default", "minutes", "strategy2", "random-sentence", "clusters", "entropy"])
def test_any_strategy_asks_about_each_item_once_and_its_answers_teach(strategy, reports, facts_of):
    pool = Corpus.from_documents(reports(40))
    truth, loop = (
        facts_in(pool, LABELS),
        Loop(pool, LABELS, strategy=strategy, learner="crf" * (strategy == "entropy") or None),
    )
    loop.teach_pool()
    said, asked = {sentence: [] for sentence in truth}, []
    for sentence in truth:
        loop.teach_facts(sentence, [])
    while questions := loop.query_facts(10):
        for question in questions:
            asked.append((question.sentence, question.item.attribute or ""))
            names = [question.item.attribute] if question.item.attribute else ["", "causes", "treats"]
            said[question.sentence] += [fact for fact in truth[question.sentence] if fact.name in names]
            loop.teach_facts(question.sentence, said[question.sentence])
    assert sorted(asked) == [(n, names) for n in range(40) for names in ("", "negation")]
    new = reports(10, seed=1)
    assert list(map(facts_of, loop.tagger().annotate(one.text for one in new))) == list(map(facts_of, new))


def test_a_later_relation_is_unknown_where_only_others_were_checked_and_a_skip_is_not_asked_again():
    loop = Loop(Corpus.from_tokens([["aspirin", "and", "rash"], ["insulin", "or", "fever"]]), LABELS)
    spans = (0, 1, "drug"), (2, 3, "effect")
    for sentence, value in enumerate([False, None]):
        loop.teach(sentence, 0, 3, spans)
        loop.teach_facts(sentence, [Fact("causes", spans, value)])
    loop.topics = [Topic("causes", labels=(("drug", "effect"),))]
    assert loop.query_facts(5) == []
    loop.topics = [*loop.topics, Topic("treats", labels=(("drug", "effect"),))]
    assert [(question.sentence, question.suggestion) for question in loop.query_facts(5)] == [(0, None)]


@given(st.lists(st.lists(st.sampled_from(["drug", "effect", "dose"]), min_size=1, max_size=40), min_size=1, max_size=3))
def test_the_pairs_are_those_of_a_naive_search(sentences):
    text, labels = Corpus.from_tokens(sentences), [label for sentence in sentences for label in sentence]
    spans = Spans.of([(at, at + 1, label) for at, label in enumerate(labels)])
    kinds = ("drug", "effect"), ("drug", "drug")
    items = Choice((Topic("a", labels=kinds[:1]), Topic("b", labels=kinds))).items(text, spans)
    near = (pair for pair in permutations(range(len(labels)), 2) if np.ptp(pair) <= MAX_SPANS_APART)
    naive = {(a, b) for a, b in near if text.sentence_of[a] == text.sentence_of[b] and (labels[a], labels[b]) in kinds}
    assert sorted(map(tuple, items.members.tolist())) == sorted(naive)


def test_an_identifier_comes_by_name_by_short_form_or_by_likeness():
    listed = [Named("drug", name, code) for name, code in (("valproic acid", "V"), ("VPA", "X"), ("warfarin", "W"))]
    names = names_by_label([Named("drug", "Warfarin", "mine")], [*listed, Named("effect", "rash", "R")])

    def links(text, *phrases):
        spans = [Mention(at := text.rindex(phrase), at + len(phrase), "drug") for phrase in phrases]
        return [link and link.identifier for link in map(linked(names, [(text, spans)])[0].get, spans)]

    assert links("Valproic-acid, warfarin, a rash and tea", "Valproic-acid", "warfarin", "rash", "tea") == [
        "V",
        "mine",
        None,
        None,
    ]
    assert links("We gave valproic acid (VPA). VPA helped.", "VPA") == ["V"]
    assert links("VPA and valproic acids", "VPA", "valproic acids") == ["X", "V"]


def test_word_lists_give_identifiers_to_names_that_they_lack(reports):
    bare = [Document(one.text, [Mention(*span) for span in one.spans], one.labelled) for one in reports(30)]
    tagger = trained(bare, words={"drug": iter(["lithium\tL1"]), "effect": {"liver failures": "T1"}})
    assert [span.identifier for span in tagger("On day 5, lithium led to severe liver failure at night.")] == [
        "L1",
        "T1",
    ]
