"""How good the model's attributes and relations are, and which answers about them are likely slips."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from alframe.facts.items import Item, items_of
from alframe.facts.topics import Topic
from alframe.learning.fact_checks import Check
from alframe.project.state import State
from alframe.project.training.following import ProjectLoop
from alframe.project.training.report import Json
from alframe.project.views.facts import in_characters, marked_in
from alframe.project.views.intervals import scores

FEWEST = 10  # of a value in the test sentences, for it to get a score
LIKELY, MOST_SLIPS = 0.8, 200


def checked_facts(project: State, model: ProjectLoop) -> Json | None:
    """The `scores` are on the test sentences, and for spans that are marked right."""
    if not project.topics:
        return None
    with model.with_audit(project):
        checks = [check._replace(sentence=int(model.sentences[check.sentence])) for check in model.loop.check_facts()]
    # To correct the test sentences by the model would flatter its score.
    doubted = (check for check in checks if check.doubt >= LIKELY and not model.held_out[check.sentence])
    slips = sorted(doubted, key=lambda check: -check.doubt)
    found = [row for topic in project.topics for row in _scores(project, topic, checks)]
    return {"scores": found, "slips": [_slip(project, check) for check in slips[:MOST_SLIPS]], "learned": model.learned}


def _scores(project: State, topic: Topic, checks: Sequence[Check]) -> Iterator[Json]:
    """A sentence counts once all of its items are answered, since people pick out those that are interesting."""
    sentences = [each for each in project.audit.sample(project.standing).tolist() if _is_done(project, topic, each)]
    counts, wanted = defaultdict[object, Counter[tuple[int, int]]](Counter), set(sentences)
    for check in (check for check in checks if check.sentence in wanted):
        for column, fact in enumerate(
            [check.answer if check.answer == check.guess else None, check.guess, check.answer]
        ):
            if fact and fact.name == topic.name:
                counts[fact.value][check.sentence, column] += 1
    documents = np.array(list(map(project.layout.document_of, sentences)))
    groups = documents if len(np.unique(documents)) > 1 else np.array(sentences)
    for value in topic.values or [True]:
        table = np.array([[counts[value][sentence, column] for column in range(3)] for sentence in sentences])
        if len(table) and table[:, 2].sum() >= FEWEST:
            yield {"name": topic.name, "value": value} | scores(table.astype(float), np.ones(len(table)), groups)


def _is_done(project: State, topic: Topic, sentence: int) -> bool:
    said = project.facts[project.layout.document_of(sentence)].said
    return all(item.holding([topic], said) is not None for item in items_of(marked_in(project, sentence), [topic]))


def _slip(project: State, check: Check) -> Json:
    fact, spans = check.answer or check.guess, tuple(map(in_characters(project.layout, check.sentence), check.spans))
    item = Item(tuple(sorted(spans)), fact.name if fact and len(spans) == 1 else None)
    return {"document": project.layout.document_of(check.sentence), "item": item, "chance": check.doubt}
