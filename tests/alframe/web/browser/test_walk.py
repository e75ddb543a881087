"""Two people do things at random. In the end the export has what they were shown and accepted, and nothing else."""

import random

import pytest

from alframe.project import Project

LABELS = ["LOC", "ORG", "PER"]
# Each word occurs once, so it names its place.
TEXTS = [" ".join(f"s{sentence}w{word}" for word in range(6)) for sentence in range(60)]
KEYS = ["1", "2", "3", "ArrowLeft", "ArrowRight", "ArrowUp", "Shift+ArrowRight", "Alt+ArrowLeft", "Backspace"]
KEYS += ["x", "z", "w", "[", "]", "Escape"]
SHOWN = """() => {
  const words = (element) => [...element.querySelectorAll('.word')].map(word => word.textContent);
  const range = document.querySelector('.area .range');
  const marked = (mark) => [words(mark), mark.querySelector('.tag').textContent];
  return range && [words(range), [...range.querySelectorAll('mark')].map(marked)];
}"""


class Walk:
    """`truth` has each word that was in an accepted range, with the mark that it was in."""

    def __init__(self, site, screens, rng):
        self.site, self.screens, self.rng, self.truth = site, screens, rng, {}

    def edit(self, screen):
        screen.press(" ".join(self.rng.choices(KEYS, k=3)))

    def click(self, screen):
        if words := screen.page.locator(".area .word").all():
            self.rng.choice(words).click(force=True)

    def accept(self, screen):
        if not (shown := screen.page.evaluate(SHOWN)):
            return
        before = self.site.labelling.project.log.last
        if not screen.page.get_by_role("button", name="Discard").count():
            screen.read()
        screen.press("Enter")
        if self.site.labelling.project.log.last > before:
            self.truth |= dict.fromkeys(shown[0])
            self.truth |= {word: (" ".join(words), label) for words, label in shown[1] for word in words}
        else:  # it was an earlier answer, and so it was shown as it stands
            stands = {self.truth.get(word) for word in shown[0]} - {None}
            assert (
                stands == {(" ".join(words), label) for words, label in shown[1]}
                or screen.page.locator(".actions .bad").count()
            )

    def lose_a_reply(self, screen):
        screen.lose_reply()
        self.accept(screen)
        screen.page.evaluate("watch.losesReply = false")
        if screen.page.get_by_text("will be saved").count():
            screen.press(f"Home {self.rng.choice('123')} w")
            self.accept(screen)

    def go_back(self, screen):
        screen.press("u")

    def reload(self, screen):
        before = screen.page.evaluate(SHOWN) if screen.page.get_by_role("button", name="Discard").count() else None
        screen.reload()
        assert before in (None, screen.page.evaluate(SHOWN)) or screen.page.get_by_text("Not saved yet").count()

    def look_away(self, screen):
        screen.visit("History")
        screen.visit("Label")

    def restart(self, screen):
        self.site.stop()
        self.edit(screen)
        self.site.start()
        for other in self.screens:
            other.poll()

    def correct_the_other(self, screen):
        screen.go("history")
        if links := screen.page.get_by_role("link", name="Change").all():
            self.rng.choice(links).click()
            screen.settle()
            screen.press(f"Home {self.rng.choice('123')}")
            self.accept(screen)
        screen.visit("Label")


@pytest.mark.parametrize(
    "plan", [(0, 35), *(pytest.param((seed, 150), marks=pytest.mark.slow) for seed in range(1, 5))]
)
def test_the_export_is_what_was_shown_and_accepted(site, look, plan):
    seed, length = plan
    served, rng = site(TEXTS, LABELS), random.Random(seed)
    walk = Walk(served, [look(served, "ann"), look(served, "bob")], rng)
    steps = {walk.edit: 6, walk.click: 4, walk.accept: 6, walk.go_back: 3, walk.lose_a_reply: 1.5, walk.reload: 1}
    steps |= {walk.look_away: 1, walk.restart: 0.5, walk.correct_the_other: 1}
    for step in rng.choices(list(steps), list(steps.values()), k=length):
        step(rng.choice(walk.screens))
    with Project.open(served.folder) as project:
        disputed = {
            word for d in project.documents() for place in d.disputes for word in d.text[place[0] : place[1]].split()
        }
    truth = {word: mark for word, mark in walk.truth.items() if word not in disputed}
    assert len(truth) > length / 4
    assert set(served.mentions()) == set(truth.values()) - {None}
    assert {word for stretch in served.labelled() for word in stretch.split()} == set(truth)
