from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from alframe import Mention
from alframe.text.display import SHOWN_CHARACTERS, as_html

SPANS = st.tuples(st.integers(0, 11), st.integers(1, 12), st.sampled_from(["A", "<b>", '"'])).filter(
    lambda span: span[0] < span[1]
)


def characters(element, labels=()):
    """Each shown character, with the labels that it is marked with."""
    yield from ((character, sorted(labels)) for character in element.text or "")
    for child in element:
        if child.tag == "mark":
            yield from characters(child, (*labels, child.get("title")))
        yield from ((character, sorted(labels)) for character in child.tail or "")


@given(st.text("a <&🚲", min_size=12, max_size=12), st.lists(SPANS, max_size=5))
def test_each_character_is_shown_once_under_its_own_labels(text, spans):
    page = ElementTree.fromstring(as_html(text, spans))
    expected = [(c, sorted(label for start, end, label in spans if start <= i < end)) for i, c in enumerate(text)]
    assert list(characters(page)) == expected
    assert sorted(label.text for label in page.iter("small")) == sorted(span[2] for span in spans)


def test_a_long_text_is_cut():
    page = as_html("a" * (SHOWN_CHARACTERS + 5), [Mention(SHOWN_CHARACTERS - 1, SHOWN_CHARACTERS + 1, "A", 0.5)])
    assert "5 more characters" in page
    assert ElementTree.fromstring(page).find("mark").get("title") == "A, confidence 0.50"
