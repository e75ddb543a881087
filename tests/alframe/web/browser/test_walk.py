"""Two people do things at random, with the mouse and with keys, in questions and in documents.

After each step, no mark has changed that was not picked. After each save, what is stored is what was shown.
"""

import random
from typing import NamedTuple

import pytest

from alframe.project import Project

LABELS = ["LOC", "ORG", "PER"]
TEXTS = [
    " ".join(f"Day{text}{sentence} took Mira from old Tartu to Riga{text}." for sentence in range(4))
    for text in range(12)
]
LOOK = """() => {
  const BESIDE = {start: -3, end: 3};
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const extent = (selector) => {
    const words = all(`:is(.reading, .sheet) ${selector} .word`);
    return words.length ? [Number(words[0].dataset.start), Number(words.at(-1).dataset.end)] : null;
  };
  const target = (element, dx = 0) => {
    const [box] = element.getClientRects();
    const [x, y] = [box.x + box.width / 2 + dx, box.y + box.height / 2];
    return document.elementFromPoint(x, y) === element ? [x, y] : null;
  };
  const span = (mark) => [
    ...mark.dataset.span.split(',').slice(0, 2).map(Number),
    document.querySelector(`[data-span="${mark.dataset.span}"] > .tag`).textContent,
  ];
  const marks = all(':is(.reading, .sheet) mark');
  const link = document.querySelector('.origin a')?.hash ?? location.hash;
  return {
    document: Number(link.match(/id=(\\d+)/)?.[1]),
    marks: marks.filter((mark) => !mark.matches('.guess')).map(span),
    guesses: marks.filter((mark) => mark.matches('.guess')).map(span),
    selected: extent(':is(.selection, .chosen)'),
    range: extent('.range'),
    pen: document.querySelector('.choice[aria-pressed=true] .name')?.textContent,
    words: all('.editor .word').map((word) => [Number(word.dataset.start), Number(word.dataset.end), target(word)]),
    edges: all('mark > .handle').map((edge) => [span(edge.parentNode), target(edge, BESIDE[edge.dataset.edge])]),
  };
}"""
CROSS = """() => [...document.querySelectorAll('mark:hover:not(:has(mark:hover)) > .remove')].flatMap((cross) => {
  const {x, y} = cross.getClientRects()[0];
  const point = [-6, -11, -16].map((up) => [x + 3, y + up]).find((at) => document.elementFromPoint(...at) === cross);
  return point ? [[cross.parentNode.dataset.span.split(',').map(Number), point]] : [];
})"""


class Shown(NamedTuple):
    document: int
    marks: set
    guesses: set
    selected: list | None
    range: list | None
    pen: str
    words: list  # those that the mouse can reach, each with a point on it
    edges: list  # likewise, each with its mark

    @classmethod
    def on(cls, screen):
        screen.settle()
        found = screen.page.evaluate(LOOK)
        found |= {name: set(map(tuple, found[name])) for name in ("marks", "guesses")}
        return cls(**found | {name: [part for part in found[name] if part[-1]] for name in ("words", "edges")})

    @property
    def spans(self):
        return self.marks | self.guesses


def touching(spans, *places):
    return {span for span in spans if any(place and span[0] < place[1] and place[0] < span[1] for place in places)}


class Hands:
    """Edits. Each checks what it did to the marks."""

    def __init__(self, screen, rng, is_nested):
        self.screen, self.rng, self.is_nested = screen, rng, is_nested
        self.shown, self.past = Shown.on(screen), []

    def edit(self):
        steps = {self.choose: 5, self.click: 5, self.drag: 2, self.resize: 2, self.cross_out: 2, self.undo: 2}
        steps |= {self.move: 4, self.stretch: 2, self.delete: 1}
        [step] = self.rng.choices(list(steps), list(steps.values()))
        step()

    def changed_only(self, *picked, lets_go=True):
        before, self.shown = self.shown, Shown.on(self.screen)
        changed = (before.marks ^ self.shown.marks) | (before.guesses ^ self.shown.guesses)
        assert changed == touching(changed, *picked)
        assert not (lets_go and self.shown.selected)
        self.past.append(before.marks)

    def sweep(self, start, end):
        mouse = self.screen.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end)
        mouse.up()

    def choose(self):
        page, label, selected = self.screen.page, self.rng.choice(LABELS), self.shown.selected
        way = self.rng.choice(["key", "button", "finder"])
        if way == "key":
            self.screen.press(str(LABELS.index(label) + 1))
        elif way == "button":
            page.locator(".choice", has_text=label).click()
        else:
            self.screen.press(f"l {label[0]} {label[1]} Enter")
        self.changed_only(selected)
        assert self.shown.pen == label and (not selected or (*selected, label) in self.shown.marks)

    def click(self):
        *word, point = self.rng.choice(self.shown.words)
        is_marked = touching(self.shown.spans, word)
        self.screen.page.mouse.click(*point, click_count=self.rng.choice([1, 1, 2]))
        self.changed_only(word if self.is_nested or not is_marked else None, lets_go=not is_marked)
        assert (*word, self.shown.pen) in self.shown.marks or (is_marked and self.shown.selected)

    def drag(self):
        index = self.rng.randrange(len(self.shown.words) - 2)
        first, last = self.shown.words[index], self.shown.words[index + self.rng.choice([1, 2])]
        self.sweep(*self.rng.sample([first[2], last[2]], 2))
        self.changed_only((first[0], last[1]))
        assert (first[0], last[1], self.shown.pen) in self.shown.marks

    def resize(self):
        if self.shown.edges:
            span, point = self.rng.choice(self.shown.edges)
            start, end, there = self.rng.choice(sorted(self.shown.words, key=lambda word: abs(word[0] - span[0]))[:5])
            before = self.shown.spans
            self.sweep(point, there)
            self.changed_only((min(start, span[0]), max(end, span[1])), lets_go=False)
            assert self.shown.spans == before or not self.shown.selected

    def cross_out(self):
        if words := [word for word in self.shown.words if touching(self.shown.spans, word)]:
            self.screen.page.mouse.move(*self.rng.choice(words)[2])
            for span, point in self.screen.page.evaluate(CROSS):
                count = len(self.shown.spans)
                self.screen.page.mouse.click(*point)
                self.changed_only(span)
                assert len(self.shown.spans) < count

    def undo(self):
        button = self.screen.page.locator(".actions").get_by_role("button", name="Undo")
        if button.is_enabled() and any(marks != self.shown.marks for marks in self.past):
            button.click() if self.rng.random() < 0.5 else self.screen.press("z")
            self.shown = Shown.on(self.screen)
            assert self.shown.marks in self.past and not self.shown.selected

    def move(self):
        keys = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "Escape", "j t Enter", "j r Enter"]
        self.screen.press(self.rng.choice([*keys, "w", "[", "]"]))
        self.changed_only(lets_go=False)

    def stretch(self):
        selected = self.shown.selected
        self.screen.press(self.rng.choice(["Shift+ArrowLeft", "Shift+ArrowRight", "Alt+ArrowLeft"]))
        self.changed_only(*(selected, Shown.on(self.screen).selected) if selected else (), lets_go=False)

    def delete(self):
        self.screen.press("Backspace")
        self.changed_only(self.shown.selected, lets_go=False)


class Walk:
    """Each turn opens something, edits it, and ends in some way."""

    def __init__(self, site, rng, is_nested):
        self.site, self.rng, self.is_nested = site, rng, is_nested

    def stored(self):
        """For each document, its marks and the characters that count as read."""
        with Project.open(self.site.folder) as project:
            by_text = {document.text: document for document in project.documents()}
        found = [by_text[text] for text in TEXTS]
        assert not any(document.disputes for document in found)
        return [
            (
                {tuple(span[:3]) for span in each.spans},
                {at for run in each.labelled for at in range(*run) if each.text[at] != " "},
            )
            for each in found
        ]

    def edited(self, screen):
        hands = Hands(screen, self.rng, self.is_nested)
        for _ in range(self.rng.randrange(2, 8)):
            hands.edit()
        return hands.shown

    def read_now(self, shown):
        return {at for at in range(*shown.range) if TEXTS[shown.document][at] != " "}

    def question(self, screen):
        way = self.rng.choice(["next", "next", "back", "place"])
        if way == "place":
            screen.ask(self.rng.choice(["Mira from", "old Tartu"]), self.rng.randrange(3))
        else:
            screen.visit("Label")
            screen.press("u" if way == "back" else "")
        expected, shown = self.stored(), self.edited(screen)
        if screen.page.get_by_role("button", name="Leave it skipped").count():
            return
        ending = self.rng.choice(["accept", "accept", "lost reply", "outage", "reload", "leave", "skip"])
        if ending == "leave":
            screen.visit("History")
        elif ending == "skip":
            screen.read()
            screen.press("s")
        else:
            if ending == "reload" and screen.page.locator(".actions").get_by_text("Discard").count():
                screen.reload()
                again = Shown.on(screen)
                if screen.page.get_by_text("Not saved yet").count() == 0:
                    assert (again.spans, again.range) == (shown.spans, shown.range)
                shown = again
            screen.read()
            self.through(ending, screen, lambda: screen.press("Enter"))
            marks, read = expected[shown.document]
            # What is shown beyond the brackets is what was there before.
            assert shown.marks - touching(shown.marks, shown.range) == marks - touching(marks, shown.range)
            expected[shown.document] = shown.marks | touching(shown.guesses, shown.range), read | self.read_now(shown)
        assert self.stored() == expected

    def document(self, screen):
        screen.go("documents")
        screen.go("document", id=(number := self.rng.randrange(3)))
        before = self.stored()
        ending = self.rng.choice(["confirm", "confirm", "lost reply", "outage", "reload"])
        shown = self.through(ending, screen, lambda: self.edited(screen))
        marks, read = shown.marks, before[number][1]
        if ending == "confirm":
            screen.accept()
            marks, read = marks | touching(shown.guesses, shown.range), read | self.read_now(shown)
        if ending == "reload":
            screen.reload()
        screen.poll()
        screen.hides("was changed")
        after = self.stored()
        assert after[number][0] == Shown.on(screen).marks == marks
        # Where a mark reaches out of what was read, its words may become unknown again. No others do.
        marked = {at for start, end, _ in marks | before[number][0] for at in range(start, end)}
        assert read - marked <= after[number][1] <= read
        assert after[:number] + after[number + 1 :] == before[:number] + before[number + 1 :]

    def through(self, trouble, screen, act):
        if trouble == "outage":
            self.site.stop()
        elif trouble == "lost reply":
            screen.lose_reply()
        result = act()
        if trouble == "outage":
            self.site.start()
        screen.page.evaluate("watch.losesReply = false")
        screen.poll()
        screen.hides("will be saved")
        screen.hides("Not saved:")
        return result


LONG = [(task, seed, 40) for task in ("ner", "nested") for seed in (1, 7)]


@pytest.mark.parametrize(
    ("task", "seed", "turns"), [("ner", 0, 10), *(pytest.param(*plan, marks=pytest.mark.slow) for plan in LONG)]
)
def test_only_what_is_picked_changes_and_what_is_shown_is_stored(make, host, no_model, look, task, seed, turns):
    with Project.open(folder := make(TEXTS, LABELS, task=task)) as project:
        project.edit_label("LOC", words=["old Tartu"])
        project.edit_label("PER", words=["Mira"])
    site, rng = host(folder), random.Random(seed)
    walk, screens = Walk(site, rng, task == "nested"), [look(site, "ann"), look(site, "bob")]
    for screen in screens:  # a message that came between aiming and clicking would move the text
        screen.page.evaluate("sessionStorage.setItem('still-clock', 'on')")
    for _ in range(turns):
        rng.choice([walk.question, walk.question, walk.document])(rng.choice(screens))
    assert sum(len(marks) for marks, _ in walk.stored()) > turns / 2
