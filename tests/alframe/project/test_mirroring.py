from alframe import Document, Mention, Source, Statement
from alframe.project import Outside

TEXT = "Mira left Riga."


def outside(person, *spans, text=TEXT, settles=False):
    statement = Statement(Source(person, "person"), [(0, len(text))], [Mention(*span) for span in spans])
    return Outside(Document(text), statement, settles)


def test_another_tools_annotations_are_stored_once_and_follow_changes_and_deletions(make):
    project = make(labels=[], allow_empty=True)
    for _ in range(2):
        project.mirror({"tool/1": outside("ann", (0, 4, "PER"))}, [Document("Later.")], ["LOC"])
    assert (project.log.last, len(project.pool), project.labels.names) == (1, 2, ["LOC", "PER"])
    project.mirror({"tool/1": outside("ann", (10, 14, "LOC"))})
    assert (project.documents()[0].spans, project.log.answers) == ([(10, 14, "LOC")], 1)
    project.mirror({"tool/1": None, "tool/never": None})
    assert (project.mirrored("tool/"), project.standing.answered.any()) == ({}, False)
    project.mirror({"tool/1": outside("ann", (10, 14, "LOC"))})
    assert project.documents()[0].spans == [(10, 14, "LOC")]


def test_people_in_another_tool_dispute_until_its_curator_settles_it(make):
    project = make(TEXT)
    project.mirror({"1": outside("ann", (0, 4, "PER")), "2": outside("bo", (0, 4, "LOC"))})
    assert len(project.documents()[0].disputes) == 1
    project.mirror({"3": outside("cy", (0, 4, "PER"), settles=True)})
    assert (project.documents()[0].spans, project.standing.disputes) == ([(0, 4, "PER")], {})
