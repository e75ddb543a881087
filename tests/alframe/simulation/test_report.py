import csv
import re
import shutil
import xml.etree.ElementTree as ET
from dataclasses import replace

import pytest
from scipy import stats

from alframe import AlframeError
from alframe.simulation import Answered, compare, results, text_report, write_report

ODD = "=<img src=x onerror=alert(1)> $_&% 大阪"
GAINS = (6, 10, 17)


@pytest.fixture(scope="module")
def runs(made_up):
    """Three seeds of a straight baseline, and of a method that has pulled ahead of it by GAINS at 200 words."""
    return [
        made_up("any", [(1000, 70)], budget=None),
        *(made_up("random", [(100, 20 + seed), (300, 60 + seed)], seed) for seed in range(3)),
        *(
            made_up("mine", [(100, 20 + seed), (200, 40 + seed + gain), (300, 60 + seed + gain)], seed, stop_words=200)
            for seed, gain in enumerate(GAINS)
        ),
    ]


def rows(table):
    return {row["method"]: row for row in table.rows}


def test_areas_and_words_to_the_full_data_line(runs):
    table = rows(results.overview(compare(runs)[0]))
    assert (table["random"]["area"], table["random"]["area_sd"]) == (41, 1)
    assert table["mine"]["area"] == pytest.approx(41 + 0.75 * 11)
    # The mean curve goes from 52 at 200 words to 72 at 300.
    assert table["mine"]["words_to_full_data"] == pytest.approx(290)
    assert table["mine"]["words_to_99_percent"] == pytest.approx(286.5)
    assert table["random"]["words_to_99_percent"] is None
    assert re.search(r"random .* not reached\nmine .* 290 \(29\.0%\)", text_report(runs))


def test_paired_differences_agree_with_scipy(runs):
    row = rows(results.differences(compare(runs)[0]))["mine"]
    expected = stats.ttest_rel([run.curve[-1].score for run in runs[4:]], [run.curve[-1].score for run in runs[1:4]])
    assert (row["score_difference_low"], row["score_difference_high"]) == pytest.approx(expected.confidence_interval())
    assert (row["baseline"], row["score_difference"], row["seeds_ahead"]) == ("random", 11, 3)
    assert (row["words_to_target"], row["baseline_words_to_target"]) == pytest.approx((245, 300))


def test_only_shared_seeds_are_paired_and_one_gives_no_interval(runs):
    (comparison,) = compare([runs[1], runs[2], runs[5], runs[6]])
    row = rows(results.differences(comparison))["mine"]
    assert (row["seeds"], row["score_difference"], row["score_difference_low"]) == (1, GAINS[1], None)
    assert "One seed cannot tell" in results.headline(comparison)


def test_effort_and_stopping(runs):
    (comparison,) = compare(runs)
    effort, stop = rows(results.effort(comparison))["mine"], rows(results.stopping(comparison))
    assert [effort[f"{cost}_to_target"] for cost in ("words", "questions", "corrections")] == [245, 49, 24.5]
    assert (stop["mine"]["words"], stop["mine"]["from_full_data"], stop["random"]["seeds_met"]) == (200, -18, 0)


def test_each_method_is_held_against_the_baseline_of_its_own_learner(made_up):
    runs = [made_up(name, [(300, 1)], learner=learner) for learner in ("svm", "crf") for name in ("mine", "random")]
    pairs = [(series.name, baseline.name) for series, baseline in compare(runs)[0].pairs()]
    assert pairs == [("svm, mine", "svm, random"), ("crf, mine", "crf, random"), ("crf, random", "svm, random")]
    assert {baseline.name for _, baseline in compare(runs, "crf, mine")[0].pairs()} == {"crf, mine"}
    with pytest.raises(AlframeError, match="Did you mean 'mine'"):
        compare(runs, "mime")


def test_the_summary_ranks_methods_over_corpora(made_up):
    scores = {("a", "random"): 10, ("a", "mine"): 30, ("b", "random"): 50, ("b", "mine"): 50, ("b", "other"): 90}
    runs = [made_up(name, [(0, score), (300, score)], corpus=corpus) for (corpus, name), score in scores.items()]
    table = rows(results.summary(compare(runs)))
    assert [table["mine"][key] for key in ("mean_area", "mean_rank", "area_difference")] == [40, 1.25, 10]
    assert table["random"]["mean_rank"] == 1.75
    assert "mean_rank" not in table["other"]


@pytest.fixture(scope="module")
def report(runs, made_up, tmp_path_factory):
    """Two corpora, one of them a single point, with odd text wherever a user's text can go."""
    spans = {"focus": [0, 1], "suggestion": [], "answer": [[0, 1, ODD]], "scores": {ODD: 1}}
    question = Answered(round=1, sentence=0, start=0, end=2, text=[ODD, "next"], words=2, corrections=1, **spans)
    odd = made_up(ODD, [(400, 0)], corpus=ODD, questions=[question], label_scores={ODD: 1, "X": 2})
    folder = tmp_path_factory.mktemp("report")
    (folder / "tables").mkdir()
    for name in ("stopping.tex", "my-own.tex"):
        (folder / "tables" / name).touch()
    write_report([*runs, replace(odd, corpus=replace(odd.corpus, labels=[ODD], credit=ODD))], folder)
    return folder


def test_figures_and_tables_are_files(report):
    for name in ("curves", "curves-log", "effort", "differences"):
        assert (report / f"figures/1-news-{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "mine" in ET.parse(report / f"figures/1-news-{name}.svg").getroot().itertext()
    assert {"Full data", "Stopping rule met"} < set(ET.parse(report / "figures/1-news-curves.svg").getroot().itertext())
    assert r"random & 61.0 $\pm$ 1.0 & 41.0 $\pm$ 1.0 & 70.0" in (report / "tables/1-news-overview.tex").read_text()
    points = list(csv.DictReader((report / "curves.csv").read_text("utf-8").splitlines()))
    assert [(p["words"], p["score"]) for p in points if p["stopping_rule_first_met"] == "1"] == [
        ("200", "46"),
        ("200", "51"),
        ("200", "59"),
    ]


def test_only_an_earlier_reports_own_files_are_removed(report):
    assert [(report / "tables" / name).exists() for name in ("stopping.tex", "my-own.tex")] == [False, True]


def test_users_text_stays_text_in_csv_and_latex(report):
    assert list(csv.reader((report / "tables/summary.csv").read_text("utf-8").splitlines()))[-1][0] == f"'{ODD}"
    assert r"(1)\textgreater{} \$\_\&\% 大阪 &" in (report / "tables/summary.tex").read_text("utf-8")


def test_the_page_stands_alone_in_a_browser(report, tmp_path, browser):
    address, fetched, errors = shutil.copy(report / "report.html", tmp_path / "alone.html").as_uri(), [], []
    page = browser.new_page()
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(address)
    assert page.locator("h1").all_inner_texts() == ["All corpora", "news", ODD]
    assert page.locator("img, script").count() == 0
    assert page.locator(".questions mark small").inner_text() == ODD
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    linear, logarithmic = (page.locator(f".{name} svg").first for name in ("curves", "curves-log"))
    assert (linear.is_visible(), logarithmic.is_visible()) == (True, False)
    page.get_by_label("Logarithmic axis").first.check()
    assert (linear.is_visible(), logarithmic.is_visible()) == (False, True)
    assert (fetched, errors) == ([address], [])
    page.close()
