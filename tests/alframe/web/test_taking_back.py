"""Two people do all kinds of things, and take some back. The truth is a project in which those were never done."""

import random
from collections.abc import Callable
from typing import NamedTuple

import pytest

from alframe import Document, Mention, Source, Statement
from alframe.project import Project

WORDS = {(d, s): [f"{word}{'xyz'[d]}{'pq'[s]}" for word in ("Aa", "bb", "cc")] for d in range(3) for s in range(2)}
TEXTS = [
    " ".join(" ".join(WORDS[document, sentence]) + f" same{sentence}." for sentence in (0, 1)) for document in range(3)
]
LABELS = ["one", "two", "three", "four"]
ALL = frozenset(WORDS)


class Deed(NamedTuple):
    kind: str
    do: Callable  # takes the two people, and gives the keys of its actions
    places: frozenset = frozenset()  # the sentences that it speaks of
    labels: frozenset = frozenset()  # those that it names
    editor: int | None = None  # the person, if they did it in a document


def sentence(document, number):
    return " ".join(WORDS[document, number]) + f" same{number}."


def acting(people, act):
    """For what a command does."""
    project, last = people[0].project, people[0].project.log.last
    act(project)
    return [entry.key for entry in project.log.entries[last : last + 1]]


def draw(rng, project, step, last):
    who, document, number = rng.randrange(2), rng.choice([n for n in project.texts.numbers if n < 3]), rng.randrange(2)
    document, names = int(document), project.labels.names
    stays = last and last.editor is not None and rng.random() < 0.6
    if stays:  # in the same sentence
        who, (document, number) = last.editor, min(last.places)
    word, text, (label, other) = rng.choice(WORDS[document, number]), sentence(document, number), rng.sample(names, 2)
    there = {span.label for span in project.standing.at(document).spans if span.start == TEXTS[document].index(word)}
    if label in there:  # the page sends only changes
        label, other = other, label
    here, whole = frozenset([(document, number)]), frozenset([(document, 0), (document, 1)])
    named, both, every = frozenset([label]), frozenset([label, other]), frozenset(project.labels.current_names())
    span = Mention(TEXTS[document].index(word), TEXTS[document].index(word) + len(word), label)

    def differ(people):
        cards = [person.card(document, word) for person in people]
        return [one.accept(card, {word: name}) for one, card, name in zip(people, cards, both_named, strict=True)]

    def change(people):
        first = people[who].answer(document, text)
        return [first, people[who].accept(people[who].card(back=1), {word: label})]

    def command(act):
        return lambda people: acting(people, act)

    def labels(**body):
        return lambda people: [people[who].post("labels", **body)]

    both_named = label, other
    filed = Document(TEXTS[document]).saying([Statement(Source(), [span[:2]], [span])])
    guess = Statement(Source(f"llm{step}", "guess"), [span[:2]], [span])
    deeds = [
        Deed("mark", lambda p: [p[who].mark(document, word, label)], here, named, who),
        Deed("sentence", lambda p: [p[who].confirm(document, text)], here, editor=who),
        Deed("finish", lambda p: [p[who].finish(document)], whole, editor=who),
        Deed("answer", lambda p: [p[who].accept(given(p[who].card(document, text)), {word: label})], here, named),
        Deed("change", change, here, named),
        Deed("skip", lambda p: [p[who].accept(p[who].card(document, text), kind="skip")], here),
        Deed("differ", differ, here, every),
        Deed("places", lambda p: [p[who].label_all(f"same{number}", label)], ALL, every),
        Deed("file", command(lambda project: project.add([filed])), here, every),
        Deed("texts", command(lambda project: project.add([Document(f"New text {step}.")]))),
        Deed("guesses", command(lambda project: project.add_guesses({document: [guess]})), here, named),
        Deed("label", labels(name=f"new{step}"), labels=frozenset([f"new{step}"])),
        Deed("rename", labels(label=label, name=f"{label}{step}"), labels=frozenset([label, f"{label}{step}"])),
    ]
    unmarks = [Deed("unmark", lambda p: [p[who].mark(document, word, None)], here, every, who)] * 3 * bool(there)
    if stays:
        return rng.choice(deeds[:3] + unmarks)
    deeds += deeds[:1] * 4 + unmarks
    if len(names) > 2:
        deeds += [Deed("merge", labels(label=label, merge_into=other), labels=both)]
        deeds += [Deed("delete", labels(label=label, delete=True), marked_with(project, label), named)]
    if not project.texts.removed.intersection(range(3)):
        deeds += [Deed("remove", lambda p: [p[who].post("screen/remove", document=document)], whole)]
    for at, disputes in project.standing.disputes.items():
        owner = project.layout.document_of(at)
        words, place = TEXTS[owner][slice(*disputes[0][:2])], (owner, at - project.layout.sentences(owner)[0])
        settle = lambda p, at=(owner, words): [p[who].answer(*at, {at[1]: label}, how="dispute")]  # noqa: E731
        deeds += [Deed("settle", settle, frozenset([place]), every)] * 3
    return rng.choice(deeds)


def marked_with(project, label):
    marks = ((e.document, span) for e in project.log.entries for span in e.statement.spans if span.label == label)
    return frozenset((document, int(span.start > len(sentence(document, 0)))) for document, span in marks)


def given(card):
    return card | {"spans": [span for span in card["spans"] if "guess" not in span]}


def is_related(earlier, later):
    """Whether the later one would have been another deed without the earlier. One person's edits never are."""
    if earlier.kind in (
        "label",
        "rename",
        "merge",
        "delete",
    ):  # which places are open to a search depends on the labels
        return bool(earlier.labels & later.labels or earlier.places & later.places) or later.kind == "places"
    return bool(earlier.places & later.places) and (earlier.editor is None or earlier.editor != later.editor)


def export(project, with_known):
    documents = project.documents()
    found = [(text.text, list(text.spans), [dispute[:2] for dispute in text.disputes]) for text in documents]
    guesses = {name: said.spans.triples() for name, said in project.guesses().items()}
    known = project.standing.settled.tolist() if with_known else None
    return found, project.labels.names, project.finished(), guesses, known


def walk(pair, seed, steps):
    """Gives the kinds of deed that were taken back after others."""
    rng, people, done, kinds = random.Random(seed), pair(TEXTS, LABELS), [], []
    project = people[0].project
    for step in range(steps):
        deed = draw(rng, project, step, done[-1][0] if done else None)
        done.append((deed, [key for key in deed.do(people) if project.log.with_key(key)]))
        free = [
            n
            for n, (one, keys) in enumerate(done[:-1])
            if keys and not any(is_related(one, d) for d, _ in done[n + 1 :])
        ]
        if step % 4 < 3 or not free:
            continue
        (deed, keys), before = done.pop(rng.choice(free)), export(project, True)
        for path in ("take-back", "bring-back", "take-back"):
            for key in keys:
                rng.choice(people).post(f"screen/{path}", action=key)
            assert path == "take-back" or export(project, True) == before
        never = pair(TEXTS, LABELS)
        for other, _ in done:
            other.do(never)
        with_known = deed.kind != "delete"  # nobody looked for that label meanwhile, so it is unknown there
        assert export(project, with_known) == export(never[0].project, with_known), (seed, deed.kind)
        kinds.append(deed.kind)
        if not with_known:  # and later questions would differ
            break
    return kinds


def test_taking_back_gives_what_never_doing_it_gives(pair):
    kinds = {kind for seed in range(16) for kind in walk(pair, seed, 12)}
    assert len(kinds) >= 10


@pytest.mark.slow
def test_so_it_does_for_every_kind_of_action_in_long_walks(pair):
    assert len({kind for seed in range(100, 200) for kind in walk(pair, seed, 24)}) == 18


def test_in_a_team_no_order_of_taking_back_fails_or_parts_a_view_from_a_fresh_one(pair):
    for seed in range(6):
        rng, people = random.Random(seed), pair(TEXTS, LABELS)
        project = people[0].project
        project.set_team(overlap=0.7, whole_documents=seed % 2 == 1)
        for _ in range(25):
            person, document = rng.choice(people), rng.randrange(2)
            if (rows := person.get("history")["rows"]) and rng.random() < 0.4:
                row = rng.choice(rows)
                path = "take-back" if row["taken_back_by"] is None else "bring-back"
                person.post(f"screen/{path}", action=row["action"])
            elif rng.random() < 0.5:
                person.finish(document)
            else:
                person.mark(document, rng.choice(WORDS[document, 0]), rng.choice(LABELS))
            person.post("screen/card", address={"back": 1})
        with Project.open(project.folder, project.registry) as fresh:
            for viewer in ("ann", "bob", ""):
                with project.seen_by(viewer), fresh.seen_by(viewer):
                    assert export(project, True) == export(fresh, True)
                    assert project.log.current.keys() == fresh.log.current.keys()
