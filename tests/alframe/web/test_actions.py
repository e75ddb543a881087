"""What a person does is one action, which can be taken back, and nothing else moves."""

import pytest
from attrs import evolve

from alframe import Document, Mention, read_documents
from alframe.learning.slips import Slip
from alframe.project import Project

FIRST, SECOND = "Aspirin eases migraine.", "Water eases thirst."
TEXTS = [f"{FIRST} {SECOND}", "Aspirin thins blood.", "Insulin treats diabetes."]
BOTH = {"Aspirin": "drug", "migraine": "disease"}


def disputed(ann, bob):
    cards = ann.card(0, FIRST), bob.card(0, FIRST)
    ann.accept(cards[0], BOTH)
    bob.accept(cards[1], {"Aspirin": "disease", "migraine": "disease"})


@pytest.mark.parametrize("who", [0, 1])
@pytest.mark.parametrize("change", ["a word", "the document"])
def test_a_merge_is_not_baked_into_later_answers(pair, who, change):
    people = ann, _ = pair(TEXTS)
    first = ann.answer(0, FIRST, BOTH)
    merge = ann.post("labels", label="disease", merge_into="drug")
    if change == "a word":
        people[who].accept(people[who].card(answer=ann.project.log.with_key(first).id), {"Aspirin": None})
    else:
        people[who].finish(0)
    ann.take_back(merge)
    assert ann.mentions() == [*BOTH.items()][change == "a word" :]


def test_a_deleted_label_comes_back_whole_after_a_change(pair):
    ann, _ = pair(TEXTS)
    ann.answer(0, FIRST, BOTH)
    ann.post("labels", label="disease", delete=True)
    ann.accept(ann.card(back=1), {"eases": "drug"})
    ann.post("labels", restore="disease")
    assert ann.mentions() == [("Aspirin", "drug"), ("eases", "drug"), ("migraine", "disease")]
    assert ann.get("history")["rows"][1]["taken_back_by"] == "ann"


def test_a_mark_is_stored_once_and_so_is_its_removal(pair):
    ann, _ = pair(TEXTS)
    mark, _, removal = ann.mark(0, "Water", "drug"), ann.mark(0, "thirst", "disease"), ann.mark(0, "thirst", None)
    ann.confirm(0, SECOND)
    done = ann.finish(0)
    assert ann.history()[::-1] == [
        "Marked “Water” as drug",
        "Marked “thirst” as disease",
        "Unmarked “thirst” as disease",
        "Confirmed a sentence",
        "Finished the document",
    ]
    ann.take_back(mark)
    assert ann.mentions() == [] and ann.project.documents()[0].is_labelled
    ann.take_back(removal)
    assert ann.mentions() == [("thirst", "disease")]
    ann.take_back(done)
    assert ann.get("documents")["rows"][0]["done_by"] == [] and not ann.project.documents()[0].is_labelled
    for action in (mark, done):
        ann.post("screen/bring-back", action=action)
    assert len(ann.mentions()) == 2 and ann.get("document", document=0)["done"]


def test_a_mark_that_someone_else_confirmed_stays_and_history_says_why(pair):
    ann, bob = pair(TEXTS)
    mark = ann.mark(0, "Water", "drug")
    bob.finish(0)
    ann.take_back(mark)
    assert (ann.mentions(), ann.get("history")["rows"][1]["confirmed_by"]) == ([("Water", "drug")], ["bob"])


def test_a_question_does_not_say_that_a_mark_which_it_passed_over_is_nothing(pair):
    ann, _ = pair(TEXTS)
    first = ann.answer(0, "Aspirin", {"Aspirin": "drug"})
    ann.answer(0, FIRST)
    ann.take_back(first)
    assert ann.project.standing.answered[:4].tolist() == [False, True, True, True]


@pytest.mark.parametrize("choice", ["drug", "disease", None])
def test_a_settlement_that_is_taken_back_leaves_the_dispute(pair, choice):
    ann, bob = pair(TEXTS)
    disputed(ann, bob)
    settlement = ann.answer(0, "Aspirin", {"Aspirin": choice}, how="dispute")
    ann.finish(0)
    assert (ann.reply["state"]["disputes"], ann.history()[1]) == (0, "Settled a difference")
    bob.take_back(settlement)
    assert (bob.reply["state"]["disputes"], ann.mentions()) == (1, [("migraine", "disease")])


def test_all_the_places_of_a_phrase_are_one_row(pair):
    ann, bob = pair(TEXTS)
    places = ann.label_all("aspirin", "drug")
    ann.label_all("aspirin", "drug")  # a second click
    ann.answer(2, "Insulin", {"Insulin": "drug"})
    assert bob.history() == ["Answered a question", "Labelled 2 places of “Aspirin” as drug"]
    bob.take_back(places)
    assert ann.mentions() == [("Insulin", "drug")]


def test_a_skip_stands_and_answers_have_one_count(pair):
    ann, _ = pair(TEXTS)
    ann.post("labels", label="drug", words=["Aspirin"])
    ann.accept(ann.card(0, FIRST), kind="skip")
    ann.answer(2, "Insulin")
    ann.accept(ann.card(back=1), {"Insulin": "drug"})
    card = ann.card(back=2)
    assert (card["stands"], card["skipped"], card["spans"]) == (True, True, [])
    assert card["given"] == ann.reply["state"]["answers"] == ann.get("history")["answers"] == 1


@pytest.mark.parametrize("where", ["review", "document"])
def test_an_answer_that_its_author_corrected_elsewhere_is_shown_as_changed(pair, where):
    ann, _ = pair(TEXTS)
    ann.answer(0, FIRST, BOTH)
    ann.finish(0)
    assert [row["changed_by"] for row in ann.get("history")["rows"]] == [[], []]
    ann.mark(0, "Aspirin", None) if where == "document" else ann.answer(0, "Aspirin", {"Aspirin": None}, how=where)
    assert ann.get("history")["rows"][-1]["changed_by"] == ["ann"]


def test_a_slip_that_is_made_again_is_listed_again(pair):
    ann, _ = pair(TEXTS)

    def listed():
        model, studied = ann.api.labelling.model, {"slips": ann.project.log.last}
        model.report = evolve(model.report, slips=[Slip(1, 0, 1, 0.9, [])], studied=studied)
        return ann.get("review")["total"]

    steps = (
        lambda: ann.answer(0, "Water", {"Water": "drug"}),
        lambda: ann.answer(0, "Water", {"Water": None}, how="review"),
        lambda: ann.finish(0),
        lambda: ann.mark(0, "Water", "drug"),
    )
    assert [step() and listed() for step in steps] == [1, 0, 0, 1]


def test_examples_move_with_a_merged_label_and_back(pair):
    ann, _ = pair(TEXTS)
    ann.post("labels", label="disease", words=["gout", "flu"])
    merge = ann.post("labels", label="disease", merge_into="drug")
    assert ann.get("settings")["labels"][0]["words"] == ["gout", "flu"]
    ann.post("screen/setting", name="words", label=2, value=["gout", "zinc"])
    ann.take_back(merge)
    assert ann.project.rules()["words"] == {"disease": ["gout"], "drug": ["zinc"]}


def test_of_two_deleted_labels_with_one_name_the_chosen_one_comes_back(pair):
    ann, _ = pair(TEXTS)
    for word in ("migraine", "thirst"):
        ann.post("labels", name="symptom")
        assert ann.reply["added"]
        ann.mark(0, word, "symptom")
        ann.post("labels", label="symptom", delete=True)
    ann.post("labels", restore=3)
    assert ann.mentions() == [("migraine", "symptom")]
    ann.post("labels", restore=4)
    assert (len(ann.mentions()), ann.get("settings")["retired"]) == (2, [])
    ann.post("labels", name="symptom")
    assert not ann.reply["added"]


def test_a_label_whose_adding_is_taken_back_stays_gone(pair):
    ann, _ = pair(TEXTS)
    adding = ann.post("labels", name="symptom")
    ann.mark(0, "thirst", "symptom")
    deleting = ann.post("labels", label="symptom", delete=True)
    assert ann.history()[1] == "Edited “thirst” (with the deleted label symptom)"
    for action in (adding, deleting):
        ann.take_back(action)
    assert (ann.mentions(), ann.get("settings")["retired"]) == ([], [])
    ann.post("screen/bring-back", action=adding)
    assert ann.mentions() == [("thirst", "symptom")]


def test_the_merge_dialog_is_told_how_much_was_checked_for_only_one(pair):
    ann, _ = pair(TEXTS)
    ann.answer(0, FIRST, BOTH)
    ann.post("labels", name="symptom")
    assert [ann.get("merge", label=label, into=1)["half_checked"] for label in (2, 3)] == [0, 2]


def test_a_change_that_is_sent_twice_is_one_action(pair):
    ann, _ = pair(TEXTS)
    for path, body in (("labels", {"label": 1, "merge_into": 2}), ("screen/remove", {"document": 2})):
        for _ in range(2):
            ann.post(path, key=path, **body)
    assert ann.history() == ["Removed 1 text (Document 3)", "Merged disease into drug"]


def test_an_import_is_one_action_with_its_texts_and_labels(pair):
    ann, _ = pair(TEXTS)
    files = [Document(text, [Mention(0, 7, "drug")], [(0, len(text))]) for text in (TEXTS[1], "Codeine eases pain.")]
    with Project.open(ann.project.folder) as other:
        other.add(files)
    [row] = ann.get("history")["rows"]
    assert row["words"] == "Added 1 text (Document 4) and 2 marks in 2 texts"
    ann.take_back(row["action"])
    assert (ann.mentions(), ann.reply["state"]["documents"]) == ([], 3)
    assert ann.project.add(files).documents == 1 and len(ann.mentions()) == 2


def test_a_mark_in_the_document_is_no_conflict_with_an_open_question(pair):
    ann, _ = pair(TEXTS)
    card = ann.card(0, FIRST)
    ann.mark(0, "migraine", "disease")
    ann.accept(card, {"Aspirin": "drug"})
    assert ann.mentions() == list(BOTH.items())
    ann.accept(card, status=409)


def test_a_label_that_is_newer_than_the_question_can_be_given(pair):
    ann, bob = pair(TEXTS)
    card = ann.card(0, FIRST)
    bob.post("labels", name="symptom")
    ann.accept(card, {"migraine": "symptom"})
    assert ann.mentions() == [("migraine", "symptom")]


def test_a_mark_leaves_no_room_for_a_later_files_or_for_a_dispute(pair):
    ann, bob = pair(TEXTS, ["disease", "drug", "brand"])
    disputed(ann, bob)
    ann.mark(0, "Aspirin", "brand")
    ann.project.add([Document(TEXTS[0], [Mention(0, 7, "drug")], [(0, 7)])])
    assert (ann.reply["state"]["disputes"], ann.mentions()) == (0, [("Aspirin", "brand"), ("migraine", "disease")])


@pytest.mark.parametrize("words", ["Water", "Water eases"])
@pytest.mark.parametrize("task", ["ner", "nested"])
def test_two_peoples_marks_on_one_word_are_a_dispute_unless_marks_may_nest(pair, tmp_path, task, words):
    ann, bob = pair(TEXTS, task=task)
    sheet = bob.get("document", document=0)
    ann.mark(0, "Water", "drug")
    bob.confirm(0, words, {words: "disease"}, sheet, labels=[1])
    for _ in range(2 if task == "ner" else 1):  # and after one of them has confirmed the sentence
        ann.project.export(tmp_path / "out.jsonl")
        exported = next(iter(read_documents(tmp_path / "out.jsonl", task)))
        found = len(exported.spans), len(exported.disputes), ann.project.standing.dispute_count
        assert found == ((0, 1, 1) if task == "ner" else (2, 0, 0))
        ann.confirm(0, SECOND)


def test_a_stale_tab_brings_back_no_mark(pair):
    ann, _ = pair(TEXTS)
    mark = ann.mark(0, "Water", "drug")
    sheet = ann.get("document", document=0)
    ann.take_back(mark)
    ann.finish(0, sheet=sheet)
    assert ann.mentions() == []


def test_finishing_a_document_that_someone_has_labelled_meanwhile_is_refused(pair):
    ann, bob = pair(TEXTS)
    sheet = bob.get("document", document=0)
    ann.confirm(0, marks=BOTH, finishes=True)
    bob.confirm(0, SECOND, sheet=sheet)  # in which they agree
    bob.finish(0, sheet=sheet, status=409)
    assert bob.reply["error"].startswith("ann has labelled") and not bob.get("document", document=0)["done"]
    bob.finish(0)
    assert (bob.reply["state"]["disputes"], bob.mentions()) == (0, list(BOTH.items()))


def test_an_answer_has_the_identifier_that_the_word_list_now_gives(pair):
    ann, bob = pair(["Aspirin, or ASA, is acetylsalicylic acid. Water is not."])
    ann.post("labels", label="drug", words=["aspirin\tD1", "ASA\tD1", "acetylsalicylic acid\tD1", "water"])
    ann.confirm(0, marks=dict.fromkeys(["Aspirin", "ASA", "acetylsalicylic acid", "Water"], "drug"))
    bob.finish(0)
    assert [span.identifier for span in ann.project.documents()[0].spans] == ["D1", "D1", "D1", None]
    ann.post("labels", label="drug", words=["aspirin\tD2", "water\tW"])
    for person in (None, "ann"):
        spans = ann.project.documents(person=person)[0].spans
        assert [span.identifier for span in spans] == ["D2", None, None, "W"]


def test_a_text_is_erased_from_the_screen(pair):
    ann, _ = pair(TEXTS)
    ann.mark(2, "Insulin", "drug")
    ann.post("screen/flag", document=2, start=0, end=7, comment="Is Insulin a drug?")
    ann.post("screen/remove", document=2, erase=True)
    assert not [path for path in ann.project.folder.iterdir() if b"Insulin" in path.read_bytes()]
    [row] = ann.get("history")["rows"]
    assert (row["words"], row["person"], row["is_final"]) == ("Erased 1 text (Document 3)", "ann", True)
    ann.take_back(row["action"], 400)


def test_refusals_are_in_plain_words(pair):
    ann, _ = pair(TEXTS)
    for value in (2.5, -1, None):
        ann.post("screen/setting", 400, name="audit_every", value=value)
        assert "whole number" in ann.reply["error"]
    ann.post("screen/flag", 400, document=0, start=0, end=7, comment=" \n")
    assert "no comment" in ann.reply["error"]
