import pytest

from alframe.text.abbreviations import definitions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She took valproic acid (VPA) daily.", [("VPA", "valproic acid")]),
        ("VPA (valproic acid) was stopped.", [("VPA", "valproic acid")]),
        ('between Northern Freight Group (the "NFG") and us', [("NFG", "Northern Freight Group")]),
        ("in ataxia - telangiectasia ( A - T ; see below )", [("A - T", "ataxia - telangiectasia")]),
        (
            "Die Europäische Union (EU) und İzmir Ticaret Odası (İTO)",
            [("EU", "Europäische Union"), ("İTO", "İzmir Ticaret Odası")],
        ),
        ("The dose (see below) rose in 1999 (P < 0.01), as in Oslo (Norway).", []),
        ("(VPA) at the start, and VPA (VPA)", []),
    ],
)
def test_finds_the_definitions_and_nothing_else(text, expected):
    assert [(text[slice(*short)], text[slice(*long)]) for short, long in definitions(text)] == expected
