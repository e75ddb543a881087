"""The views that need a model, on one project that is partly labelled, and every view checked by axe-core."""

import csv
import io
import json
import os
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from attrs import evolve
from playwright.sync_api import expect

import alframe
from alframe.project import Answer, Project
from alframe_plugins.encoder.testing import tiny_encoder

VIEWS = [
    ("label", {}),
    ("label", {"run": "disputes"}),
    ("label", {"run": "review"}),
    ("document", {"id": 1}),
    ("search", {"q": "the"}),
    ("search", {"marked": 1}),
    *(("team", {"tab": tab}) for tab in ("agreement", "disputes", "flags", "guidelines")),
    *((view, {}) for view in ("documents", "review", "history", "progress", "download", "settings")),
]


def audit_answers(project, sample):
    for sentence in project.audit.waiting(project.standing).tolist():
        start, end = project.layout.extent(sentence)
        spans = [span for span in sample.documents[0].spans if start <= span.start < end]
        yield Answer("ann", f"audit {sentence}", 0, [(start, end)], spans, origin="audit")


@pytest.fixture
def taught(make, host, sample):
    """The sample, with most of its first document open. Ann has made a slip, and differs from Bob in one place."""
    documents = [evolve(document, spans=(), labelled=()) for document in sample.documents]
    with Project.open(folder := make(documents)) as project:
        project.add(sample.documents[1:])
        project.answer(*audit_answers(project, sample))
        project.edit_label("LOC", words=["Kelsworth"])
        slip = documents[1].text.index(" the ") + 1
        name = sample.documents[0].spans[0][:2]
        project.answer(
            Answer("ann", "slip", 1, [(slip, slip + 3)], [(slip, slip + 3, "PER")], seconds=5),
            Answer("ann", "one", 0, [name], [(*name, "PER")], seconds=5),
            Answer("bob", "other", 0, [name], [(*name, "ORG")], seconds=5),
        )
    return host(folder)


def plain_words(project, sentence):
    text = project.layout.documents[project.layout.document_of(sentence)].text
    return [(start, end) for start, end in project.layout.tokens(sentence) if text[start:end].islower()]


def download(screen, name):
    with screen.page.expect_download(timeout=120_000) as saved:
        screen.page.get_by_role("button", name=name).click()
    return saved.value


def test_review_finds_each_slip_of_a_test_sentence(make, host, look, sample):
    with Project.open(folder := make(sample.documents[:12])) as project:
        layout = project.layout
        sentence = next(number for number in project.audit.order.tolist() if len(plain_words(project, number)) > 5)
        slips = [(*word, "PER") for word in plain_words(project, sentence)[::5][:2]]
        document = layout.document_of(sentence)
        project.answer(Answer("ann", "slips", document, [slip[:2] for slip in slips], slips, seen=project.log.last))
    screen = look(host(folder))
    screen.visit("Review")
    for start, end, _ in slips:
        words = layout.documents[document].text[start:end]
        row = screen.rows.filter(has=screen.page.locator(".range mark", has_text=f"{words}PER"))
        while not row.count():
            screen.shows("Checking the answers")
            screen.poll()
        row.get_by_role("link", name="Check").click()
        screen.shows("The model would say")
        assert screen.marks() == [(words, "PER")] and not screen.page.locator(".area mark.guess").count()
        screen.press("x Enter")
        assert (words, "PER") not in screen.site.mentions()


@pytest.mark.slow
def test_progress_and_downloads(taught, look):
    screen = look(taught)
    screen.visit("Progress")
    screen.shows("in 10 of its marks are right")
    expect(screen.page.locator("#sources")).to_contain_text("word lists")
    expect(screen.page.get_by_role("button", name="Polish")).to_be_disabled()
    screen.page.get_by_label("Spreadsheets keep").select_option("0.9")
    screen.visit("Download")
    expect(screen.page.get_by_label("Spreadsheets keep")).to_have_value("0.9")
    rows = list(
        openpyxl.load_workbook(io.BytesIO(download(screen, "Excel workbook").path().read_bytes())).worksheets[0].values
    )
    confidences = [row[rows[0].index("confidence")] for row in rows[1:]]
    assert min(value for value in confidences if value is not None) >= 0.9
    assert alframe.load(download(screen, "Download the model").path())("Kelsworth is far.") is not None
    screen.go("download", format="columns")
    assert ZipFile(download(screen, "Fill the rest").path()).namelist() == ["labels.conll", "labels.conll.marks"]


def test_a_format_says_what_it_would_leave_out_and_offers_to_finish(site, look):
    screen = look(site(["Mira left Tartu", "Jaan left Riga"]))
    screen.ask("Jaan left Riga", 1)
    screen.press("Home 3 Enter")
    screen.ask("Mira")
    screen.press("Home 3 Enter")
    screen.visit("Download")
    expect(screen.page.get_by_role("button", name="Excel workbook")).to_be_in_viewport()
    expect(screen.page.locator("option[value=columns]")).to_contain_text("CoNLL")
    screen.page.get_by_label("Format").select_option(label="Hugging Face")
    screen.shows("would leave out 1 of your 2 marks")
    screen.click("Finish 1 sentence", "link")
    screen.press("End 1 Enter")
    screen.go("download", format="hf")
    screen.shows("It holds all 3 marks")
    assert len(download(screen, "Download the labels").path().read_text(encoding="utf-8").splitlines()) == 2


def test_the_counts_of_a_download_follow_the_answers(site, look):
    ann = look(site(["Mira left Tartu", "Jaan left Riga"]))
    ann.visit("Download")
    ann.shows("Nothing is marked yet")
    look(ann.site, "bob").press("w Home 3 End 1 Enter")
    ann.poll()
    ann.shows("It holds all 2 marks")

    ann.page.get_by_label("Spreadsheets keep").select_option("0.9")
    ann.page.route("**/download/*", lambda route: route.fulfill(status=400, json={"error": route.request.url}), times=1)
    ann.click("Fill the rest")
    expect(refusal := ann.page.locator(".banner.fault")).to_contain_text("fill=1")
    expect(refusal).not_to_contain_text("min_confidence")


@pytest.mark.slow
def test_the_screen_says_why_the_encoder_failed_and_claims_no_model_before_there_is_one(make, host, look, tmp_path):
    (folder := tmp_path / "network").mkdir()
    recipe = f'extends = "encoder"\n[options]\n"encoder.model" = {json.dumps(str(folder))}\n'
    (tmp_path / "broken.toml").write_text(recipe, encoding="utf-8")
    texts = [f"{name} left Tartu on day {day}." for day in range(20) for name in ("Mira", "Jaan")]
    screen = look(host(make(texts, recipe=tmp_path / "broken.toml")))
    expect(screen.page.locator("#model-problem")).to_contain_text("has no config.json", timeout=120_000)
    screen.read()
    screen.press("s")
    expect(screen.page.locator(".stage")).to_have_attribute("data-how", "model")
    screen.hides("expects to learn")
    screen.press("w Home 3 Enter")
    expect(screen.page.locator("#answers")).to_have_text("1 answer")
    while not screen.site.labelling.report.trained:
        screen.poll()
    screen.read()
    screen.press("s")
    screen.shows("expects to learn")
    screen.visit("Documents")
    screen.shows(str(folder))


@pytest.mark.slow
def test_an_encoder_takes_over_and_is_polished(make, host, look, sample, tmp_path):
    options = "".join(
        f"{json.dumps(name)} = {json.dumps(value, default=str)}\n"
        for name, value in tiny_encoder(tmp_path / "net").items()
    )
    (tmp_path / "tiny.toml").write_text(f'extends = "encoder"\n[options]\n{options}', encoding="utf-8")
    documents = [*sample.documents[:15], *(evolve(d, spans=(), labelled=()) for d in sample.documents[15:25])]
    screen = look(host(make(documents, recipe=tmp_path / "tiny.toml")))
    screen.accept()
    handed_over = "async () => (await (await fetch('api/state')).json()).model"
    while (model := screen.page.evaluate(handed_over))["recipe"] != "custom" or model["behind"]:
        assert not model["problem"]
        screen.read()
    screen.accept()
    assert screen.site.answers() == 2

    screen.visit("Progress")
    screen.click("Polish")
    screen.click("Cancel")
    expect(screen.page.get_by_role("button", name="Polish", exact=True)).to_be_enabled()
    expect(screen.page.get_by_role("button", name="Download the polished model")).to_have_count(0)
    screen.click("Polish")
    expect(screen.page.locator("#polish")).to_contain_text("held out from both", timeout=300_000)
    screen.shows("Kept the polished model")
    screen.site.stop()
    screen.site.start()
    screen.reload()
    screen.visit("Download")
    screen.shows("The polished model fills it in")
    polished = alframe.load(download(screen, "Download the polished model").path())
    rows = csv.DictReader(download(screen, "Mentions only").path().read_text(encoding="utf-8-sig").splitlines())
    with Project.open(screen.site.folder) as project:
        guessed = [span for document in project.documents(fill=polished) for span in document.spans if span.is_guess]
    expected = sorted(span.confidence for span in guessed)
    assert guessed and sorted(float(row["confidence"]) for row in rows if row["confidence"]) == pytest.approx(
        expected, abs=0.006
    )


@pytest.mark.skipif("AXE_CORE" not in os.environ, reason="needs AXE_CORE, the path of axe.min.js from npm's axe-core")
@pytest.mark.slow
def test_axe_finds_no_serious_fault_in_any_view(taught, look):
    screen, faults = look(taught), []
    screen.page.evaluate(Path(os.environ["AXE_CORE"]).read_text(encoding="utf-8"))

    def check(where):
        for scheme in ("light", "dark"):
            screen.page.emulate_media(color_scheme=scheme)
            for fault in screen.page.evaluate("axe.run().then(found => found.violations)"):
                if fault["impact"] in ("serious", "critical"):
                    faults.append((where, scheme, fault["id"], fault["nodes"][0]["html"][:200]))

    screen.visit("Review")
    expect(screen.rows.first).to_be_visible()
    screen.visit("Progress")
    expect(screen.page.locator("#tradeoff")).to_be_visible()
    for view, params in VIEWS:
        screen.go(view, **params)
        check((view, params))
    screen.visit("Label")
    screen.page.evaluate("document.querySelector('.stage').dataset.how = 'audit'")  # none is left to ask
    check("a test sentence's colours")
    for key in "?gf":
        screen.press(key)
        check(key)
        screen.press("Escape")
    assert not faults, "\n".join(map(str, faults))
