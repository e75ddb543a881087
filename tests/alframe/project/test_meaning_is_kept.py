"""Labels do not change their meaning or vanish on their way through a project."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import alframe
from alframe import Document, Mention
from alframe.project import Project
from alframe.project.training.following import ProjectLoop

NAMES = ["Mira", "Jaan", "Liis", "Ott", "Eha", "Uku"]
TOWNS = ["Riga", "Tartu", "Oslo", "Narva", "Turku"]


def write_columns(name, count, town="B-LOC", verb="O"):
    rows = (f"{NAMES[i % 6]} B-PER\nleft {verb}\n{TOWNS[i % 5]} {town}\non O\nday{i} O\n\n" for i in range(count))
    Path(name).write_text("".join(rows), encoding="utf-8")


def status(run, folder="p"):
    return json.loads(run(f"status {folder} --json"))


def spans_in(path):
    return [
        (document.text[start:end], label)
        for document in alframe.read_documents(path)
        for start, end, label in document.spans
    ]


def test_a_models_output_gives_suggestions_and_no_labelled_words(run):
    write_columns("gold.conll", 30)
    run("train gold.conll -o m.alf")
    run("predict m.alf gold.conll -o out.jsonl")
    assert "count as no answer" in run("init p out.jsonl --recipe default")
    assert (status(run)["labelled_words"], status(run)["estimate"]) == (0, None)
    run("export p -o again.jsonl")
    assert spans_in("again.jsonl") == []
    with Project.open("p") as project:
        assert all(question.suggestion for question in ProjectLoop(project).ask(3))
    assert "guesses alone" in run("train p -o student.alf")


def test_files_of_guesses_lists_and_patterns_are_kept_and_can_be_given_later(run):
    write_columns("llm.conll", 12)
    Path("raw.txt").write_text(next(iter(alframe.read_documents("llm.conll"))).text, encoding="utf-8")
    run("init p raw.txt --labels PER,place --recipe default --pattern PER=Uk.")
    for _ in range(2):
        assert "Guesses by llm: 24 spans" in run("add p --guesses llm.conll --map LOC=place")
    assert "llm (24 spans), patterns for PER" in run("status p")
    with Project.open("p") as project:
        assert (len(project.texts.documents), len(project.log.history())) == (1, 1)
        assert not project.standing.answered.any()
        assert {name: len(guesses.spans) for name, guesses in ProjectLoop(project).loop.guesses.items()} == {
            "llm": 24,
            "patterns": 2,
        }
        assert (project.remove_guesses("llm"), project.guesses()) == (1, {})


def test_filled_spans_are_marked_as_guesses_and_contradict_no_answer(make, say, tmp_path):
    project = make("Mira left Riga.", "Jaan left Riga.", "Mira left Riga today.")
    say(project, 0, 0, 4, [(0, 1, "PER"), (2, 3, "LOC")])
    say(project, 1, 0, 1, labels=["PER"])
    project.export(tmp_path / "out.jsonl", fill=True)
    found = [
        [(span.label, span.is_guess) for span in document.spans]
        for document in alframe.read_documents(tmp_path / "out.jsonl")
    ]
    assert found[0] == [("PER", False), ("LOC", False)] and ("PER", True) not in found[1]
    assert found[2] == [("PER", True), ("LOC", True)]
    other = make(Document("Mira left Riga", [Mention(0, 4, "LOC")], [(0, 14)]))
    assert (0, 4, "LOC") in project.documents(fill=other.tagger())[2].spans


@pytest.mark.parametrize("count", [3, 60])
def test_a_file_of_other_labels_says_nothing_about_ours(run, count):
    write_columns("news.conll", count)
    assert "not labelled for it" in run("init p news.conll --labels drug --recipe default")
    assert status(run)["labelled_words"] == 0


def test_each_of_two_files_says_nothing_about_the_others_label(run):
    for name, label in (("a", "Disease"), ("b", "drug")):
        Path(f"{name}.conll").write_text("".join(f"{name}{i} B-{label}\nworks O\n\n" for i in range(100)), "utf-8")
    run("init p a.conll b.conll --recipe default")
    with Project.open("p") as project:
        assert [project.standing.at(document).known[0].labels for document in (0, 1)] == [{"Disease"}, {"drug"}]


@pytest.mark.parametrize("way_back", [("merge_labels", "PRE", "PER"), ("delete_label", "PRE")])
def test_a_mistyped_label_costs_nothing(run, way_back):
    write_columns("gold.conll", 60)
    run("init p gold.conll --recipe default")
    with Project.open("p") as project:
        before = project.standing.settled.tolist(), len(project.audit.sample(project.standing)), project.documents()
        project.add_labels(["PRE"])
        assert not len(project.audit.sample(project.standing))
        getattr(project, way_back[0])(*way_back[1:])
        assert (project.standing.settled.tolist(), len(project.audit.sample(project.standing))) == before[:2]
        assert [document.statements for document in project.documents()] == [
            document.statements for document in before[2]
        ]


@pytest.mark.parametrize("format", ["columns", "doccano", "hf", "jsonl"])
def test_after_a_label_is_added_the_earlier_ones_are_exported_whole(run, say, format):
    write_columns("gold.conll", 10)
    run("init p gold.conll --recipe default")
    run("add p --labels DAY")
    with Project.open("p") as project:
        say(project, 0, 0, 5, [(0, 1, "PER"), (2, 3, "LOC"), (4, 5, "DAY")])
    name = "out.conll" if format == "columns" else "out.jsonl"
    printed = run(f"export p -o {name} --to {format}")
    assert [span for span in spans_in(name) if span[1] != "DAY"] == spans_in("gold.conll")
    assert ("without their label, DAY" in printed) == (("day0", "DAY") not in spans_in(name)) == (format != "jsonl")


def test_an_export_says_what_it_leaves_out_and_an_empty_one_is_an_error(run, say):
    Path("a.txt").write_text("Mira left Riga. Jaan left Oslo.", encoding="utf-8")
    Path("out.conll").write_text("Kept O\n", encoding="utf-8")
    run("init p a.txt --labels PER,LOC --recipe default")
    with Project.open("p") as project:
        say(project, 0, 0, 2, [(0, 1, "PER")])
        assert "--fill" in run("export p -o out.conll", code=1)
        assert Path("out.conll").read_text(encoding="utf-8") == "Kept O\n"
        say(project, 1, 0, 4, [(0, 1, "PER"), (2, 3, "LOC")])
        assert project.preview("columns").unfinished == [0]
    assert "leaves out 1 of the 3 spans" in run("export p -o out.conll")
    run("export p -o out.zip --to brat --fill")
    assert zipfile.is_zipfile("out.zip")


@pytest.mark.parametrize("task", ["", "--task ner"])
def test_nested_spans_all_come_back_whatever_the_task(run, task):
    spans = [Mention(0, 15, "PER"), Mention(4, 8, "VEH")]
    alframe.write([Document("The ship's cook left.", spans, [(0, 21)])], "in.jsonl")
    run(f"init p in.jsonl --recipe default {task}")
    assert status(run)["task"] == ("ner" if task else "nested")
    run("export p -o out.jsonl")
    assert spans_in("out.jsonl") == spans_in("in.jsonl")
    run("add p --task nested")
    run("train p -o m.alf")
    assert alframe.load("m.alf")("The ship's cook left.") == spans


def test_labels_that_are_taken_in_two_steps_export_as_those_taken_in_one(run):
    write_columns("gold.conll", 60)
    assert "--labels LOC" in run("init p gold.conll --labels PER --recipe default")
    run("add p gold.conll --labels LOC")
    run("init q gold.conll --recipe default")
    for name in "pq":
        run(f"export {name} -o {name}.conll")
    assert Path("p.conll").read_bytes() == Path("q.conll").read_bytes()


def test_the_version_of_a_file_that_was_added_last_stands(run):
    write_columns("v1.conll", 2, verb="B-LOC")
    write_columns("v2.conll", 2)
    write_columns("v3.conll", 2, town="O")
    run("init p v1.conll --recipe default")
    for version in ("v2", "v3", "v2", "v2"):
        run(f"add p {version}.conll" + " --complete" * (version == "v3"))  # which has no LOC at all
        run("export p -o out.conll")
        assert spans_in("out.conll") == spans_in(f"{version}.conll")


def test_a_full_disk_makes_no_project_and_still_lets_one_be_read(run, on_full_disk):
    write_columns("gold.conll", 2000)
    refused = on_full_disk(150_000, "init", "p", "gold.conll", "--recipe", "default")
    assert (refused.returncode, "Check that its disk" in refused.stderr, Path("p").exists()) == (1, True, False)
    write_columns("gold.conll", 5)
    run("init p gold.conll --recipe default")
    assert "LOC 5, PER 5" in on_full_disk(0, "status", "p").stdout


def test_a_project_with_every_word_labelled_is_finished(run):
    write_columns("gold.conll", 5)
    run("init p gold.conll --recipe default")
    assert "Every word of the pool is labelled" in run("status p")
    write_columns("more.conll", 30)
    run("init q more.conll --recipe default")
    assert set(json.loads(run("status q --json"))["estimate"]["pool_f1"].values()) == {1}


def test_the_stopping_rule_does_not_wait_for_the_audits_sentences(make, say):
    project = make(*(f"{NAMES[i % 6]} left {TOWNS[i % 5]} on day{i}" for i in range(30)))
    for sentence in np.flatnonzero(~project.audit.held_out).tolist():
        say(project, sentence, 0, 5, [(0, 1, "PER"), (2, 3, "LOC")])
    model = ProjectLoop(project, held_out=project.audit.held_out)
    model.catch_up(project)
    assert model.loop.stop_reason and not project.standing.settled.all()


def test_a_correction_that_also_changes_the_text_mends_the_old_copy(run):
    write_columns("v1.conll", 4, verb="B-LOC")
    write_columns("v2.conll", 5)
    write_columns("v3.conll", 3, town="B-PER")
    run("init p v1.conll --recipe default")
    for version, places in (("v2", 9), ("v3", 3), ("v2", 12)):
        assert "take the new labels" in run(f"add p {version}.conll")
        with Project.open("p") as project:
            marked = [document.text[start:end] for document in project.documents() for start, end, _ in document.spans]
            assert "left" not in marked and project.standing.counts["LOC"] == places


def test_a_heading_in_common_does_not_make_a_text_a_correction(make):
    first, second = ("Paris. " + rest for rest in ("It rained there all that day.", "She was a cousin of the king."))
    project = make(Document(first, [Mention(0, 5, "LOC")], [(0, len(first))]))
    project.add([Document(second, [Mention(0, 5, "PER")], [(0, len(second))])])
    assert [document.spans for document in project.documents()] == [[(0, 5, "LOC")], [(0, 5, "PER")]]


@pytest.mark.parametrize("count", [2, 60])
def test_a_correction_removes_the_last_span_of_a_mistyped_label(run, count):
    write_columns("v2.conll", count)
    Path("v1.conll").write_text(Path("v2.conll").read_text("utf-8").replace("B-PER", "B-PRE", 1), "utf-8")
    run("init p v1.conll --recipe default")
    run("add p v2.conll")
    run("export p -o out.jsonl")
    assert spans_in("out.jsonl") == spans_in("v2.conll")


def test_a_small_file_for_another_label_leaves_the_labels_of_the_same_text(run):
    write_columns("names.conll", 60)
    rows = Path("names.conll").read_text("utf-8").replace("B-PER", "O").replace("B-LOC", "O")
    Path("days.conll").write_text(rows.replace("day1 O", "day1 B-DAY"), "utf-8")
    run("init p names.conll --recipe default")
    for line in ("add p days.conll --labels DAY", "add p names.conll"):
        run(line)
        with Project.open("p") as project:
            assert project.standing.counts == {"PER": 60, "LOC": 60, "DAY": 1} and project.standing.settled.all()


@pytest.mark.parametrize("corrector", ["ann", "bo"])
def test_an_old_export_that_is_added_back_takes_back_no_correction(make, say, tmp_path, corrector):
    project = make("Mira left Tartu today")
    say(project, 0, 0, 3, [(0, 1, "PER"), (1, 2, "LOC")])
    project.export(tmp_path / "old.jsonl")
    say(project, 0, 1, 4, [(2, 3, "LOC")], person=corrector)
    before = project.documents()[0].statements
    project.add(alframe.read_documents(tmp_path / "old.jsonl"))
    assert project.documents()[0].statements == before


def test_a_file_that_still_has_a_labels_old_name_corrects_it_and_removes_nothing(run):
    write_columns("v1.conll", 3, verb="B-LOC")
    write_columns("v2.conll", 3)
    run("init p v1.conll --recipe default")
    with Project.open("p") as project:
        project.edit_label("PER", name="name")
        project.edit_label("name", name="person")
    assert "PER is taken as person" in run("add p v2.conll")
    assert {label["name"]: label["count"] for label in status(run)["labels"]} == {"LOC": 3, "person": 3}


def test_a_files_label_may_differ_in_case_unless_the_file_has_both_spellings(run):
    write_columns("one.conll", 3)
    write_columns("both.conll", 3, verb="B-loc")
    assert "LOC is taken as loc" in run("init p one.conll --labels PER,loc --recipe default")
    assert "--labels LOC" in run("init q both.conll --labels PER,loc --recipe default")
    assert [status(run, name)["labels"][1]["count"] for name in "pq"] == [3, 3]


def test_an_export_says_that_it_leaves_the_guesses_out(run):
    write_columns("llm.conll", 3)
    run("init p --guesses llm.conll --recipe default")
    assert "Guesses are not answers" in run("export p -o out.jsonl")


def test_a_project_that_stays_open_exports_and_learns_what_others_have_added(make):
    project = make("Mira left Riga.", labels=["PER"])
    with Project.open(project.folder) as other:
        other.add([Document("Jaan left.", [Mention(0, 4, "PER")], [(0, 10)])])
        assert project.tagger()("Jaan left.") == [(0, 4, "PER")]
        other.add([Document("Eha left.", [Mention(0, 3, "PER")], [(0, 9)])])
    assert [list(document.spans) for document in project.documents()] == [[], [(0, 4, "PER")], [(0, 3, "PER")]]


@pytest.mark.parametrize("count", [1, 9, 10, 60])
def test_a_file_says_nothing_of_a_label_that_it_never_uses_until_it_is_called_complete(run, count):
    write_columns("both.conll", count)
    write_columns("names.conll", count, town="O")
    assert "--complete" in run("init p names.conll --labels PER,LOC --recipe default")
    run("init q both.conll --recipe default")
    for option, is_settled, places in (("", False, count), ("--complete", True, 0)):
        for name in "pq":
            run(f"add {name} names.conll {option}")
        with Project.open("p") as lacking, Project.open("q") as corrected:
            assert (lacking.standing.settled.all(), corrected.standing.counts["LOC"]) == (is_settled, places)


@pytest.mark.parametrize("marks", [3, 12])
def test_a_late_label_can_be_merged_into_an_old_one_whatever_its_size(run, say, marks):
    write_columns("gold.conll", 20)
    run("init p gold.conll --recipe default")
    with Project.open("p") as project:
        project.add_labels(["DAY"])
        for sentence in range(marks):
            say(project, sentence, 4, 5, [(4, 5, "DAY")])
    run("labels p --merge DAY=LOC")
    run("export p -o out.conll")
    assert [label for _, label in spans_in("out.conll")].count("LOC") == 20 + marks


@pytest.mark.parametrize("recheck", ["", "--recheck"])
def test_a_merge_loses_no_span_of_files_that_were_labelled_for_one_label_each(run, recheck):
    Path("a.conll").write_text("p53 B-gene\nmakes O\nP53 O\n", "utf-8")
    Path("b.conll").write_text("p53 O\nmakes O\nP53 B-protein\n", "utf-8")
    for line in ("init p a.conll --recipe default", "add p b.conll --labels protein"):
        run(line)
    run(f"labels p --merge gene=protein {recheck}")
    run("export p -o out.jsonl")
    assert spans_in("out.jsonl") == [("p53", "protein"), ("P53", "protein")]
